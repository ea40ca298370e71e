// Stages that scale or project vectors.
#include <algorithm>
#include <cmath>

#include "engine/ml/dataset.h"
#include "engine/ml/solvers/linear_algebra.h"

namespace weir::ml {
namespace {

// Takes each feature to (x - shift) * scale + offset. Without shifts and offsets, sparse vectors stay so.
class Scaler : public ColumnStage {
 public:
  void Apply(Frame& frame) const override {
    const VectorsPtr features = frame.Features(input_, scales_.size());
    Vectors scaled = shifts_.empty() ? *features : features->Densified();
    if (!shifts_.empty()) {
      ForEachDense(scaled, [this](double x, size_t i) { return (x - shifts_[i]) * scales_[i] + offsets_[i]; });
    } else if (scaled.dense()) {
      ForEachDense(scaled, [this](double x, size_t i) { return x * scales_[i]; });
    } else {
      for (size_t i = 0; i < scaled.values.size(); ++i) scaled.values[i] *= scales_[scaled.indices[i]];
    }
    frame.Set(output_, std::move(scaled));
  }

 protected:
  using ColumnStage::ColumnStage;

  std::vector<double> shifts_;
  std::vector<double> scales_;
  std::vector<double> offsets_;

 private:
  template <class Change>
  static void ForEachDense(Vectors& vectors, Change change) {
    for (size_t row = 0; row < vectors.rows; ++row) {
      double* values = vectors.DenseRow(row);
      for (size_t i = 0; i < vectors.width; ++i) values[i] = change(values[i], i);
    }
  }
};

FittedStage FitStandardScaler(const Params& params, Dataset& data) {
  const Moments moments(Examples::OfColumn(data, params.Text("inputCol")));
  return {params, {{"means", moments.means}, {"deviations", moments.deviations}}};
}

class StandardScaler final : public Scaler {
 public:
  explicit StandardScaler(const FittedStage& fitted) : Scaler(fitted.params) {
    const bool divides = fitted.params.Boolean("withStd");
    for (const double deviation : fitted.Array("deviations")) {
      scales_.push_back(!divides ? 1 : deviation == 0 ? 0 : 1 / deviation);
    }
    if (fitted.params.Boolean("withMean")) shifts_ = fitted.Array("means", scales_.size());
    offsets_.resize(shifts_.size());
  }
};

void CheckMinMaxScaler(const Params& params) {
  if (!(params.Number("min") < params.Number("max"))) params.Reject("min", "below `max`");
}

FittedStage FitMinMaxScaler(const Params& params, Dataset& data) {
  const Examples examples = Examples::OfColumn(data, params.Text("inputCol"));
  std::vector<double> least(examples.width, INFINITY);
  std::vector<double> greatest(examples.width, -INFINITY);
  for (const Examples::Part& part : examples.parts) {
    const Vectors dense = part.features->Densified();
    for (size_t row = 0; row < dense.rows; ++row) {
      for (size_t i = 0; i < dense.width; ++i) {  // These pass over NaN.
        least[i] = std::min(least[i], dense[row].values[i]);
        greatest[i] = std::max(greatest[i], dense[row].values[i]);
      }
    }
  }
  return {params, {{"least", least}, {"greatest", greatest}}};
}

class MinMaxScaler final : public Scaler {
 public:
  explicit MinMaxScaler(const FittedStage& fitted) : Scaler(fitted.params) {
    const double min = fitted.params.Number("min");
    const double max = fitted.params.Number("max");
    shifts_ = fitted.Array("least");
    const std::vector<double>& greatest = fitted.Array("greatest", shifts_.size());
    for (size_t i = 0; i < shifts_.size(); ++i) {
      const double range = greatest[i] - shifts_[i];
      scales_.push_back(range == 0 ? 0 : (max - min) / range);
      offsets_.push_back(range == 0 ? (max + min) / 2 : min);
    }
  }
};

FittedStage FitIdf(const Params& params, Dataset& data) {
  const Examples examples = Examples::OfColumn(data, params.Text("inputCol"));
  std::vector<double> idf = examples.Sum(examples.width, [](const Examples::Part& part, double* documents) {
    for (size_t row = 0; row < part.rows(); ++row) {
      const VectorView view = (*part.features)[row];
      for (size_t i = 0; i < view.size; ++i) documents[view.indices[i]] += view.values[i] > 0;
    }
  });
  const double least = params.Number("minDocFreq");
  for (double& value : idf) value = value < least ? 0 : std::log((examples.total_weight + 1) / (value + 1));
  return {params, {{"idf", std::move(idf)}}};
}

class Idf final : public Scaler {
 public:
  explicit Idf(const FittedStage& fitted) : Scaler(fitted.params) { scales_ = fitted.Array("idf"); }
};

FittedStage FitPca(const Params& params, Dataset& data) {
  const Examples examples = Examples::OfColumn(data, params.Text("inputCol"));
  const size_t width = examples.width;
  const size_t count = params.Count("k");
  if (count > width) params.Reject("k", fmt::format("at most the number of features, {}", width));
  const std::vector<double> products = SumProducts(examples, Moments(examples).centres);
  const auto product = [&](size_t i, size_t j) { return products[i * (width + 2) + j]; };
  std::vector<double> scatter(width * width);
  for (size_t i = 0; i < width; ++i) {
    if (!std::isfinite(product(i, i))) params.Reject("inputCol", "a column without NaN or infinities");
    for (size_t j = i; j < width; ++j) {
      scatter[i * width + j] = product(i, j) - product(i, width) * product(j, width) / examples.total_weight;
    }
  }
  return FittedStage::OfMap(params, {LeadingEigenvectors(scatter, width, count), std::vector<double>(count)});
}

class Pca final : public ColumnStage {
 public:
  explicit Pca(const FittedStage& fitted) : ColumnStage(fitted.params), map_(fitted.Map()) {}
  void Apply(Frame& frame) const override { frame.Set(output_, map_.Apply(*frame.Features(input_, map_.inputs()))); }

 private:
  LinearMap map_;
};

}  // namespace

void AddScalingStages(std::vector<StageKind>& kinds) {
  const std::string columns = "inputCol! outputCol! ";
  kinds.push_back({"StandardScaler", "StandardScalerModel", Task::kFeatures,
                   columns + "withMean=false|true withStd=true|false", FitStandardScaler, MakeStage<StandardScaler>});
  kinds.push_back({"MinMaxScaler", "MinMaxScalerModel", Task::kFeatures, columns + "min=0 max=1", FitMinMaxScaler,
                   MakeStage<MinMaxScaler>, CheckMinMaxScaler});
  kinds.push_back({"IDF", "IDFModel", Task::kFeatures, columns + "minDocFreq=0", FitIdf, MakeStage<Idf>});
  kinds.push_back({"PCA", "PCAModel", Task::kFeatures, columns + "k!", FitPca, MakeStage<Pca>});
}

}  // namespace weir::ml
