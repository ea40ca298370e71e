#include "engine/formats/records/row_builder.h"

#include <algorithm>
#include <numeric>

#include "engine/formats/records/charset.h"
#include "engine/formats/records/common_options.h"
#include "engine/values/session_keys.h"

namespace weir {
namespace {

constexpr size_t kFirstCapacity = 64;

std::vector<size_t> AllColumns(const Type& schema) {
  std::vector<size_t> columns(schema.fields().size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

void RetainInStrings(Column& column, const std::shared_ptr<const void>& text) {
  if (column.type().IsBytes()) column.Retain(text);
  for (size_t i = 0; i < column.children().size(); ++i) RetainInStrings(column.mutable_child(i), text);
}

}  // namespace

MalformedPolicy::MalformedPolicy(const Options& options, const Session& session, ParseMode by_default)
    : mode(by_default),
      corrupt_column(
          OptionOrKey(&Options::Text, options, kCorruptColumnOption, session, session_key::kCorruptRecordColumn)) {
  if (!options.Has(kModeOption)) return;
  mode = static_cast<ParseMode>(1 + options.Choice(kModeOption, {"PERMISSIVE", "DROPMALFORMED", "FAILFAST"}));
}

RowLayout::RowLayout(const Type& schema, const MalformedPolicy& policy)
    : RowLayout(schema, AllColumns(schema), policy) {}

RowLayout::RowLayout(const Type& schema, std::vector<size_t> wanted, const MalformedPolicy& policy,
                     const FieldUse* wanted_use)
    : schema(schema), wanted(std::move(wanted)), mode(policy.mode) {
  for (const size_t column : this->wanted) use.fields[column] = UseOfColumn(wanted_use, column);
  std::vector<Field> fields = schema.fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    Field& field = fields[i];
    if (field.name == policy.corrupt_column) {
      if (!field.type.Is(TypeId::kString)) {
        Fail("INVALID_CORRUPT_RECORD_TYPE",
             fmt::format("the column `{}` holds malformed records, so it must be a STRING", field.name));
      }
      corrupt_column = i;
    }
    // Any value fits a string.
    const bool checked = mode == ParseMode::kStrict && !field.type.Is(TypeId::kString);
    if (corrupt_column == i || !(checked || std::ranges::binary_search(this->wanted, i))) field.type = TypeId::kNull;
  }
  parsed = Type::Struct(std::move(fields));
}

RowBuilder::RowBuilder(const RowLayout& layout)
    : layout_(layout), fields_(Column::Make(layout.parsed, kFirstCapacity)) {}

void RowBuilder::Drop(size_t first_row) {
  dropped_.resize(first_row, false);
  dropped_.resize(size_, true);
}

void RowBuilder::ReplaceWithNulls(size_t first_row) {
  if (size_ == first_row) AddRow();
  if (size_ > first_row + 1) Drop(first_row + 1);
  for (size_t i = 0; i < fields_->children().size(); ++i) fields_->mutable_child(i).SetNull(first_row);
}

void RowBuilder::KeepCorruptRecord(size_t first_row, std::string_view record) {
  if (!layout_.corrupt_column) return;
  if (!corrupt_records_) corrupt_records_ = Column::Make(TypeId::kString);
  Column& column = *corrupt_records_;
  record = IsValidUtf8(record) ? column.arena().Copy(record) : column.arena().Copy(RepairUtf8(record));
  while (column.size() < first_row) column.AppendNull();
  while (column.size() < size_) column.Append(record);
}

ColumnPtr RowBuilder::FinishColumn(size_t index) {
  if (index == layout_.corrupt_column && corrupt_records_) {
    while (corrupt_records_->size() < size_) corrupt_records_->AppendNull();
    return std::move(corrupt_records_);
  }
  if (fields_->child(index).type().Is(TypeId::kNull)) return Column::Nulls(layout_.schema.fields()[index].type, size_);
  for (const auto& text : texts_) RetainInStrings(fields_->mutable_child(index), text);
  return fields_->children()[index];
}

Chunk RowBuilder::Finish() {
  fields_->Resize(size_);
  Chunk chunk{.rows = size_};
  for (const size_t index : layout_.wanted) chunk.columns.push_back(FinishColumn(index));
  if (!dropped_.empty()) {
    Selection kept = AllRows(size_);
    std::erase_if(kept, [&](RowIndex row) { return IsDropped(row); });
    chunk = Take(chunk, kept);
  }
  // The next chunk is likely to be about as long.
  fields_ = Column::Make(layout_.parsed, std::min(size_ + size_ / 8 + kFirstCapacity, kChunkRows));
  corrupt_records_.reset();
  size_ = 0;
  dropped_.clear();
  texts_.clear();
  return chunk;
}

}  // namespace weir
