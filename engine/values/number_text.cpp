#include "engine/values/number_text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "engine/core/buffer.h"
#include "engine/core/text.h"
#include "engine/values/decimal.h"

namespace weir {
namespace {

// Removes a leading sign, and tells whether it was a minus.
bool TakeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::find_if_not(text.begin(), text.end(), IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

// What follows "0x" in Java's hexadecimal form, whose binary exponent is required.
template <class T>
std::optional<T> ParseHexFloating(std::string_view text) {
  if (text.find_first_of("pP") == std::string_view::npos || text.starts_with('-')) return std::nullopt;
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, std::chars_format::hex);
  if (end != text.end()) return std::nullopt;
  if (error == std::errc()) return value;
  return text.find('-') == std::string_view::npos ? std::numeric_limits<T>::infinity() : 0;
}

template <class T>
std::optional<T> ParseUnsignedFloating(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (!IsDigit(text[0]) && text[0] != '.') {
    if (text == "NaN") return std::numeric_limits<T>::quiet_NaN();
    return text == "Infinity" ? std::optional(std::numeric_limits<T>::infinity()) : std::nullopt;
  }
  if (const char suffix = static_cast<char>(text.back() | ' '); suffix == 'd' || suffix == 'f') text.remove_suffix(1);
  T value = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (error != std::errc::invalid_argument && end == text.end()) return value;
  return text.starts_with("0x") || text.starts_with("0X") ? ParseHexFloating<T>(text.substr(2)) : std::nullopt;
}

template <class T>
std::optional<T> ParseFloating(std::string_view text) {
  const bool negative = TakeSign(text);
  const std::optional<T> value = ParseUnsignedFloating<T>(text);
  return value && negative ? -*value : value;
}

struct DecimalParts {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  int64_t exponent = 0;
};

std::optional<DecimalParts> SplitDecimal(std::string_view text) {
  DecimalParts parts{.negative = TakeSign(text), .whole = TakeDigits(text)};
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    parts.fraction = TakeDigits(text);
  }
  if (parts.whole.empty() && parts.fraction.empty()) return std::nullopt;
  if (text.empty()) return parts;
  const std::optional<int64_t> exponent = (text[0] | ' ') == 'e' ? ParseInteger(text.substr(1)) : std::nullopt;
  if (!exponent || *exponent != static_cast<int32_t>(*exponent)) return std::nullopt;
  parts.exponent = *exponent;
  return parts;
}

constexpr uint64_t kEightDigits = 100'000'000;
constexpr uint64_t kAsciiZeros = 0x3030'3030'3030'3030;

constexpr auto kFourDigits = [] {
  std::array<uint32_t, 10'000> spread{};
  for (uint32_t i = 0; i < spread.size(); ++i) {
    spread[i] = i / 1000 | (i / 100 % 10) << 8 | (i / 10 % 10) << 16 | (i % 10) << 24;
  }
  return spread;
}();

// The digits of a number below 10^8, one a byte, the first in the lowest.
[[gnu::always_inline]] inline uint64_t SpreadDigits(uint32_t value) {
  return kFourDigits[value / 10'000] | uint64_t{kFourDigits[value % 10'000]} << 32;
}

// Whether every byte is below ten.
bool AreDigits(uint64_t spread) { return ((spread | (spread + 0x0606'0606'0606'0606)) & 0xF0F0'F0F0'F0F0'F0F0) == 0; }

// The inverse of SpreadDigits.
uint64_t GatherDigits(uint64_t spread) {
  const uint64_t twos = (spread * 10 + (spread >> 8)) & 0x00FF'00FF'00FF'00FF;
  const uint64_t fours = (twos * 100 + (twos >> 16)) & 0x0000'FFFF'0000'FFFF;
  return (fours * 10'000 + (fours >> 32)) & 0xFFFF'FFFF;
}

// Writes the last `count` of eight digits, and may overwrite the rest of eight bytes.
char* WriteLastDigits(char* to, uint64_t spread, int count) {
  StoreUnaligned(to, (spread + kAsciiZeros) >> (64 - 8 * count));
  return to + count;
}

[[gnu::always_inline]] inline char* WriteLeadingDigits(char* to, uint64_t below_eight_digits) {
  const uint64_t spread = SpreadDigits(below_eight_digits);
  return WriteLastDigits(to, spread, 8 - std::countr_zero(spread | uint64_t{1} << 56) / 8);
}

char* WriteLong(char* to, uint64_t value) {
  const uint64_t front = value / kEightDigits;
  to = front < kEightDigits ? WriteLeadingDigits(to, front) : WriteLong(to, front);
  return WriteLastDigits(to, SpreadDigits(value % kEightDigits), 8);
}

[[gnu::always_inline]] inline char* WriteUnsigned(char* to, uint64_t value) {
  return value < kEightDigits ? WriteLeadingDigits(to, value) : WriteLong(to, value);
}

// Exactly `count` digits, at least one, with leading zeros.
char* WritePadded(char* to, uint64_t value, int count) {
  if (count <= 8) return WriteLastDigits(to, SpreadDigits(value), count);
  return WriteLastDigits(WritePadded(to, value / kEightDigits, count - 8), SpreadDigits(value % kEightDigits), 8);
}

char* WriteSign(char* to, bool negative) {
  *to = '-';
  return to + (negative ? 1 : 0);
}

// `scale` is from 1 to 19.
char* WriteFixedPoint(char* to, uint64_t digits, int scale) {
  const auto unit = static_cast<uint64_t>(PowerOfTen(scale));
  to = WriteUnsigned(to, digits / unit);
  *to++ = '.';
  return WritePadded(to, digits % unit, scale);
}

char* WriteWideDecimal(char* to, UInt128 digits, int scale) {
  constexpr int kHalf = 19;
  std::array<char, kMaxNumberChars> padded{'0'};
  char* middle = WritePadded(&padded[1], static_cast<uint64_t>(digits / PowerOfTen(kHalf)), kHalf + 1);
  const char* end = WritePadded(middle, static_cast<uint64_t>(digits % PowerOfTen(kHalf)), kHalf);
  const char* point = end - scale;
  const char* first = std::find_if<const char*>(padded.data(), point - 1, [](char c) { return c != '0'; });
  to = std::copy(first, point, to);
  if (scale == 0) return to;
  *to++ = '.';
  return std::copy(point, end, to);
}

// Java 17 writes a whole number below 2^63 in full, less only the digits that lie wholly below its precision.
template <class T>
DecimalDigits WholeDigits(int64_t value) {
  const int spare_bits = static_cast<int>(std::bit_width<uint64_t>(value)) - std::numeric_limits<T>::digits - 2;
  if (spare_bits <= 0) return {value, 0};
  const int dropped = spare_bits * 30'103 / 100'000;  // Times log10(2).
  return {static_cast<int64_t>(DropDigits(value, dropped)), dropped};
}

template <class T>
DecimalDigits ShortestDigits(T value) {
  const auto [digits, exponent] = fmt::detail::dragonbox::to_decimal(value);
  if (digits >= 10 || value >= std::numeric_limits<T>::min()) return {static_cast<int64_t>(digits), exponent};
  // Java takes two digits at least: 4.9E-324.
  std::array<char, kMaxNumberChars> text;
  char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, 1).ptr;
  return {(text[0] - '0') * 10 + (text[2] - '0'), static_cast<int>(*ParseInteger({&text[4], end})) - 1};
}

// Of a finite value that is not negative. The digits may end in zeros.
template <class T>
DecimalDigits MagnitudeDigits(T value) {
  if (value < T{0x1p63} && value == static_cast<T>(static_cast<int64_t>(value))) {
    return WholeDigits<T>(static_cast<int64_t>(value));
  }
  if (std::is_same_v<T, double> && value < 1e9) {
    // Most measurements have few decimals, and no two numbers of 15 digits share a double.
    const auto millionths = static_cast<int64_t>(value * 1e6 + 0.25);  // Only a guess, which is checked.
    if (static_cast<double>(millionths) / 1e6 == value) return {millionths, -6};
  }
  return ShortestDigits(value);
}

char* WithoutTrailingZeros(char* end) {
  while (end[-1] == '0' && end[-2] != '.') --end;
  return end;
}

template <class T>
char* WriteFloating(char* to, T value) {
  if (std::isnan(value)) return CopyBytes(to, "NaN");
  to = WriteSign(to, std::signbit(value));
  value = std::abs(value);
  if (std::isinf(value)) return CopyBytes(to, "Infinity");
  const auto [digits, exponent] = MagnitudeDigits(value);
  if (value == 0 || (value >= static_cast<T>(1e-3) && value < T{1e7})) {
    if (exponent == 0) return CopyBytes(WriteUnsigned(to, digits), ".0");
    return WithoutTrailingZeros(WriteFixedPoint(to, digits, -exponent));
  }
  char* end = WriteUnsigned(to + 1, digits);
  const int64_t power = exponent + (end - to - 2);
  to[0] = std::exchange(to[1], '.');
  *end++ = '0';
  end = WithoutTrailingZeros(end);
  *end++ = 'E';
  return WriteInteger(end, power);
}

}  // namespace

std::optional<int64_t> ParseInteger(std::string_view text) {
  constexpr size_t kMaxDigits = 19;
  const bool negative = TakeSign(text);
  while (text.size() > kMaxDigits && text[0] == '0') text.remove_prefix(1);
  if (text.empty() || text.size() > kMaxDigits) return std::nullopt;
  uint64_t value = 0;
  for (; text.size() >= 8; text.remove_prefix(8)) {
    const uint64_t spread = LoadUnaligned<uint64_t>(text.data()) ^ kAsciiZeros;
    if (!AreDigits(spread)) return std::nullopt;
    value = value * kEightDigits + GatherDigits(spread);
  }
  for (const char c : text) {
    if (!IsDigit(c)) return std::nullopt;
    value = value * 10 + (c - '0');
  }
  if (value > uint64_t{INT64_MAX} + (negative ? 1 : 0)) return std::nullopt;
  return static_cast<int64_t>(negative ? -value : value);
}

std::optional<double> ParseDouble(std::string_view text) { return ParseFloating<double>(text); }

std::optional<float> ParseFloat(std::string_view text) { return ParseFloating<float>(text); }

std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale) {
  const std::optional<DecimalParts> parts = SplitDecimal(text);
  if (!parts) return std::nullopt;
  const Int128 full = PowerOfTen(precision - 1);  // Once the value is this large, it has no room for another digit.
  Int128 value = 0;
  int64_t wanted = static_cast<int64_t>(parts->whole.size()) + parts->exponent + scale;
  bool round_up = false;
  for (const std::string_view digits : {parts->whole, parts->fraction}) {
    for (size_t i = 0; i < digits.size() && wanted >= 0; ++i, --wanted) {
      if (wanted == 0) {
        round_up = digits[i] >= '5';
      } else {
        if (value >= full) return std::nullopt;
        value = value * 10 + (digits[i] - '0');
      }
    }
  }
  if (wanted > 0 && value != 0) {
    if (wanted > precision || !FitsPrecision(value, precision - static_cast<int>(wanted))) return std::nullopt;
    value *= PowerOfTen(static_cast<int>(wanted));
  }
  if (round_up && !FitsPrecision(++value, precision)) return std::nullopt;
  return parts->negative ? -value : value;
}

bool IsDecimalText(std::string_view text) { return SplitDecimal(text).has_value(); }

DecimalDigits DigitsOf(double value) {
  const DecimalDigits number = MagnitudeDigits(std::abs(value));
  return {value < 0 ? -number.digits : number.digits, number.exponent};
}

char* WriteInteger(char* to, int64_t value) {
  return WriteUnsigned(WriteSign(to, value < 0), value < 0 ? -static_cast<uint64_t>(value) : value);
}

char* WriteDouble(char* to, double value) { return WriteFloating(to, value); }

char* WriteFloat(char* to, float value) { return WriteFloating(to, value); }

char* WriteDecimal(char* to, Int128 unscaled, int scale) {
  constexpr int kMaxNarrowScale = 19;
  to = WriteSign(to, unscaled < 0);
  const UInt128 digits = Magnitude(unscaled);
  if (digits >> 64 != 0 || scale > kMaxNarrowScale) return WriteWideDecimal(to, digits, scale);
  const auto narrow = static_cast<uint64_t>(digits);
  return scale == 0 ? WriteUnsigned(to, narrow) : WriteFixedPoint(to, narrow, scale);
}

}  // namespace weir
