// The streaming histogram of Ben-Haim and Tom-Tov: past the limit, the two nearest bins become one.
#include <algorithm>

#include "engine/core/compare.h"
#include "engine/functions/aggregates/aggregates.h"
#include "engine/functions/aggregates/boxed_aggregator.h"
#include "engine/functions/aggregates/measures.h"
#include "engine/functions/aggregates/plain_aggregator.h"
#include "engine/functions/collections/arguments.h"

namespace weir {
namespace {

// java.util.Random, with which Spark chooses among equally near bins.
struct TieBreaker {
  static constexpr uint64_t kMultiplier = 0x5DEECE66D;
  static constexpr uint64_t kSparkSeed = 31183;

  uint64_t state = kSparkSeed ^ kMultiplier;

  uint64_t NextBits(int bits) {
    state = (state * kMultiplier + 11) & ((uint64_t{1} << 48) - 1);
    return state >> (48 - bits);
  }
  double NextDouble() {
    const uint64_t high = NextBits(26);
    return static_cast<double>((high << 27) + NextBits(27)) * 0x1p-53;
  }
};

struct Bin {
  double centre;
  double height;

  bool operator<(const Bin& other) const { return SqlLess(centre, other.centre); }
};

struct Histogram {
  std::vector<Bin> bins;
  TieBreaker random;

  void Add(Bin bin) {
    const auto place = std::lower_bound(bins.begin(), bins.end(), bin);
    if (place != bins.end() && place->centre == bin.centre) {
      place->height += bin.height;
    } else {
      bins.insert(place, bin);
    }
  }
  // The first of the two nearest bins.
  size_t NearestPair() {
    const auto distance = [&](size_t i) { return bins[i + 1].centre - bins[i].centre; };
    size_t nearest = 0;
    int ties = 1;
    for (size_t i = 1; i + 1 < bins.size(); ++i) {
      if (distance(i) < distance(nearest)) {
        nearest = i;
        ties = 1;
      } else if (distance(i) == distance(nearest) && random.NextDouble() <= 1.0 / ++ties) {
        nearest = i;
      }
    }
    return nearest;
  }
  void Trim(size_t limit) {
    while (bins.size() > limit) {
      const auto left = bins.begin() + NearestPair();
      const Bin right = left[1];
      const double height = left->height + right.height;
      *left = {left->centre * (left->height / height) + right.centre / height * right.height, height};
      bins.erase(left + 1);
    }
  }

  void Save(Buffer& out) const {
    SaveVector(bins, out);
    out.AppendFixed(random.state);
  }
  void Load(ByteReader& in) {
    LoadVector(in, bins);
    random.state = in.ReadFixed<uint64_t>();
  }
  size_t OwnedBytes() const { return bins.capacity() * sizeof(Bin); }
};

class HistogramAggregator final : public BoxedAggregator<Histogram> {
 public:
  explicit HistogramAggregator(size_t bins) : bins_(bins) {}

  void Update(States states, std::span<const ColumnPtr> args) const override {
    ForEachCompleteRow<double>(args, states.size(), [&](size_t row, double value) {
      Histogram& histogram = Open(states, row);
      histogram.Add({value, 1});
      histogram.Trim(bins_);
    });
  }

 private:
  void MergeBox(Histogram& target, const Histogram& later) const override {
    for (const Bin bin : later.bins) target.Add(bin);
    target.Trim(bins_);
  }
  void AppendResult(const Histogram& histogram, Column& out) const override {
    if (histogram.bins.empty()) return out.AppendNull();
    Column& bins = out.mutable_child(0);
    const size_t first = bins.size();
    for (const Bin bin : histogram.bins) {
      AppendMeasure(bin.centre, bins.mutable_child(0));
      bins.mutable_child(1).Append(bin.height);
      bins.AppendStruct();
    }
    out.AppendList(first);
  }

  size_t bins_;
};

BoundAggregate BindHistogram(Call& call) {
  const Type input = ExpectMeasure(call);
  constexpr int32_t kMaxBins = 10'000;  // Each row is compared with all.
  const int32_t bins = RequireIntBetween(call, 1, 2, kMaxBins);
  call.args.resize(1);
  return {Type::Array(Type::Struct({{"x", input}, {"y", TypeId::kDouble}})),
          std::make_shared<HistogramAggregator>(bins), std::to_string(bins)};
}

}  // namespace

void RegisterHistogram(AggregateRegistry& aggregates) {
  aggregates.Add(
      {"histogram_numeric(expr, nb)", "An approximate histogram: the centre x and height y of up to nb bins."},
      BindHistogram);
}

}  // namespace weir
