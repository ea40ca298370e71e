// Functions that look for plain text in a string.
#include "engine/core/patience.h"
#include "engine/functions/strings/find.h"
#include "engine/functions/strings/strings.h"
#include "engine/functions/strings/utf8.h"
#include "engine/functions/vectorise.h"

namespace weir {
namespace {

bool Contains(std::string_view text, std::string_view part) { return FindBytes(text, part) != kNotFound; }

bool StartsWith(std::string_view text, std::string_view part) { return SameBytes(text.substr(0, part.size()), part); }

bool EndsWith(std::string_view text, std::string_view part) {
  return text.size() >= part.size() && SameBytes(text.substr(text.size() - part.size()), part);
}

int32_t PositionFrom(std::string_view text, std::string_view part, size_t characters_skipped) {
  if (part.empty()) return 1;
  const size_t found = FindBytes(text, part, utf8::Skip(text, characters_skipped));
  return found == kNotFound ? 0 : static_cast<int32_t>(utf8::Length(text.substr(0, found)) + 1);
}

int32_t Instr(std::string_view text, std::string_view part) { return PositionFrom(text, part, 0); }

int32_t Locate(std::string_view part, std::string_view text) { return Instr(text, part); }

std::optional<int32_t> LocateFrom(std::optional<std::string_view> part, std::optional<std::string_view> text,
                                  std::optional<int32_t> start) {
  if (!start) return 0;
  if (!part || !text) return std::nullopt;
  return *start < 1 ? 0 : PositionFrom(*text, *part, *start - 1);
}

std::string_view Replace(Arena& arena, std::string_view text, std::string_view from, std::string_view to) {
  size_t found = from.empty() ? kNotFound : FindBytes(text, from);
  if (found == kNotFound) return text;
  size_t bytes = text.size();
  if (to.size() > from.size()) {
    for (size_t at = found; at != kNotFound; at = FindBytes(text, from, at + from.size())) {
      bytes += to.size() - from.size();
    }
  }
  char* out = arena.Room(bytes);
  for (; found != kNotFound; found = FindBytes(text, from)) {
    out = CopyBytes(CopyBytes(out, text.substr(0, found)), to);
    text.remove_prefix(found + from.size());
  }
  return arena.Take(CopyBytes(out, text));
}

ExprPtr BindReplace(Call& call) {
  call.Default(2, StringLiteral(""));
  return Vectorise<Replace>()(call);
}

// As in Spark, occurrences may overlap.
std::string_view SubstringIndex(std::string_view text, std::string_view delimiter, int32_t count) {
  if (delimiter.empty() || count == 0) return {};
  Patience patience(text.size());
  if (count > 0) {
    size_t found = FindBytes(text, delimiter);
    for (; --count > 0 && found != kNotFound; patience.Spend(delimiter.size())) {
      found = FindBytes(text, delimiter, found + 1);
    }
    return text.substr(0, found);
  }
  for (size_t end = text.size(); end >= delimiter.size(); --end) {
    if (text[end - delimiter.size()] != delimiter[0]) continue;
    if (SameBytes(text.substr(end - delimiter.size(), delimiter.size()), delimiter) && ++count == 0)
      return text.substr(end);
    patience.Spend(delimiter.size());
  }
  return text;
}

std::string_view SplitPart(std::string_view text, std::string_view delimiter, int32_t number) {
  if (number == 0) Fail("INVALID_INDEX_OF_ZERO", "`split_part` has no part 0", "count from 1, or from -1 at the end");
  const auto find = [&](size_t from) { return delimiter.empty() ? kNotFound : FindBytes(text, delimiter, from); };
  int64_t skipped = number > 0 ? number - 1 : int64_t{number} + 1;
  if (number < 0) {
    for (size_t at = find(0); at != kNotFound; at = find(at + delimiter.size())) ++skipped;
  }
  if (skipped < 0) return {};
  size_t start = 0;
  for (; skipped > 0; --skipped) {
    const size_t found = find(start);
    if (found == kNotFound) return {};
    start = found + delimiter.size();
  }
  return text.substr(start, find(start) - start);
}

int32_t FindInSet(std::string_view item, std::string_view list) {
  int32_t number = 1;
  size_t start = 0;
  for (size_t i = 0; i < list.size(); ++i) {  // The members are too short for a call of memchr to pay.
    if (list[i] != ',') continue;
    if (SameBytes({list.data() + start, i - start}, item)) return number;
    start = i + 1;
    ++number;
  }
  return SameBytes(list.substr(start), item) ? number : 0;
}

}  // namespace

void RegisterSearching(FunctionRegistry& functions) {
  functions.Add({"contains(left, right)", "Whether `right` occurs in `left`."}, Vectorise<Contains>());
  functions.Add({"startswith(left, right)", "Whether `left` starts with `right`."}, Vectorise<StartsWith>());
  functions.Add({"endswith(left, right)", "Whether `left` ends with `right`."}, Vectorise<EndsWith>());
  functions.Add({"instr(str, substr)", "Where `substr` first occurs, counting from 1; 0 if it does not."},
                Vectorise<Instr>());
  functions.Add({"locate|position(substr, str[, pos])",
                 "Where `substr` first occurs at or after `pos`, counting from 1; 0 if it does not."},
                Vectorise<Locate, LocateFrom>());
  functions.Add({"replace(str, search[, replace])", "Replaces every occurrence of `search`, by default with nothing."},
                BindReplace);
  functions.Add({"substring_index(str, delim, count)",
                 "What precedes the `count`th delimiter, or follows it if `count` is negative and so from the end."},
                Vectorise<SubstringIndex>());
  functions.Add({"split_part(str, delimiter, partNum)",
                 "One of the parts between delimiters, counting from 1 or from -1; empty if there is no such part."},
                Vectorise<SplitPart>());
  functions.Add({"find_in_set(str, str_array)", "The place of `str` in a comma-separated list; 0 if it is absent."},
                Vectorise<FindInSet>());
}

}  // namespace weir
