#include "engine/formats/json/value_writer.h"

#include <absl/strings/escaping.h>

#include <cmath>

#include "engine/formats/json/json_text.h"
#include "engine/values/number_text.h"
#include "engine/values/time_text.h"
#include "engine/values/value_text.h"
#include "engine/values/variant.h"

namespace weir {
namespace {

// Labels are copied in steps of this many bytes, so most take one.
constexpr size_t kLabelStep = 16;

// Spark writes the stored form of a map's key: a date as its days, a struct as "[1,a]".
void WriteKeyText(const Column& keys, size_t row, Buffer& out) {
  const Type& type = keys.type();
  if (keys.IsNull(row)) return out.Append("null");
  if (type.IsNested()) {
    const ListEntry entry =
        type.IsList() ? keys.Get<ListEntry>(row) : ListEntry{0, static_cast<uint32_t>(type.fields().size())};
    out.Append('[');
    for (size_t i = entry.offset; i < entry.end(); ++i) {
      if (i > entry.offset) out.Append(',');
      WriteKeyText(keys.child(type.IsList() ? 0 : i), type.IsList() ? i : row, out);
    }
    return out.Append(']');
  }
  if (type.Is(TypeId::kDate) || type.IsTimestamp() || type.IsAnsiInterval()) {
    const int64_t stored = type.width() == sizeof(int32_t) ? keys.Get<int32_t>(row) : keys.Get<int64_t>(row);
    return out.AdvanceTo(WriteInteger(out.Room(kMaxNumberChars), stored));
  }
  WriteValueText(keys, row, TimeZone(), TextStyle::kCast, out);
}

void WriteKey(const Column& keys, size_t row, Buffer& out) {
  if (keys.type().Is(TypeId::kString)) return WriteJsonString(keys.Get<std::string_view>(row), out);
  Buffer text;
  WriteKeyText(keys, row, text);
  WriteJsonString(text.view(), out);
}

// Quotes what `write` appends, which seldom needs escapes.
template <class Write>
void WriteInQuotes(Buffer& out, Write write) {
  const size_t start = out.size();
  out.Append('"');
  write();
  const std::string_view text = out.view().substr(start + 1);
  if (!NeedsJsonEscapes(text)) return out.Append('"');
  const std::string copy(text);
  out.Truncate(start);
  WriteEscapedJsonString(copy, out);
}

}  // namespace

struct JsonValueWriter::Node {
  explicit Node(const Type& type, std::string_view name = {}) : type(type.id()) {
    Buffer text;
    WriteJsonString(name, text);
    label = fmt::format("{}:", text.view());
    label_size = label.size();
    label.resize(label_size + kLabelStep);
    if (type.IsList()) {
      children.emplace_back(type.Is(TypeId::kMap) ? type.value() : type.element());
    } else {
      for (const Field& field : type.fields()) children.emplace_back(field.type, field.name);
    }
  }

  TypeId type;
  size_t label_size;
  std::string label;           // "name": and padding.
  std::vector<Node> children;  // A struct's fields, an array's element or a map's value.
};

JsonValueWriter::JsonValueWriter(const Type& type, JsonWriteSettings settings)
    : settings_(std::move(settings)), root_(std::make_unique<Node>(type)) {}

JsonValueWriter::~JsonValueWriter() = default;

[[gnu::always_inline]] inline void JsonValueWriter::WriteValue(const Node& node, const Column& column, size_t row,
                                                               Buffer& out) const {
  switch (node.type) {
    case TypeId::kString:
      return WriteJsonString(column.Get<std::string_view>(row), out);
    case TypeId::kBigInt:
      return out.AdvanceTo(WriteInteger(out.Room(kMaxNumberChars), column.Get<int64_t>(row)));
    case TypeId::kTinyInt:
    case TypeId::kSmallInt:
    case TypeId::kInt:
    case TypeId::kDecimal:
      return WriteNumber(column, row, out);
    case TypeId::kDouble:
      if (!std::isfinite(column.Get<double>(row))) break;
      return out.AdvanceTo(WriteDouble(out.Room(kMaxNumberChars), column.Get<double>(row)));
    case TypeId::kBoolean:
      return out.AdvanceTo(WriteBoolean(out.Room(kMaxNumberChars), column.Get<bool>(row)));
    case TypeId::kDate:
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      if (settings_.times.has_patterns()) break;
      out.Append('"');
      settings_.times.Write(column, row, out);
      return out.Append('"');
    case TypeId::kStruct:
      return WriteStruct(node, column, row, out);
    case TypeId::kArray:
    case TypeId::kMap:
      return WriteList(node, column, row, out);
    default:
      break;
  }
  WriteRareValue(column, row, out);
}

void JsonValueWriter::Write(const Column& column, size_t row, Buffer& out) const {
  const size_t start = out.size();
  WriteValue(*root_, column, row, out);
  const auto rewrite = [&](auto write) {
    const std::string json(out.view().substr(start));
    out.Truncate(start);
    write(json, out);
  };
  if (settings_.pretty) rewrite(WriteIndentedJson);
  if (settings_.ascii_only) rewrite(WriteAsciiJson);
}

void JsonValueWriter::WriteStruct(const Node& node, const Column& column, size_t row, Buffer& out) const {
  char before = '{';
  const ColumnPtr* next_column = column.children().data();
  for (const Node& field : node.children) {
    const Column& values = **next_column++;
    const bool null = values.IsNull(row);
    if (null && settings_.ignore_null_fields) continue;
    const size_t size = field.label_size;
    char* to = out.Room(1 + size + kLabelStep);
    *to++ = std::exchange(before, ',');
    for (size_t i = 0; i < size; i += kLabelStep) std::memcpy(to + i, field.label.data() + i, kLabelStep);
    out.AdvanceTo(to + size);
    if (null) {
      out.Append("null");
    } else {
      WriteValue(field, values, row, out);
    }
  }
  if (before == '{') out.Append('{');
  out.Append('}');
}

void JsonValueWriter::WriteList(const Node& node, const Column& column, size_t row, Buffer& out) const {
  const bool is_map = node.type == TypeId::kMap;
  const Column& values = is_map ? column.child(0).child(1) : column.child(0);
  const auto entry = column.Get<ListEntry>(row);
  out.Append(is_map ? '{' : '[');
  for (size_t i = entry.offset; i < entry.end(); ++i) {
    if (i > entry.offset) out.Append(',');
    if (is_map) {
      WriteKey(column.child(0).child(0), i, out);
      out.Append(':');
    }
    if (values.IsNull(i)) {
      out.Append("null");
    } else {
      WriteValue(node.children[0], values, i, out);
    }
  }
  out.Append(is_map ? '}' : ']');
}

void JsonValueWriter::WriteRareValue(const Column& column, size_t row, Buffer& out) const {
  const Type& type = column.type();
  if (type.Is(TypeId::kVariant))
    return WriteVariantJson(column.Get<std::string_view>(row), settings_.times.zone(), out);
  if (type.Is(TypeId::kFloat) && std::isfinite(column.Get<float>(row))) return WriteNumber(column, row, out);
  WriteInQuotes(out, [&] {
    if (type.Is(TypeId::kDate) || type.IsTimestamp()) return settings_.times.Write(column, row, out);
    if (!type.Is(TypeId::kBinary)) return WriteValueText(column, row, settings_.times.zone(), TextStyle::kCast, out);
    const auto bytes = column.Get<std::string_view>(row);
    out.Append(absl::Base64Escape({bytes.data(), bytes.size()}));
  });
}

}  // namespace weir
