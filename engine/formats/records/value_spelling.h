#pragma once

#include "engine/formats/records/row_builder.h"
#include "engine/values/time_pattern.h"

// How JSON and CSV spell the values that both keep as text.
namespace weir {

class TimeSpelling {
 public:
  TimeSpelling(const Options& options, const Session& session, TimePattern::Use use);

  const TimeZone& zone() const { return zone_; }
  bool has_date_pattern() const { return date_.has_value(); }
  bool has_timestamp_pattern() const { return timestamp_.has_value(); }
  bool has_patterns() const { return date_ || timestamp_ || timestamp_ntz_; }
  // Whether `type` is a date or a timestamp that has no pattern.
  bool HasPlainSpelling(TypeId type) const {
    return (type == TypeId::kDate && !date_) || (type == TypeId::kTimestamp && !timestamp_) ||
           (type == TypeId::kTimestampNtz && !timestamp_ntz_);
  }

  std::optional<int32_t> ReadDate(std::string_view text) const;
  std::optional<int64_t> ReadTimestamp(std::string_view text) const;
  std::optional<int64_t> ReadTimestampNtz(std::string_view text) const;

  // Appends a date or either kind of timestamp.
  void Write(const Column& column, size_t row, Buffer& out) const;

 private:
  TimeZone zone_;
  std::optional<TimePattern> date_;
  std::optional<TimePattern> timestamp_;
  std::optional<TimePattern> timestamp_ntz_;
  bool fall_back_;
};

// Sets a row of a column to `value`, if there is one and it fits T.
template <class T, class Value>
bool Store(const std::optional<Value>& value, Column& column, size_t row) {
  if (!value) return false;
  if constexpr (sizeof(T) < sizeof(Value)) {
    if (!std::in_range<T>(*value)) return false;
  }
  column.Set(row, static_cast<T>(*value));
  return true;
}

// The same, for a column of any integral type.
inline bool StoreInteger(std::optional<int64_t> value, Column& column, size_t row) {
  const TypeId type = column.type().id();
  if (type == TypeId::kBigInt) return Store<int64_t>(value, column, row);
  if (type == TypeId::kInt) return Store<int32_t>(value, column, row);
  return type == TypeId::kSmallInt ? Store<int16_t>(value, column, row) : Store<int8_t>(value, column, row);
}

// Reads a decimal, a date, a timestamp or an interval into a column of that type. False for any other, or bad text.
bool StoreSpelledValue(std::string_view text, const TimeSpelling& times, Column& column, size_t row);

inline bool IsSpaceOrControl(char c) { return static_cast<uint8_t>(c) <= ' '; }

// As Java's trim.
inline std::string_view WithoutOuterSpace(std::string_view text, bool leading = true, bool trailing = true) {
  while (leading && !text.empty() && IsSpaceOrControl(text.front())) text.remove_prefix(1);
  while (trailing && !text.empty() && IsSpaceOrControl(text.back())) text.remove_suffix(1);
  return text;
}

// "1234.5" for "1,234.5". Commas that do not stand between thousands stay, so that "1,5" is not taken for 15.
std::string WithoutThousandsSeparators(std::string_view text);

// The precision and scale of a number as Java's BigDecimal has them, if a decimal type can.
std::optional<Type> DecimalTypeOf(std::string_view number);
// The type that inference gives a column with numbers of both types.
Type WiderNumberType(const Type& a, const Type& b);

// Appends a number of any type as Java's toString does.
void WriteNumber(const Column& column, size_t row, Buffer& out);

// Needs eight bytes of room. It takes no branch on the value.
inline char* WriteBoolean(char* to, bool value) {
  std::memcpy(to, &"false\0\0\0true\0\0\0"[8 * static_cast<size_t>(value)], 8);
  return to + 5 - static_cast<int>(value);
}

// For `text` that does not fit the column at `path`.
Flaw DescribeMisfit(std::string_view text, std::string_view path, const Type& type);

}  // namespace weir
