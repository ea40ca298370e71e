// Linear and logistic regression, and the linear support vector machine. Their objectives are MLlib's.
#include <algorithm>
#include <cmath>

#include "engine/ml/models/predictor.h"
#include "engine/ml/solvers/descent.h"
#include "engine/ml/solvers/least_squares.h"

namespace weir::ml {
namespace {

using Part = Examples::Part;
using Totals = DescentProblem::Totals;

void SetPenalties(double strength, const Params& params, DescentProblem& problem) {
  problem.l1 = strength * params.Number("elasticNetParam");
  problem.l2 = strength - problem.l1;
}

// Both are for labels divided by `spread`.
DescentProblem::Loss SquaredLoss(double spread) {
  return [spread](const Part& part, std::span<double> scores, double /*spare*/) {
    Totals totals;
    for (size_t row = 0; row < scores.size(); ++row) {
      const double error = scores[row] - part.labels[row] / spread;
      scores[row] = part.weights[row] * error;
      totals.loss += scores[row] * error / 2;
    }
    return totals;
  };
}

// The spare unknown is the logarithm of the errors' scale.
DescentProblem::Loss HuberLoss(double spread, double epsilon) {
  return [spread, epsilon](const Part& part, std::span<double> scores, double spare) {
    const double scale = std::exp(spare);
    Totals totals;
    for (size_t row = 0; row < scores.size(); ++row) {
      const double error = scores[row] - part.labels[row] / spread;
      const double slope = std::clamp(error / scale, -epsilon, epsilon);
      const double of_scale = part.weights[row] * scale * (1 - slope * slope) / 2;
      scores[row] = part.weights[row] * slope;
      totals.loss += scores[row] * error + of_scale;
      totals.by_spare += of_scale;
    }
    return totals;
  };
}

void CheckLinearRegression(const Params& params) {
  if (params.Text("loss") == "huber" && params.Number("elasticNetParam") != 0) {
    params.Reject("elasticNetParam", "0 with the huber loss");
  }
}

FittedStage FitLinearRegression(const Params& params, Dataset& data) {
  const Examples examples = Examples::ForModel(data, params);
  const double spread = LabelSpread(examples);
  const bool huber = params.Text("loss") == "huber";
  DescentProblem problem{.loss = huber ? HuberLoss(spread, params.Number("epsilon")) : SquaredLoss(spread)};
  SetPenalties(params.Number("regParam") * (huber ? spread : 1 / spread), params, problem);
  if (!huber && problem.l1 == 0 && params.Text("solver") != "l-bfgs" && examples.width <= kMaxProductWidth) {
    const Moments moments(examples);
    std::vector<double> penalties = moments.variances;
    const bool standardize = params.Boolean("standardization");
    for (double& penalty : penalties) penalty = problem.l2 * (standardize ? penalty : 1);
    return FittedStage::OfMap(params, LeastSquares(examples, moments, params.Boolean("fitIntercept"), penalties));
  }
  problem.intercepts = {examples.parts[0].labels[0] / spread};
  LinearMap map = Descend(problem, examples, params, data);
  for (double& weight : map.weights) weight *= spread;
  map.intercepts[0] *= spread;
  return FittedStage::OfMap(params, std::move(map));
}

class LinearRegression final : public Predictor {
 public:
  explicit LinearRegression(const FittedStage& fitted) : Predictor(fitted.params), map_(fitted.Map()) {
    fitted.Array("intercepts", 1);
  }

  void Apply(Frame& frame) const override {
    frame.SetNumbers(prediction_, map_.Apply(*frame.Features(features_, map_.inputs())).values);
  }

 private:
  LinearMap map_;
};

Totals BinaryLogLoss(const Part& part, std::span<double> scores, double /*spare*/) {
  Totals totals;
  // Rows of one weight share a logarithm. Each factor is at most 2, so the product cannot overflow.
  constexpr size_t kMostFactors = 512;
  double product = 1;
  for (size_t row = 0; row < scores.size(); ++row) {
    const double margin = scores[row];
    const double weight = part.weights[row];
    const double sum = 1 + std::exp(-std::abs(margin));
    const double probability = 0.5 + std::copysign(1 / sum - 0.5, margin);
    scores[row] = weight * (probability - part.labels[row]);
    totals.loss += weight * ((margin + std::abs(margin)) / 2 - part.labels[row] * margin);
    product *= sum;
    if (row % kMostFactors == 0 || row + 1 == scores.size() || part.weights[row + 1] != weight) {
      totals.loss += weight * std::log(std::exchange(product, 1));
    }
  }
  return totals;
}

Totals MultinomialLogLoss(const Part& part, std::span<double> scores, double /*spare*/) {
  const size_t classes = scores.size() / part.rows();
  Totals totals;
  for (size_t row = 0; row < part.rows(); ++row) {
    const std::span<double> of_row = scores.subspan(row * classes, classes);
    double& of_label = of_row[static_cast<uint32_t>(part.labels[row])];
    const double score = of_label;
    totals.loss += part.weights[row] * (Softmax(of_row) - score);
    of_label -= 1;
    for (double& derivative : of_row) derivative *= part.weights[row];
  }
  return totals;
}

void CheckLogisticRegression(const Params& params) {
  if (!(params.Number("threshold") >= 0 && params.Number("threshold") <= 1)) params.Reject("threshold", "from 0 to 1");
}

FittedStage FitLogisticRegression(const Params& params, Dataset& data) {
  const Examples examples = Examples::ForModel(data, params);
  const std::vector<double> classes = ClassWeights(examples, params);
  if (params.Text("family") == "binomial") RequireTwoClasses(classes, params);
  DescentProblem problem{.loss = MultinomialLogLoss};
  for (const double weight : classes) problem.intercepts.push_back(std::log1p(weight));
  if (classes.size() == 2 && params.Text("family") != "multinomial") {
    problem = {BinaryLogLoss, {problem.intercepts[1] - problem.intercepts[0]}};
  }
  SetPenalties(params.Number("regParam"), params, problem);
  return FittedStage::OfMap(params, Descend(problem, examples, params, data));
}

// Binary if it has one output.
class LogisticRegression final : public Classifier {
 public:
  explicit LogisticRegression(const FittedStage& fitted)
      : Classifier(fitted.params, std::max<size_t>(fitted.Array("intercepts").size(), 2)), map_(fitted.Map()) {
    const double threshold = fitted.params.Number("threshold");
    if (map_.outputs() == 1 && thresholds_.empty() && threshold != 0.5) thresholds_ = {1 - threshold, threshold};
  }

  void Apply(Frame& frame) const override {
    Vectors scores = map_.Apply(*frame.Features(features_, map_.inputs()));
    map_.outputs() == 1 ? SetMargins(frame, scores.values, 1) : SetLogClasses(frame, std::move(scores));
  }

 private:
  LinearMap map_;
};

// The hinge's corner is rounded a little, as L-BFGS needs a continuous derivative.
Totals HingeLoss(const Part& part, std::span<double> scores, double /*spare*/) {
  constexpr double kRounding = 0.01;
  Totals totals;
  for (size_t row = 0; row < scores.size(); ++row) {
    const double side = 2 * part.labels[row] - 1;
    const double shortfall = 1 - side * scores[row] + kRounding / 2;
    const double slope = std::clamp(shortfall / kRounding, 0.0, 1.0);
    totals.loss += part.weights[row] * slope * (shortfall - slope * kRounding / 2);
    scores[row] = -part.weights[row] * slope * side;
  }
  return totals;
}

FittedStage FitLinearSvc(const Params& params, Dataset& data) {
  const Examples examples = Examples::ForModel(data, params);
  RequireTwoClasses(ClassWeights(examples, params), params);
  const DescentProblem problem{.loss = HingeLoss, .intercepts = {0}, .l2 = params.Number("regParam")};
  return FittedStage::OfMap(params, Descend(problem, examples, params, data));
}

class LinearSvc final : public Predictor {
 public:
  explicit LinearSvc(const FittedStage& fitted)
      : Predictor(fitted.params),
        raw_prediction_(fitted.params.Text("rawPredictionCol")),
        threshold_(fitted.params.Number("threshold")),
        map_(fitted.Map()) {
    fitted.Array("intercepts", 1);
  }

  void Apply(Frame& frame) const override {
    std::vector<double> margins = map_.Apply(*frame.Features(features_, map_.inputs())).values;
    frame.Set(raw_prediction_, TwoSided(margins));
    for (double& margin : margins) margin = margin > threshold_;
    frame.SetNumbers(prediction_, margins);
  }

 private:
  std::string raw_prediction_;
  double threshold_;
  LinearMap map_;
};

}  // namespace

void AddLinearModels(std::vector<StageKind>& kinds) {
  const std::string common = std::string(kPredictorParams) +
                             "regParam=0 maxIter=100 tol=1e-6 fitIntercept=true|false standardization=true|false "
                             "aggregationDepth maxBlockSizeInMB ";
  kinds.push_back({"LinearRegression", "LinearRegressionModel", Task::kRegression,
                   common + "elasticNetParam=0 solver=auto|normal|l-bfgs loss=squaredError|huber epsilon=1.35",
                   FitLinearRegression, MakeStage<LinearRegression>, CheckLinearRegression});
  kinds.push_back({"LogisticRegression", "LogisticRegressionModel", Task::kClassification,
                   common + kProbabilityParams + "elasticNetParam=0 family=auto|binomial|multinomial threshold=0.5",
                   FitLogisticRegression, MakeStage<LogisticRegression>, CheckLogisticRegression});
  kinds.push_back({"LinearSVC", "LinearSVCModel", Task::kClassification,
                   common + "rawPredictionCol=rawPrediction threshold=0", FitLinearSvc, MakeStage<LinearSvc>});
}

}  // namespace weir::ml
