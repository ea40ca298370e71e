#include "engine/core/column.h"

#include "engine/core/row_size.h"

namespace weir {
namespace {

void ResizeWithZeros(Buffer& buffer, size_t bytes) {
  if (bytes <= buffer.size()) return buffer.Truncate(bytes);
  const size_t added = bytes - buffer.size();
  std::memset(buffer.Extend(added), 0, added);
}

}  // namespace

MutableColumnPtr Column::Make(const Type& type, size_t rows) {
  auto column = std::make_shared<Column>(type);
  for (const Field& field : type.fields()) column->children_.push_back(Make(field.type));
  column->Resize(rows);
  return column;
}

MutableColumnPtr Column::MakeStruct(const Type& type, std::vector<ColumnPtr> fields, size_t rows) {
  auto column = std::make_shared<Column>(type);
  column->children_ = std::move(fields);
  column->size_ = rows;
  return column;
}

MutableColumnPtr Column::MakeList(const Type& type, ColumnPtr elements, size_t rows) {
  auto column = std::make_shared<Column>(type);
  column->children_.push_back(std::move(elements));
  column->Resize(rows);
  return column;
}

ColumnPtr Column::Repeat(const ColumnPtr& source, size_t row, size_t rows) {
  auto column = std::make_shared<Column>(source->type_);
  column->size_ = 1;
  column->values_.Append({source->values_.data() + (row & source->row_mask_) * source->width_, source->width_});
  if (source->IsNull(row)) column->SetNull(0);
  column->size_ = rows;
  column->row_mask_ = 0;
  for (const ColumnPtr& child : source->children_) {
    column->children_.push_back(source->type_.IsList() ? child : Repeat(child, row, rows));
  }
  if (source->type_.IsBytes()) column->Retain(source);
  return column;
}

ColumnPtr Column::Nulls(const Type& type, size_t rows) {
  const MutableColumnPtr one = Make(type);
  one->AppendNull();
  return Repeat(one, 0, rows);
}

void Column::StartNulls() {
  has_nulls_ = true;
  nulls_.Room(1);  // So that nulls() is not nullptr for an empty column.
  ResizeWithZeros(nulls_, size_);
}

void Column::AddNullsOf(const Column& other) {
  const uint8_t* theirs = other.nulls();
  if (theirs == nullptr) return;
  uint8_t* ours = mutable_nulls();
  const size_t mask = other.row_mask_;
  const size_t rows = size_;
  size_t row = 0;
  for (; mask != 0 && row + sizeof(uint64_t) <= rows; row += sizeof(uint64_t)) {
    char* word = nulls_.data() + row;
    StoreUnaligned(word, LoadUnaligned<uint64_t>(word) | LoadUnaligned<uint64_t>(other.nulls_.data() + row));
  }
  for (; row < rows; ++row) ours[row] |= theirs[row & mask];
}

void Column::Resize(size_t rows) {
  if (rows > kMaxElements) CheckElementCount(rows);
  ResizeWithZeros(values_, rows * width_);
  if (has_nulls_) ResizeWithZeros(nulls_, rows);
  if (type_.Is(TypeId::kStruct)) {
    for (size_t i = 0; i < children_.size(); ++i) mutable_child(i).Resize(rows);
  }
  size_ = rows;
}

void Column::Reserve(size_t rows) {
  if (rows > size_) values_.Room((rows - size_) * width_);
  if (!type_.Is(TypeId::kStruct)) return;
  for (size_t i = 0; i < children_.size(); ++i) mutable_child(i).Reserve(rows);
}

void Column::AppendNull() {
  if (type_.Is(TypeId::kStruct)) {
    for (size_t i = 0; i < children_.size(); ++i) mutable_child(i).AppendNull();
  } else {
    std::memset(values_.Extend(width_), 0, width_);
  }
  CountRow();
  SetNull(size_ - 1);
}

void Column::AppendList(size_t first_element) {
  const size_t end = child(0).size();
  if (end > kMaxElements) CheckElementCount(end);
  Append(ListEntry{static_cast<uint32_t>(first_element), static_cast<uint32_t>(end - first_element)});
}

void Column::AppendFrom(const Column& source, size_t row) {
  if (source.IsNull(row)) return AppendNull();
  if (type_.IsBytes()) return Append(arena_.Copy(source.Get<std::string_view>(row)));
  if (type_.IsList()) {
    const auto entry = source.Get<ListEntry>(row);
    const size_t first = child(0).size();
    for (size_t i = entry.offset; i < entry.end(); ++i) mutable_child(0).AppendFrom(source.child(0), i);
    return AppendList(first);
  }
  for (size_t i = 0; i < children_.size(); ++i) mutable_child(i).AppendFrom(source.child(i), row);
  values_.Append({source.values_.data() + (row & source.row_mask_) * width_, width_});
  CountRow();
}

}  // namespace weir
