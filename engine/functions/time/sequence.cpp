#include "engine/functions/time/time_binding.h"
#include "engine/functions/time/time_functions.h"
#include "engine/functions/time/time_math.h"

namespace weir {
namespace {

[[noreturn]] void FailDirection() {
  Fail("INVALID_SEQUENCE_STEP", "the step of `sequence` does not lead from the start to the stop",
       "give it the sign of the stop less the start");
}

Int128 CountSteps(int64_t start, int64_t stop, Int128 step) {
  if (start == stop) return 1;
  if (step == 0 || (step > 0) != (stop > start)) FailDirection();
  const Int128 distance = Int128{stop} - start;
  return (step == 1 ? distance : distance / step) + 1;
}

// Each kind of range has `MostElements()`, and `WriteTo(out)`, which returns how many it wrote.

template <class T>
class IntegerRange {
 public:
  using Element = T;

  IntegerRange(const KernelInput& in, size_t row, const TimeZone& /*zone*/) : start_(in.arg(0).Get<T>(row)) {
    const T stop = in.arg(1).Get<T>(row);
    step_ = in.args.size() > 2 ? in.arg(2).Get<T>(row) : start_ <= stop ? 1 : -1;
    count_ = CountSteps(start_, stop, step_);
  }

  Int128 MostElements() const { return count_; }
  size_t WriteTo(T* out) const {
    const auto count = static_cast<size_t>(count_);
    for (size_t i = 0; i < count; ++i) out[i] = static_cast<T>(start_ + i * step_);
    return count;
  }

 private:
  T start_;
  T step_;
  Int128 count_;
};

// Dates, if T is int32_t, or timestamps. Each element is counted from the start, so a short month leaves no trace.
template <class T, class Step>
class TimeRange {
 public:
  using Element = T;

  TimeRange(const KernelInput& in, size_t row, const TimeZone& zone) {
    const T start = in.arg(0).Get<T>(row);
    const T stop = in.arg(1).Get<T>(row);
    step_ = in.args.size() > 2 ? ToCalendarInterval(in.arg(2).Get<Step>(row))
                               : CalendarInterval{.days = start <= stop ? 1 : -1};
    if (kIsDate && step_.months == 0 && step_.days == 0) {
      Fail("INVALID_SEQUENCE_STEP", "the step of a `sequence` of dates is less than a day",
           "CAST the dates to TIMESTAMP");
    }
    if (!kIsDate || step_.micros != 0) zone_ = zone;
    start_ = ToInstant(start);
    stop_ = ToInstant(stop);
    constexpr int kFewestDaysInMonth = 28;
    const Int128 rough_step = (Int128{step_.months} * kFewestDaysInMonth + step_.days) * kMicrosPerDay + step_.micros;
    most_ = CountSteps(start_, stop_, rough_step) + 1;  // A change of the clocks may make room for another.
  }

  Int128 MostElements() const { return most_; }
  size_t WriteTo(T* out) const {
    out[0] = FromInstant(start_);
    for (int64_t i = 1; start_ != stop_; ++i) {
      const std::optional<CalendarInterval> distance = Times(step_, i);
      const std::optional<int64_t> time = distance ? AddInterval(start_, *distance, zone_) : std::nullopt;
      if (!time || (start_ < stop_ ? *time > stop_ : *time < stop_)) return i;
      if (i >= most_) FailDirection();
      out[i] = FromInstant(*time);
    }
    return 1;
  }

 private:
  static constexpr bool kIsDate = std::is_same_v<T, int32_t>;

  int64_t ToInstant(T value) const { return kIsDate ? *kTimestampRange(StartOfDay(value, zone_)) : value; }
  T FromInstant(int64_t time) const { return kIsDate ? DayOf(zone_.ToLocal(time)) : time; }

  TimeZone zone_;
  CalendarInterval step_;
  int64_t start_;
  int64_t stop_;
  Int128 most_;
};

template <class Range>
ColumnPtr MakeSequences(const KernelInput& in, const TimeZone& zone) {
  const MutableColumnPtr result = NullPropagatingResult(in);
  Int128 total = 0;
  for (size_t row = 0; row < in.rows; ++row) {
    if (!result->IsNull(row)) total += Range(in, row, zone).MostElements();
  }
  if (total > Column::kMaxElements) {
    Fail("COLLECTION_SIZE_LIMIT_EXCEEDED",
         fmt::format("`sequence` would make more than {} elements for one chunk of rows", Column::kMaxElements),
         "use a shorter range or a longer step");
  }
  Column& elements = result->mutable_child(0);
  elements.Resize(static_cast<size_t>(total));
  auto* out = elements.mutable_values<typename Range::Element>();
  uint32_t written = 0;
  for (size_t row = 0; row < in.rows; ++row) {
    if (result->IsNull(row)) continue;
    const auto length = static_cast<uint32_t>(Range(in, row, zone).WriteTo(out + written));
    result->Set(row, ListEntry{written, length});
    written += length;
  }
  elements.Resize(written);
  return result;
}

using Maker = ColumnPtr (*)(const KernelInput&, const TimeZone&);

// `step` is the type of the step, if that is an interval. nullptr if there are no sequences of `element`.
Maker ChooseMaker(const Type& element, const Type& step) {
  return VisitInterval(step, [&]<class Step>(std::type_identity<Step>) -> Maker {
    if (element.Is(TypeId::kDate)) return MakeSequences<TimeRange<int32_t, Step>>;
    if (element.IsTimestamp()) return MakeSequences<TimeRange<int64_t, Step>>;
    if (IsInterval(step)) return nullptr;
    switch (element.id()) {
      case TypeId::kTinyInt:
        return MakeSequences<IntegerRange<int8_t>>;
      case TypeId::kSmallInt:
        return MakeSequences<IntegerRange<int16_t>>;
      case TypeId::kInt:
        return MakeSequences<IntegerRange<int32_t>>;
      case TypeId::kBigInt:
        return MakeSequences<IntegerRange<int64_t>>;
      default:
        return nullptr;
    }
  });
}

ExprPtr BindSequence(Call& call) {
  const ExprPtr interval = call.args.size() > 2 && IsInterval(call.type(2)) ? call.args[2] : nullptr;
  if (interval) call.args.pop_back();
  const Type element = call.Unify();
  const Maker maker = ChooseMaker(element, interval ? interval->type : Type());
  if (maker == nullptr || (IsDatetime(element) && call.args.size() > 2)) {
    FailAt(call.location, "DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES",
           "`sequence` takes integers with an integer step, or dates or timestamps with an interval");
  }
  if (interval) call.args.push_back(interval);
  return call.Make(Type::Array(element),
                   [maker, zone = ZoneFor(element, call.session)](const KernelInput& in) { return maker(in, zone); });
}

}  // namespace

void RegisterSequence(FunctionRegistry& functions) {
  functions.Add(
      {"sequence(start, stop[, step])",
       "An array of the integers, dates or timestamps from the start to the stop, by default 1 or a day apart."},
      BindSequence);
}

}  // namespace weir
