#include "engine/clients/child/columns.h"

#include <absl/strings/escaping.h>

#include "engine/clients/child/spelling.h"
#include "engine/core/text.h"
#include "engine/formats/json/value_reader.h"
#include "engine/functions/cast.h"

namespace weir::child {
namespace {

bool CanPack(const Type& type) { return type.IsIntegral() || type.IsFloating(); }

// The keys of JSON objects are strings. So are the decimals that we send, which most parsers would round.
Type WireType(const Type& type, bool we_send) {
  if (type.Is(TypeId::kDecimal) && we_send) return TypeId::kString;
  if (type.Is(TypeId::kArray)) return Type::Array(WireType(type.element(), we_send));
  if (type.Is(TypeId::kMap)) return Type::Map(TypeId::kString, WireType(type.value(), we_send));
  if (!type.Is(TypeId::kStruct)) return type;
  std::vector<Field> fields = type.fields();
  for (Field& field : fields) field.type = WireType(field.type, we_send);
  return Type::Struct(std::move(fields));
}

// Between two row types.
Evaluator Casting(const Type& from, const Type& to, const Session& session) {
  std::vector<ColumnId> ids;
  std::vector<ExprPtr> casts;
  for (const Field& field : from.fields()) {
    ids.push_back(NewColumnId());
    casts.push_back(Cast(ColumnRef(ids.back(), field.type, field.name), to.fields()[casts.size()].type, session));
  }
  return {casts, ids};
}

void Pack(const Column& flat, Buffer& out) {
  out.Append('"');
  out.Append(absl::Base64Escape({flat.values<char>(), flat.size() * flat.type().width()}));
  out.Append('"');
}

ColumnPtr Unpack(Answer& answer, const Type& type) {
  const char* start = answer.json().position();
  const std::string_view text = answer.String();
  std::string bytes;
  if (!absl::Base64Unescape({text.data(), text.size()}, &bytes) || bytes.size() % type.width() != 0) {
    answer.json().Seek(start);
    answer.Reject(fmt::format("an array of {}, or their bytes in base64,", type.ToSql()));
  }
  const MutableColumnPtr column = Column::Make(type, bytes.size() / type.width());
  CopyBytes(column->mutable_values<char>(), bytes);
  return column;
}

void RetainInStrings(Column& column, const std::shared_ptr<const std::string>& text) {
  if (column.type().IsBytes()) column.Retain(text);
  for (size_t i = 0; i < column.children().size(); ++i) RetainInStrings(column.mutable_child(i), text);
}

}  // namespace

ColumnWriter::ColumnWriter(const Type& row_type, const Session& session) {
  const Type wire = WireType(row_type, /*we_send=*/true);
  if (wire != row_type) to_wire_.emplace(Casting(row_type, wire, session));
  for (const Field& field : wire.fields()) {
    writers_.push_back(std::make_unique<JsonValueWriter>(field.type, JsonWriteSettings(LosslessSpelling(), session)));
  }
}

void ColumnWriter::Write(const Chunk& rows, bool packed, Buffer& out) const {
  const Chunk wire = to_wire_ && rows.rows > 0 ? to_wire_->Evaluate(rows, {}) : rows;
  AppendJsonArray(writers_.size(), out, [&](size_t index) {
    if (rows.rows == 0) return out.Append("[]");
    const ColumnPtr& column = wire.columns[index];
    if (packed && CanPack(column->type()) && column->nulls() == nullptr) return Pack(*Flatten(column), out);
    AppendJsonArray(rows.rows, out, [&](size_t row) {
      column->IsNull(row) ? out.Append("null") : writers_[index]->Write(*column, row, out);
    });
  });
}

ColumnReader::ColumnReader(const Field& field, const Session& session)
    : wire_{field.name, WireType(field.type, /*we_send=*/false)}, settings_({}, session) {
  if (wire_ != field) from_wire_.emplace(Casting(Type::Struct({wire_}), Type::Struct({field}), session));
}

ColumnPtr ColumnReader::Read(Answer& answer) const {
  if (CanPack(wire_.type) && answer.json().Peek() == JsonKind::kString) return Unpack(answer, wire_.type);
  const ColumnPtr column = ReadValues(answer);
  return from_wire_ && column->size() > 0 ? from_wire_->Evaluate({{column}, column->size()}, {}).columns[0] : column;
}

ColumnPtr ColumnReader::ReadValues(Answer& answer) const {
  if (answer.json().Peek() != JsonKind::kArray) answer.Reject("an array");
  const Type list_type = Type::Array(wire_.type);
  const MutableColumnPtr list = Column::Make(list_type, 1);
  JsonValueReader reader(list_type, settings_, answer.json());
  if (reader.Read(*list, 0) != Fit::kWhole) {
    std::string cause = reader.DescribeMisfit().cause;
    // The reader knows the column only as the elements of its list.
    if (const size_t path = cause.rfind("fit `[]"); path != std::string::npos) cause.replace(path + 5, 2, wire_.name);
    Fail("USER_CODE_FAILED", cause, "return values of the declared type, or declare another");
  }
  reader.Finish(*list);
  RetainInStrings(*list, answer.text());
  return list->children()[0];
}

}  // namespace weir::child
