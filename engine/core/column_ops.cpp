#include <algorithm>
#include <numeric>

#include "engine/core/allowance.h"
#include "engine/core/column.h"
#include "engine/core/row_size.h"

namespace weir {
namespace {

// Calls `visit` with an integer type as wide as a stored value, which is all that copying needs to know.
template <class Visitor>
void VisitWidth(size_t width, Visitor visit) {
  switch (width) {
    case 1:
      return visit(uint8_t{});
    case 2:
      return visit(uint16_t{});
    case 4:
      return visit(uint32_t{});
    case 8:
      return visit(uint64_t{});
    case 16:
      return visit(Int128{});
    default:
      return;
  }
}

// An empty shell of `rows` rows that shares the strings or list elements of `source`, which is not a struct.
MutableColumnPtr ShellOf(const ColumnPtr& source, const Type& type, size_t rows) {
  if (type.IsList()) return Column::MakeList(type, Retype(source->children()[0], type.element()), rows);
  MutableColumnPtr result = Column::Make(type, rows);
  if (type.IsBytes()) result->Retain(source);
  return result;
}

template <bool kMayBeAbsent>
ColumnPtr Gather(const ColumnPtr& source, const Type& type, std::span<const RowIndex> rows) {
  MutableColumnPtr result;
  const size_t mask = source->row_mask();
  if (type.Is(TypeId::kStruct)) {
    std::vector<ColumnPtr> fields;
    for (const ColumnPtr& field : source->children()) {
      fields.push_back(Gather<kMayBeAbsent>(field, type.fields()[fields.size()].type, rows));
    }
    result = Column::MakeStruct(type, std::move(fields), rows.size());
  } else {
    result = ShellOf(source, type, rows.size());
    VisitWidth(type.width(), [&]<class T>(T) {
      const char* from = source->values<char>();
      char* to = result->mutable_values<char>();
      const size_t row_mask = mask;  // A copy that the stores cannot change.
      if (source->size() == 0) return;
      for (const RowIndex row : rows) {
        // An absent row reads the first and keeps none of it, as a branch would often be mispredicted.
        const int64_t keep = kMayBeAbsent ? int64_t{row == kNoRow} - 1 : -1;
        StoreUnaligned(to, static_cast<T>(LoadUnaligned<T>(from + (row & row_mask & keep) * sizeof(T)) & keep));
        to += sizeof(T);
      }
    });
  }
  const auto is_null = [nulls = source->nulls(), mask](RowIndex row) {
    if (nulls == nullptr) return row == kNoRow;
    return (kMayBeAbsent && row == kNoRow) || nulls[row & mask] != 0;
  };
  if (!kMayBeAbsent && source->nulls() == nullptr) return result;
  const auto first = std::find_if(rows.begin(), rows.end(), is_null);
  if (first != rows.end()) std::transform(first, rows.end(), result->mutable_nulls() + (first - rows.begin()), is_null);
  return result;
}

MutableColumnPtr ConcatenateLists(const Type& type, std::span<const ColumnPtr> parts, size_t rows) {
  std::vector<ColumnPtr> elements;
  std::vector<ListEntry> entries;
  entries.reserve(rows);
  size_t total = 0;
  for (const ColumnPtr& part : parts) {
    const auto entry_at = [&](size_t row) { return part->IsNull(row) ? ListEntry{} : part->Get<ListEntry>(row); };
    const size_t before = total;
    for (size_t row = 0; row < part->size(); ++row) {
      entries.push_back({static_cast<uint32_t>(total), entry_at(row).length});
      total += entries.back().length;
    }
    // Lists that share their elements each get a copy.
    CheckElementCount(total);
    Allowance::Charge((total - before) * sizeof(RowIndex));
    Selection used(total - before);
    auto next = used.begin();
    for (size_t row = 0; row < part->size(); ++row) {
      const ListEntry entry = entry_at(row);
      std::iota(next, next + entry.length, entry.offset);
      next += entry.length;
    }
    elements.push_back(Take(part->children()[0], used));
  }
  MutableColumnPtr result = Column::MakeList(type, Concatenate(type.element(), elements), rows);
  std::copy(entries.begin(), entries.end(), result->mutable_values<ListEntry>());
  return result;
}

MutableColumnPtr ConcatenateStructs(const Type& type, std::span<const ColumnPtr> parts, size_t rows) {
  std::vector<ColumnPtr> fields;
  for (const Field& field : type.fields()) {
    std::vector<ColumnPtr> pieces;
    for (const ColumnPtr& part : parts) pieces.push_back(part->children()[fields.size()]);
    fields.push_back(Concatenate(field.type, pieces));
  }
  return Column::MakeStruct(type, std::move(fields), rows);
}

MutableColumnPtr ConcatenateScalars(const Type& type, std::span<const ColumnPtr> parts, size_t rows) {
  MutableColumnPtr result = Column::Make(type, rows);
  char* to = result->mutable_values<char>();
  for (const ColumnPtr& part : parts) {
    const ColumnPtr flat = Flatten(part);
    to = CopyBytes(to, {flat->values<char>(), flat->size() * type.width()});
    if (type.IsBytes()) result->Retain(part);
  }
  return result;
}

}  // namespace

ColumnPtr Take(const ColumnPtr& source, std::span<const RowIndex> rows) {
  if (source->is_constant()) return Column::Repeat(source, 0, rows.size());
  return Gather<false>(source, source->type(), rows);
}

ColumnPtr TakeOrNull(const ColumnPtr& source, std::span<const RowIndex> rows) {
  return Gather<true>(source, source->type(), rows);
}

ColumnPtr Slice(const ColumnPtr& source, size_t first, size_t rows) {
  return first == 0 && rows == source->size() ? source : Take(source, AllRows(rows, first));
}

ColumnPtr Flatten(const ColumnPtr& source) {
  return source->is_constant() ? Gather<false>(source, source->type(), Selection(source->size())) : source;
}

ColumnPtr Concatenate(const Type& type, std::span<const ColumnPtr> parts) {
  if (parts.size() == 1) return Flatten(Retype(parts[0], type));
  size_t rows = 0;
  for (const ColumnPtr& part : parts) rows += part->size();
  const auto concatenate = type.IsList() ? ConcatenateLists : type.IsNested() ? ConcatenateStructs : ConcatenateScalars;
  const MutableColumnPtr result = concatenate(type, parts, rows);
  size_t first = 0;
  for (const ColumnPtr& part : parts) {
    for (size_t row = 0; part->nulls() != nullptr && row < part->size(); ++row) {
      if (part->IsNull(row)) result->SetNull(first + row);
    }
    first += part->size();
  }
  return result;
}

ColumnPtr Retype(const ColumnPtr& source, const Type& type) {
  return source->type() == type ? source : Gather<false>(source, type, AllRows(source->size()));
}

ColumnPtr StructField(const ColumnPtr& source, size_t index) {
  if (source->nulls() == nullptr) return source->children()[index];
  Selection rows = AllRows(source->size());
  for (RowIndex& row : rows) row = source->IsNull(row) ? kNoRow : row;
  return TakeOrNull(source->children()[index], rows);
}

ColumnPtr Detach(const Column& source) {
  const MutableColumnPtr result = Column::Make(source.type());
  result->Reserve(source.size());
  for (size_t row = 0; row < source.size(); ++row) result->AppendFrom(source, row);
  return result;
}

Selection TrueRows(const Column& condition) {
  Selection rows(condition.size());
  size_t count = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    rows[count] = static_cast<RowIndex>(row);
    count += static_cast<size_t>(condition.Get<bool>(row)) & static_cast<size_t>(!condition.IsNull(row));
  }
  rows.resize(count);
  return rows;
}

Selection AllRows(size_t rows, size_t first) {
  Selection all(rows);
  std::iota(all.begin(), all.end(), static_cast<RowIndex>(first));
  return all;
}

}  // namespace weir
