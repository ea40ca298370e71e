#include "engine/functions/strings/regex_syntax.h"

#include <absl/strings/ascii.h>
#include <unicode/uchar.h>
#include <unicode/utf16.h>

#include <charconv>

#include "engine/core/error.h"
#include "engine/core/text.h"
#include "engine/functions/strings/regex_char_set.h"
#include "engine/functions/strings/utf8.h"

namespace weir {
namespace {

constexpr size_t kMaxPatternBytes = 100'000;
constexpr size_t kMaxTranslationBytes = 2'000'000;  // More than PCRE2 compiles.
constexpr size_t kMaxNesting = 100;
constexpr size_t kMaxLookbehindForms = 1000;
constexpr size_t kMaxLookbehindBytes = 50'000;  // Of all its fixed forms together.
constexpr size_t kUnbounded = SIZE_MAX;

// Java ends a line at \r\n, or at \n or any of these alone.
constexpr std::string_view kOtherLineEnds = R"(\r\x{85}\x{2028}\x{2029})";

// Java's inline flags. They are all applied here, as PCRE2's mean slightly different things.
struct Flags {
  bool ignore_case = false;
  bool unix_lines = false;
  bool multiline = false;
  bool dot_all = false;
  bool unicode_case = false;
  bool comments = false;
  bool unicode_classes = false;
};

// A translated part of the pattern.
struct Fragment {
  std::string pcre;
  // Inside a lookbehind, where PCRE2 wants fixed lengths: alternatives of fixed length that together match the same.
  std::vector<std::string> fixed_forms;
  std::optional<std::string> literal;
};

// Turns \Q...\E into escaped characters.
std::string ExpandQuotations(std::string_view pattern) {
  std::string result;
  bool quoting = false;
  while (!pattern.empty()) {
    if (pattern.starts_with(quoting ? "\\E" : "\\Q")) {
      quoting = !quoting;
      pattern.remove_prefix(2);
      continue;
    }
    const size_t length = !quoting && pattern[0] == '\\' ? std::min<size_t>(2, pattern.size()) : 1;
    result +=
        quoting && utf8::IsAscii(pattern[0]) ? fmt::format("\\x{:02X}", int{pattern[0]}) : pattern.substr(0, length);
    pattern.remove_prefix(length);
  }
  return result;
}

class Translator {
 public:
  explicit Translator(std::string_view pattern) : original_(pattern), text_(ExpandQuotations(pattern)) {}

  TranslatedRegex Run() {
    Fragment whole = Alternatives();
    if (!AtEnd()) Reject("a `)` closes nothing");
    result_.pcre = std::move(whole.pcre);
    result_.literal = std::move(whole.literal);
    return std::move(result_);
  }

 private:
  [[noreturn]] void Reject(std::string_view cause) const { RejectRegex(original_, cause); }

  // Reading.

  bool AtEnd() {
    while (flags_.comments && position_ < text_.size()) {
      if (text_[position_] == '#') {
        position_ = std::min(text_.find('\n', position_), text_.size());
      } else if (absl::ascii_isspace(text_[position_])) {
        ++position_;
      } else {
        break;
      }
    }
    return position_ == text_.size();
  }
  std::string_view Rest() const { return std::string_view(text_).substr(position_); }
  bool Sees(std::string_view token) { return !AtEnd() && Rest().starts_with(token); }
  bool SeesOneOf(std::string_view characters) {
    return !AtEnd() && characters.find(text_[position_]) != std::string::npos;
  }
  bool Take(std::string_view token) {
    if (!Sees(token)) return false;
    position_ += token.size();
    return true;
  }
  char32_t TakeCharacter() {
    if (position_ == text_.size()) Reject("it ends too early");
    return utf8::Decode(text_, position_);
  }
  std::string_view TakeUntil(char end) {
    const std::string_view taken = Rest().substr(0, Rest().find(end));
    if (taken.size() == Rest().size()) Reject(fmt::format("a `{}` is missing", end));
    position_ += taken.size() + 1;
    return taken;
  }
  uint32_t TakeNumber(int base, size_t least_digits, size_t most_digits) {
    const std::string_view digits = Rest().substr(0, most_digits);
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error != std::errc() || end < digits.begin() + least_digits) Reject("a number is missing or malformed");
    position_ += end - digits.begin();
    return value;
  }
  void Descend() {
    if (++depth_ > kMaxNesting) Reject(fmt::format("it nests more than {} deep", kMaxNesting));
  }

  // Structure.

  Fragment Fixed(const std::string& pcre) const {
    return {pcre, in_lookbehind_ ? std::vector{pcre} : std::vector<std::string>()};
  }

  void Extend(std::string& pcre, std::string_view more) const {
    if (pcre.append(more).size() > kMaxTranslationBytes) Reject("it is too large");
  }

  std::vector<std::string> Product(const std::vector<std::string>& heads, const std::vector<std::string>& tails) const {
    std::vector<std::string> forms;
    size_t bytes = 0;
    for (const std::string& head : heads) {
      for (const std::string& tail : tails) {
        bytes += forms.emplace_back(head + tail).size() + 1;
        if (bytes > kMaxLookbehindBytes) Reject("a lookbehind can match in too many ways");
      }
    }
    return forms;
  }

  Fragment Alternatives() {
    Fragment result = Sequence();
    while (Take("|")) {
      const Fragment next = Sequence();
      Extend(result.pcre, "|" + next.pcre);
      result.fixed_forms.insert(result.fixed_forms.end(), next.fixed_forms.begin(), next.fixed_forms.end());
      result.literal.reset();
    }
    return result;
  }

  Fragment Sequence() {
    Fragment result = Fixed("");
    result.literal = "";
    while (!AtEnd() && !SeesOneOf("|)")) {
      Fragment next = Atom();
      if (SeesOneOf("?*+{")) next = Quantified(next);
      while (Sees("{")) Quantified(Fixed("(?:)"));  // Java applies a second count to the empty string.
      Extend(result.pcre, next.pcre);
      result.fixed_forms = Product(result.fixed_forms, next.fixed_forms);
      if (!next.literal) result.literal.reset();
      if (result.literal) *result.literal += *next.literal;
    }
    return result;
  }

  std::pair<size_t, size_t> Repetitions() {
    if (Take("?")) return {0, 1};
    if (Take("*")) return {0, kUnbounded};
    if (Take("+")) return {1, kUnbounded};
    Take("{");
    const size_t least = TakeNumber(10, 1, 9);
    const size_t most = !Take(",") ? least : Sees("}") ? kUnbounded : TakeNumber(10, 1, 9);
    if (!Take("}") || most < least) Reject("a count in braces is malformed");
    return {least, most};
  }

  Fragment Quantified(const Fragment& atom) {
    const auto [least, most] = Repetitions();
    const std::string_view mode = Take("?") ? "?" : Take("+") ? "+" : "";
    if (atom.pcre.empty()) Reject("a quantifier follows nothing");
    Fragment result{
        fmt::format("{}{{{},{}}}{}", atom.pcre, least, most == kUnbounded ? "" : std::to_string(most), mode)};
    if (!in_lookbehind_) return result;
    if (most == kUnbounded) Reject("a lookbehind must have a greatest length, such as {0,20} gives it");
    std::vector<std::string> repeated = {""};
    for (size_t count = 0; count <= most; ++count) {
      if (count > 0) repeated = Product(repeated, atom.fixed_forms);
      if (count >= least) result.fixed_forms.insert(result.fixed_forms.end(), repeated.begin(), repeated.end());
      if (count > kMaxLookbehindForms || result.fixed_forms.size() > kMaxLookbehindForms) {
        Reject("a lookbehind can match in too many ways");
      }
    }
    return result;
  }

  Fragment Atom() {
    if (SeesOneOf("?*+{")) Reject("a quantifier follows nothing");
    if (Take("(")) return Group();
    if (Take("[")) return Cased(Class().ToPcre());
    if (Take("."))
      return Fixed(flags_.dot_all ? "(?s:.)" : fmt::format("[^\\n{}]", flags_.unix_lines ? "" : kOtherLineEnds));
    if (Take("^")) return Fixed(flags_.multiline ? LineStart() : "(?:\\A)");
    if (Take("$")) return Fixed(LineEnd(flags_.multiline));
    if (Take("\\")) return Escape();
    return Literal(TakeCharacter());
  }

  std::string LineStart() const {
    if (flags_.unix_lines) return R"((?:(?<![^\n])(?!\z)))";
    return fmt::format(R"((?:(?<![^\n{}])(?!\z|(?<=\r)\n)))", kOtherLineEnds);
  }

  std::string LineEnd(bool any_line) const {
    const std::string end = flags_.unix_lines ? "\\n" : fmt::format(R"((?:\r\n|(?<!\r)\n|[{}]))", kOtherLineEnds);
    return fmt::format(R"((?=\z|{}{}))", end, any_line ? "" : "\\z");
  }

  Fragment Cased(const std::string& pcre) const {
    return Fixed(flags_.ignore_case && flags_.unicode_case ? fmt::format("(?i:{})", pcre) : pcre);
  }

  Fragment Literal(char32_t character) const {
    if (flags_.ignore_case || U16_IS_SURROGATE(character)) {
      return Cased(RegexCharSet::Range(character, character, flags_.ignore_case).ToPcre());
    }
    Fragment result = Fixed(PcreLiteral(character));
    char bytes[utf8::kMaxCharBytes];
    result.literal.emplace(bytes, utf8::Encode(bytes, character));
    return result;
  }

  // Groups.

  Fragment Group() {
    const Flags outer = flags_;
    if (Take("?<=")) return Lookbehind("(?<=");
    if (Take("?<!")) return Lookbehind("(?<!");
    if (Take("?=")) return Lookahead("(?=");
    if (Take("?!")) return Lookahead("(?!");
    if (Take("?>")) return GroupBody("(?>", outer);
    if (Take("?<")) {
      NameNextGroup(TakeUntil('>'));
    } else if (Take("?")) {
      ReadFlags();
      if (Take(")")) return Fixed("");
      if (!Take(":")) Reject("a group starts with an unknown flag");
      return GroupBody("(?:", outer);
    }
    ++result_.groups;
    return GroupBody("(", outer);
  }

  Fragment GroupBody(std::string_view opening, Flags outer) {
    Descend();
    Fragment body = Alternatives();
    if (!Take(")")) Reject("a `(` is never closed");
    --depth_;
    flags_ = outer;
    return {fmt::format("{}{})", opening, body.pcre), std::move(body.fixed_forms)};
  }

  Fragment Lookahead(std::string_view opening) {
    const bool was_in_lookbehind = std::exchange(in_lookbehind_, false);
    const Fragment group = GroupBody(opening, flags_);
    in_lookbehind_ = was_in_lookbehind;
    return Fixed(group.pcre);
  }

  Fragment Lookbehind(std::string_view opening) {
    const size_t groups_before = result_.groups;
    const bool was_in_lookbehind = std::exchange(in_lookbehind_, true);
    const Fragment group = GroupBody(opening, flags_);
    in_lookbehind_ = was_in_lookbehind;
    if (group.fixed_forms.size() == 1) return Fixed(group.pcre);
    // The fixed forms capture nothing, so empty groups keep the numbers of the later ones right.
    std::string pcre = fmt::format("(?:{}(?n){})", opening, JoinText(group.fixed_forms, "|"));
    for (size_t i = groups_before; i < result_.groups; ++i) pcre += "()";
    return Fixed(pcre + ")");
  }

  void NameNextGroup(std::string_view name) {
    if (name.empty() || IsDigit(name[0]) || !std::ranges::all_of(name, absl::ascii_isalnum)) {
      Reject("a group's name must be a letter, then letters and digits");
    }
    if (!result_.group_numbers.emplace(name, result_.groups + 1).second) Reject("two groups have one name");
  }

  void ReadFlags() {
    for (bool on = true; SeesOneOf("idmsuxUc-");) {
      const char32_t flag = TakeCharacter();
      if (flag == '-') on = false;
      if (flag == 'i') flags_.ignore_case = on;
      if (flag == 'd') flags_.unix_lines = on;
      if (flag == 'm') flags_.multiline = on;
      if (flag == 's') flags_.dot_all = on;
      if (flag == 'x') flags_.comments = on;
      if (flag == 'u' || flag == 'U') flags_.unicode_case = on;
      if (flag == 'U') flags_.unicode_classes = on;
    }
  }

  // Escapes, each after its backslash.

  char Peek() const { return text_[position_]; }  // NUL at the end.

  Fragment Escape() {
    if (const std::optional<RegexCharSet> set = EscapedSet()) return Fixed(set->ToPcre());
    const char letter = Peek();
    if (letter >= '1' && letter <= '9') return Backreference(TakeGroupNumber());
    if (std::string_view("AbBGRXzZk").find(letter) == std::string_view::npos) return Literal(EscapedCharacter());
    ++position_;
    result_.continues |= letter == 'G';
    if (letter == 'Z') return Fixed(LineEnd(false));
    if (letter != 'k') return Fixed(fmt::format("(?:\\{})", letter));
    const auto named = result_.group_numbers.find(Take("<") ? TakeUntil('>') : "");
    if (named == result_.group_numbers.end()) Reject("\\k names no earlier group");
    return Backreference(named->second);
  }

  // Digits belong to the number for as long as there is such a group.
  size_t TakeGroupNumber() {
    size_t number = TakeCharacter() - '0';
    while (IsDigit(Peek()) && 10 * number + (Peek() - '0') <= result_.groups)
      number = 10 * number + (TakeCharacter() - '0');
    return number;
  }

  Fragment Backreference(size_t group) const {
    if (group > result_.groups) return Fixed("(?!)");
    return Fixed(fmt::format("(?{}:\\g{{{}}})", flags_.ignore_case ? "i" : "", group));
  }

  std::optional<RegexCharSet> EscapedSet() {
    const char letter = Peek();
    if (letter != 'p' && letter != 'P') {
      std::optional<RegexCharSet> set = RegexCharSet::Shorthand(letter, flags_.unicode_classes);
      if (set) ++position_;
      return set;
    }
    ++position_;
    const std::string name = Take("{") ? std::string(TakeUntil('}')) : PcreLiteral(TakeCharacter());
    const std::optional<RegexCharSet> set = RegexCharSet::Property(name, flags_.unicode_classes, flags_.ignore_case);
    if (!set) Reject(fmt::format("no class of characters is named {}", Quoted(name)));
    return letter == 'P' ? set->Complement() : *set;
  }

  char32_t EscapedCharacter() {
    constexpr std::string_view kLetters = "tnrfae";
    constexpr std::string_view kControls = "\t\n\r\f\a\x1B";
    const char32_t letter = TakeCharacter();
    if (letter >= 0x80 || !absl::ascii_isalnum(letter)) return letter;
    if (const size_t index = kLetters.find(static_cast<char>(letter)); index != std::string_view::npos)
      return kControls[index];
    if (letter == '0') return TakeNumber(8, 1, Peek() <= '3' ? 3 : 2);
    if (letter == 'c') return TakeCharacter() ^ 0x40;
    if (letter == 'x') return HexCharacter();
    if (letter == 'u') return Utf16Character();
    if (letter == 'N' && Take("{")) return NamedCharacter();
    Reject(fmt::format("\\{} means nothing here", static_cast<char>(letter)));
  }

  char32_t HexCharacter() {
    if (!Take("{")) return TakeNumber(16, 2, 2);
    const char32_t character = TakeNumber(16, 1, 8);
    if (!Take("}") || character > UCHAR_MAX_VALUE) Reject("\\x{...} holds no code point");
    return character;
  }

  char32_t Utf16Character() {
    const char32_t first = TakeNumber(16, 4, 4);
    const size_t after_first = position_;
    if (U16_IS_LEAD(first) && Take("\\u")) {
      const char32_t second = TakeNumber(16, 4, 4);
      if (U16_IS_TRAIL(second)) return U16_GET_SUPPLEMENTARY(first, second);
    }
    position_ = after_first;
    return first;
  }

  char32_t NamedCharacter() {
    UErrorCode status = U_ZERO_ERROR;
    const UChar32 character = u_charFromName(U_UNICODE_CHAR_NAME, std::string(TakeUntil('}')).c_str(), &status);
    if (U_FAILURE(status)) Reject("\\N{...} names no character");
    return character;
  }

  // Classes, each after its opening bracket.

  RegexCharSet Class() {
    Descend();
    const bool negated = Take("^");
    RegexCharSet result = ClassUnion(/*first=*/true);
    while (Take("&&")) {
      const RegexCharSet next = ClassUnion(/*first=*/false);
      if (!next.empty()) result = result.empty() ? next : result.Intersection(next);
    }
    if (!Take("]") || result.empty()) Reject("a `[` is never closed");
    --depth_;
    return negated ? result.Complement() : result;
  }

  // A `]` that comes first stands for itself.
  RegexCharSet ClassUnion(bool first) {
    RegexCharSet result;
    for (; !AtEnd() && !Sees("&&") && (first || !Sees("]")); first = false) result.Add(ClassItem());
    return result;
  }

  RegexCharSet ClassItem() {
    if (Take("[")) return Class();
    const bool escaped = Take("\\");
    if (std::optional<RegexCharSet> set = escaped ? EscapedSet() : std::nullopt) return *set;
    const char32_t first = escaped ? EscapedCharacter() : TakeCharacter();
    char32_t last = first;
    if (!Sees("-]") && !Sees("-[") && Take("-")) last = Take("\\") ? EscapedCharacter() : TakeCharacter();
    if (last < first) Reject("a range of characters runs backwards");
    return RegexCharSet::Range(first, last, flags_.ignore_case);
  }

  std::string_view original_;
  std::string text_;
  size_t position_ = 0;
  size_t depth_ = 0;
  bool in_lookbehind_ = false;
  Flags flags_;
  TranslatedRegex result_;
};

}  // namespace

TranslatedRegex TranslateJavaRegex(std::string_view pattern) {
  if (pattern.size() > kMaxPatternBytes)
    RejectRegex(pattern, fmt::format("it is over {} bytes long", kMaxPatternBytes));
  return Translator(pattern).Run();
}

void RejectRegex(std::string_view pattern, std::string_view cause) {
  Fail("INVALID_PARAMETER_VALUE.PATTERN",
       fmt::format("{} is not a valid regular expression: {}", Quoted(pattern), cause),
       "use Java's syntax, and double each backslash in a SQL string unless it is written r'...'");
}

}  // namespace weir
