#include "engine/formats/records/value_spelling.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/formats/records/common_options.h"
#include "engine/values/big_decimal_text.h"
#include "engine/values/calendar.h"
#include "engine/values/interval_text.h"
#include "engine/values/number_text.h"
#include "engine/values/time_text.h"

namespace weir {
namespace {

// Runs `read` on the option's value, and points any error at it.
template <class Read>
auto ReadOption(const Options& options, const OptionSpec& option, Read read) -> std::optional<decltype(read(""))> {
  const Options::Entry* entry = options.Find(option);
  if (entry == nullptr) return std::nullopt;
  try {
    return read(entry->value);
  } catch (Error& error) {
    error.Locate(entry->value_location);
    throw;
  }
}

// CAST takes five digits for a year, but in a file they are a spreadsheet's count of days.
bool IsDayCount(std::string_view text) { return text.size() == 5 && std::ranges::all_of(text, IsDigit); }

char* WriteNumber(char* to, const Column& column, size_t row) {
  switch (column.type().id()) {
    case TypeId::kTinyInt:
      return WriteInteger(to, column.Get<int8_t>(row));
    case TypeId::kSmallInt:
      return WriteInteger(to, column.Get<int16_t>(row));
    case TypeId::kInt:
      return WriteInteger(to, column.Get<int32_t>(row));
    case TypeId::kFloat:
      return WriteFloat(to, column.Get<float>(row));
    case TypeId::kDouble:
      return WriteDouble(to, column.Get<double>(row));
    case TypeId::kDecimal:
      return WriteBigDecimal(to, column.Get<Int128>(row), column.type().scale());
    default:
      return WriteInteger(to, column.Get<int64_t>(row));
  }
}

Type AsDecimal(const Type& number) {
  return number.IsIntegral() ? Type::Decimal(number.Is(TypeId::kInt) ? 10 : 20, 0) : number;
}

}  // namespace

TimeSpelling::TimeSpelling(const Options& options, const Session& session, TimePattern::Use use)
    : zone_(ReadOption(options, kTimeZoneOption, TimeZone::Named).value_or(session.zone)),
      fall_back_(options.Boolean(kTimeFallbackOption)) {
  const auto compile = [use](std::string_view pattern) { return TimePattern(pattern, use); };
  date_ = ReadOption(options, kDateFormatOption, compile);
  timestamp_ = ReadOption(options, kTimestampFormatOption, compile);
  timestamp_ntz_ = ReadOption(options, kTimestampNtzFormatOption, compile);
  options.Choice(kLocaleOption, {"en-US", "en"});
}

std::optional<int32_t> TimeSpelling::ReadDate(std::string_view text) const {
  if (date_) {
    if (const std::optional<int64_t> local = date_->ParseLocal(text)) return DayOf(*local);
    if (!fall_back_) return std::nullopt;
  }
  return IsDayCount(text) ? std::nullopt : ParseDate(text);
}

std::optional<int64_t> TimeSpelling::ReadTimestamp(std::string_view text) const {
  if (timestamp_) {
    const std::optional<int64_t> instant = timestamp_->Parse(text, zone_);
    if (instant || !fall_back_) return instant;
  }
  return IsDayCount(text) ? std::nullopt : ParseTimestamp(text, zone_);
}

std::optional<int64_t> TimeSpelling::ReadTimestampNtz(std::string_view text) const {
  if (timestamp_ntz_) return timestamp_ntz_->ParseLocal(text);
  return IsDayCount(text) ? std::nullopt : ParseTimestampNtz(text, /*allow_zone=*/false);
}

void TimeSpelling::Write(const Column& column, size_t row, Buffer& out) const {
  if (column.type().Is(TypeId::kDate)) {
    const auto days = column.Get<int32_t>(row);
    if (date_) return date_->Format(days * kMicrosPerDay, TimeZone(), out);
    return out.AdvanceTo(WriteDate(out.Room(kMaxTimeChars), days));
  }
  const auto micros = column.Get<int64_t>(row);
  if (column.type().Is(TypeId::kTimestamp)) {
    if (timestamp_) return timestamp_->Format(micros, zone_, out);
    return out.AdvanceTo(WriteIsoTimestamp(out.Room(kMaxTimeChars), micros, zone_));
  }
  if (timestamp_ntz_) return timestamp_ntz_->Format(micros, TimeZone(), out);
  out.AdvanceTo(WriteIsoTimestampNtz(out.Room(kMaxTimeChars), micros));
}

bool StoreSpelledValue(std::string_view text, const TimeSpelling& times, Column& column, size_t row) {
  const Type& type = column.type();
  switch (type.id()) {
    case TypeId::kDecimal:
      return Store<Int128>(ParseDecimal(text, type.precision(), type.scale()), column, row) ||
             Store<Int128>(ParseDecimal(WithoutThousandsSeparators(text), type.precision(), type.scale()), column, row);
    case TypeId::kDate:
      return Store<int32_t>(times.ReadDate(text), column, row);
    case TypeId::kTimestamp:
      return Store<int64_t>(times.ReadTimestamp(text), column, row);
    case TypeId::kTimestampNtz:
      return Store<int64_t>(times.ReadTimestampNtz(text), column, row);
    case TypeId::kYearMonthInterval:
      return Store<int32_t>(ParseAnsiInterval(text, type), column, row);
    case TypeId::kDayTimeInterval:
      return Store<int64_t>(ParseAnsiInterval(text, type), column, row);
    case TypeId::kCalendarInterval:
      return Store<CalendarInterval>(ParseCalendarInterval(text), column, row);
    default:
      return false;
  }
}

std::string WithoutThousandsSeparators(std::string_view text) {
  const size_t whole = std::min(text.find('.'), text.size());
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool separates = text[i] == ',' && i > 0 && i < whole && (whole - i) % 4 == 0;
    if (!separates) plain += text[i];
  }
  return plain;
}

std::optional<Type> DecimalTypeOf(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  const size_t mark = number.find_first_of("eE");
  const std::optional<int64_t> exponent = mark == std::string_view::npos ? 0 : ParseInteger(number.substr(mark + 1));
  number = number.substr(0, mark);
  const size_t point = number.find('.');
  const size_t digits = std::ranges::count_if(number, IsDigit);
  const bool has_point = point != std::string_view::npos;
  if (!exponent || !std::in_range<int32_t>(*exponent) || digits == 0 || digits + (has_point ? 1 : 0) != number.size()) {
    return std::nullopt;
  }
  const int64_t scale = static_cast<int64_t>(has_point ? digits - point : 0) - *exponent;
  const std::string_view significant = number.substr(std::min(number.find_first_not_of("0."), number.size()));
  const int64_t precision = std::max({int64_t{1}, std::ranges::count_if(significant, IsDigit), scale});
  if (scale < 0 || precision > Type::kMaxPrecision) return std::nullopt;
  return Type::Decimal(static_cast<int>(precision), static_cast<int>(scale));
}

Type WiderNumberType(const Type& a, const Type& b) {
  if (a.IsFloating() || b.IsFloating()) return TypeId::kDouble;
  if (a.IsIntegral() && b.IsIntegral()) return std::max(a.id(), b.id());
  const Type first = AsDecimal(a);
  const Type second = AsDecimal(b);
  const int scale = std::max(first.scale(), second.scale());
  const int precision = scale + std::max(first.precision() - first.scale(), second.precision() - second.scale());
  return precision > Type::kMaxPrecision ? TypeId::kDouble : Type::Decimal(precision, scale);
}

void WriteNumber(const Column& column, size_t row, Buffer& out) {
  out.AdvanceTo(WriteNumber(out.Room(2 * kMaxNumberChars), column, row));
}

Flaw DescribeMisfit(std::string_view text, std::string_view path, const Type& type) {
  Flaw flaw{fmt::format("the value {} does not fit `{}`, which is {}", Quoted(text), path, type.ToSql())};
  if (type.Is(TypeId::kDate) || type.IsTimestamp()) {
    const OptionSpec& option = type.Is(TypeId::kDate)        ? kDateFormatOption
                               : type.Is(TypeId::kTimestamp) ? kTimestampFormatOption
                                                             : kTimestampNtzFormatOption;
    flaw.remedy = fmt::format("set the option `{}` to its pattern, such as dd/MM/yyyy{}", option.name,
                              type.IsTimestamp() ? " HH:mm:ss" : "");
  } else {
    flaw.remedy = "give the column a type that holds it, or read it as a STRING and convert it in SQL";
  }
  return flaw;
}

}  // namespace weir
