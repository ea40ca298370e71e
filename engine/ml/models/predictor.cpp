#include "engine/ml/models/predictor.h"

#include <algorithm>
#include <cmath>

namespace weir::ml {

Classifier::Classifier(const Params& params, size_t classes)
    : Predictor(params), probability_(params.Text("probabilityCol")), raw_prediction_(params.Text("rawPredictionCol")) {
  if (!params.Has("thresholds")) return;
  thresholds_ = params.Numbers("thresholds");
  if (thresholds_.size() != classes) params.Reject("thresholds", fmt::format("{} numbers, one a class", classes));
}

void Classifier::SetClasses(Frame& frame, Vectors scores, Vectors probabilities) const {
  std::vector<double> predictions(scores.rows);
  const auto choose = [&](auto merit) {
    for (size_t row = 0; row < scores.rows; ++row) {
      size_t best = 0;
      for (size_t each = 1; each < scores.width; ++each) best = merit(row, each) > merit(row, best) ? each : best;
      predictions[row] = static_cast<uint32_t>(best);
    }
  };
  if (thresholds_.empty()) {
    choose([&](size_t row, size_t each) { return scores.DenseRow(row)[each]; });
  } else {
    choose([&](size_t row, size_t each) { return probabilities.DenseRow(row)[each] / thresholds_[each]; });
  }
  frame.SetNumbers(prediction_, predictions);
  frame.Set(probability_, std::move(probabilities));
  frame.Set(raw_prediction_, std::move(scores));
}

void Classifier::SetLogClasses(Frame& frame, Vectors scores) const {
  Vectors probabilities = scores;
  for (size_t row = 0; row < scores.rows; ++row) Softmax({probabilities.DenseRow(row), scores.width});
  SetClasses(frame, std::move(scores), std::move(probabilities));
}

void Classifier::SetMargins(Frame& frame, std::span<const double> margins, double steepness) const {
  Vectors probabilities = Vectors::Dense(margins.size(), 2);
  for (size_t row = 0; row < margins.size(); ++row) {
    probabilities.values[2 * row] = 1 / (1 + std::exp(steepness * margins[row]));
    probabilities.values[2 * row + 1] = 1 - probabilities.values[2 * row];
  }
  SetClasses(frame, TwoSided(margins), std::move(probabilities));
}

Vectors TwoSided(std::span<const double> margins) {
  Vectors scores = Vectors::Dense(margins.size(), 2);
  for (size_t row = 0; row < margins.size(); ++row) {
    scores.values[2 * row] = -margins[row];
    scores.values[2 * row + 1] = margins[row];
  }
  return scores;
}

double Softmax(std::span<double> scores) {
  const double greatest = std::ranges::max(scores);
  double sum = 0;
  for (double& score : scores) sum += score = score == greatest ? 1 : std::exp(score - greatest);
  for (double& score : scores) score /= sum;
  return greatest + std::log(sum);
}

}  // namespace weir::ml
