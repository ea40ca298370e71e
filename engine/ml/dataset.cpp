#include "engine/ml/dataset.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/ml/random.h"

namespace weir::ml {
namespace {

constexpr size_t kMaxClasses = 1000;

void RequireFinite(std::span<const double> numbers, std::string_view column) {
  if (std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); })) return;
  Fail("INVALID_MODEL_INPUT", fmt::format("`{}` holds NaN or an infinity", column),
       "fill the gaps with an Imputer, or leave such rows out with WHERE");
}

}  // namespace

size_t Dataset::rows() const {
  size_t count = 0;
  for (const Frame& part : parts) count += part.rows();
  return count;
}

size_t Dataset::CategoriesOf(std::string_view column, size_t feature) const {
  const auto found = categories.find(column);
  return found != categories.end() && feature < found->second.size() ? found->second[feature] : 0;
}

void Dataset::ReportStep(std::string_view unit, size_t step, size_t steps) const {
  observer.status(fmt::format("{} {} of {}", unit, step + 1, steps));
}

std::vector<double> FiniteNumbers(const Frame& frame, std::string_view column) {
  const ColumnPtr numbers = frame.Numbers(column);
  RefuseNulls(*numbers, column);
  const std::span values(numbers->values<double>(), frame.rows());
  RequireFinite(values, column);
  return {values.begin(), values.end()};
}

Examples Examples::OfColumn(const Dataset& data, std::string_view column) {
  Examples examples{.parts = std::vector<Part>(data.parts.size()), .pool = data.pool};
  examples.width = data.parts.at(0).Features(column)->width;
  data.pool.ParallelFor(data.parts.size(), [&](size_t index, size_t) {
    examples.parts[index].features = data.parts[index].Features(column, examples.width);
    examples.parts[index].weights.assign(data.parts[index].rows(), 1);
  });
  for (Part& part : examples.parts) part.first_row = std::exchange(examples.rows, examples.rows + part.rows());
  examples.total_weight = static_cast<double>(examples.rows);
  return examples;
}

Examples Examples::ForModel(const Dataset& data, const Params& params) {
  Examples examples = OfColumn(data, params.Text("featuresCol"));
  data.pool.ParallelFor(data.parts.size(), [&](size_t index, size_t) {
    Part& part = examples.parts[index];
    RequireFinite(part.features->values, params.Text("featuresCol"));
    for (const auto& [name, numbers] :
         {std::pair{"labelCol", &part.labels}, {"weightCol", &part.weights}, {"offsetCol", &part.offsets}}) {
      if (!params.TextOrEmpty(name).empty()) *numbers = FiniteNumbers(data.parts[index], params.Text(name));
    }
    if (std::ranges::any_of(part.weights, [](double weight) { return weight < 0; })) {
      params.Reject("weightCol", "a column with no negative number");
    }
  });
  examples.total_weight = examples.Sum(
      1, [](const Part& part, double* sum) { *sum += std::reduce(part.weights.begin(), part.weights.end()); })[0];
  if (examples.total_weight == 0) params.Reject("weightCol", "a column that is not all 0");
  return examples;
}

std::vector<double> Examples::Sum(size_t size, const std::function<void(const Part&, double* sums)>& add) const {
  // Each share has sums of its own, which must cost less than its rows do.
  constexpr size_t kMaxShares = 64;
  constexpr size_t kMaxSums = size_t{1} << 25;
  const size_t affordable = std::min({kMaxShares, parts.size(), kMaxSums / (size + 1), 32 * rows / (size + 1)});
  std::vector<std::vector<double>> shares(std::max<size_t>(affordable, 1));
  pool.ParallelFor(shares.size(), [&](size_t share, size_t) {
    shares[share].resize(size);
    for (size_t index = share; index < parts.size(); index += shares.size()) add(parts[index], shares[share].data());
  });
  for (size_t share = 1; share < shares.size(); ++share) {
    for (size_t i = 0; i < size; ++i) shares[0][i] += shares[share][i];
  }
  return std::move(shares[0]);
}

Examples Examples::Sample(size_t wanted, uint64_t seed) const {
  const double share = static_cast<double>(wanted) / static_cast<double>(rows);
  Random random(seed);
  Vectors features = Vectors::Sparse(width);
  std::vector<double> weights;
  for (const Part& part : parts) {
    for (size_t row = 0; row < part.rows(); ++row) {
      if (random.Uniform() >= share) continue;
      features.AddRow((*part.features)[row]);
      weights.push_back(part.weights[row]);
    }
  }
  if (parts[0].features->dense()) features = features.Densified();
  Examples sample{.pool = pool, .width = width, .rows = features.rows};
  sample.total_weight = std::reduce(weights.begin(), weights.end());
  sample.parts.push_back({.features = std::make_shared<const Vectors>(std::move(features)), .weights = weights});
  return sample;
}

size_t ClassOf(double label, std::string_view column) {
  const auto index = static_cast<uint32_t>(std::clamp<double>(label, 0, kMaxClasses - 1));
  if (index == label) return index;
  Fail("INVALID_TRAINING_DATA",
       fmt::format("`{}` holds {}, but classes are whole numbers from 0 to {}", column, label, kMaxClasses - 1),
       "number the classes with a StringIndexer");
}

std::vector<double> ClassWeights(const Examples& examples, const Params& params) {
  const std::string& column = params.Text("labelCol");
  std::vector<double> weights(2);
  for (const Examples::Part& part : examples.parts) {
    for (size_t row = 0; row < part.rows(); ++row) {
      const size_t index = ClassOf(part.labels[row], column);
      if (index >= weights.size()) weights.resize(index + 1);
      weights[index] += part.weights[row];
    }
  }
  return weights;
}

void RequireTwoClasses(std::span<const double> class_weights, const Params& params) {
  if (class_weights.size() > 2) params.Reject("labelCol", "a column of 0 and 1, as it tells two classes apart");
}

Moments::Moments(const Examples& examples) {
  const size_t width = examples.width;
  const double total = examples.total_weight;
  const auto for_each_value = [](const Examples::Part& part, auto visit) {
    for (size_t row = 0; row < part.rows(); ++row) {
      const VectorView view = (*part.features)[row];
      for (size_t i = 0; i < view.size; ++i) visit(view.indices[i], view.values[i], part.weights[row]);
    }
  };
  const std::vector<double> sums = examples.Sum(3 * width, [&](const Examples::Part& part, double* to) {
    for_each_value(part, [&](size_t feature, double value, double weight) {
      to[3 * feature] += weight * value;
      to[3 * feature + 1] += weight;
      to[3 * feature + 2] += 1;
    });
  });
  for (size_t feature = 0; feature < width; ++feature) means.push_back(sums[3 * feature] / total);
  const std::vector<double> squares = examples.Sum(width + 1, [&](const Examples::Part& part, double* to) {
    for_each_value(part, [&](size_t feature, double value, double weight) {
      to[feature] += weight * (value - means[feature]) * (value - means[feature]);
    });
    for (const double weight : part.weights) to[width] += weight * weight;
  });
  const double freedom = total - squares[width] / total;
  for (size_t feature = 0; feature < width; ++feature) {
    const double mean = means[feature];
    const bool in_all = sums[3 * feature + 2] == static_cast<double>(examples.rows);
    double sum = squares[feature] + (in_all ? 0 : (total - sums[3 * feature + 1]) * mean * mean);
    if (sum <= 1e-24 * total * mean * mean) sum = 0;  // A constant, whose mean was rounded.
    variances.push_back(sum / total);
    deviations.push_back(freedom > 0 ? std::sqrt(sum / freedom) : 0);
    centres.push_back(in_all ? mean : 0);
  }
}

std::vector<double> SumProducts(const Examples& examples, std::span<const double> centres,
                                const AdjustTargets& adjust) {
  const size_t width = examples.width;
  if (width > kMaxProductWidth) {
    Fail("VECTOR_TOO_WIDE", fmt::format("there are {} features, and this stage takes {}", width, kMaxProductWidth));
  }
  const size_t side = width + 2;
  return examples.Sum(side * side, [&](const Examples::Part& part, double* sums) {
    std::vector<double> targets = part.labels;
    std::vector<double> weights = part.weights;
    targets.resize(part.rows());
    if (adjust) adjust(part, targets, weights);
    std::vector<uint32_t> indices(side);
    std::vector<double> values(side);
    for (size_t row = 0; row < part.rows(); ++row) {
      const VectorView view = (*part.features)[row];
      for (size_t i = 0; i < view.size; ++i) {
        indices[i] = view.indices[i];
        values[i] = view.values[i] - centres[view.indices[i]];
      }
      std::iota(&indices[view.size], &indices[view.size] + 2, width);
      values[view.size] = 1;
      values[view.size + 1] = targets[row];
      for (size_t i = 0; i <= view.size; ++i) {
        VectorView{&indices[i], &values[i], view.size + 2 - i}.AddTo(sums + indices[i] * side,
                                                                     weights[row] * values[i]);
      }
    }
  });
}

}  // namespace weir::ml
