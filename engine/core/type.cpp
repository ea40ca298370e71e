#include "engine/core/type.h"

#include <algorithm>
#include <array>

#include "engine/core/error.h"
#include "engine/core/text.h"

namespace weir {
namespace {

constexpr size_t kMaxDepth = 2000;
constexpr size_t kMaxFields = 1'000'000;

// Types share their parts, so struct(c, c) doubles one at no cost. These are counted as each is made.
struct MeasuredFields : std::vector<Field> {
  size_t depth = 1;
  size_t total = 0;  // Of its fields and theirs.
};

std::string ScalarName(const Type& type) {
  static constexpr std::array<std::string_view, 6> kUnits = {"year", "month", "day", "hour", "minute", "second"};
  static constexpr std::array<std::string_view, 18> kNames = {
      "void",   "boolean", "tinyint", "smallint", "int",       "bigint",        "float",    "double",   "decimal",
      "string", "binary",  "variant", "date",     "timestamp", "timestamp_ntz", "interval", "interval", "interval"};
  if (type.Is(TypeId::kDecimal)) return fmt::format("decimal({},{})", type.precision(), type.scale());
  if (!type.IsAnsiInterval()) return std::string(kNames.at(static_cast<size_t>(type.id())));
  const std::string_view first = kUnits.at(static_cast<size_t>(type.first_unit()));
  const std::string_view last = kUnits.at(static_cast<size_t>(type.last_unit()));
  return first == last ? fmt::format("interval {}", first) : fmt::format("interval {} to {}", first, last);
}

std::string QuoteIfNeeded(std::string_view name) {
  const auto plain = [](char c) { return IsDigit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); };
  if (!name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, plain)) return std::string(name);
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

}  // namespace

Type::Type(TypeId id) : id_(id) {
  if (id == TypeId::kDecimal) first_ = 10;
  if (id == TypeId::kYearMonthInterval) second_ = static_cast<uint8_t>(IntervalUnit::kMonth);
  if (id == TypeId::kDayTimeInterval) {
    first_ = static_cast<uint8_t>(IntervalUnit::kDay);
    second_ = static_cast<uint8_t>(IntervalUnit::kSecond);
  }
}

Type Type::Decimal(int precision, int scale) {
  if (precision < 1 || precision > kMaxPrecision || scale < 0 || scale > precision) {
    Fail("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", fmt::format("there is no type DECIMAL({},{})", precision, scale),
         "the precision is from 1 to 38, and the scale from 0 to the precision");
  }
  Type type(TypeId::kDecimal);
  type.first_ = static_cast<uint8_t>(precision);
  type.second_ = static_cast<uint8_t>(scale);
  return type;
}

Type Type::Interval(IntervalUnit first, IntervalUnit last) {
  Type type(first <= IntervalUnit::kMonth ? TypeId::kYearMonthInterval : TypeId::kDayTimeInterval);
  type.first_ = static_cast<uint8_t>(first);
  type.second_ = static_cast<uint8_t>(last);
  return type;
}

Type Type::Array(Type element) {
  Type type = Struct({{"", std::move(element)}});
  type.id_ = TypeId::kArray;
  return type;
}

Type Type::Map(Type key, Type value) {
  Type type = Array(Struct({{"key", std::move(key)}, {"value", std::move(value)}}));
  type.id_ = TypeId::kMap;
  return type;
}

Type Type::Struct(std::vector<Field> fields) {
  auto measured = std::make_shared<MeasuredFields>();
  measured->swap(fields);
  measured->total = measured->size();
  for (const Field& field : *measured) {
    const auto* inner = static_cast<const MeasuredFields*>(field.type.fields_.get());
    if (inner == nullptr) continue;
    measured->depth = std::max(measured->depth, inner->depth + 1);
    measured->total += inner->total;
  }
  if (measured->depth > kMaxDepth || measured->total > kMaxFields) {
    Fail("LIMIT_EXCEEDED",
         fmt::format("a type may have at most {} levels and {} fields in all", kMaxDepth, kMaxFields));
  }
  Type type(TypeId::kStruct);
  type.fields_ = std::move(measured);
  return type;
}

bool Type::Contains(TypeId id) const {
  return id_ == id || std::ranges::any_of(fields(), [&](const Field& field) { return field.type.Contains(id); });
}

bool Type::IsOrderable() const {
  return !Contains(TypeId::kMap) && !Contains(TypeId::kVariant) && !Contains(TypeId::kCalendarInterval);
}

const Type& Type::element() const { return fields().at(0).type; }
const Type& Type::key() const { return element().fields().at(0).type; }
const Type& Type::value() const { return element().fields().at(1).type; }

const std::vector<Field>& Type::fields() const {
  static const std::vector<Field> kNone;
  return fields_ ? *fields_ : kNone;
}

std::optional<size_t> Type::FindField(std::string_view name) const {
  std::optional<size_t> found;
  for (size_t i = 0; i < fields().size(); ++i) {
    if (fields()[i].name == name) return i;
    if (!found && EqualsIgnoringCase(fields()[i].name, name)) found = i;
  }
  return found;
}

size_t Type::width() const {
  if (IsNested()) return IsList() ? sizeof(ListEntry) : 0;
  return VisitStorage(*this, []<class T>(std::type_identity<T>) { return sizeof(T); });
}

std::string Type::ToString() const {
  if (Is(TypeId::kArray)) return fmt::format("array<{}>", element().ToString());
  if (Is(TypeId::kMap)) return fmt::format("map<{},{}>", key().ToString(), value().ToString());
  if (!Is(TypeId::kStruct)) return ScalarName(*this);
  std::vector<std::string> parts;
  for (const Field& field : fields()) parts.push_back(fmt::format("{}:{}", field.name, field.type.ToString()));
  return fmt::format("struct<{}>", JoinText(parts, ","));
}

std::string Type::ToSql() const {
  if (Is(TypeId::kArray)) return fmt::format("ARRAY<{}>", element().ToSql());
  if (Is(TypeId::kMap)) return fmt::format("MAP<{}, {}>", key().ToSql(), value().ToSql());
  if (!Is(TypeId::kStruct)) return AsciiUpper(ScalarName(*this));
  std::vector<std::string> parts;
  for (const Field& field : fields()) {
    parts.push_back(fmt::format("{}: {}", QuoteIfNeeded(field.name), field.type.ToSql()));
  }
  return fmt::format("STRUCT<{}>", JoinText(parts, ", "));
}

bool Type::operator==(const Type& other) const {
  return id_ == other.id_ && first_ == other.first_ && second_ == other.second_ &&
         (fields_ == other.fields_ || fields() == other.fields());
}

}  // namespace weir
