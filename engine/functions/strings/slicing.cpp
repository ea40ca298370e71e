// Functions that measure a string, or keep part of it.
#include "engine/core/patience.h"
#include "engine/functions/strings/find.h"
#include "engine/functions/strings/strings.h"
#include "engine/functions/strings/utf8.h"
#include "engine/functions/vectorise.h"

namespace weir {
namespace {

// The two ways to count: a STRING in characters, and a BINARY in bytes.
std::string_view BytesOf(std::string_view text) { return text; }
std::string_view BytesOf(Binary binary) { return binary.bytes; }
size_t UnitsIn(std::string_view text) { return utf8::Length(text); }
size_t UnitsIn(Binary binary) { return binary.bytes.size(); }
size_t SkipUnits(std::string_view text, size_t count) { return utf8::Skip(text, count); }
size_t SkipUnits(Binary binary, size_t count) { return std::min(binary.bytes.size(), count); }

template <class Text>
int32_t Length(Text text) {
  return static_cast<int32_t>(UnitsIn(text));
}

int32_t OctetLength(std::string_view text) { return static_cast<int32_t>(text.size()); }
int32_t BitLength(std::string_view text) { return static_cast<int32_t>(8 * text.size()); }

// `position` counts from 1, or back from the end if it is negative.
template <class Text>
Text Substring(Text text, int32_t position, int32_t length) {
  const int64_t first = position > 0 ? position - 1 : position < 0 ? int64_t{Length(text)} + position : 0;
  const int64_t count = length + std::min<int64_t>(first, 0);
  if (count <= 0) return {};
  const Text rest{BytesOf(text).substr(SkipUnits(text, std::max<int64_t>(first, 0)))};
  return Text{BytesOf(rest).substr(0, SkipUnits(rest, count))};
}

template <class Text>
Text SubstringToEnd(Text text, int32_t position) {
  return Substring(text, position, INT32_MAX);
}

template <class Text>
Text Left(Text text, int32_t length) {
  return Substring(text, 1, length);
}

std::string_view Right(std::string_view text, int32_t length) {
  return length <= 0 ? std::string_view() : SubstringToEnd(text, -length);
}

int32_t WrappingAdd(int32_t a, int32_t b) { return static_cast<int32_t>(int64_t{a} + b); }

template <class Text>
Text Overlay(Arena& arena, Text text, Text inserted, int32_t position, int32_t length) {
  const std::string_view before = BytesOf(Left(text, WrappingAdd(position, -1)));
  const std::string_view after =
      BytesOf(SubstringToEnd(text, WrappingAdd(position, length < 0 ? Length(inserted) : length)));
  char* out = arena.Room(before.size() + BytesOf(inserted).size() + after.size());
  return Text{arena.Take(CopyBytes(CopyBytes(CopyBytes(out, before), BytesOf(inserted)), after))};
}

enum class Side : uint8_t { kLeft, kRight, kBoth };

template <Side kSide, class Text>
Text Pad(Arena& arena, Text text, int32_t length, Text padding) {
  const int32_t missing = std::max(length, 0) - Length(text);
  if (missing <= 0 || BytesOf(padding).empty()) return Left(text, length);
  const std::string_view unit = BytesOf(padding);
  const size_t whole = missing / Length(padding);
  const std::string_view part = BytesOf(Left(padding, missing % Length(padding)));
  char* out = arena.Room(BytesOf(text).size() + whole * unit.size() + part.size());
  if (kSide == Side::kRight) out = CopyBytes(out, BytesOf(text));
  for (size_t i = 0; i < whole; ++i) out = CopyBytes(out, unit);
  out = CopyBytes(out, part);
  if (kSide == Side::kLeft) out = CopyBytes(out, BytesOf(text));
  return Text{arena.Take(out)};
}

template <Side kSide>
ExprPtr BindPad(Call& call) {
  const bool binary = call.type(0).Is(TypeId::kBinary);
  call.Default(2, binary ? Literal(TypeId::kBinary, std::string_view("\0", 1)) : StringLiteral(" "));
  return Vectorise<Pad<kSide, std::string_view>, Pad<kSide, Binary>>()(call);
}

template <Side kSide>
std::string_view TrimSpaces(std::string_view text) {
  while (kSide != Side::kRight && text.starts_with(' ')) text.remove_prefix(1);
  while (kSide != Side::kLeft && text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

template <Side kSide>
std::string_view TrimCharacters(std::string_view characters, std::string_view text) {
  Patience patience(text.size());
  for (; kSide != Side::kRight && !text.empty(); patience.Spend(characters.size())) {
    const size_t end = utf8::Next(text, 0);
    if (characters.find(text.substr(0, end)) == kNotFound) break;
    text.remove_prefix(end);
  }
  for (; kSide != Side::kLeft && !text.empty(); patience.Spend(characters.size())) {
    const size_t start = utf8::Previous(text, text.size());
    if (characters.find(text.substr(start)) == kNotFound) break;
    text = text.substr(0, start);
  }
  return text;
}

template <Side kSide>
ExprPtr BindTrim(Call& call) {
  return Vectorise<TrimSpaces<kSide>, TrimCharacters<kSide>>()(call);
}

ExprPtr BindBtrim(Call& call) { return call.Invoke("trim", {call.args.rbegin(), call.args.rend()}); }

ExprPtr BindOverlay(Call& call) {
  call.Default(3, IntLiteral(-1));
  if (call.type(0).Is(TypeId::kBinary) != call.type(1).Is(TypeId::kBinary)) call.Mismatch(1, call.type(0).ToSql());
  return Vectorise<Overlay<std::string_view>, Overlay<Binary>>()(call);
}

}  // namespace

void RegisterSlicing(FunctionRegistry& functions) {
  using Text = std::string_view;
  functions.Add({"length|len|char_length|character_length(expr)",
                 "The number of characters in a string, or of bytes in a binary value."},
                Vectorise<Length<Text>, Length<Binary>>());
  functions.Add({"octet_length(expr)", "The number of bytes in a string or binary value."}, Vectorise<OctetLength>());
  functions.Add({"bit_length(expr)", "The number of bits in a string or binary value."}, Vectorise<BitLength>());
  functions.Add({"substring|substr(str, pos[, len])",
                 "Up to `len` characters or bytes from `pos`, which counts from 1, or from the end if negative."},
                Vectorise<Substring<Text>, Substring<Binary>, SubstringToEnd<Text>, SubstringToEnd<Binary>>());
  functions.Add({"left(str, len)", "The first `len` characters or bytes."}, Vectorise<Left<Text>, Left<Binary>>());
  functions.Add({"right(str, len)", "The last `len` characters."}, Vectorise<Right>());
  functions.Add({"overlay(input, replace, pos[, len])",
                 "Puts `replace` in place of `len` characters from `pos`; by default, of as many as it has."},
                BindOverlay);
  functions.Add({"lpad(str, len[, pad])", "Pads on the left, or cuts on the right, to exactly `len` characters."},
                BindPad<Side::kLeft>);
  functions.Add({"rpad(str, len[, pad])", "Pads or cuts on the right, to exactly `len` characters."},
                BindPad<Side::kRight>);
  functions.Add(
      {"trim(trimStr[, str])", "Removes spaces from both ends; given two arguments, the first one's characters."},
      BindTrim<Side::kBoth>);
  functions.Add({"ltrim(trimStr[, str])", "As `trim`, at the start only."}, BindTrim<Side::kLeft>);
  functions.Add({"rtrim(trimStr[, str])", "As `trim`, at the end only."}, BindTrim<Side::kRight>);
  functions.Add({"btrim(str[, trimStr])", "Removes the characters of `trimStr`, by default spaces, from both ends."},
                BindBtrim);
}

}  // namespace weir
