// approx_count_distinct. The hash and the registers are Spark's, so small and large counts are the same as Spark's.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "engine/core/allowance.h"
#include "engine/functions/aggregates/aggregates.h"
#include "engine/functions/aggregates/boxed_aggregator.h"
#include "engine/functions/aggregates/plain_aggregator.h"

namespace weir {
namespace {

constexpr int kMinIndexBits = 4;
constexpr int kMaxIndexBits = 24;
constexpr size_t kRanks = 64;

// How many registers hold each rank.
using RankCounts = std::array<size_t, kRanks>;

// One byte for each register; or, while few are set, a sorted list of those.
class Registers {
 public:
  void Raise(uint32_t index, uint8_t rank, size_t registers) {
    if (dense_.empty()) return RaiseSparse(index, rank, registers);
    dense_[index] = std::max(dense_[index], rank);
  }
  template <class Visit>
  void ForEachSet(Visit visit) const {
    for (const uint32_t entry : sparse_) visit(entry >> 8, static_cast<uint8_t>(entry));
    for (uint32_t index = 0; index < dense_.size(); ++index) {
      if (dense_[index] != 0) visit(index, dense_[index]);
    }
  }

  void Save(Buffer& out) const {
    SaveVector(sparse_, out);
    SaveVector(dense_, out);
  }
  void Load(ByteReader& in) {
    LoadVector(in, sparse_);
    LoadVector(in, dense_);
  }
  size_t OwnedBytes() const { return sparse_.capacity() * sizeof(uint32_t) + dense_.capacity(); }

 private:
  void RaiseSparse(uint32_t index, uint8_t rank, size_t registers) {
    constexpr size_t kMaxSparse = 2048;
    const uint32_t entry = index << 8 | rank;
    const auto place = std::ranges::lower_bound(sparse_, index << 8);
    if (place != sparse_.end() && *place >> 8 == index) {
      *place = std::max(*place, entry);
    } else {
      sparse_.insert(place, entry);
    }
    if (sparse_.size() < std::min(registers / 8, kMaxSparse)) return;
    RequireFreeMemory(registers);
    dense_.resize(registers);
    for (const uint32_t set : std::exchange(sparse_, {})) dense_[set >> 8] = static_cast<uint8_t>(set);
  }

  std::vector<uint32_t> sparse_;  // The index, then a byte for the rank.
  std::vector<uint8_t> dense_;
};

// Turns registers into a count: by linear counting while many are empty, and by the raw estimate when the count is
// large. In between, Spark corrects the raw estimate by measured tables; here a Poisson model gives its bias.
class Estimator {
 public:
  explicit Estimator(int index_bits) : index_bits_(index_bits), registers_(std::ldexp(1, index_bits)) {}

  double Estimate(const RankCounts& counts) const {
    double inverses = 0;
    for (size_t rank = 0; rank < kRanks; ++rank)
      inverses += std::ldexp(static_cast<double>(counts[rank]), -static_cast<int>(rank));
    const double raw = Alpha() * registers_ * registers_ / inverses;
    if (counts[0] > 0 && raw <= 2.5 * registers_)
      return registers_ * std::log(registers_ / static_cast<double>(counts[0]));
    if (raw >= 5 * registers_) return raw;
    constexpr int kRefinements = 8;
    double count = raw;
    for (int i = 0; i < kRefinements; ++i) count += raw - ExpectedRaw(count);
    return count;
  }

 private:
  double Alpha() const {
    constexpr std::array kForFewRegisters = {0.673, 0.697, 0.709};
    const size_t index = index_bits_ - kMinIndexBits;
    return index < kForFewRegisters.size() ? kForFewRegisters[index] : 0.7213 / (1 + 1.079 / registers_);
  }
  // The mean raw estimate when there are `count` different values.
  double ExpectedRaw(double count) const {
    constexpr int kRanksThatMatter = 20;
    double mean = 0;
    double mean_square = 0;
    double below = 0;
    for (int rank = 0; rank < kRanksThatMatter; ++rank) {
      const double inverse = std::ldexp(1, -rank);
      const double at_most = std::exp(-count / registers_ * inverse);
      mean += inverse * (at_most - below);
      mean_square += inverse * inverse * (at_most - below);
      below = at_most;
    }
    return Alpha() * registers_ / mean * (1 + (mean_square / (mean * mean) - 1) / registers_);
  }

  int index_bits_;
  double registers_;
};

// The argument is a value's hash.
class HyperLogLog final : public BoxedAggregator<Registers> {
 public:
  explicit HyperLogLog(int index_bits) : index_bits_(index_bits), registers_(size_t{1} << index_bits) {}

  void Update(States states, std::span<const ColumnPtr> args) const override {
    ForEachCompleteRow<uint64_t>(args, states.size(), [&](size_t row, uint64_t hash) {
      const int rank = std::countl_zero(hash << index_bits_ | registers_ / 2) + 1;
      Open(states, row).Raise(hash >> (64 - index_bits_), rank, registers_);
    });
  }

 private:
  void MergeBox(Registers& target, const Registers& later) const override {
    later.ForEachSet([&](uint32_t index, uint8_t rank) { target.Raise(index, rank, registers_); });
  }
  void AppendResult(const Registers& registers, Column& out) const override {
    RankCounts counts{registers_};
    registers.ForEachSet([&](uint32_t /*index*/, uint8_t rank) {
      --counts[0];
      ++counts[rank];
    });
    out.Append<int64_t>(std::llround(Estimator(index_bits_).Estimate(counts)));
  }

  int index_bits_;
  size_t registers_;
};

BoundAggregate BindApproximateCount(Call& call) {
  call.Default(1, Literal(TypeId::kDouble, 0.05));
  const auto deviation = call.RequireConstant(1, TypeId::kDouble)->Get<double>(0);
  const double index_bits = std::ceil(2 * std::log(1.106 / deviation) / std::log(2.0));
  if (!(index_bits >= kMinIndexBits && index_bits <= kMaxIndexBits)) {
    FailAt(call.location, "DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
           fmt::format("the relative error of `approx_count_distinct` must be from 0.0003 to 0.39, not {}", deviation));
  }
  const ExprPtr value = call.args[0];
  call.type(0);  // Refuses a lambda.
  call.args = {
      MakeCase({call.Invoke("isnull", {value}), NullLiteral(TypeId::kBigInt), call.Invoke("xxhash64", {value})})};
  return {TypeId::kBigInt, std::make_shared<HyperLogLog>(static_cast<int>(index_bits)),
          fmt::format("{} bits", index_bits), true};
}

}  // namespace

void RegisterHyperLogLog(AggregateRegistry& aggregates) {
  aggregates.Add({"approx_count_distinct(expr[, relativeSD])",
                  "The number of different values, estimated by HyperLogLog to within about 5% or relativeSD."},
                 BindApproximateCount);
}

}  // namespace weir
