#include "engine/ml/models/kmeans.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/ml/dataset.h"
#include "engine/ml/models/predictor.h"
#include "engine/ml/random.h"

namespace weir::ml {
namespace {

class Centres {
 public:
  struct Match {
    uint32_t centre = 0;
    double distance = INFINITY;  // Squared.
  };

  Centres(std::vector<double> values, size_t width, bool on_sphere) : values_(std::move(values)), width_(width) {
    for (size_t first = 0; first < values_.size(); first += width) {
      const std::span centre(&values_[first], width);
      const double norm = std::inner_product(centre.begin(), centre.end(), centre.begin(), 0.0);
      const bool scales = on_sphere && norm > 0;
      for (double& value : centre) value /= scales ? std::sqrt(norm) : 1;
      norms_.push_back(scales ? 1 : norm);
    }
  }

  size_t size() const { return norms_.size(); }
  size_t width() const { return width_; }
  const std::vector<double>& values() const { return values_; }

  Match Nearest(VectorView row) const {
    const bool full = row.size == width_;
    const double norm = full ? 0 : row.SquaredNorm();
    Match best;
    for (uint32_t each = 0; each < size(); ++each) {
      const double* centre = &values_[each * width_];
      const double distance = full ? Distance(row.values, centre) : norm + norms_[each] - 2 * row.Dot(centre);
      best.centre = distance < best.distance ? each : best.centre;
      best.distance = std::min(best.distance, distance);
    }
    best.distance = std::max(best.distance, 0.0);
    return best;
  }

  double Distance(const double* a, const double* b) const {
    double sum = 0;
    for (size_t i = 0; i < width_; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
  }

 private:
  std::vector<double> values_;
  size_t width_;
  std::vector<double> norms_;
};

bool IsCosine(const Params& params) { return params.Text("distanceMeasure") == "cosine"; }

// As k-means++ does, or uniformly. Fewer than `k` if there are not so many different points.
Centres PickCentres(const Examples::Part& sample, const Params& params, Random& random) {
  const Vectors& points = *sample.features;
  const bool uniform = params.TextOrEmpty("initMode") == "random";
  std::vector<double> values;
  std::vector<double> distances(points.rows, INFINITY);
  std::vector<double> odds = sample.weights;
  for (size_t count = 0; count < params.Count("k"); ++count) {
    std::partial_sum(odds.begin(), odds.end(), odds.begin());
    const auto drawn = std::ranges::upper_bound(odds, random.Uniform() * odds.back());
    if (drawn == odds.end() && count > 0) break;
    std::vector<double> point(points.width);
    points[std::min<size_t>(drawn - odds.begin(), points.rows - 1)].AddTo(point.data(), 1);
    values.insert(values.end(), point.begin(), point.end());
    const Centres newest(std::move(point), points.width, false);
    for (size_t row = 0; row < points.rows; ++row) {
      distances[row] = std::min(distances[row], newest.Nearest(points[row]).distance);
      odds[row] = sample.weights[row] * (uniform ? distances[row] > 0 : distances[row]);
    }
  }
  return {std::move(values), points.width, false};
}

// Lloyd's iterations. Returns the sum of the squared distances before the last.
double Refine(Centres& centres, const Examples& examples, const Params& params, const Dataset& data) {
  const size_t width = examples.width;
  const size_t count = centres.size();
  double cost = 0;
  for (size_t iteration = 0; iteration < params.Count("maxIter"); ++iteration) {
    data.ReportStep("iteration", iteration, params.Count("maxIter"));
    const std::vector<double> sums = examples.Sum(count * (width + 1) + 1, [&](const Examples::Part& part, double* to) {
      for (size_t row = 0; row < part.rows(); ++row) {
        const Centres::Match match = centres.Nearest((*part.features)[row]);
        (*part.features)[row].AddTo(to + match.centre * width, part.weights[row]);
        to[count * width + match.centre] += part.weights[row];
        to[count * width + count] += part.weights[row] * match.distance;
      }
    });
    cost = sums.back();
    std::vector<double> means = centres.values();
    for (size_t i = 0; i < means.size(); ++i) {
      if (const double weight = sums[count * width + i / width]; weight > 0) means[i] = sums[i] / weight;
    }
    const Centres last = std::exchange(centres, Centres(std::move(means), width, IsCosine(params)));
    double moved = 0;
    for (size_t first = 0; first < count * width; first += width) {
      moved = std::max(moved, centres.Distance(&centres.values()[first], &last.values()[first]));
    }
    if (std::sqrt(moved) <= params.Number("tol")) break;
  }
  return cost;
}

FittedStage Fit(const Params& params, Dataset& data) {
  Examples examples = Examples::ForModel(data, params);
  if (examples.width == 0) params.Reject("featuresCol", "a column with a feature or more");
  for (Examples::Part& part : examples.parts) {
    if (IsCosine(params)) part.features = Directions(*part.features);
  }
  // The best of a few starts on a sample is the start for all the rows.
  const Examples sample = examples.Sample(std::max<size_t>(5000, 20 * params.Count("k")), params.seed());
  Random random(~params.seed());
  std::optional<Centres> best;
  double least_cost = 0;
  for (int start = params.Count("k") <= 50 ? 5 : 1; start > 0; --start) {
    Centres centres = PickCentres(sample.parts[0], params, random);
    const double cost = Refine(centres, sample, params, data);
    if (best && cost >= least_cost) continue;
    best = std::move(centres);
    least_cost = cost;
  }
  Refine(*best, examples, params, data);
  return {params, {{"centres", best->values()}, {"width", {static_cast<double>(examples.width)}}}};
}

Centres CentresOf(const FittedStage& fitted) {
  const size_t width = fitted.Count("width", Vectors::kMaxWidth);
  const std::vector<double>& values = fitted.Array("centres");
  fitted.Expect(width > 0 && !values.empty() && values.size() % width == 0, "centres");
  return {values, width, IsCosine(fitted.params)};
}

class KMeans final : public Predictor {
 public:
  explicit KMeans(const FittedStage& fitted)
      : Predictor(fitted.params), cosine_(IsCosine(fitted.params)), centres_(CentresOf(fitted)) {}

  void Apply(Frame& frame) const override {
    VectorsPtr features = frame.Features(features_, centres_.width());
    if (cosine_) features = Directions(*features);
    MutableColumnPtr clusters = Column::Make(TypeId::kInt, frame.rows());
    for (size_t row = 0; row < frame.rows(); ++row) clusters->Set(row, centres_.Nearest((*features)[row]).centre);
    frame.Set(prediction_, std::move(clusters));
  }

 private:
  bool cosine_;
  Centres centres_;
};

}  // namespace

VectorsPtr Directions(const Vectors& vectors) {
  auto directions = std::make_shared<Vectors>(vectors);
  double* next = directions->values.data();
  for (size_t row = 0; row < vectors.rows; ++row) {
    const double length = std::sqrt(vectors[row].SquaredNorm());
    if (length == 0) Fail("INVALID_MODEL_INPUT", "a row's features are all 0, so it has no cosine distance");
    for (size_t i = 0; i < vectors[row].size; ++i) *next++ /= length;
  }
  return directions;
}

void AddKMeans(std::vector<StageKind>& kinds) {
  kinds.push_back({"KMeans", "KMeansModel", Task::kClustering,
                   "featuresCol=features predictionCol=prediction weightCol k=2 maxIter=20 tol=1e-4 seed=0 initMode "
                   "distanceMeasure=euclidean|cosine initSteps solver maxBlockSizeInMB",
                   Fit, MakeStage<KMeans>, [](const Params& params) {
                     const std::string mode = params.TextOrEmpty("initMode");
                     if (!mode.empty() && mode != "random" && mode != "k-means||") {
                       params.Reject("initMode", "k-means|| or random");
                     }
                   }});
}

}  // namespace weir::ml
