#include "cluster/packer.h"

#include <algorithm>

#include "engine/core/error.h"

namespace weir::cluster {
namespace {

using Length = uint32_t;

void AddText(const Column& column, std::span<const RowIndex> rows, Buffer& lengths, Buffer& text) {
  char* to = lengths.Extend(rows.size() * sizeof(Length));
  for (const RowIndex row : rows) {
    const auto value = column.IsNull(row) ? std::string_view() : column.Get<std::string_view>(row);
    to = StoreUnaligned(to, static_cast<Length>(value.size()));
    text.Append(value);
  }
}

// Gives the rows of their elements.
Selection AddLists(const Column& column, std::span<const RowIndex> rows, Buffer& lengths) {
  Selection elements;
  for (const RowIndex row : rows) {
    const ListEntry list = column.IsNull(row) ? ListEntry() : column.Get<ListEntry>(row);
    lengths.AppendFixed<Length>(list.length);
    for (RowIndex element = list.offset; element < list.end(); ++element) elements.push_back(element);
  }
  return elements;
}

class Unpacker {
 public:
  explicit Unpacker(Buffer bytes) : bytes_(std::make_shared<const Buffer>(std::move(bytes))), in_(bytes_->view()) {}

  Chunk ReadChunk(const Type& row_type) {
    const size_t rows = in_.ReadVarint();
    return {ReadFields(row_type, rows), rows};
  }

 private:
  std::vector<ColumnPtr> ReadFields(const Type& type, size_t rows) {
    std::vector<ColumnPtr> fields;
    for (const Field& field : type.fields()) fields.push_back(Read(field.type, rows));
    return fields;
  }

  ColumnPtr Read(const Type& type, size_t rows) {
    const std::string_view nulls = in_.Read(rows);
    const MutableColumnPtr column = type.Is(TypeId::kStruct) ? Column::MakeStruct(type, ReadFields(type, rows), rows)
                                    : type.IsList()          ? ReadLists(type, rows)
                                    : type.IsBytes()         ? ReadText(type, rows)
                                                             : ReadValues(type, rows);
    if (nulls.find('\1') != std::string_view::npos) std::ranges::copy(nulls, column->mutable_nulls());
    return column;
  }

  MutableColumnPtr ReadValues(const Type& type, size_t rows) {
    const MutableColumnPtr column = Column::Make(type, rows);
    CopyBytes(column->mutable_values<char>(), in_.Read(rows * type.width()));
    return column;
  }

  MutableColumnPtr ReadText(const Type& type, size_t rows) {
    ByteReader lengths(in_.Read(rows * sizeof(Length)));
    const MutableColumnPtr column = Column::Make(type, rows);
    for (size_t row = 0; row < rows; ++row) column->Set(row, in_.Read(lengths.ReadFixed<Length>()));
    column->Retain(bytes_);
    return column;
  }

  MutableColumnPtr ReadLists(const Type& type, size_t rows) {
    ByteReader lengths(in_.Read(rows * sizeof(Length)));
    std::vector<ListEntry> lists(rows);
    size_t elements = 0;
    for (ListEntry& list : lists) {
      list = {static_cast<uint32_t>(elements), lengths.ReadFixed<Length>()};
      elements += list.length;
    }
    const MutableColumnPtr column = Column::MakeList(type, Read(type.element(), elements), rows);
    std::ranges::copy(lists, column->mutable_values<ListEntry>());
    return column;
  }

  std::shared_ptr<const Buffer> bytes_;
  ByteReader in_;
};

}  // namespace

Packer::Part::Part(const Type& type) {
  for (const Field& field : type.fields()) children.emplace_back(field.type);
}

size_t Packer::Part::Add(const Column& column, std::span<const RowIndex> rows) {
  const size_t before = nulls.size() + values.size() + text.size();
  char* is_null = nulls.Extend(rows.size());
  for (const RowIndex row : rows) *is_null++ = column.IsNull(row) ? '\1' : '\0';
  size_t below = 0;
  if (column.type().Is(TypeId::kStruct)) {
    for (size_t i = 0; i < children.size(); ++i) below += children[i].Add(column.child(i), rows);
  } else if (column.type().IsList()) {
    below = children[0].Add(column.child(0), AddLists(column, rows, values));
  } else if (column.type().IsBytes()) {
    AddText(column, rows, values, text);
  } else {
    VisitStorage(column.type(), [&]<class T>(std::type_identity<T>) {
      char* to = values.Extend(rows.size() * sizeof(T));
      for (const RowIndex row : rows) to = StoreUnaligned(to, column.Get<T>(row));
    });
  }
  return nulls.size() + values.size() + text.size() - before + below;
}

void Packer::Part::MoveTo(Buffer& out) {
  for (Buffer* buffer : {&nulls, &values, &text}) {
    out.Append(buffer->view());
    buffer->Clear();
  }
  for (Part& child : children) child.MoveTo(out);
}

Packer::Packer(const Type& row_type) {
  for (const Field& field : row_type.fields()) parts_.emplace_back(field.type);
}

void Packer::Add(const Chunk& chunk, std::span<const RowIndex> rows) {
  for (size_t i = 0; i < parts_.size(); ++i) bytes_ += parts_[i].Add(*chunk.columns[i], rows);
  rows_ += rows.size();
}

Buffer Packer::Take() {
  Buffer out;
  out.Room(kMaxVarintBytes + std::exchange(bytes_, 0));
  out.AppendVarint(std::exchange(rows_, 0));
  for (Part& part : parts_) part.MoveTo(out);
  return out;
}

Chunk Unpack(const Type& row_type, Buffer bytes) { return Unpacker(std::move(bytes)).ReadChunk(row_type); }

}  // namespace weir::cluster
