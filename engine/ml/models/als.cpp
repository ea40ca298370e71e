// Recommendation by alternating least squares.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/ml/dataset.h"
#include "engine/ml/random.h"
#include "engine/ml/solvers/linear_algebra.h"

namespace weir::ml {
namespace {

using Places = absl::flat_hash_map<int32_t, uint32_t>;

int32_t IdOf(double number, std::string_view column) {
  if (number >= INT32_MIN && number <= INT32_MAX && number == std::floor(number)) return static_cast<int32_t>(number);
  Fail("INVALID_MODEL_INPUT", fmt::format("`{}` holds {}, and ALS takes only ids that fit an INT", column, number),
       "number them with a StringIndexer");
}

// The users, or the items.
struct Side {
  std::vector<double> ids;
  std::vector<uint32_t> of_rating;  // The place among `ids`, for each rating.
  Vectors ratings;                  // Those of each, by the other side's places, in any order and perhaps repeated.
  std::vector<double> factors;

  Side(const Dataset& data, const std::string& column) {
    Places places;
    for (const Frame& part : data.parts) {
      for (const double id : FiniteNumbers(part, column)) {
        const auto [place, is_new] = places.try_emplace(IdOf(id, column), ids.size());
        if (is_new) ids.push_back(id);
        of_rating.push_back(place->second);
      }
    }
  }

  void Gather(const Side& other, std::span<const double> all) {
    ratings = {.width = other.ids.size(), .rows = ids.size(), .starts = std::vector<uint32_t>(ids.size() + 1)};
    for (const uint32_t place : of_rating) ++ratings.starts[place + 1];
    std::partial_sum(ratings.starts.begin(), ratings.starts.end(), ratings.starts.begin());
    ratings.indices.resize(all.size());
    ratings.values.resize(all.size());
    std::vector<uint32_t> next = ratings.starts;
    for (size_t i = 0; i < all.size(); ++i) {
      ratings.indices[next[of_rating[i]]] = other.of_rating[i];
      ratings.values[next[of_rating[i]]++] = all[i];
    }
  }
};

class Alternation {
 public:
  explicit Alternation(const Params& params)
      : rank_(params.Count("rank")),
        penalty_(params.Number("regParam")),
        alpha_(params.Number("alpha")),
        implicit_(params.Boolean("implicitPrefs")),
        nonnegative_(params.Boolean("nonnegative")) {}

  // Directions at random, as in MLlib.
  void Start(Side& side, Random& random) const {
    side.factors.resize(side.ids.size() * rank_);
    for (size_t first = 0; first < side.factors.size(); first += rank_) {
      const std::span factor(&side.factors[first], rank_);
      for (double& value : factor) value = random.Uniform() - 0.5;
      const double length = std::sqrt(std::inner_product(factor.begin(), factor.end(), factor.begin(), 0.0));
      for (double& value : factor) value /= length;
    }
  }

  // Gives `side` the best factors for those that `other` has.
  void Solve(Side& side, const Side& other, ThreadPool& pool) const {
    constexpr size_t kPerTask = 64;
    std::vector<double> base(rank_ * rank_);
    for (size_t i = 0; implicit_ && i < other.ids.size(); ++i) AddSquare(&other.factors[i * rank_], 1, base);
    pool.ParallelFor((side.ids.size() + kPerTask - 1) / kPerTask, [&](size_t task, size_t) {
      std::vector<double> matrix;
      for (size_t i = task * kPerTask; i < std::min((task + 1) * kPerTask, side.ids.size()); ++i) {
        matrix = base;
        SolveOne(side.ratings[i], other.factors, matrix, {&side.factors[i * rank_], rank_});
      }
    });
  }

 private:
  void AddSquare(const double* factor, double weight, std::span<double> matrix) const {
    for (size_t i = 0; i < rank_; ++i) {
      const double scaled = weight * factor[i];
      for (size_t j = i; j < rank_; ++j) matrix[i * rank_ + j] += scaled * factor[j];
    }
  }

  void SolveOne(VectorView ratings, std::span<const double> others, std::span<double> matrix,
                std::span<double> factor) const {
    constexpr double kJitter = 1e-9;
    std::ranges::fill(factor, 0);
    double count = 0;
    for (size_t i = 0; i < ratings.size; ++i) {
      const double* other = &others[ratings.indices[i] * rank_];
      const double rating = ratings.values[i];
      const double confidence = implicit_ ? alpha_ * std::abs(rating) : 1;
      const double pull = !implicit_ ? rating : rating > 0 ? 1 + confidence : 0;
      AddSquare(other, confidence, matrix);
      for (size_t j = 0; j < rank_; ++j) factor[j] += pull * other[j];
      count += !implicit_ || rating > 0;
    }
    for (size_t i = 0; i < rank_; ++i) matrix[i * rank_ + i] += penalty_ * count + kJitter;
    if (nonnegative_) return SolveNonnegative(matrix, factor);
    if (!SolvePositiveDefinite(matrix, factor)) {
      Fail("TRAINING_FAILED", "ALS meets equations that have no solution", "raise `regParam`");
    }
  }

  // By coordinate descent.
  void SolveNonnegative(std::span<const double> matrix, std::span<double> factor) const {
    constexpr int kMostSweeps = 200;
    std::vector<double> residual(factor.begin(), factor.end());
    std::ranges::fill(factor, 0);
    double moved = 1;
    for (int sweep = 0; sweep < kMostSweeps && moved > 1e-5; ++sweep) {
      moved = 0;
      for (size_t i = 0; i < rank_; ++i) {
        const double step = std::max(residual[i] / matrix[i * rank_ + i], -factor[i]);
        factor[i] += step;
        for (size_t j = 0; j < rank_; ++j) residual[j] -= step * matrix[std::min(i, j) * rank_ + std::max(i, j)];
        moved = std::max(moved, std::abs(step));
      }
    }
  }

  size_t rank_;
  double penalty_;
  double alpha_;
  bool implicit_;
  bool nonnegative_;
};

FittedStage Fit(const Params& params, Dataset& data) {
  Side users(data, params.Text("userCol"));
  Side items(data, params.Text("itemCol"));
  std::vector<double> ratings;
  const std::string& column = params.Text("ratingCol");
  for (const Frame& part : data.parts) {
    std::ranges::copy(column.empty() ? std::vector<double>(part.rows(), 1) : FiniteNumbers(part, column),
                      std::back_inserter(ratings));
  }
  users.Gather(items, ratings);
  items.Gather(users, ratings);

  const Alternation alternation(params);
  Random random(params.seed());
  alternation.Start(users, random);
  alternation.Start(items, random);
  for (size_t iteration = 0; iteration < params.Count("maxIter"); ++iteration) {
    data.ReportStep("iteration", iteration, params.Count("maxIter"));
    alternation.Solve(items, users, data.pool);
    alternation.Solve(users, items, data.pool);
  }
  return {
      params,
      {{"users", users.ids}, {"user_factors", users.factors}, {"items", items.ids}, {"item_factors", items.factors}}};
}

// In single precision, as in MLlib.
class Factors {
 public:
  Factors(const FittedStage& fitted, const std::string& side)
      : column_(fitted.params.Text(side + "Col")), rank_(fitted.params.Count("rank")) {
    const std::vector<double>& ids = fitted.Array(side + "s");
    for (size_t i = 0; i < ids.size(); ++i) places_.emplace(IdOf(ids[i], column_), i);
    const std::vector<double>& factors = fitted.Array(side + "_factors", ids.size() * rank_);
    factors_.assign(factors.begin(), factors.end());
  }

  // Null for an id that was not seen in training.
  std::vector<const float*> Find(const Frame& frame) const {
    std::vector<const float*> found;
    for (const double id : FiniteNumbers(frame, column_)) {
      const auto place = places_.find(IdOf(id, column_));
      found.push_back(place == places_.end() ? nullptr : &factors_[place->second * rank_]);
    }
    return found;
  }

 private:
  std::string column_;
  size_t rank_;
  Places places_;
  std::vector<float> factors_;
};

class Als final : public Stage {
 public:
  explicit Als(const FittedStage& fitted)
      : prediction_(fitted.params.Text("predictionCol")),
        rank_(fitted.params.Count("rank")),
        drops_(fitted.params.Text("coldStartStrategy") == "drop"),
        users_(fitted, "user"),
        items_(fitted, "item") {}

  void Apply(Frame& frame) const override {
    const std::vector<const float*> users = users_.Find(frame);
    const std::vector<const float*> items = items_.Find(frame);
    MutableColumnPtr ratings = Column::Make(TypeId::kFloat, frame.rows());
    Selection dropped;
    for (RowIndex row = 0; row < frame.rows(); ++row) {
      const bool known = users[row] != nullptr && items[row] != nullptr;
      ratings->Set<float>(row, known ? std::inner_product(users[row], users[row] + rank_, items[row], 0.0F) : NAN);
      if (!known && drops_) dropped.push_back(row);
    }
    frame.Set(prediction_, std::move(ratings));
    frame.DropRows(dropped);
  }

 private:
  std::string prediction_;
  size_t rank_;
  bool drops_;
  Factors users_;
  Factors items_;
};

}  // namespace

void AddAls(std::vector<StageKind>& kinds) {
  kinds.push_back({"ALS", "ALSModel", Task::kRegression,
                   "userCol=user itemCol=item ratingCol=rating predictionCol=prediction rank=10 maxIter=10 "
                   "regParam=0.1 implicitPrefs=false|true alpha=1 nonnegative=false|true coldStartStrategy=nan|drop "
                   "seed=0 numUserBlocks numItemBlocks blockSize checkpointInterval intermediateStorageLevel "
                   "finalStorageLevel",
                   Fit, MakeStage<Als>});
}

}  // namespace weir::ml
