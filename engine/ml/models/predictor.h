#pragma once

#include "engine/ml/stage.h"

// What the models share.
namespace weir::ml {

// For StageKind::params.
inline constexpr char kPredictorParams[] = "featuresCol=features labelCol=label predictionCol=prediction weightCol ";
inline constexpr char kProbabilityParams[] = "probabilityCol=probability rawPredictionCol=rawPrediction thresholds ";

// A stage from features to a prediction.
class Predictor : public Stage {
 protected:
  explicit Predictor(const Params& params)
      : features_(params.Text("featuresCol")), prediction_(params.Text("predictionCol")) {}

  std::string features_;
  std::string prediction_;
};

// One that gives each class a score and a probability.
class Classifier : public Predictor {
 protected:
  Classifier(const Params& params, size_t classes);

  // Predicts the class with the best score, or with `thresholds_` the one whose probability most exceeds its own.
  void SetClasses(Frame& frame, Vectors scores, Vectors probabilities) const;
  // The same, for scores that are logarithms of the probabilities, give or take a constant.
  void SetLogClasses(Frame& frame, Vectors scores) const;
  // The same, where the odds of the second of two classes are e to the `steepness` times its margin.
  void SetMargins(Frame& frame, std::span<const double> margins, double steepness) const;

  std::vector<double> thresholds_;

 private:
  std::string probability_;
  std::string raw_prediction_;
};

// Each margin, after its negative.
Vectors TwoSided(std::span<const double> margins);
// Replaces scores by probabilities, and returns the logarithm of the sum of their exponentials.
double Softmax(std::span<double> scores);

}  // namespace weir::ml
