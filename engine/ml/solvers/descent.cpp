#include "engine/ml/solvers/descent.h"

#include <lbfgs.h>

#include <algorithm>
#include <cmath>

namespace weir::ml {
namespace {

// The unknowns are the weights of the features that vary, each scaled to a deviation of 1 and centred, then the
// intercepts, then the spare one.
class Descent {
 public:
  Descent(const DescentProblem& problem, const Examples& examples, const Params& params, const Dataset& data)
      : problem_(problem),
        examples_(examples),
        data_(data),
        outputs_(problem.intercepts.size()),
        iterations_(params.Count("maxIter")),
        tolerance_(params.Number("tol")),
        fit_intercept_(params.Boolean("fitIntercept")) {
    constexpr size_t kMaxWeights = size_t{1} << 26;
    if (examples.width * outputs_ > kMaxWeights) {
      Fail("VECTOR_TOO_WIDE", fmt::format("features times classes must not be above {}", kMaxWeights));
    }
    map_ = {std::vector<double>(examples.width * outputs_), problem.intercepts};
    const Moments moments(examples);
    const bool standardize = params.Boolean("standardization");
    for (size_t index = 0; index < examples.width; ++index) {
      if (moments.deviations[index] == 0) continue;
      // The library has one L1 penalty for all, which then cannot be scaled.
      const double scale = standardize || problem.l1 == 0 ? 1 / moments.deviations[index] : 1;
      features_.push_back(
          {index, scale, fit_intercept_ ? moments.means[index] : 0, problem.l2 * (standardize ? 1 : scale * scale)});
    }
  }

  LinearMap Run() && {
    const size_t weights = features_.size() * outputs_;
    const size_t count = weights + outputs_ + 1;
    const std::unique_ptr<double, decltype(&lbfgs_free)> unknowns(lbfgs_malloc(static_cast<int>(count)), lbfgs_free);
    if (!unknowns) throw std::bad_alloc();
    std::fill_n(unknowns.get(), count, 0);
    if (fit_intercept_) std::ranges::copy(problem_.intercepts, unknowns.get() + weights);
    lbfgs_parameter_t settings = Settings(weights);
    // Whatever stops it, such as a line search that finds nothing better, it leaves the best point.
    if (iterations_ > 0 && lbfgs(static_cast<int>(count), unknowns.get(), nullptr, OnEvaluate, OnProgress, this,
                                 &settings) == LBFGSERR_OUTOFMEMORY) {
      throw std::bad_alloc();
    }
    SetMap(unknowns.get());
    return std::move(map_);
  }

 private:
  struct Feature {
    size_t index;
    double scale;
    double centre;
    double l2;
  };

  lbfgs_parameter_t Settings(size_t weights) const {
    lbfgs_parameter_t settings;
    lbfgs_parameter_init(&settings);
    settings.m = 10;
    settings.past = 3;
    settings.delta = tolerance_;
    settings.epsilon = 1e-15;  // Its own test of the gradient is too lax beside a large intercept.
    settings.max_iterations = static_cast<int>(iterations_);
    if (problem_.l1 > 0 && weights > 0) {
      settings.linesearch = LBFGS_LINESEARCH_BACKTRACKING;
      settings.orthantwise_c = problem_.l1;
      settings.orthantwise_end = static_cast<int>(weights);
    }
    return settings;
  }

  static double OnEvaluate(void* self, const double* unknowns, double* gradient, int /*count*/, double /*step*/) {
    return static_cast<Descent*>(self)->Evaluate(unknowns, gradient);
  }

  static int OnProgress(void* self, const double*, const double*, double, double, double slope, double, int,
                        int iteration, int) {
    const auto& descent = *static_cast<Descent*>(self);
    descent.data_.ReportStep("iteration", iteration - 1, descent.iterations_);
    return slope <= descent.tolerance_;
  }

  void SetMap(const double* unknowns) {
    std::copy_n(unknowns + features_.size() * outputs_, outputs_, map_.intercepts.begin());
    for (const Feature& feature : features_) {
      for (size_t output = 0; output < outputs_; ++output) {
        const double weight = map_.weights[feature.index * outputs_ + output] = *unknowns++ * feature.scale;
        map_.intercepts[output] -= weight * feature.centre;
      }
    }
  }

  // The sums are the derivatives by the map's weights and intercepts and by the spare unknown, and then the loss.
  void AddPart(const Examples::Part& part, double spare, double* sums) const {
    Vectors scores = map_.Apply(*part.features);
    const DescentProblem::Totals totals = problem_.loss(part, scores.values, spare);
    for (size_t row = 0; row < part.rows(); ++row) {
      AddOuterProduct((*part.features)[row], scores.DenseRow(row), outputs_, sums);
    }
    sums += map_.weights.size();
    for (size_t output = 0; output < outputs_; ++output) {
      double sum = 0;
      for (size_t row = 0; row < part.rows(); ++row) sum += scores.DenseRow(row)[output];
      sums[output] += sum;
    }
    sums[outputs_] += totals.by_spare;
    sums[outputs_ + 1] += totals.loss;
  }

  double Evaluate(const double* unknowns, double* gradient) {
    SetMap(unknowns);
    const double spare = unknowns[(features_.size() + 1) * outputs_];
    const std::vector<double> sums = examples_.Sum(
        map_.weights.size() + outputs_ + 2, [&](const Examples::Part& part, double* to) { AddPart(part, spare, to); });
    const double* by_intercept = sums.data() + map_.weights.size();
    const double share = 1 / examples_.total_weight;
    double loss = sums.back() * share;
    for (const Feature& feature : features_) {
      for (size_t output = 0; output < outputs_; ++output, ++unknowns) {
        const double sum = sums[feature.index * outputs_ + output] - feature.centre * by_intercept[output];
        *gradient++ = sum * feature.scale * share + feature.l2 * *unknowns;
        loss += feature.l2 / 2 * *unknowns * *unknowns;
      }
    }
    for (size_t output = 0; output < outputs_; ++output)
      *gradient++ = fit_intercept_ ? by_intercept[output] * share : 0;
    *gradient = by_intercept[outputs_] * share;
    return loss;
  }

  const DescentProblem& problem_;
  const Examples& examples_;
  const Dataset& data_;
  size_t outputs_;
  size_t iterations_;
  double tolerance_;
  bool fit_intercept_;
  std::vector<Feature> features_;
  LinearMap map_;
};

}  // namespace

LinearMap Descend(const DescentProblem& problem, const Examples& examples, const Params& params, const Dataset& data) {
  return Descent(problem, examples, params, data).Run();
}

}  // namespace weir::ml
