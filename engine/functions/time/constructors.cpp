#include "engine/functions/time/time_binding.h"
#include "engine/functions/time/time_functions.h"
#include "engine/functions/time/time_math.h"

// Functions that make dates, timestamps and intervals from their fields, or from the batch's clock.
namespace weir {
namespace {

Date DateFromFields(int32_t year, int32_t month, int32_t day) {
  const CivilDate date{year, month, day};
  if (!date.IsValid()) {
    Fail("DATETIME_FIELD_OUT_OF_BOUNDS",
         fmt::format("there is no date with year {}, month {} and day {}", year, month, day));
  }
  return {*kDateRange(MakeDate(date))};
}

// Exactly 60 seconds are allowed, and start the next minute.
std::optional<int64_t> LocalTimeFromFields(CivilDate date, int32_t hour, int32_t minute, Int128 micros,
                                           OnError on_error) {
  const std::optional<int64_t> start = MakeLocalTime(date, {hour, minute});
  if (start && micros >= 0 && micros <= kMicrosPerMinute) return kTimestampRange(Narrow<int64_t>(*start + micros));
  if (on_error == OnError::kNull) return std::nullopt;
  Fail(start && micros / kMicrosPerSecond == 60 ? "INVALID_FRACTION_OF_SECOND" : "DATETIME_FIELD_OUT_OF_BOUNDS",
       fmt::format("there is no timestamp {:04}-{:02}-{:02} {:02}:{:02}:{:02}", date.year, date.month, date.day, hour,
                   minute, static_cast<double>(micros) / kMicrosPerSecond),
       "try_make_timestamp gives NULL instead");
}

ExprPtr BindMakeTimestamp(Call& call) {
  constexpr size_t kSeconds = 5;
  constexpr size_t kZone = 6;
  const TypeId type = TimestampTypeOf(call);
  if (call.args.size() == 1) {
    call.Expect(0, TypeId::kDate);
    return Cast(call.args[0], type, call.session, call.location);
  }
  if (call.args.size() <= kSeconds) {
    FailAt(call.location, "WRONG_NUM_ARGS",
           fmt::format("`{}` takes a date, or six fields from year to second", call.name));
  }
  call.Default(kZone, StringLiteral(ZoneFor(type, call.session).name()));
  for (size_t i = 0; i < kSeconds; ++i) call.Expect(i, TypeId::kInt);
  call.Expect(kSeconds, Type::Decimal(16, 6));
  const CompiledArgument zones(call, kZone, TimeZone::Named);
  const auto make = [zones, on_error = ErrorModeOf(call)](int32_t year, int32_t month, int32_t day, int32_t hour,
                                                          int32_t minute, Int128 micros, std::string_view zone) {
    const std::optional<int64_t> local = LocalTimeFromFields({year, month, day}, hour, minute, micros, on_error);
    return local ? std::optional(zones(zone).ToInstant(*local)) : std::nullopt;
  };
  return call.Make(type, MapRowsWithCache(make));
}

// Fills in zeros, and casts to `whole_fields` integers and then seconds.
void ExpectIntervalFields(Call& call, size_t whole_fields) {
  for (size_t i = 0; i <= whole_fields; ++i) {
    call.Default(i, IntLiteral(0));
    call.Expect(i, i < whole_fields ? TypeId::kInt : Type::Decimal(18, 6));
  }
}

ColumnPtr MakeIntervals(const KernelInput& in, OnError on_error) {
  const MutableColumnPtr result = NullPropagatingResult(in);
  const auto field = [&](size_t index) { return vectorise::Reader<int32_t>(in.arg(index)); };
  const std::array fields = {field(0), field(1), field(2), field(3), field(4), field(5)};
  const vectorise::Reader<Int128> seconds(in.arg(fields.size()));
  auto* out = result->mutable_values<CalendarInterval>();
  for (size_t row = 0, rows = in.rows; row < rows; ++row) {
    const int64_t months = int64_t{fields[0][row]} * kMonthsPerYear + fields[1][row];
    const int64_t days = int64_t{fields[2][row]} * kDaysPerWeek + fields[3][row];
    // The hours and minutes alone always fit, and so do the seconds.
    const int64_t clock = fields[4][row] * kMicrosPerHour + fields[5][row] * kMicrosPerMinute;
    int64_t micros = 0;
    const bool overflow = __builtin_add_overflow(clock, static_cast<int64_t>(seconds[row]), &micros) ||
                          months != static_cast<int32_t>(months) || days != static_cast<int32_t>(days);
    out[row] = {static_cast<int32_t>(months), static_cast<int32_t>(days), micros};
    if (!overflow || result->IsNull(row)) continue;
    if (on_error == OnError::kFail) {
      Fail("ARITHMETIC_OVERFLOW", kIntervalRange.cause, "try_make_interval gives NULL instead");
    }
    result->SetNull(row);
  }
  return result;
}

ExprPtr BindMakeInterval(Call& call) {
  ExpectIntervalFields(call, 6);
  return call.Make(TypeId::kCalendarInterval,
                   [on_error = ErrorModeOf(call)](const KernelInput& in) { return MakeIntervals(in, on_error); });
}

ExprPtr BindMakeDayTimeInterval(Call& call) {
  ExpectIntervalFields(call, 3);
  return call.Make(TypeId::kDayTimeInterval, MapRows([](int32_t days, int32_t hours, int32_t minutes, Int128 micros) {
                     return kIntervalRange(Narrow<int64_t>(Int128{days} * kMicrosPerDay + hours * kMicrosPerHour +
                                                           minutes * kMicrosPerMinute + micros));
                   }));
}

YearMonthInterval YearMonthFromFields(int32_t years, int32_t months) {
  return {*kIntervalRange(Narrow<int32_t>(int64_t{years} * kMonthsPerYear + months))};
}

ExprPtr BindMakeYearMonthInterval(Call& call) {
  for (const size_t i : {0, 1}) call.Default(i, IntLiteral(0));
  return Vectorise<YearMonthFromFields>()(call);
}

template <TypeId kType>
ExprPtr BindCurrent(Call& call) {
  const Kernel read_clock = [](const KernelInput& in) {
    return Column::Repeat(Column::Scalar(in.type, in.context.now), 0, in.rows);
  };
  const ExprPtr now =
      MakeCall("current_timestamp", TypeId::kTimestamp, {}, read_clock, call.location, Volatility::kBatch);
  return Cast(now, kType, call.session, call.location);
}

// As the user spelled it.
ExprPtr BindCurrentZone(Call& call) {
  const Options::Entry* setting = call.session.config.Find({.name = "spark.sql.session.timeZone"});
  return StringLiteral(setting != nullptr ? setting->value : call.session.zone.name());
}

}  // namespace

void RegisterTimeConstructors(FunctionRegistry& functions) {
  functions.Add({"make_date(year, month, day)", "The date with these fields."}, Vectorise<DateFromFields>());
  functions.Add(
      {"make_timestamp|make_timestamp_ltz(year[, month, day, hour, min, sec[, timezone]])",
       "The timestamp with these fields in a zone, by default the session's; or the start of a date given alone."},
      BindMakeTimestamp);
  functions.Add({"try_make_timestamp|try_make_timestamp_ltz(year[, month, day, hour, min, sec[, timezone]])",
                 "As `make_timestamp`, but NULL when a field is out of range."},
                BindMakeTimestamp);
  functions.Add({"make_timestamp_ntz(year, month, day, hour, min, sec)", "The TIMESTAMP_NTZ with these fields."},
                BindMakeTimestamp);
  functions.Add({"try_make_timestamp_ntz(year, month, day, hour, min, sec)",
                 "As `make_timestamp_ntz`, but NULL when a field is out of range."},
                BindMakeTimestamp);
  functions.Add({"make_interval([years[, months[, weeks[, days[, hours[, mins[, secs]]]]]]])",
                 "A calendar interval, which keeps months, days and time apart."},
                BindMakeInterval);
  functions.Add({"try_make_interval(years[, months[, weeks[, days[, hours[, mins[, secs]]]]]])",
                 "As `make_interval`, but NULL on overflow."},
                BindMakeInterval);
  functions.Add({"make_dt_interval([days[, hours[, mins[, secs]]]])", "An INTERVAL DAY TO SECOND."},
                BindMakeDayTimeInterval);
  functions.Add({"make_ym_interval([years[, months]])", "An INTERVAL YEAR TO MONTH."}, BindMakeYearMonthInterval);
  functions.Add({"current_timestamp|now()", "When the batch or query began; a replayed batch gets the same value."},
                BindCurrent<TypeId::kTimestamp>);
  functions.Add({"localtimestamp()", "`current_timestamp` as a TIMESTAMP_NTZ in the session's zone."},
                BindCurrent<TypeId::kTimestampNtz>);
  functions.Add({"current_date|curdate()", "The date of `current_timestamp` in the session's zone."},
                BindCurrent<TypeId::kDate>);
  functions.Add({"current_timezone()", "The name of the session's time zone."}, BindCurrentZone);
}

}  // namespace weir
