#include <cmath>

#include "engine/core/text.h"
#include "engine/functions/time/time_arithmetic.h"
#include "engine/functions/time/time_binding.h"
#include "engine/functions/time/time_functions.h"
#include "engine/functions/time/time_math.h"

// Functions that move, truncate and compare dates and timestamps.
namespace weir {
namespace {

struct Unit {
  std::string_view name;
  CalendarInterval size;
  std::string_view trunc_aliases;
};

constexpr Unit kUnits[] = {
    {"year", {.months = kMonthsPerYear}, "yyyy|yy"},
    {"quarter", {.months = 3}},
    {"month", {.months = 1}, "mon|mm"},
    {"week", {.days = kDaysPerWeek}},
    {"day", {.days = 1}, "dd"},
    {"hour", {.micros = kMicrosPerHour}},
    {"minute", {.micros = kMicrosPerMinute}},
    {"second", {.micros = kMicrosPerSecond}},
    {"millisecond", {.micros = kMicrosPerMilli}},
    {"microsecond", {.micros = 1}},
};

// Not for a unit of months.
int64_t MicrosIn(CalendarInterval unit) { return unit.days * kMicrosPerDay + unit.micros; }
bool IsLongerThanDay(CalendarInterval unit) { return unit.months != 0 || unit.days > 1; }

// Removes the first argument, which names a unit, and returns the unit's size.
CalendarInterval TakeUnit(Call& call) {
  std::string name = AsciiLower(call.RequireConstant(0, TypeId::kString)->Get<std::string_view>(0));
  if (name == "dayofyear" && call.name == "timestampadd") name = "day";
  std::vector<std::string> known;
  for (const Unit& unit : kUnits) {
    known.emplace_back(unit.name);
    if (unit.name != name) continue;
    call.name += " " + name;
    call.args.erase(call.args.begin());
    return unit.size;
  }
  FailAt(call.location, "INVALID_PARAMETER_VALUE.DATETIME_UNIT",
         fmt::format("{} is not a unit of `{}`", Quoted(name), call.name), SuggestName(name, known));
}

std::optional<CalendarInterval> FindTruncUnit(std::string_view name) {
  for (const Unit& unit : kUnits) {
    if (EqualsIgnoringCase(name, unit.name) || IsSpelled(name, unit.trunc_aliases)) return unit.size;
  }
  return std::nullopt;
}

int32_t ToDate(int64_t days) {
  if (days != static_cast<int32_t>(days)) Fail(kDateRange.code, kDateRange.cause);
  return static_cast<int32_t>(days);
}

[[gnu::always_inline]] inline int32_t TruncateDate(int32_t days, int32_t unit_months) {
  if (unit_months == 0) return ToDate(int64_t{days} - WeekdayOf(days));
  const CivilDate date = CivilDate::FromDays(days);
  if (unit_months == 1) return ToDate(int64_t{days} - (date.day - 1));
  return ToDate(CivilDate{date.year, date.month - (date.month - 1) % unit_months}.ToDays());
}

std::optional<int64_t> TruncateTimestamp(int64_t instant, CalendarInterval unit, const TimeZone& zone) {
  const int64_t offset = zone.OffsetAt(instant);
  int64_t local = 0;
  if (__builtin_add_overflow(instant, offset, &local)) return std::nullopt;
  if (IsLongerThanDay(unit)) return StartOfDay(TruncateDate(DayOf(local), unit.months), zone);
  const std::optional<int64_t> start = Narrow<int64_t>(Int128{local} - FloorMod(local, MicrosIn(unit)));
  if (!start) return std::nullopt;
  return zone.ToInstantKeeping(*start, offset);
}

ExprPtr BindTrunc(Call& call) {
  call.Expect(0, TypeId::kDate);
  const CompiledArgument units(call, 1, FindTruncUnit);
  if (const ColumnPtr name = call.Constant(1); name && !name->IsNull(0)) {
    const std::optional<CalendarInterval> unit = FindTruncUnit(name->Get<std::string_view>(0));
    if (unit && IsLongerThanDay(*unit)) {
      return call.Make(TypeId::kDate, MapRows([months = unit->months](int32_t date, std::string_view /*name*/) {
                         return TruncateDate(date, months);
                       }));
    }
  }
  return call.Make(TypeId::kDate, MapRowsWithCache([units](int32_t date, std::string_view name) {
                     const std::optional<CalendarInterval>& unit = units(name);
                     return unit && IsLongerThanDay(*unit) ? std::optional(TruncateDate(date, unit->months))
                                                           : std::nullopt;
                   }));
}

ExprPtr BindDateTrunc(Call& call) {
  const CompiledArgument units(call, 0, FindTruncUnit);
  call.Expect(1, TypeId::kTimestamp);
  return call.Make(TypeId::kTimestamp,
                   MapRowsWithCache([units, zone = call.session.zone](std::string_view name, int64_t time) {
                     const std::optional<CalendarInterval>& unit = units(name);
                     return unit ? kTimestampRange(TruncateTimestamp(time, *unit, zone)) : std::nullopt;
                   }));
}

ExprPtr BindTimestampAdd(Call& call) {
  const CalendarInterval unit = TakeUnit(call);
  call.Expect(0, TypeId::kBigInt);
  const TimeZone zone = ExpectAnyTimestamp(call, 1);
  return call.Make(call.type(1), MapRows([unit, zone](int64_t count, int64_t time) {
                     const std::optional<CalendarInterval> step = Times(unit, count);
                     return kTimestampRange(step ? AddInterval(time, *step, zone) : std::nullopt);
                   }));
}

// Whole months between two local times.
int64_t MonthsUntil(int64_t start, int64_t end) {
  const int64_t time_gained = FloorMod(end, kMicrosPerDay) - FloorMod(start, kMicrosPerDay);
  int64_t end_day = DayOf(end);
  if (end_day > DayOf(start) && time_gained < 0) --end_day;
  if (end_day < DayOf(start) && time_gained > 0) ++end_day;
  constexpr int64_t kPastAnyDay = 32;
  const auto position = [](CivilDate date) { return date.MonthsSinceYearZero() * kPastAnyDay + date.day; };
  return (position(CivilDate::FromDays(end_day)) - position(CivilDate::FromDays(DayOf(start)))) / kPastAnyDay;
}

ExprPtr BindTimestampDiff(Call& call) {
  const CalendarInterval unit = TakeUnit(call);
  call.Expect({TypeId::kTimestamp});
  return call.Make(TypeId::kBigInt, MapRows([unit, zone = call.session.zone](int64_t from, int64_t to) {
                     const int64_t start = zone.ToLocal(from);
                     const int64_t end = zone.ToLocal(to);
                     if (unit.months != 0) return std::optional(MonthsUntil(start, end) / unit.months);
                     const Int128 micros = Int128{end} - start;
                     const std::optional<int64_t> narrow = Narrow<int64_t>(micros);
                     return narrow ? *narrow / MicrosIn(unit)
                                   : kIntervalRange(Narrow<int64_t>(micros / MicrosIn(unit)));
                   }));
}

ExprPtr BindDayShift(Call& call) {
  call.Expect(0, TypeId::kDate);
  ExpectDayCount(call, 1);
  call.name = call.name == "date_sub" ? "-" : "+";
  return BindTimeArithmetic(call, OnError::kFail);
}

int32_t DateDiff(Date end, Date start) { return static_cast<int32_t>(int64_t{end.days} - start.days); }

Date PlusMonths(Date date, int32_t months) { return {ToDate(AddMonths(date.days, months))}; }

Date LastDay(Date date) {
  const CivilDate civil = CivilDate::FromDays(date.days);
  return {*kDateRange(MakeDate({civil.year, civil.month, DaysInMonth(civil.year, civil.month)}))};
}

int32_t WeekdayNamed(std::string_view name) {
  for (int32_t day = 0; day < kDaysPerWeek; ++day) {
    const std::string_view full = kWeekdayNames[day];
    if (EqualsIgnoringCase(name, name.size() == 2 || name.size() == 3 ? full.substr(0, name.size()) : full)) return day;
  }
  Fail("ILLEGAL_DAY_OF_WEEK", fmt::format("{} is not a day of the week", Quoted(name)),
       "write it as Mo, Mon or Monday");
}

ExprPtr BindNextDay(Call& call) {
  call.Expect(0, TypeId::kDate);
  const CompiledArgument weekdays(call, 1, WeekdayNamed);
  return call.Make(TypeId::kDate, MapRowsWithCache([weekdays](int32_t date, std::string_view name) {
                     const int64_t shifted = int64_t{date} - weekdays(name);  // A Monday if `date` is the day wanted.
                     return ToDate(int64_t{date} + kDaysPerWeek - WeekdayOf(shifted));
                   }));
}

double MonthsBetween(const TimeZone& zone, Timestamp later, Timestamp earlier, bool round_off) {
  struct Position {
    Position(int64_t instant, const TimeZone& zone) {
      const int32_t day = DayOf(zone.ToLocal(instant));
      date = CivilDate::FromDays(day);
      seconds = ((date.day * kMicrosPerDay) + (instant - *kTimestampRange(StartOfDay(day, zone)))) / kMicrosPerSecond;
    }
    bool EndsMonth() const { return date.day == DaysInMonth(date.year, date.month); }

    CivilDate date;
    int64_t seconds;  // Into the month.
  };
  const Position a(later.micros, zone);
  const Position b(earlier.micros, zone);
  const auto whole = static_cast<double>(a.date.MonthsSinceYearZero() - b.date.MonthsSinceYearZero());
  if (a.date.day == b.date.day || (a.EndsMonth() && b.EndsMonth())) return whole;
  constexpr double kSecondsPerMonth = 31 * 24 * 3600;
  const double months = whole + static_cast<double>(a.seconds - b.seconds) / kSecondsPerMonth;
  return round_off ? std::floor(months * 1e8 + 0.5) / 1e8 : months;
}

ExprPtr BindMonthsBetween(Call& call) {
  call.Default(2, BooleanLiteral(true));
  return Vectorise<MonthsBetween>()(call);
}

}  // namespace

void RegisterTimeShifts(FunctionRegistry& functions) {
  functions.Add({"date_add|dateadd(start_date, num_days)", "The date so many days later."}, BindDayShift);
  functions.Add({"date_sub(start_date, num_days)", "The date so many days earlier."}, BindDayShift);
  functions.Add({"datediff|date_diff(endDate, startDate)", "The number of days from the start to the end."},
                Vectorise<DateDiff>());
  functions.Add(
      {"add_months(start_date, num_months)", "The same day so many months later, or else that month's last day."},
      Vectorise<PlusMonths>());
  functions.Add({"last_day(date)", "The last day of the date's month."}, Vectorise<LastDay>());
  functions.Add({"next_day(start_date, day_of_week)", "The first later date that falls on the named day of the week."},
                BindNextDay);
  functions.Add({"months_between(timestamp1, timestamp2[, roundOff])",
                 "Months from the second timestamp to the first, counting a part of one in 31sts, to 8 places unless "
                 "`roundOff` is false."},
                BindMonthsBetween);
  functions.Add(
      {"trunc(date, fmt)", "The first day of the date's YEAR, QUARTER, MONTH or WEEK; NULL for another unit."},
      BindTrunc);
  functions.Add({"date_trunc(fmt, ts)",
                 "The start of the timestamp's YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND or MILLISECOND."},
                BindDateTrunc);
  functions.Add({"timestampadd(unit, quantity, timestamp)", "The timestamp so many units later."}, BindTimestampAdd);
  functions.Add(
      {"timestampdiff(unit, start, end)", "The whole units from the start to the end, by the session's clock."},
      BindTimestampDiff);
}

}  // namespace weir
