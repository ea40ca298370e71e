#pragma once

#include "engine/core/text.h"
#include "engine/formats/records/byte_search.h"

// Short cuts through standard JSON, in padded text. Each checks one value and returns its end, or returns nullptr if
// the value is wrong or unusual, and so is the tokenizer's to read.
namespace weir {

// The first quote, backslash or control character.
inline auto StringStops(char quote) {
  return
      [quotes = Broadcast(quote)](ByteVector bytes) { return (bytes == quotes) | (bytes == '\\') | (bytes <= 0x1F); };
}

[[gnu::always_inline]] inline const char* FindEndOfPlainString(const char* at, char quote = '"') {
  return FindByte(at, StringStops(quote));
}

// One without escapes.
[[gnu::always_inline]] inline const char* EndOfPlainString(const char* at) {
  if (*at != '"') return nullptr;
  const char* stop = FindEndOfPlainString(at + 1);
  return *stop == '"' ? stop + 1 : nullptr;
}

// Programs write one space or none after a comma or a colon.
[[gnu::always_inline]] inline const char* AfterMark(const char* mark) { return mark[1] == ' ' ? mark + 2 : mark + 1; }

// A key without escapes, and its colon.
[[gnu::always_inline]] inline const char* EndOfPlainKey(const char* at) {
  at = EndOfPlainString(at);
  return at != nullptr && *at == ':' ? AfterMark(at) : nullptr;
}

[[gnu::always_inline]] inline const char* EndOfDigits(const char* at) {
  return FindByte(at, [](ByteVector bytes) { return bytes - '0' > 9; });
}

[[gnu::always_inline]] inline const char* EndOfPlainNumber(const char* at) {
  const char* digits = at + (*at == '-' ? 1 : 0);
  const char* end = EndOfDigits(digits);
  if (end == digits || (*digits == '0' && end - digits > 1)) return nullptr;
  if (*end == '.') end = EndOfDigits(end + 1);
  return end[-1] == '.' || (*end | 0x20) == 'e' ? nullptr : end;
}

[[gnu::always_inline]] inline const char* EndOfPlainBoolean(const char* at) {
  const bool truth = std::memcmp(at, "true", 4) == 0;
  // No branch on which of the two it is.
  const bool falsity = LoadUnaligned<uint64_t>(at) << 24 == LoadUnaligned<uint64_t>("\0\0\0false");
  return (truth | falsity) ? at + 4 + static_cast<int>(falsity) : nullptr;
}

[[gnu::always_inline]] inline const char* EndOfPlainScalar(const char* at) {
  if (*at == '"') return EndOfPlainString(at);
  if (*at <= '9') return EndOfPlainNumber(at);
  return std::memcmp(at, "null", 4) == 0 ? at + 4 : EndOfPlainBoolean(at);
}

// Of any value with up to `depth` levels of arrays and objects. Its strings may have the standard escapes.
const char* EndOfStandardValue(const char* at, size_t depth);

// What the character after a backslash stands for; NUL for `u`, and for those that JSON does not know.
inline constexpr auto kEscapedCharacters = [] {
  std::array<char, 256> characters{};
  for (size_t i = 0; i < 8; ++i) characters["\"\\/bfnrt"[i]] = "\"\\/\b\f\n\r\t"[i];
  return characters;
}();

// The UTF-16 unit of a \uXXXX escape, or a negative number if there is none.
inline int32_t ReadCodeUnit(const char* escape) {
  static constexpr auto kDigits = [] {
    std::array<int8_t, 256> digits{};
    digits.fill(-1);
    for (int8_t i = 0; i < 16; ++i) digits["0123456789abcdef"[i]] = digits["0123456789ABCDEF"[i]] = i;
    return digits;
  }();
  const auto digit = [&](size_t index) -> int32_t { return kDigits[static_cast<uint8_t>(escape[index])]; };
  if (escape[0] != '\\' || escape[1] != 'u') return -1;
  return digit(2) << 12 | digit(3) << 8 | digit(4) << 4 | digit(5);
}

}  // namespace weir
