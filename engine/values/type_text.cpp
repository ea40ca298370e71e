#include "engine/values/type_text.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>

#include "engine/values/sql_text.h"

namespace weir {
namespace {

constexpr size_t kMaxDepth = 100;

constexpr std::pair<std::string_view, TypeId> kPlainTypes[] = {
    {"VOID", TypeId::kNull},
    {"BOOLEAN", TypeId::kBoolean},
    {"TINYINT", TypeId::kTinyInt},
    {"BYTE", TypeId::kTinyInt},
    {"SMALLINT", TypeId::kSmallInt},
    {"SHORT", TypeId::kSmallInt},
    {"INT", TypeId::kInt},
    {"INTEGER", TypeId::kInt},
    {"BIGINT", TypeId::kBigInt},
    {"LONG", TypeId::kBigInt},
    {"FLOAT", TypeId::kFloat},
    {"REAL", TypeId::kFloat},
    {"DOUBLE", TypeId::kDouble},
    {"STRING", TypeId::kString},
    {"BINARY", TypeId::kBinary},
    {"VARIANT", TypeId::kVariant},
    {"DATE", TypeId::kDate},
    {"TIMESTAMP", TypeId::kTimestamp},
    {"TIMESTAMP_LTZ", TypeId::kTimestamp},
    {"TIMESTAMP_NTZ", TypeId::kTimestampNtz},
};

void CheckDepth(size_t depth, const Location& location) {
  if (depth > kMaxDepth) FailAt(location, "LIMIT_EXCEEDED", fmt::format("types nest at most {} deep", kMaxDepth));
}

class TypeParser {
 public:
  TypeParser(std::string_view text, size_t position, const Location& origin)
      : text_(text), end_of_last_(position), origin_(origin) {}

  size_t position() const { return end_of_last_; }

  // `date DATE` is a column, though it starts as a type does.
  Type ParseTypeOrColumns() {
    const bool is_type = StartsType();
    unknown_type_code_ = is_type ? unknown_type_code_ : "PARSE_SYNTAX_ERROR";  // Spark first tries it as one type.
    const Type type = is_type ? ParseType(0) : ParseFields(0);
    if (!Peek().empty()) Unexpected(is_type ? "the end of the type" : "a comma");
    return type;
  }

  Type ParseType(size_t depth) {
    CheckDepth(depth, Here());
    if (Accept("ARRAY")) return ParseArray(depth);
    if (Accept("MAP")) return ParseMap(depth);
    if (Accept("STRUCT")) return ParseStruct(depth);
    if (Accept("INTERVAL")) return ParseInterval();
    if (Accept("DECIMAL") || Accept("DEC") || Accept("NUMERIC")) return ParseDecimal();
    if (Accept("VARCHAR") || Accept("CHAR") || Accept("CHARACTER")) return ParseSizedString();
    for (const auto& [name, id] : kPlainTypes) {
      if (Accept(name)) return id;
    }
    UnknownType();
  }

 private:
  size_t Start() const { return SkipBlanks(text_, end_of_last_); }

  // The next word, or else the next character; empty at the end.
  std::string_view Peek() const {
    const std::string_view rest = text_.substr(Start());
    return rest.substr(0, std::max<size_t>(1, std::ranges::find_if_not(rest, IsWordCharacter) - rest.begin()));
  }

  std::string_view Take() {
    const std::string_view token = Peek();
    end_of_last_ = Start() + token.size();
    return token;
  }

  bool AtWord() const { return !Peek().empty() && IsWordCharacter(Peek()[0]); }

  bool Accept(std::string_view token) { return EqualsIgnoringCase(Peek(), token) && !Take().empty(); }

  void Expect(std::string_view token) {
    if (!Accept(token)) Unexpected(Quoted(token));
  }

  Location Here() const { return {origin_.source, origin_.offset + Start(), Peek().size()}; }

  [[noreturn]] void Unexpected(std::string_view wanted) const {
    FailAt(Here(), "PARSE_SYNTAX_ERROR",
           fmt::format("expected {} but found {}", wanted, Peek().empty() ? "the end" : Quoted(Peek())),
           "types are written as in `id BIGINT, tags ARRAY<STRING>, place STRUCT<lat: DOUBLE, lon: DOUBLE>`");
  }

  [[noreturn]] void UnknownType() const {
    if (!AtWord()) Unexpected("a type");
    std::vector<std::string> known = {"ARRAY", "MAP", "STRUCT", "INTERVAL", "DECIMAL", "VARCHAR"};
    for (const auto& [name, id] : kPlainTypes) known.emplace_back(name);
    FailAt(Here(), unknown_type_code_, fmt::format("there is no type {}", Quoted(Peek())), SuggestName(Peek(), known));
  }

  bool StartsType() const {
    TypeParser ahead = *this;
    const std::string_view first = ahead.Take();
    const std::string_view second = ahead.Peek();
    if (first == "`") return false;
    return second.empty() || second == "<" || second == "(" ||
           (EqualsIgnoringCase(first, "INTERVAL") && FindIntervalUnit(second));
  }

  Type ParseArray(size_t depth) {
    Expect("<");
    Type element = ParseType(depth + 1);
    Expect(">");
    return Type::Array(std::move(element));
  }

  Type ParseMap(size_t depth) {
    Expect("<");
    Type key = ParseType(depth + 1);
    Expect(",");
    Type value = ParseType(depth + 1);
    Expect(">");
    return Type::Map(std::move(key), std::move(value));
  }

  Type ParseStruct(size_t depth) {
    Expect("<");
    const Type type = Peek() == ">" ? Type::Struct({}) : ParseFields(depth);
    Expect(">");
    return type;
  }

  Type ParseFields(size_t depth) {
    std::vector<Field> fields;
    do {
      std::string name = ParseName();
      Accept(":");
      fields.push_back({std::move(name), ParseType(depth + 1)});
      if (Accept("NOT")) Expect("NULL");
      if (Accept("COMMENT")) SkipString();
    } while (Accept(","));
    return Type::Struct(std::move(fields));
  }

  std::string ParseName() {
    if (AtWord()) return std::string(Take());
    size_t position = Start();
    const std::optional<std::string> name = Peek() == "`" ? ReadBackquoted(text_, position) : std::nullopt;
    if (!name) Unexpected("a name");
    end_of_last_ = position;
    return *name;
  }

  void SkipString() {
    const std::string_view quote = Peek();
    if (quote != "'" && quote != "\"") Unexpected("a string");
    size_t i = Start() + 1;
    while (i < text_.size() && text_[i] != quote[0]) i += text_[i] == '\\' ? 2 : 1;
    if (i >= text_.size()) Unexpected("a string that is closed");
    end_of_last_ = i + 1;
  }

  int ParseSize() {
    const std::string_view digits = Peek();
    int size = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size);
    if (error != std::errc() || end != digits.end()) Unexpected("a whole number");
    Take();
    return size;
  }

  Type ParseDecimal() {
    if (!Accept("(")) return TypeId::kDecimal;
    const Location location = Here();
    const int precision = ParseSize();
    const int scale = Accept(",") ? ParseSize() : 0;
    Expect(")");
    try {
      return Type::Decimal(precision, scale);
    } catch (Error& error) {
      error.Locate(location);
      throw;
    }
  }

  Type ParseSizedString() {
    Expect("(");
    ParseSize();
    Expect(")");
    return TypeId::kString;
  }

  Type ParseInterval() {
    const std::optional<IntervalUnit> first = FindIntervalUnit(Peek());
    if (!first) return TypeId::kCalendarInterval;
    Take();
    if (!Accept("TO")) return Type::Interval(*first, *first);
    const std::optional<IntervalUnit> last = FindIntervalUnit(Peek());
    if (!last || !IsIntervalRange(*first, *last)) Unexpected("a smaller unit, as in YEAR TO MONTH or DAY TO SECOND,");
    Take();
    return Type::Interval(*first, *last);
  }

  std::string_view text_;
  size_t end_of_last_;
  std::string_view unknown_type_code_ = "UNSUPPORTED_DATATYPE";
  const Location& origin_;
};

// The form that Spark's StructType.json prints.
Type TypeFromJson(simdjson::dom::element json, size_t depth, const Location& origin) {
  CheckDepth(depth, origin);
  if (json.is_string()) return TypeParser(std::string_view(json), 0, {}).ParseTypeOrColumns();
  const auto child = [&](simdjson::dom::element parent, const char* key) {
    return TypeFromJson(parent[key], depth + 1, origin);
  };
  const std::string_view kind = json["type"];
  if (kind == "array") return Type::Array(child(json, "elementType"));
  if (kind == "map") return Type::Map(child(json, "keyType"), child(json, "valueType"));
  if (kind != "struct") FailAt(origin, "UNSUPPORTED_DATATYPE", fmt::format("there is no type {}", Quoted(kind)));
  std::vector<Field> fields;
  for (const simdjson::dom::element field : simdjson::dom::array(json["fields"])) {
    fields.push_back({std::string(std::string_view(field["name"])), child(field, "type")});
  }
  return Type::Struct(std::move(fields));
}

Type ParseJsonSchema(std::string_view text, const Location& origin) {
  try {
    simdjson::dom::parser parser;
    return TypeFromJson(parser.parse(text.data(), text.size()), 0, origin);
  } catch (const simdjson::simdjson_error& error) {
    FailAt(origin, "INVALID_SCHEMA.PARSE_ERROR",
           fmt::format("this is not a schema in Spark's JSON form: {}", error.what()),
           "write it as columns, such as `id BIGINT, name STRING`");
  }
}

}  // namespace

Type ParseSchema(std::string_view text, const Location& origin) {
  const std::string_view start = text.substr(SkipBlanks(text, 0), 1);
  if (start == "{" || start == "\"") return ParseJsonSchema(text, origin);
  return TypeParser(text, 0, origin).ParseTypeOrColumns();
}

Type ParseTypeAt(std::string_view text, size_t& position, const Location& origin) {
  TypeParser parser(text, position, origin);
  const Type type = parser.ParseType(0);
  position = parser.position();
  return type;
}

}  // namespace weir
