#include "engine/ml/solvers/least_squares.h"

#include <algorithm>
#include <cmath>

#include "engine/ml/solvers/linear_algebra.h"

namespace weir::ml {

LinearMap LeastSquares(const Examples& examples, const Moments& moments, bool fit_intercept,
                       std::span<const double> penalties, const AdjustTargets& adjust) {
  // Features that repeat others, as one-hot ones do, then share their weight.
  constexpr double kJitter = 1e-10;
  const size_t width = examples.width;
  const std::vector<double> centres = fit_intercept ? moments.centres : std::vector<double>(width);
  const std::vector<double> products = SumProducts(examples, centres, adjust);
  const auto product = [&](size_t i, size_t j) { return products[i * (width + 2) + j]; };

  std::vector<size_t> unknowns;
  for (size_t i = 0; i < width; ++i) {
    if (fit_intercept ? moments.variances[i] > 0 && product(i, i) > 0 : product(i, i) > 0) unknowns.push_back(i);
  }
  if (fit_intercept) unknowns.push_back(width);
  const size_t count = unknowns.size();
  std::vector<double> matrix(count * count);
  std::vector<double> solution(count);
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = i; j < count; ++j) matrix[i * count + j] = product(unknowns[i], unknowns[j]);
    double& diagonal = matrix[i * count + i];
    if (unknowns[i] < width) diagonal += diagonal * kJitter + penalties[unknowns[i]] * product(width, width);
    solution[i] = product(unknowns[i], width + 1);
  }
  if (!SolvePositiveDefinite(matrix, solution) ||
      !std::ranges::all_of(solution, [](double x) { return std::isfinite(x); })) {
    Fail("TRAINING_FAILED", "the least-squares equations have no solution", "set `regParam`, or scale the features");
  }

  LinearMap map{std::vector<double>(width), {fit_intercept ? solution.back() : 0}};
  for (size_t i = 0; i + fit_intercept < count; ++i) {
    map.weights[unknowns[i]] = solution[i];
    map.intercepts[0] -= solution[i] * centres[unknowns[i]];
  }
  return map;
}

double LabelSpread(const Examples& examples) {
  const double origin = examples.parts[0].labels[0];
  const std::vector<double> sums = examples.Sum(2, [origin](const Examples::Part& part, double* to) {
    for (size_t row = 0; row < part.rows(); ++row) {
      to[0] += part.weights[row] * (part.labels[row] - origin);
      to[1] += part.weights[row] * (part.labels[row] - origin) * (part.labels[row] - origin);
    }
  });
  const double mean = sums[0] / examples.total_weight;
  const double variance = sums[1] / examples.total_weight - mean * mean;
  return variance > 0 ? std::sqrt(variance) : 1;
}

}  // namespace weir::ml
