#include "engine/functions/strings/letter_case.h"

#include <unicode/casemap.h>
#include <unicode/stringoptions.h>

#include "engine/functions/strings/strings.h"
#include "engine/functions/strings/utf8.h"
#include "engine/functions/vectorise.h"

namespace weir {
namespace {

enum class LetterCase : uint8_t { kLower, kUpper, kTitle };

// The most that a case mapping lengthens UTF-8 by.
constexpr size_t kMaxGrowth = 3;

char* MapWithIcu(LetterCase wanted, std::string_view text, char* out) {
  const auto size = static_cast<int32_t>(text.size());
  const auto room = static_cast<int32_t>(kMaxGrowth * text.size());
  UErrorCode status = U_ZERO_ERROR;
  if (wanted == LetterCase::kLower) {
    out += icu::CaseMap::utf8ToLower("", 0, text.data(), size, out, room, nullptr, status);
  } else if (wanted == LetterCase::kUpper) {
    out += icu::CaseMap::utf8ToUpper("", 0, text.data(), size, out, room, nullptr, status);
  } else {
    constexpr uint32_t kFirstCharacter = U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT;
    out += icu::CaseMap::utf8ToTitle("", kFirstCharacter, nullptr, text.data(), size, out, room, nullptr, status);
  }
  Require(U_SUCCESS(status), "ICU maps the case of any text");
  return out;
}

// Maps the ASCII bytes of one word all at once, and returns the word as it was.
template <LetterCase kWanted, class Word>
uint64_t MapAsciiWord(const char* from, char* to) {
  constexpr uint64_t kFirst = kWanted == LetterCase::kUpper ? 'a' : 'A';
  const uint64_t word = LoadUnaligned<Word>(from);
  const uint64_t from_first = word + utf8::kEveryByte * (0x80 - kFirst);
  const uint64_t past_last = word + utf8::kEveryByte * (0x80 - kFirst - 26);
  StoreUnaligned(to, static_cast<Word>(word ^ ((from_first & ~past_last & utf8::kHighBits) >> 2)));
  return word;
}

// False, with `out` arbitrary, unless the text is ASCII.
template <LetterCase kWanted>
bool MapAscii(std::string_view text, char* out) {
  const char* in = text.data();
  const size_t n = text.size();
  uint64_t seen = 0;
  if (n >= 8) {
    for (size_t i = 0; i + 8 < n; i += 8) seen |= MapAsciiWord<kWanted, uint64_t>(in + i, out + i);
    seen |= MapAsciiWord<kWanted, uint64_t>(in + n - 8, out + n - 8);
  } else if (n >= 4) {
    seen = MapAsciiWord<kWanted, uint32_t>(in, out) | MapAsciiWord<kWanted, uint32_t>(in + n - 4, out + n - 4);
  } else {
    for (size_t i = 0; i < n; ++i) seen |= MapAsciiWord<kWanted, uint8_t>(in + i, out + i);
  }
  return (seen & utf8::kHighBits) == 0;
}

template <LetterCase kWanted>
std::string_view MapCase(Arena& arena, std::string_view text) {
  char* out = arena.Room(text.size());
  if (MapAscii<kWanted>(text, out)) return arena.Take(out + text.size());
  text = utf8::MakeValid(arena, text);
  return arena.Take(MapWithIcu(kWanted, text, arena.Room(kMaxGrowth * text.size())));
}

std::string_view InitCap(Arena& arena, std::string_view text) {
  char* out = arena.Room(text.size());
  if (MapAscii<LetterCase::kLower>(text, out)) {
    for (size_t i = 0; i < text.size(); ++i) {
      if (i == 0 || text[i - 1] == ' ') MapAsciiWord<LetterCase::kUpper, uint8_t>(text.data() + i, out + i);
    }
    return arena.Take(out + text.size());
  }
  text = utf8::MakeValid(arena, text);
  out = arena.Room(kMaxGrowth * text.size());
  while (!text.empty()) {
    const std::string_view word = text.substr(0, std::min(text.find(' '), text.size() - 1) + 1);
    out = MapWithIcu(LetterCase::kTitle, word, out);
    text.remove_prefix(word.size());
  }
  return arena.Take(out);
}

}  // namespace

std::string_view UpperCase(Arena& arena, std::string_view text) { return MapCase<LetterCase::kUpper>(arena, text); }
std::string_view LowerCase(Arena& arena, std::string_view text) { return MapCase<LetterCase::kLower>(arena, text); }

void RegisterLetterCase(FunctionRegistry& functions) {
  functions.Add({"upper|ucase(str)", "The string in upper case."}, Vectorise<MapCase<LetterCase::kUpper>>());
  functions.Add({"lower|lcase(str)", "The string in lower case."}, Vectorise<MapCase<LetterCase::kLower>>());
  functions.Add({"initcap(str)", "The string in lower case, with a capital at its start and after each space."},
                Vectorise<InitCap>());
}

}  // namespace weir
