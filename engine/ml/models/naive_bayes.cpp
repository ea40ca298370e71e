#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/ml/dataset.h"
#include "engine/ml/models/predictor.h"

// The fitted map holds MLlib's `theta` and `pi`: logarithms of probabilities, or the Gaussian model's means.
namespace weir::ml {
namespace {

void CheckCounts(const Vectors& features, bool binary) {
  for (const double value : features.values) {
    if (binary ? value == 0 || value == 1 : value >= 0) continue;
    Fail("INVALID_MODEL_INPUT",
         fmt::format("NaiveBayes finds the feature {}, and takes only {}", value, binary ? "0 and 1" : "0 or more"),
         "use the gaussian `modelType` for other numbers");
  }
}

// Of each feature in each class, to the power of 1 or 2.
std::vector<double> SumByClass(const Examples& examples, size_t classes, bool squared) {
  return examples.Sum(examples.width * classes, [&](const Examples::Part& part, double* sums) {
    for (size_t row = 0; row < part.rows(); ++row) {
      const VectorView view = (*part.features)[row];
      double* of_class = sums + static_cast<size_t>(part.labels[row]);
      for (size_t i = 0; i < view.size; ++i) {
        of_class[view.indices[i] * classes] += part.weights[row] * view.values[i] * (squared ? view.values[i] : 1);
      }
    }
  });
}

FittedStage FitGaussian(const Params& params, const Examples& examples, const std::vector<double>& classes) {
  LinearMap map{SumByClass(examples, classes.size(), false)};
  std::vector<double> variances = SumByClass(examples, classes.size(), true);
  const double least_variance = 1e-9 * std::ranges::max(Moments(examples).variances);
  for (size_t i = 0; i < variances.size(); ++i) {
    const double weight = std::max(classes[i % classes.size()], 1e-300);
    const double mean = map.weights[i] /= weight;
    variances[i] = std::max(variances[i] / weight - mean * mean, 0.0) + least_variance;
  }
  for (const double weight : classes) map.intercepts.push_back(std::log(weight / examples.total_weight));
  FittedStage fitted = FittedStage::OfMap(params, std::move(map));
  fitted.arrays["variances"] = std::move(variances);
  return fitted;
}

// Replaces each class's sums by those of all the others.
void Complement(std::span<double> sums, size_t classes) {
  for (size_t first = 0; first < sums.size(); first += classes) {
    const std::span<double> of_feature = sums.subspan(first, classes);
    const double total = std::reduce(of_feature.begin(), of_feature.end());
    for (double& sum : of_feature) sum = total - sum;
  }
}

FittedStage Fit(const Params& params, Dataset& data) {
  const Examples examples = Examples::ForModel(data, params);
  const std::vector<double> classes = ClassWeights(examples, params);
  const std::string& type = params.Text("modelType");
  if (type == "gaussian") return FitGaussian(params, examples, classes);
  for (const Examples::Part& part : examples.parts) CheckCounts(*part.features, type == "bernoulli");

  const size_t count = classes.size();
  const double smoothing = params.Number("smoothing");
  LinearMap map{SumByClass(examples, count, false)};
  if (type == "complement") Complement(map.weights, count);
  std::vector<double> totals(count);
  for (size_t i = 0; i < map.weights.size(); ++i) totals[i % count] += map.weights[i] += smoothing;
  for (size_t each = 0; each < count; ++each) {
    if (type == "bernoulli") totals[each] = classes[each] + 2 * smoothing;
    map.intercepts.push_back(
        std::log((classes[each] + smoothing) / (examples.total_weight + static_cast<double>(count) * smoothing)));
  }
  const double sign = type == "complement" ? -1 : 1;
  for (size_t i = 0; i < map.weights.size(); ++i) map.weights[i] = sign * std::log(map.weights[i] / totals[i % count]);
  return FittedStage::OfMap(params, std::move(map));
}

class CountingBayes final : public Classifier {
 public:
  explicit CountingBayes(const FittedStage& fitted)
      : Classifier(fitted.params, fitted.Array("intercepts").size()),
        binary_(fitted.params.Text("modelType") == "bernoulli"),
        complement_(fitted.params.Text("modelType") == "complement"),
        map_(fitted.Map()) {
    if (complement_) std::ranges::fill(map_.intercepts, 0);
    for (size_t i = 0; binary_ && i < map_.weights.size(); ++i) {
      const double if_absent = std::log1p(-std::exp(map_.weights[i]));
      map_.weights[i] -= if_absent;
      map_.intercepts[i % map_.outputs()] += if_absent;
    }
  }

  void Apply(Frame& frame) const override {
    const VectorsPtr features = frame.Features(features_, map_.inputs());
    CheckCounts(*features, binary_);
    Vectors scores = map_.Apply(*features);
    std::vector<double> copy;
    for (size_t row = 0; complement_ && row < scores.rows; ++row) {
      const std::span of_row(scores.DenseRow(row), scores.width);
      copy.assign(of_row.begin(), of_row.end());
      const double total = Softmax(copy);
      for (double& score : of_row) score -= total;
    }
    SetLogClasses(frame, std::move(scores));
  }

 private:
  bool binary_;
  bool complement_;
  LinearMap map_;
};

class GaussianBayes final : public Classifier {
 public:
  explicit GaussianBayes(const FittedStage& fitted)
      : Classifier(fitted.params, fitted.Array("intercepts").size()),
        means_(fitted.Map()),
        variances_(fitted.Array("variances", means_.weights.size())) {
    for (size_t i = 0; i < variances_.size(); ++i)
      means_.intercepts[i % means_.outputs()] -= std::log(variances_[i]) / 2;
  }

  void Apply(Frame& frame) const override {
    const Vectors features = frame.Features(features_, means_.inputs())->Densified();
    const size_t classes = means_.outputs();
    Vectors scores = Vectors::Dense(frame.rows(), classes);
    for (size_t row = 0; row < frame.rows(); ++row) {
      for (size_t each = 0; each < classes; ++each) {
        double sum = 0;
        for (size_t i = 0; i < features.width; ++i) {
          const double gap = features[row].values[i] - means_.weights[i * classes + each];
          sum += gap * gap / variances_[i * classes + each];
        }
        scores.DenseRow(row)[each] = means_.intercepts[each] - sum / 2;
      }
    }
    SetLogClasses(frame, std::move(scores));
  }

 private:
  LinearMap means_;
  std::vector<double> variances_;
};

std::unique_ptr<Stage> Make(const FittedStage& fitted) {
  return fitted.params.Text("modelType") == "gaussian" ? MakeStage<GaussianBayes>(fitted)
                                                       : MakeStage<CountingBayes>(fitted);
}

}  // namespace

void AddNaiveBayes(std::vector<StageKind>& kinds) {
  kinds.push_back({"NaiveBayes", "NaiveBayesModel", Task::kClassification,
                   std::string(kPredictorParams) + kProbabilityParams +
                       "modelType=multinomial|bernoulli|complement|gaussian smoothing=1",
                   Fit, Make});
}

}  // namespace weir::ml
