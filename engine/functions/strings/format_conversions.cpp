#include "engine/functions/strings/format_conversions.h"

#include <fmt/format.h>

#include "engine/functions/numbers/murmur3.h"

namespace weir {

std::optional<TimePattern> PatternOfTimeConversion(char letter) {
  constexpr std::pair<char, std::string_view> kPatterns[] = {
      {'H', "HH"},       {'I', "hh"},         {'k', "H"},
      {'l', "h"},        {'M', "mm"},         {'S', "ss"},
      {'L', "SSS"},      {'N', "SSSSSSSSS"},  {'z', "Z"},
      {'Z', "z"},        {'B', "MMMM"},       {'b', "MMM"},
      {'h', "MMM"},      {'A', "EEEE"},       {'a', "EEE"},
      {'Y', "yyyy"},     {'y', "yy"},         {'j', "DDD"},
      {'m', "MM"},       {'d', "dd"},         {'e', "d"},
      {'R', "HH:mm"},    {'T', "HH:mm:ss"},   {'r', "hh:mm:ss a"},
      {'D', "MM/dd/yy"}, {'F', "yyyy-MM-dd"}, {'c', "EEE MMM dd HH:mm:ss z yyyy"},
  };
  for (const auto& [name, pattern] : kPatterns) {
    if (name == letter) return TimePattern(pattern, TimePattern::Use::kFormat);
  }
  return std::nullopt;
}

std::optional<uint32_t> JavaHashCode(const Column& column, size_t row) {
  constexpr uint32_t kTextSeed = 42;
  const Type& type = column.type();
  if (type.Is(TypeId::kString)) return SparkMurmur3(column.Get<std::string_view>(row), kTextSeed);
  if (type.Is(TypeId::kBoolean)) return column.Get<bool>(row) ? 1231 : 1237;
  if (type.IsNested()) return std::nullopt;
  switch (type.width()) {
    case sizeof(int8_t):
      return column.Get<int8_t>(row);
    case sizeof(int16_t):
      return column.Get<int16_t>(row);
    case sizeof(int32_t):
      return column.Get<uint32_t>(row);
    case sizeof(int64_t):
      return column.Get<uint64_t>(row) ^ column.Get<uint64_t>(row) >> 32;
    default:
      return std::nullopt;
  }
}

void WriteHexFloat(double magnitude, Buffer& out) {
  std::string text = fmt::format("{:a}", magnitude).substr(2);
  if (text[1] != '.') text.insert(1, ".0");
  std::erase(text, '+');
  out.Append(text);
}

}  // namespace weir
