#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "engine/core/text.h"
#include "engine/ml/models/predictor.h"
#include "engine/ml/solvers/least_squares.h"

namespace weir::ml {
namespace {

// A family of distributions, and the link from its mean to a linear score.
class Family {
 public:
  explicit Family(const Params& params) {
    const std::string& name = params.Text("family");
    if (name == "tweedie") {
      variance_power_ = params.Number("variancePower");
      if (variance_power_ > 0 && variance_power_ < 1) params.Reject("variancePower", "0, or 1 or more");
      link_power_ = params.Has("linkPower") ? params.Number("linkPower") : 1 - variance_power_;
      return;
    }
    binomial_ = name == "binomial";
    variance_power_ = name == "gamma" ? 2 : name == "poisson" ? 1 : 0;
    const std::vector<std::string> links = LinksOf(name);
    const std::string link = params.Has("link") ? AsciiLower(params.Text("link")) : links[0];
    if (std::ranges::count(links, link) == 0) params.Reject("link", "one of " + JoinText(links, ", "));
    if (binomial_) link_ = link == "logit" ? Link::kLogit : link == "probit" ? Link::kProbit : Link::kCLogLog;
    link_power_ = link == "identity" ? 1 : link == "inverse" ? -1 : link == "sqrt" ? 0.5 : 0;
  }

  bool is_linear() const { return !binomial_ && variance_power_ == 0 && link_power_ == 1; }

  bool Admits(double label) const {
    if (binomial_) return label >= 0 && label <= 1;
    return variance_power_ >= 2 || (variance_power_ == 0 && link_power_ == 0) ? label > 0
                                                                              : variance_power_ == 0 || label >= 0;
  }

  // Kept within what the family can have.
  double Mean(double score) const {
    constexpr double kEpsilon = 1e-16;
    return std::clamp(Unlink(score), binomial_ || variance_power_ > 0 ? kEpsilon : -DBL_MAX,
                      binomial_ ? 1 - kEpsilon : DBL_MAX);
  }

  double Variance(double mean) const { return binomial_ ? mean * (1 - mean) : Power(mean, variance_power_); }

  // Of the mean, by the score.
  double Slope(double score, double mean) const {
    if (link_ == Link::kPower) return link_power_ == 0 ? mean : Power(mean, 1 - link_power_) / link_power_;
    if (link_ == Link::kLogit) return mean * (1 - mean);
    if (link_ == Link::kCLogLog) return (mean - 1) * std::log1p(-mean);
    return std::max(std::exp(-score * score / 2) / std::sqrt(2 * std::numbers::pi), DBL_EPSILON);
  }

  // A score near the label's, to start from.
  double FirstScore(double label) const {
    if (binomial_) return (2 * label - 1) * (link_ == Link::kLogit ? 1 : 0.7);
    const double mean = variance_power_ > 0 && label == 0 ? 0.1 : label;
    return link_power_ == 0 ? std::log(mean) : Power(mean, link_power_);
  }

 private:
  enum class Link : uint8_t { kPower, kLogit, kProbit, kCLogLog };

  // The first is the default.
  static std::vector<std::string> LinksOf(std::string_view family) {
    if (family == "binomial") return {"logit", "probit", "cloglog"};
    if (family == "poisson") return {"log", "identity", "sqrt"};
    if (family == "gamma") return {"inverse", "identity", "log"};
    return {"identity", "log", "inverse"};
  }

  static double Power(double base, double exponent) { return exponent == 1 ? base : std::pow(base, exponent); }

  double Unlink(double score) const {
    if (link_ == Link::kPower) return link_power_ == 0 ? std::exp(score) : Power(score, 1 / link_power_);
    if (link_ == Link::kLogit) return 1 / (1 + std::exp(-score));
    return link_ == Link::kProbit ? std::erfc(-score / std::numbers::sqrt2) / 2 : -std::expm1(-std::exp(score));
  }

  bool binomial_ = false;
  double variance_power_ = 0;
  Link link_ = Link::kPower;
  double link_power_ = 0;  // 0 stands for the logarithm.
};

double OffsetAt(const Examples::Part& part, size_t row) { return part.offsets.empty() ? 0 : part.offsets[row]; }

double GreatestChange(const LinearMap& a, const LinearMap& b) {
  double change = std::abs(a.intercepts[0] - b.intercepts[0]);
  for (size_t i = 0; i < a.weights.size(); ++i) change = std::max(change, std::abs(a.weights[i] - b.weights[i]));
  return change;
}

// By iteratively reweighted least squares.
FittedStage Fit(const Params& params, Dataset& data) {
  const Family family(params);
  const Examples examples = Examples::ForModel(data, params);
  const Moments moments(examples);
  std::vector<double> penalties(examples.width, params.Number("regParam"));
  if (family.is_linear()) {
    const double spread = LabelSpread(examples);
    for (size_t i = 0; i < examples.width; ++i) penalties[i] *= moments.variances[i] / spread;
  }
  const auto solve = [&](const AdjustTargets& adjust) {
    return LeastSquares(examples, moments, params.Boolean("fitIntercept"), penalties, adjust);
  };

  LinearMap map = solve([&](const Examples::Part& part, std::span<double> targets, std::span<double> /*weights*/) {
    for (size_t row = 0; row < targets.size(); ++row) {
      if (!family.Admits(targets[row])) {
        Fail("INVALID_TRAINING_DATA", fmt::format("`{}` holds {}, which this family and link cannot give",
                                                  params.Text("labelCol"), targets[row]));
      }
      targets[row] = family.FirstScore(targets[row]) - OffsetAt(part, row);
    }
  });
  const auto reweight = [&](const Examples::Part& part, std::span<double> targets, std::span<double> weights) {
    const Vectors scores = map.Apply(*part.features);
    for (size_t row = 0; row < targets.size(); ++row) {
      const double score = scores.values[row] + OffsetAt(part, row);
      const double mean = family.Mean(score);
      const double slope = family.Slope(score, mean);
      targets[row] = scores.values[row] + (targets[row] - mean) / slope;
      weights[row] *= slope * slope / family.Variance(mean);
    }
  };
  const size_t iterations = family.is_linear() ? 0 : params.Count("maxIter");
  for (size_t iteration = 0; iteration < iterations; ++iteration) {
    data.ReportStep("iteration", iteration, iterations);
    const LinearMap last = std::exchange(map, solve(reweight));
    if (GreatestChange(last, map) < params.Number("tol")) break;
  }
  return FittedStage::OfMap(params, std::move(map));
}

class GeneralizedLinearRegression final : public Predictor {
 public:
  explicit GeneralizedLinearRegression(const FittedStage& fitted)
      : Predictor(fitted.params),
        offset_(fitted.params.TextOrEmpty("offsetCol")),
        link_prediction_(fitted.params.TextOrEmpty("linkPredictionCol")),
        family_(fitted.params),
        map_(fitted.Map()) {
    fitted.Array("intercepts", 1);
  }

  void Apply(Frame& frame) const override {
    std::vector<double> scores = map_.Apply(*frame.Features(features_, map_.inputs())).values;
    if (!offset_.empty()) {
      std::ranges::transform(scores, FiniteNumbers(frame, offset_), scores.begin(), std::plus());
    }
    if (!link_prediction_.empty()) frame.SetNumbers(link_prediction_, scores);
    for (double& score : scores) score = family_.Mean(score);
    frame.SetNumbers(prediction_, scores);
  }

 private:
  std::string offset_;
  std::string link_prediction_;
  Family family_;
  LinearMap map_;
};

}  // namespace

void AddGeneralizedLinearModel(std::vector<StageKind>& kinds) {
  kinds.push_back({"GeneralizedLinearRegression", "GeneralizedLinearRegressionModel", Task::kRegression,
                   std::string(kPredictorParams) +
                       "family=gaussian|binomial|poisson|gamma|tweedie link variancePower=0 linkPower offsetCol "
                       "linkPredictionCol regParam=0 maxIter=25 tol=1e-6 fitIntercept=true|false solver "
                       "aggregationDepth",
                   Fit, MakeStage<GeneralizedLinearRegression>, [](const Params& params) { Family{params}; }});
}

}  // namespace weir::ml
