#include "engine/formats/json/value_reader.h"

#include <absl/strings/escaping.h>

#include "engine/core/clock.h"
#include "engine/core/text.h"
#include "engine/formats/json/json_text.h"
#include "engine/formats/json/key_order.h"
#include "engine/formats/records/plain_values.h"
#include "engine/values/number_text.h"

namespace weir {
namespace {

// The values that have a short cut, when they are spelled in the usual way.
enum class Usual : uint8_t {
  kNone,
  kString,
  kBigInt,
  kInt,
  kDouble,
  kUnreadBigInt,
  kUnreadNumber,
  kDecimal,
  kBoolean,
  kTime
};

Usual UsualFor(const Type& type, bool read, const TimeSpelling& times) {
  if (type.IsFloating() && !read) return Usual::kUnreadNumber;
  switch (type.id()) {
    case TypeId::kString:
      return Usual::kString;
    case TypeId::kBigInt:
      return read ? Usual::kBigInt : Usual::kUnreadBigInt;
    case TypeId::kInt:
      return Usual::kInt;
    case TypeId::kDouble:
      return Usual::kDouble;
    case TypeId::kDecimal:
      return Usual::kDecimal;
    case TypeId::kBoolean:
      return Usual::kBoolean;
    default:
      return times.HasPlainSpelling(type.id()) ? Usual::kTime : Usual::kNone;
  }
}

// Whether JSON allows the number as it was read, and no more of it follows.
[[gnu::always_inline]] inline bool IsAllOfIt(const PlainNumber& number, const char* end) {
  return !number.has_leading_zero() && end[-1] != '.' && (*end | 0x20) != 'e';
}

// These return the end of the value, or nullptr. The rarer are calls, which leaves the hot loop its registers.

template <class T>
[[gnu::always_inline]] inline const char* ReadPlainInteger(const char* at, Column& column, size_t row) {
  PlainNumber number;
  const char* end = number.ReadWhole(at);
  return number.StoreInteger<T>(column, row) && *end != '.' && IsAllOfIt(number, end) ? end : nullptr;
}

[[gnu::always_inline]] inline const char* EndOfPlainBigInt(const char* at) {
  const char* end = EndOfDigits(at);
  const auto digits = static_cast<size_t>(end - at);
  return digits - 1 < kSafeDigits && (*at != '0' || digits == 1) && *end != '.' && (*end | 0x20) != 'e' ? end : nullptr;
}

[[gnu::noinline]] const char* ReadPlainDouble(const char* at, Column& column, size_t row) {
  PlainNumber number;
  const char* end = number.Read(at);
  return number.StoreDouble(column, row) && IsAllOfIt(number, end) ? end : nullptr;
}

[[gnu::noinline]] const char* ReadPlainDecimal(const char* at, Column& column, size_t row) {
  PlainNumber number;
  const char* end = number.Read(at);
  return number.StoreDecimal(column, row) && IsAllOfIt(number, end) ? end : nullptr;
}

[[gnu::noinline]] const char* ReadPlainTime(const char* at, PlainTimes& times, Column& column, size_t row) {
  const char* end = EndOfPlainString(at);
  return end != nullptr && times.Store({at + 1, end - 1}, column, row) ? end : nullptr;
}

bool StoreNumber(const JsonNumber& number, Column& column, size_t row) {
  const Type& type = column.type();
  if (type.Is(TypeId::kDouble)) return Store<double>(ParseDouble(number.text), column, row);
  if (type.Is(TypeId::kFloat)) return Store<float>(ParseFloat(number.text), column, row);
  if (type.Is(TypeId::kDecimal)) {
    return Store<Int128>(ParseDecimal(number.text, type.precision(), type.scale()), column, row);
  }
  const std::optional<int64_t> whole = ParseInteger(number.text);
  if (type.IsIntegral()) return StoreInteger(whole, column, row);
  return type.Is(TypeId::kTimestamp) && whole &&
         !__builtin_mul_overflow(*whole, kMicrosPerSecond, column.mutable_values<int64_t>() + row);
}

// For a key that is repeated, as its last value counts.
void ClearNulls(Column& column, size_t row) {
  if (column.nulls() != nullptr) column.mutable_nulls()[row] = 0;
  if (!column.type().Is(TypeId::kStruct)) return;
  for (size_t i = 0; i < column.children().size(); ++i) ClearNulls(column.mutable_child(i), row);
}

}  // namespace

// A place in the type, with what is known of it while reading.
struct JsonValueReader::Node {
  // `use` is null where nothing is read.
  Node(const Type& type, std::string path, const FieldUse* use, const JsonReadSettings& settings)
      : usual(UsualFor(type, use != nullptr, settings.times)),
        id(type.id()),
        times(settings.times.zone()),
        type(type),
        path(std::move(path)) {
    if (type.Is(TypeId::kStruct)) {
      AddFields(use, settings);
    } else if (type.IsList()) {
      children.emplace_back(type.Is(TypeId::kMap) ? type.value() : type.element(), this->path + "[]", use, settings);
    }
  }

  void AddFields(const FieldUse* use, const JsonReadSettings& settings) {
    const size_t size = type.fields().size();
    std::vector<bool> is_kept(size);
    children.reserve(size);
    for (uint32_t i = 0; i < size; ++i) {
      const Field& field = type.fields()[i];
      const FieldUse* field_use = use != nullptr ? use->Of(i) : nullptr;
      children.emplace_back(field.type, path + (path.empty() ? "" : ".") + field.name, field_use, settings);
      // Any value fits a string, so one that is not read needs no check.
      is_kept[i] =
          field.type.Is(TypeId::kNull) ? !path.empty() : field_use != nullptr || !field.type.Is(TypeId::kString);
      if (is_kept[i]) kept.push_back(i);
    }
    seen_in.resize(size);
    absent.resize(kept.size());
    keys = std::make_unique<KeyOrder>(type, std::move(is_kept), settings.ignore_key_case);
  }

  size_t AddElement(Column& elements) {
    if (count == elements.size()) elements.Resize(2 * count + 16);
    return count++;
  }

  void Finish(Column& column) {
    if (type.IsList()) {
      Column& elements = column.mutable_child(0);
      elements.Resize(std::exchange(count, 0));
      return children[0].Finish(type.Is(TypeId::kMap) ? elements.mutable_child(1) : elements);
    }
    for (size_t i = 0; i < children.size(); ++i) children[i].Finish(column.mutable_child(i));
  }

  Usual usual;
  TypeId id;
  mutable PlainTimes times;
  uint64_t count = 0;          // Of a struct, the objects read; of a list, the elements in this column.
  std::vector<Node> children;  // A struct's fields, an array's element or a map's value.

  // Of a struct.
  std::unique_ptr<KeyOrder> keys;
  std::vector<uint32_t> kept;     // The fields that are not passed over.
  std::vector<uint64_t> seen_in;  // For each field, the count of the last object that had it.
  std::vector<uint32_t> absent;   // Room for FillAbsentFields.
  uint64_t any_misspelled_in = 0;

  // Of a field: the count of the last object that had it in another letter case.
  uint64_t misspelled_in = 0;
  const char* misspelled_value = nullptr;

  const Type& type;
  std::string path;
};

JsonValueReader::JsonValueReader(const Type& type, const JsonReadSettings& settings, JsonTokenizer& json,
                                 JsonDialect* dialect, const FieldUse& use)
    : settings_(settings), json_(json), dialect_(dialect), root_(std::make_unique<Node>(type, "", &use, settings)) {}

JsonValueReader::~JsonValueReader() = default;

Fit JsonValueReader::Read(Column& column, size_t row) {
  if (*json_.position() == '{' && root_->type.Is(TypeId::kStruct)) return ReadObject(column, row);
  const JsonKind kind = json_.Peek();
  if (kind == JsonKind::kNull && !root_->type.Is(TypeId::kVariant))
    return std::max(Fit::kMisfit, ReadValue(*root_, column, row));
  if (kind != JsonKind::kObject || !root_->type.Is(TypeId::kArray) || !root_->type.element().Is(TypeId::kStruct)) {
    return ReadValue(*root_, column, row);
  }
  Column& elements = column.mutable_child(0);
  const size_t index = root_->AddElement(elements);
  column.Set(row, ListEntry{static_cast<uint32_t>(index), 1});
  return ReadStruct(root_->children[0], elements, index);
}

void JsonValueReader::Finish(Column& column) { root_->Finish(column); }

Flaw JsonValueReader::DescribeMisfit() const {
  if (misfit_node_ == nullptr) return {"null is not a record"};
  return weir::DescribeMisfit(misfit_text_, misfit_node_->path.empty() ? "value" : misfit_node_->path,
                              misfit_node_->type);
}

// Returns the end of the value, or nullptr if ReadValue must see to it.
[[gnu::always_inline]] inline const char* JsonValueReader::ReadUsualValue(const Node& node, const char* at,
                                                                          Column& column, size_t row) const {
  if (node.usual == Usual::kString) {
    const char* end = EndOfPlainString(at);
    if (end != nullptr) column.Set(row, std::string_view(at + 1, end - 1));
    return end;
  }
  if (node.usual == Usual::kUnreadBigInt && *at != '-') return EndOfPlainBigInt(at);
  if (node.usual == Usual::kBigInt || node.usual == Usual::kUnreadBigInt)
    return ReadPlainInteger<int64_t>(at, column, row);
  if (node.usual == Usual::kTime) return ReadPlainTime(at, node.times, column, row);
  if (node.usual == Usual::kDouble) return ReadPlainDouble(at, column, row);
  if (node.usual == Usual::kInt) return ReadPlainInteger<int32_t>(at, column, row);
  if (node.usual == Usual::kBoolean) {
    column.Set(row, *at == 't');
    return EndOfPlainBoolean(at);
  }
  if (node.usual == Usual::kUnreadNumber) return EndOfPlainNumber(at);
  return node.usual == Usual::kDecimal ? ReadPlainDecimal(at, column, row) : nullptr;
}

// For a key that is not spelled as any field is. Returns the end of its value, or nullptr after a syntax error.
[[gnu::always_inline]] inline const char* JsonValueReader::PassOver(Node& node, uint32_t field, const char* at) {
  if (field != KeyOrder::kNoField) {
    node.any_misspelled_in = node.children[field].misspelled_in = node.count;
    node.children[field].misspelled_value = at;
  }
  if (const char* end = EndOfPlainScalar(at)) return end;
  json_.Seek(at);
  return json_.Skip() ? json_.position() : nullptr;
}

// The hot loop. The position stays in `at` for as long as keys come in the expected order with usual values.
Fit JsonValueReader::ReadStruct(Node& node, Column& column, size_t row) {
  if (!json_.Enter()) return Fit::kBroken;
  const uint64_t object = ++node.count;
  size_t absent = node.kept.size();
  Fit fit = Fit::kWhole;
  const char* at = json_.position();
  for (KeyOrder::Gap* gap = &node.keys->start();;) {
    if (gap->next->IsAt(at)) [[likely]] {
      gap = gap->next;
      at += gap->length;
    } else if (*at == '}') {
      json_.Leave(at);
      break;
    } else {
      gap = node.keys->Find(*gap, at, json_);
      if (gap == nullptr && json_.error().empty()) break;
      if (gap == nullptr) return Fit::kBroken;
      at = json_.position();
    }
    if (!gap->exact) {
      at = PassOver(node, gap->field, at);
      if (at == nullptr) return Fit::kBroken;
      continue;
    }
    Node& field = node.children[gap->field];
    Column& values = column.mutable_child(gap->field);
    if (std::exchange(node.seen_in[gap->field], object) == object) [[unlikely]] {
      ClearNulls(values, row);
      ++absent;
    }
    --absent;
    if (const char* end = ReadUsualValue(field, at, values, row)) [[likely]] {
      at = end;
      continue;
    }
    json_.Seek(at);
    fit = std::max(fit, ReadValue(field, values, row));
    if (fit == Fit::kBroken) return fit;
    at = json_.position();
  }
  if (absent > 0) fit = std::max(fit, FillAbsentFields(node, column, row));
  return std::min(fit, Fit::kPartial);
}

// Only at the end of an object is it known that no key matches a field exactly.
Fit JsonValueReader::FillAbsentFields(Node& node, Column& column, size_t row) {
  const uint64_t object = node.count;
  uint32_t* absent = node.absent.data();
  size_t count = 0;
  for (const uint32_t field : node.kept) {
    absent[count] = field;
    count += static_cast<size_t>(node.seen_in[field] != object);
  }
  const bool any_misspelled = node.any_misspelled_in == object;
  const char* end = json_.position();
  Fit fit = Fit::kWhole;
  for (const uint32_t field : std::span(absent, count)) {
    if (any_misspelled && node.children[field].misspelled_in == object) {
      json_.Seek(node.children[field].misspelled_value);
      fit = std::max(fit, ReadValue(node.children[field], column.mutable_child(field), row));
    } else {
      column.mutable_child(field).SetNull(row);
    }
  }
  json_.Seek(end);
  return fit;
}

Fit JsonValueReader::ReadValue(Node& node, Column& column, size_t row) {
  if (node.id == TypeId::kStruct && *json_.position() == '{') return ReadStruct(node, column, row);
  const JsonKind kind = json_.Peek();
  const char* start = json_.position();
  const TypeId type = node.id;
  Fit fit = Fit::kWhole;
  if (type == TypeId::kVariant) {
    fit = ReadVariant(column, row);
  } else if (kind == JsonKind::kNull) {
    column.SetNull(row);
    fit = json_.Skip() ? Fit::kWhole : Fit::kBroken;
  } else if (kind == JsonKind::kObject && type == TypeId::kStruct) {
    fit = ReadStruct(node, column, row);
  } else if (type == (kind == JsonKind::kObject ? TypeId::kMap : TypeId::kArray) && kind <= JsonKind::kArray) {
    fit = ReadList(node, column, row);
  } else if (const auto other = dialect_ != nullptr ? dialect_->Read(node.path, json_, column, row) : std::nullopt) {
    fit = *other;
  } else {
    fit = ReadScalar(kind, column, row);
  }
  if (fit != Fit::kMisfit) return fit;
  column.SetNull(row);
  if (misfit_node_ == nullptr) {
    misfit_node_ = &node;
    misfit_text_ = {start, json_.position()};
  }
  return fit;
}

// As in Spark, an element that does not fit makes the whole array or map a misfit.
Fit JsonValueReader::ReadList(Node& node, Column& column, size_t row) {
  const bool is_map = node.type.Is(TypeId::kMap);
  const uint64_t first = node.count;
  Column& elements = column.mutable_child(0);
  Column& values = is_map ? elements.mutable_child(1) : elements;
  Fit fit = Fit::kWhole;
  const auto read = [&](size_t index) {
    json_.SkipSpace();
    if (const char* end = ReadUsualValue(node.children[0], json_.position(), values, index)) {
      json_.Seek(end);
    } else {
      fit = std::max(fit, ReadValue(node.children[0], values, index));
    }
    return fit != Fit::kBroken;
  };
  const auto read_entry = [&](std::string_view key) {
    const size_t index = node.AddElement(elements);
    elements.mutable_child(0).Set(index, Keep(key, elements.mutable_child(0)));
    return read(index);
  };
  if (!(is_map ? json_.ForEachMember(read_entry)
               : json_.ForEachElement([&] { return read(node.AddElement(elements)); }))) {
    return Fit::kBroken;
  }
  column.Set(row, ListEntry{static_cast<uint32_t>(first), static_cast<uint32_t>(node.count - first)});
  return fit;
}

Fit JsonValueReader::ReadScalar(JsonKind kind, Column& column, size_t row) {
  const TypeId type = column.type().id();
  bool fits = false;
  if (std::string_view text; kind == JsonKind::kString) {
    if (!json_.ReadString(text)) return Fit::kBroken;
    fits = StoreString(text, column, row);
  } else if (type == TypeId::kString) {
    return ReadAsText(column, row);
  } else if (JsonNumber number; kind == JsonKind::kNumber) {
    if (!json_.ReadNumber(number)) return Fit::kBroken;
    fits = StoreNumber(number, column, row);
  } else {
    if (!json_.Skip()) return Fit::kBroken;
    fits = type == TypeId::kBoolean && (kind == JsonKind::kTrue || kind == JsonKind::kFalse);
    if (fits) column.Set(row, kind == JsonKind::kTrue);
  }
  return fits ? Fit::kWhole : Fit::kMisfit;
}

Fit JsonValueReader::ReadAsText(Column& column, size_t row) {
  const char* start = json_.position();
  scratch_.Clear();
  if (!(settings_.keep_exact_text ? json_.Skip() : CopyJsonValue(json_, scratch_))) return Fit::kBroken;
  column.Set(row, settings_.keep_exact_text ? std::string_view(start, json_.position())
                                            : column.arena().Copy(scratch_.view()));
  return Fit::kWhole;
}

Fit JsonValueReader::ReadVariant(Column& column, size_t row) {
  const std::optional<std::string_view> variant = variants_.Read(json_, column.arena());
  if (!variant) return json_.error().empty() ? Fit::kMisfit : Fit::kBroken;
  column.Set(row, *variant);
  return Fit::kWhole;
}

bool JsonValueReader::StoreString(std::string_view text, Column& column, size_t row) const {
  const Type& type = column.type();
  if (type.Is(TypeId::kString)) {
    column.Set(row, Keep(text, column));
    return true;
  }
  if (std::string bytes; type.Is(TypeId::kBinary)) {
    if (!absl::Base64Unescape({text.data(), text.size()}, &bytes)) return false;
    column.Set(row, column.arena().Copy(bytes));
    return true;
  }
  if (!type.IsFloating()) return StoreSpelledValue(text, settings_.times, column, row);
  if (text == "+INF" || text == "+Infinity") text = "Infinity";
  if (text == "-INF") text = "-Infinity";
  return settings_.syntax.non_numeric_numbers && (text == "NaN" || text == "Infinity" || text == "-Infinity") &&
         StoreNumber({text}, column, row);
}

std::string_view JsonValueReader::Keep(std::string_view text, Column& column) const {
  return json_.IsInInput(text) ? text : column.arena().Copy(text);
}

void CheckJsonSchema(const Type& type) {
  if (type.Is(TypeId::kMap) && !type.key().Is(TypeId::kString)) {
    Fail("DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE",
         fmt::format("JSON cannot be read as {}, since its keys are strings", type.ToSql()), "use STRING keys");
  }
  for (const Field& field : type.fields()) CheckJsonSchema(field.type);
}

}  // namespace weir
