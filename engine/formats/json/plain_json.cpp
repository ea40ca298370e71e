#include "engine/formats/json/plain_json.h"

namespace weir {
namespace {

[[gnu::always_inline]] inline const char* EndOfString(const char* at) {
  for (at = FindEndOfPlainString(at + 1); *at != '"'; at = FindEndOfPlainString(at)) {
    if (*at == '\\' && kEscapedCharacters[static_cast<uint8_t>(at[1])] != '\0') {
      at += 2;
    } else if (ReadCodeUnit(at) >= 0) {
      at += 6;
    } else {
      return nullptr;
    }
  }
  return at + 1;
}

const char* EndOfItems(const char* at, size_t depth);

[[gnu::always_inline]] inline const char* EndOfValue(const char* at, size_t depth) {
  if (*at == '"') return EndOfString(at);
  return *at == '{' || *at == '[' ? EndOfItems(at, depth) : EndOfPlainScalar(at);
}

const char* EndOfItems(const char* at, size_t depth) {
  if (depth == 0) return nullptr;
  const char bracket = *at++ == '{' ? '}' : ']';
  if (*at == bracket) return at + 1;
  for (;; at = AfterMark(at)) {
    if (bracket == '}') at = EndOfPlainKey(at);
    if (at != nullptr) at = EndOfValue(at, depth - 1);
    if (at == nullptr) return nullptr;
    if (*at != ',') return *at == bracket ? at + 1 : nullptr;
  }
}

}  // namespace

const char* EndOfStandardValue(const char* at, size_t depth) { return EndOfValue(at, depth); }

}  // namespace weir
