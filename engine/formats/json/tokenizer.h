#pragma once

#include <string>

#include "engine/formats/json/plain_json.h"

namespace weir {

// What is accepted besides standard JSON. Spark's options for these are spelled "allow" and the name.
struct JsonSyntax {
  bool comments = false;
  bool unquoted_field_names = false;
  bool single_quotes = false;
  bool numeric_leading_zeros = false;
  bool non_numeric_numbers = false;  // NaN, Infinity, -INF and the like.
  bool backslash_escaping_any_character = false;
  bool unquoted_control_chars = false;
  bool one_line = false;  // Whether a line break ends the text, rather than being white space.
};

enum class JsonKind : uint8_t { kObject, kArray, kString, kNumber, kTrue, kFalse, kNull, kInvalid };

struct JsonNumber {
  std::string_view text;  // As ParseDouble takes it.
  bool integral = false;  // It has neither a point nor an exponent.
};

// Reads and checks JSON a value at a time: Peek, then call the function for that kind of value, or Skip.
// Each returns false at the first syntax error; nothing throws. UTF-8 is not checked.
class JsonTokenizer {
 public:
  static constexpr size_t kMaxDepth = 1000;  // Of arrays and objects.

  explicit JsonTokenizer(const JsonSyntax& syntax = {}) : syntax_(syntax) {}

  // Starts on a copy of `text`, which lasts until the next start.
  void Start(std::string_view text);
  // Starts on text that ends with a NUL (or a line break, for `one_line`), and then has kTextPadding.
  void StartInPlace(const char* text) {
    at_ = text;
    depth_ = 0;
    error_ = {};
  }

  const JsonSyntax& syntax() const { return syntax_; }
  const char* position() const { return at_; }
  // To the start or the end of a value within the same array or object.
  void Seek(const char* position) { at_ = position; }
  // After a failure: what is wrong at position(), as in "a colon is missing".
  std::string_view error() const { return error_; }

  void SkipSpace() {
    if (static_cast<uint8_t>(*at_) <= ' ' || *at_ == '/') SkipSpaceAndComments();
  }
  // Whether nothing but white space is left.
  bool AtEnd() {
    SkipSpace();
    return EndsText(*at_);
  }
  // Moves to the next value. A kInvalid one is a syntax error.
  JsonKind Peek();

  // `text` points into the input unless it has escapes; then it lasts until the next string is read.
  bool ReadString(std::string_view& text);
  bool IsInInput(std::string_view text) const {
    return text.data() != unescaped_.data() && text.data() != unescaped_key_.data();
  }
  bool ReadNumber(JsonNumber& number);
  bool Skip();  // Any value. It peeks for itself.

  // `visit(key)` reads or skips the member's value, and returns false to stop. `key` lasts until the next key is read.
  template <class Visit>
  bool ForEachMember(Visit visit) {
    if (!Enter()) return false;
    std::string_view key;
    for (bool first = true; NextMember(first, key); first = false) {
      if (!visit(key)) return false;
    }
    return error_.empty();
  }
  // The same for an array, with `visit()`.
  template <class Visit>
  bool ForEachElement(Visit visit) {
    if (!Enter()) return false;
    for (bool first = true; NextItem(first, ']'); first = false) {
      if (!visit()) return false;
    }
    return error_.empty();
  }

  // The steps of ForEachMember, for a caller that takes short cuts between them.
  bool Enter() {
    if (++depth_ > kMaxDepth) return Fail("arrays and objects are nested more than 1000 deep");
    ++at_;
    return true;
  }
  // Moves to a member's value. Returns false after an error, or having left the object.
  bool NextMember(bool first, std::string_view& key);
  void Leave(const char* bracket) {
    --depth_;
    at_ = bracket + 1;
  }

 private:
  bool EndsText(char c) const { return c == '\0' || (syntax_.one_line && (c == '\n' || c == '\r')); }
  bool Fail(std::string_view error);
  void SkipSpaceAndComments();
  bool SkipComment();
  bool SkipCarefully();
  bool NextItem(bool first, char bracket) {
    SkipSpace();
    if (*at_ == bracket) {
      Leave(at_);
      return false;
    }
    if (first) return true;
    if (*at_ != ',') return Fail(bracket == '}' ? "a comma or '}' is expected" : "a comma or ']' is expected");
    at_ = AfterMark(at_);
    return true;
  }
  bool ReadKey(std::string_view& key);
  bool ReadQuoted(std::string_view& text, Buffer& unescaped);
  bool Unescape(char quote, Buffer& unescaped);
  bool ReadRareEscape(Buffer& unescaped);
  bool ReadWord(std::string_view word);
  bool ReadNonNumericNumber(JsonNumber& number);

  JsonSyntax syntax_;
  const char* at_ = nullptr;
  size_t depth_ = 0;
  std::string_view error_;
  Buffer copy_;
  Buffer unescaped_;
  Buffer unescaped_key_;
};

// Says where and why a tokenizer stopped short of the end of `text`, which is its input.
std::string DescribeSyntaxError(const JsonTokenizer& json, std::string_view text);

}  // namespace weir
