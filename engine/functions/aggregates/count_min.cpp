// The count-min sketch, in the form that Spark's CountMinSketch.readFrom takes.
#include <cmath>

#include "engine/core/allowance.h"
#include "engine/functions/aggregates/aggregates.h"
#include "engine/functions/aggregates/boxed_aggregator.h"
#include "engine/functions/numbers/murmur3.h"

namespace weir {
namespace {

constexpr int64_t kPrime = INT32_MAX;
constexpr double kMaxCounters = 1 << 24;

struct Counters {
  std::vector<int64_t> counts;  // The number of values, then a row for each hash. Empty until there is a value.

  void Save(Buffer& out) const { SaveVector(counts, out); }
  void Load(ByteReader& in) { LoadVector(in, counts); }
  size_t OwnedBytes() const { return counts.capacity() * sizeof(int64_t); }
};

// What java.util.Random gives for nextInt(Integer.MAX_VALUE).
std::vector<int64_t> Multipliers(int32_t seed, size_t count) {
  constexpr uint64_t kFactor = 0x5DEECE66D;
  std::vector<int64_t> numbers;
  for (uint64_t state = int64_t{seed} ^ kFactor; numbers.size() < count;) {
    state = (state * kFactor + 11) & ((uint64_t{1} << 48) - 1);
    if (const auto number = static_cast<int64_t>(state >> 17); number != kPrime) numbers.push_back(number);
  }
  return numbers;
}

class CountMin final : public BoxedAggregator<Counters> {
 public:
  CountMin(int32_t depth, int32_t width, int32_t seed) : width_(width), multipliers_(Multipliers(seed, depth)) {}

  void Update(States states, std::span<const ColumnPtr> args) const override {
    const Column& values = *args[0];
    const bool numbers = values.type().IsIntegral();
    for (size_t row = 0; row < states.size(); ++row) {
      if (values.IsNull(row)) continue;
      int64_t* counts = Sized(Open(states, row));
      ++counts[0];
      numbers ? Count(values.Get<int64_t>(row), counts + 1) : Count(values.Get<std::string_view>(row), counts + 1);
    }
  }

 private:
  int64_t* Sized(Counters& counters) const {
    const size_t size = 1 + multipliers_.size() * width_;
    if (counters.counts.empty()) RequireFreeMemory(size * sizeof(int64_t));
    counters.counts.resize(size);
    return counters.counts.data();
  }

  void Count(int64_t value, int64_t* table) const {
    for (const int64_t multiplier : multipliers_) {
      const uint64_t product = static_cast<uint64_t>(value) * multiplier;
      ++std::exchange(table, table + width_)[static_cast<int32_t>((product + (product >> 32)) & kPrime) % width_];
    }
  }

  void Count(std::string_view value, int64_t* table) const {
    const uint32_t first = SparkMurmur3(value, 0);
    const uint32_t step = SparkMurmur3(value, first);
    for (uint32_t i = 0; i < multipliers_.size(); ++i, table += width_) {
      ++table[std::abs(static_cast<int32_t>(first + i * step) % width_)];
    }
  }

  void MergeBox(Counters& target, const Counters& later) const override {
    int64_t* counts = Sized(target);
    for (const int64_t count : later.counts) *counts++ += count;
  }

  void AppendResult(const Counters& seen, Column& out) const override {
    constexpr uint32_t kVersion = 1;
    Counters whole = seen;
    Sized(whole);
    Buffer bytes;
    bytes.AppendFixed(__builtin_bswap32(kVersion));
    bytes.AppendFixed(__builtin_bswap64(whole.counts[0]));
    bytes.AppendFixed(__builtin_bswap32(multipliers_.size()));
    bytes.AppendFixed(__builtin_bswap32(width_));
    for (const int64_t multiplier : multipliers_) bytes.AppendFixed(__builtin_bswap64(multiplier));
    for (const int64_t count : std::span(whole.counts).subspan(1)) bytes.AppendFixed(__builtin_bswap64(count));
    out.Append(out.arena().Copy(bytes.view()));
  }

  int32_t width_;
  std::vector<int64_t> multipliers_;
};

BoundAggregate BindCountMin(Call& call) {
  if (call.type(0).IsIntegral()) {
    call.Expect(0, TypeId::kBigInt);
  } else if (!call.type(0).Is(TypeId::kString) && !call.type(0).Is(TypeId::kBinary)) {
    call.Mismatch(0, "an integer, a string or binary");
  }
  const double width = std::ceil(2 / call.RequireConstant(1, TypeId::kDouble)->Get<double>(0));
  const double depth = std::ceil(-std::log1p(-call.RequireConstant(2, TypeId::kDouble)->Get<double>(0)) / std::log(2));
  const auto seed = static_cast<int32_t>(call.RequireConstant(3, TypeId::kBigInt)->Get<int64_t>(0));
  if (!(width >= 1 && depth >= 1 && width * depth <= kMaxCounters)) {
    FailAt(call.location, "DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
           "`eps` must be above 0 and `confidence` between 0 and 1, and together need 2^24 counters at most");
  }
  call.args.resize(1);
  return {TypeId::kBinary, std::make_shared<CountMin>(depth, width, seed),
          fmt::format("{} by {} from {}", depth, width, seed)};
}

}  // namespace

void RegisterCountMin(AggregateRegistry& aggregates) {
  aggregates.Add(
      {"count_min_sketch(column, eps, confidence, seed)", "A sketch of how often each value occurs, in Spark's bytes."},
      BindCountMin);
}

}  // namespace weir
