// Counts, sums and averages.
#include <algorithm>

#include "engine/functions/aggregates/aggregates.h"
#include "engine/functions/aggregates/plain_aggregator.h"
#include "engine/functions/cast.h"
#include "engine/values/decimal.h"

namespace weir {
namespace {

struct Count {
  int64_t rows;
  void Add() { ++rows; }
  void Merge(const Count& later) { rows += later.rows; }
};

// Counts the rows in which no argument is null, whatever their number and types.
class CountAggregator final : public PlainUpdates<Count> {
 public:
  void Update(States states, std::span<const ColumnPtr> args) const override {
    if (std::ranges::all_of(args, [](const ColumnPtr& arg) { return arg->nulls() == nullptr; })) {
      return PlainUpdates::Update(states, args);
    }
    Column complete(TypeId::kBoolean);
    complete.Resize(states.size());
    for (const ColumnPtr& arg : args) complete.AddNullsOf(*arg);
    const uint8_t* nulls = complete.nulls();
    for (size_t row = 0; row < states.size(); ++row) states.at<Count>(row).rows += 1 - nulls[row];
  }

  ColumnPtr Finish(States states, const Type& type) const override {
    const MutableColumnPtr column = Column::Make(type, states.size());
    for (size_t i = 0; i < states.size(); ++i) column->Set(i, states.at<Count>(i).rows);
    return column;
  }
};

struct CountTrue {
  int64_t rows;
  void Add(bool holds) { rows += static_cast<int64_t>(holds); }
  void Merge(const CountTrue& later) { rows += later.rows; }
  std::optional<int64_t> Result() const { return rows; }
};

[[noreturn]] void FailOverflow(std::string_view code = "ARITHMETIC_OVERFLOW") {
  Fail(code, "a sum does not fit its type", "CAST the values to a wider type, or use try_sum or try_avg to get NULL");
}

// The sum and number of values, for both sum and avg. Where overflow is tolerated, it makes the result null for good.
template <class T, OnError kOnOverflow, bool kIsInterval = false>
struct [[gnu::packed, gnu::aligned(8)]] Total {
  static constexpr int64_t kOverflowed = INT64_MIN;  // As a count, it stays negative however many rows follow.

  T sum;
  int64_t count;

  void Add(T value) {
    ++count;
    AddToSum(value);
  }
  void Merge(const Total& later) {
    count = later.count < 0 ? kOverflowed : count + later.count;
    AddToSum(later.sum);
  }
  std::optional<T> Result() const { return count > 0 ? std::optional<T>(T{sum}) : std::nullopt; }

  void AddToSum(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      sum += value;
    } else {
      T total = 0;
      if (__builtin_add_overflow(sum, value, &total)) [[unlikely]] {
        if (kOnOverflow == OnError::kFail) {
          FailOverflow(kIsInterval ? "INTERVAL_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW");
        }
        count = kOverflowed;
      }
      sum = total;
    }
  }
};

using DoubleTotal = Total<double, OnError::kFail>;

Type WidenDecimal(const Type& type, int more_digits, int more_decimals) {
  return Type::Decimal(std::min(type.precision() + more_digits, Type::kMaxPrecision),
                       std::min(type.scale() + more_decimals, Type::kMaxPrecision));
}

Type DecimalSumType(const Type& input) { return WidenDecimal(input, 10, 0); }

template <OnError kOnOverflow>
std::optional<Int128> DecimalSum(const Total<Int128, kOnOverflow>& total, const Type& type) {
  if (FitsPrecision(total.sum, type.precision()) || total.count < 0) return total.Result();
  if (kOnOverflow == OnError::kFail) FailOverflow();
  return std::nullopt;
}

std::optional<Int128> DecimalMean(Int128 sum, int64_t count, int scale, const Type& result, OnError on_overflow) {
  constexpr int kMaxDoubleDigits = 15;
  // Spark averages short decimals as doubles, which decides how a tie is rounded.
  const std::optional<Int128> mean =
      result.precision() <= kMaxDoubleDigits
          ? DoubleToDecimal(
                static_cast<double>(sum) / static_cast<double>(count) / static_cast<double>(PowerOfTen(scale)), result)
          : DivideDecimals(sum, scale, count, 0, result);
  if (!mean && on_overflow == OnError::kFail) {
    Fail("NUMERIC_VALUE_OUT_OF_RANGE", fmt::format("an average does not fit {}", result.ToSql()),
         "CAST the values to DOUBLE, or use try_avg to get NULL");
  }
  return mean;
}

// Rounds half away from zero.
template <class T, OnError kOnOverflow>
std::shared_ptr<const Aggregator> IntervalMean() {
  using State = Total<T, kOnOverflow, true>;
  return MakePlainAggregator<State>([](const State& total) -> std::optional<T> {
    if (total.count <= 0) return std::nullopt;
    const Int128 half = total.sum < 0 ? -total.count : total.count;
    return static_cast<T>((Int128{total.sum} * 2 + half) / (Int128{total.count} * 2));
  });
}

void ExpectDouble(Call& call) {
  if (!call.type(0).IsTimestamp() && !CanCastImplicitly(call.type(0), TypeId::kDouble)) {
    call.Mismatch(0, "a number or an interval");
  }
  call.args[0] = Cast(call.args[0], TypeId::kDouble, call.session, call.location);
}

template <OnError kOnOverflow>
BoundAggregate BindSum(Call& call) {
  const Type input = call.type(0);
  if (input.IsIntegral()) {
    call.Expect(0, TypeId::kBigInt);
    return {TypeId::kBigInt, MakePlainAggregator<Total<int64_t, kOnOverflow>>()};
  }
  if (input.Is(TypeId::kYearMonthInterval)) return {input, MakePlainAggregator<Total<int32_t, kOnOverflow, true>>()};
  if (input.Is(TypeId::kDayTimeInterval)) return {input, MakePlainAggregator<Total<int64_t, kOnOverflow, true>>()};
  if (input.Is(TypeId::kDecimal)) {
    using State = Total<Int128, kOnOverflow>;
    const Type type = DecimalSumType(input);
    return {type, MakePlainAggregator<State>([type](const State& total) { return DecimalSum(total, type); })};
  }
  ExpectDouble(call);
  return {TypeId::kDouble, MakePlainAggregator<DoubleTotal>()};
}

template <OnError kOnOverflow>
BoundAggregate BindAverage(Call& call) {
  const Type input = call.type(0);
  if (input.Is(TypeId::kYearMonthInterval)) return {input.id(), IntervalMean<int32_t, kOnOverflow>()};
  if (input.Is(TypeId::kDayTimeInterval)) return {input.id(), IntervalMean<int64_t, kOnOverflow>()};
  if (input.Is(TypeId::kDecimal)) {
    using State = Total<Int128, kOnOverflow>;
    const Type type = WidenDecimal(input, 4, 4);
    return {type, MakePlainAggregator<State>([sum_type = DecimalSumType(input), type](const State& total) {
              const std::optional<Int128> sum = DecimalSum(total, sum_type);
              return sum ? DecimalMean(*sum, total.count, sum_type.scale(), type, kOnOverflow) : std::nullopt;
            })};
  }
  ExpectDouble(call);
  return {TypeId::kDouble, MakePlainAggregator<DoubleTotal>([](const DoubleTotal& total) {
            return total.count > 0 ? std::optional(total.sum / static_cast<double>(total.count)) : std::nullopt;
          })};
}

BoundAggregate BindCount(Call& /*call*/) { return {TypeId::kBigInt, std::make_shared<CountAggregator>()}; }

BoundAggregate BindCountIf(Call& call) {
  call.Expect(0, TypeId::kBoolean);
  return {TypeId::kBigInt, MakePlainAggregator<CountTrue>()};
}

BoundAggregate BindPairCount(Call& call) {
  call.Expect({TypeId::kDouble});
  return BindCount(call);
}

// The first argument, a number, or null where either is.
ColumnPtr FirstOfPairs(const KernelInput& in) {
  const MutableColumnPtr result = NullPropagatingResult(in);
  CopyBytes(result->mutable_values<char>(), {Flatten(in.args[0])->values<char>(), in.rows * in.type.width()});
  return result;
}

// The average of one argument over the rows that have both.
template <size_t kAveraged>
BoundAggregate BindPairAverage(Call& call) {
  for (size_t i = 0; i < 2; ++i) {
    if (!call.type(i).IsNumeric()) call.Expect(i, TypeId::kDouble);
  }
  const ExprPtr value = call.args[kAveraged];
  call.args = {MakeCall("paired", value->type, {value, call.args[1 - kAveraged]}, FirstOfPairs)};
  return BindAverage<OnError::kFail>(call);
}

}  // namespace

void RegisterSums(AggregateRegistry& aggregates) {
  aggregates.Add({"count([expr, ...])", "The number of rows in which no argument is NULL; count(*) counts them all."},
                 BindCount);
  aggregates.Add({"count_if(expr)", "The number of rows in which the condition is true."}, BindCountIf);
  aggregates.Add({"sum(expr)", "The sum of the numbers or intervals; overflow is an error."}, BindSum<OnError::kFail>);
  aggregates.Add({"try_sum(expr)", "As sum, but NULL on overflow."}, BindSum<OnError::kNull>);
  aggregates.Add({"avg|mean(expr)", "The mean of the numbers or intervals."}, BindAverage<OnError::kFail>);
  aggregates.Add({"try_avg(expr)", "As avg, but NULL on overflow."}, BindAverage<OnError::kNull>);
  aggregates.Add({"regr_count(y, x)", "The number of rows that have both y and x."}, BindPairCount);
  aggregates.Add({"regr_avgx(y, x)", "The mean of x over the rows that have both y and x."}, BindPairAverage<1>);
  aggregates.Add({"regr_avgy(y, x)", "The mean of y over the rows that have both y and x."}, BindPairAverage<0>);
}

}  // namespace weir
