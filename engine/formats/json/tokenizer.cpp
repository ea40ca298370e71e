#include "engine/formats/json/tokenizer.h"

#include <fmt/core.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "engine/core/text.h"

namespace weir {
namespace {

bool IsNameCharacter(char c) {
  return IsDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0 ||
         std::string_view("_$@#*+-").find(c) != std::string_view::npos;
}

const char* SkipDigits(const char* at) {
  while (IsDigit(*at)) ++at;
  return at;
}

// At a \uXXXX escape of `unit`, which it moves past, with the next one if the two are a pair.
[[gnu::always_inline]] inline char* WriteCodePoint(char* to, int32_t unit, const char*& at) {
  at += 6;
  if (const int32_t low = U16_IS_LEAD(unit) ? ReadCodeUnit(at) : 0; U16_IS_TRAIL(low)) {
    unit = U16_GET_SUPPLEMENTARY(unit, low);
    at += 6;
  }
  size_t length = 0;
  U8_APPEND_UNSAFE(to, length, U_IS_SURROGATE(unit) ? '?' : unit);  // As Java writes half a pair.
  return to + length;
}

}  // namespace

void JsonTokenizer::Start(std::string_view text) {
  copy_.Clear();
  std::memset(CopyBytes(copy_.Room(text.size() + kTextPadding), text), 0, kTextPadding);
  StartInPlace(copy_.data());
}

bool JsonTokenizer::Fail(std::string_view error) {
  if (!error_.empty()) return false;
  const bool comment = at_[0] == '/' && (at_[1] == '/' || at_[1] == '*') && !syntax_.comments;
  error_ = comment ? "comments need the option `allowComments`" : error;
  return false;
}

void JsonTokenizer::SkipSpaceAndComments() {
  do {
    while (*at_ == ' ' || *at_ == '\t' || (!syntax_.one_line && (*at_ == '\n' || *at_ == '\r'))) ++at_;
  } while (*at_ == '/' && syntax_.comments && SkipComment());
}

bool JsonTokenizer::SkipComment() {
  if (at_[1] == '/') {
    at_ += std::strcspn(at_, "\r\n");
    return true;
  }
  if (at_[1] != '*') return false;
  for (const char* end = at_ + 2; !EndsText(*end); ++end) {
    if (end[0] != '*' || end[1] != '/') continue;
    at_ = end + 2;
    return true;
  }
  return false;
}

JsonKind JsonTokenizer::Peek() {
  SkipSpace();
  switch (*at_) {
    case '{':
      return JsonKind::kObject;
    case '[':
      return JsonKind::kArray;
    case '"':
      return JsonKind::kString;
    case 't':
      return JsonKind::kTrue;
    case 'f':
      return JsonKind::kFalse;
    case 'n':
      return JsonKind::kNull;
    case '-':
      return JsonKind::kNumber;
    default:
      if (IsDigit(*at_)) return JsonKind::kNumber;
      if (*at_ == '\'' && syntax_.single_quotes) return JsonKind::kString;
      if ((*at_ == 'N' || *at_ == 'I' || *at_ == '+') && syntax_.non_numeric_numbers) return JsonKind::kNumber;
      Fail("a value is expected");
      return JsonKind::kInvalid;
  }
}

bool JsonTokenizer::Skip() {
  // What may follow a bare word or number is the careful way's to check.
  const bool closed = *at_ == '"' || *at_ == '{' || *at_ == '[';
  const char* end = closed && error_.empty() ? EndOfStandardValue(at_, kMaxDepth - depth_) : nullptr;
  if (end == nullptr) return SkipCarefully();
  at_ = end;
  return true;
}

bool JsonTokenizer::SkipCarefully() {
  std::string_view text;
  JsonNumber number;
  switch (Peek()) {
    case JsonKind::kObject:
      return ForEachMember([this](std::string_view) { return SkipCarefully(); });
    case JsonKind::kArray:
      return ForEachElement([this] { return SkipCarefully(); });
    case JsonKind::kString:
      return ReadString(text);
    case JsonKind::kNumber:
      return ReadNumber(number);
    case JsonKind::kTrue:
      return ReadWord("true");
    case JsonKind::kFalse:
      return ReadWord("false");
    case JsonKind::kNull:
      return ReadWord("null");
    default:
      return false;
  }
}

bool JsonTokenizer::ReadWord(std::string_view word) {
  if (!SameBytes({at_, word.size()}, word) || IsNameCharacter(at_[word.size()])) return Fail("a value is expected");
  at_ += word.size();
  return true;
}

bool JsonTokenizer::NextMember(bool first, std::string_view& key) {
  if (!NextItem(first, '}')) return false;
  if (const char* end = EndOfPlainString(at_)) {
    key = {at_ + 1, end - 1};
    at_ = end;
  } else if (!ReadKey(key)) {
    return false;
  }
  SkipSpace();
  if (*at_ != ':') return Fail("a colon is expected");
  at_ = AfterMark(at_);
  SkipSpace();
  return true;
}

bool JsonTokenizer::ReadKey(std::string_view& key) {
  SkipSpace();
  if (*at_ == '"' || (*at_ == '\'' && syntax_.single_quotes)) return ReadQuoted(key, unescaped_key_);
  if (!IsNameCharacter(*at_)) return Fail("a key is expected");
  if (!syntax_.unquoted_field_names) return Fail("a key without quotes needs the option `allowUnquotedFieldNames`");
  const char* start = at_;
  while (IsNameCharacter(*at_)) ++at_;
  key = {start, at_};
  return true;
}

bool JsonTokenizer::ReadString(std::string_view& text) { return ReadQuoted(text, unescaped_); }

bool JsonTokenizer::ReadQuoted(std::string_view& text, Buffer& unescaped) {
  const char quote = *at_++;
  const char* stop = FindEndOfPlainString(at_, quote);
  text = {at_, stop};
  if (*stop == quote) {
    at_ = stop + 1;
    return true;
  }
  if (!Unescape(quote, unescaped)) return false;
  text = unescaped.view();
  return true;
}

// Copies a vector's worth of text at a time, and keeps what lies before the first stop.
bool JsonTokenizer::Unescape(char quote, Buffer& unescaped) {
  constexpr size_t kStep = 32;
  const auto stops = StringStops(quote);
  unescaped.Clear();
  for (const char* at = at_;;) {
    char* to = unescaped.Room(kStep + U8_MAX_LENGTH);
    std::memcpy(to, at, kStep);
    const size_t plain = std::countr_zero(TestBytes(at, stops) | uint64_t{1} << kStep);
    at += plain;
    to += plain;
    const char simple = kEscapedCharacters[static_cast<uint8_t>(at[1])];
    if (*at == '\\' && simple != '\0') {
      *to++ = simple;
      at += 2;
    } else if (int32_t unit = ReadCodeUnit(at); unit >= 0) {
      to = WriteCodePoint(to, unit, at);
    } else if (plain < kStep) {
      unescaped.AdvanceTo(to);
      at_ = at;
      if (*at == quote) break;
      if (!ReadRareEscape(unescaped)) return false;
      at = at_;
      continue;
    }
    unescaped.AdvanceTo(to);
  }
  ++at_;
  return true;
}

// At a control character within a string, or at a backslash that starts none of the standard escapes.
bool JsonTokenizer::ReadRareEscape(Buffer& unescaped) {
  const bool escaped = *at_ == '\\';
  const char c = at_[escaped ? 1 : 0];
  if (EndsText(c)) {
    at_ += escaped ? 1 : 0;
    return Fail("a string is not closed");
  }
  if (!escaped) {
    if (!syntax_.unquoted_control_chars)
      return Fail("a control character needs the option `allowUnquotedControlChars`");
  } else if (c == 'u') {
    return Fail("\\u needs four hexadecimal digits");
  } else if (!syntax_.backslash_escaping_any_character && (c != '\'' || !syntax_.single_quotes)) {
    return Fail("this escape needs the option `allowBackslashEscapingAnyCharacter`");
  }
  unescaped.Append(c);
  at_ += escaped ? 2 : 1;
  return true;
}

bool JsonTokenizer::ReadNumber(JsonNumber& number) {
  const char* digits = at_ + (*at_ == '-' ? 1 : 0);
  const char* end = SkipDigits(digits);
  if (end == digits) return ReadNonNumericNumber(number);
  if (*digits == '0' && end > digits + 1 && !syntax_.numeric_leading_zeros) {
    return Fail("a leading zero needs the option `allowNumericLeadingZeros`");
  }
  const char* whole_end = end;
  if (*end == '.') end = SkipDigits(end + 1);
  if ((*end | 0x20) == 'e' && IsDigit(end[-1])) end = SkipDigits(end + (end[1] == '+' || end[1] == '-' ? 2 : 1));
  if (!IsDigit(end[-1])) return Fail("a number lacks digits");
  number = {{std::exchange(at_, end), end}, end == whole_end};
  return true;
}

bool JsonTokenizer::ReadNonNumericNumber(JsonNumber& number) {
  if (!syntax_.non_numeric_numbers) return Fail("a number lacks digits");
  if (*at_ == 'N') {
    number = {"NaN"};
    return ReadWord("NaN");
  }
  number = {*at_ == '-' ? "-Infinity" : "Infinity"};
  const bool has_sign = *at_ == '-' || *at_ == '+';
  at_ += has_sign ? 1 : 0;
  return ReadWord(has_sign && at_[1] == 'N' ? "INF" : "Infinity");
}

std::string DescribeSyntaxError(const JsonTokenizer& json, std::string_view text) {
  constexpr size_t kShownBytes = 40;
  const std::string_view rest(json.position(), text.end());
  const std::string_view error = json.error().empty() ? "there is more after the end of the value" : json.error();
  if (rest.empty()) return fmt::format("the JSON ends too soon: {}", error);
  const std::string_view before(text.begin(), json.position());
  const size_t lines = std::ranges::count(before, '\n');
  size_t shown = std::min(rest.size(), kShownBytes);
  while (shown < rest.size() && IsContinuationByte(rest[shown])) ++shown;
  return fmt::format("invalid JSON at {}column {}, {}: {}", lines > 0 ? fmt::format("line {}, ", lines + 1) : "",
                     CountCharacters(before.substr(before.rfind('\n') + 1)) + 1, Quoted(rest.substr(0, shown)), error);
}

}  // namespace weir
