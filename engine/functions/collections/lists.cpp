#include "engine/functions/collections/lists.h"

#include <algorithm>
#include <bit>

#include "engine/core/allowance.h"
#include "engine/core/compare.h"
#include "engine/core/error.h"
#include "engine/core/row_size.h"

namespace weir {
namespace {

template <class Equal>
Selection FindWith(const Column& lists, const Column& elements, const Column& needles, Equal equal) {
  Selection found(lists.size(), kNoRow);
  for (size_t row = 0; row < found.size(); ++row) {
    if (needles.IsNull(row)) continue;
    const ListEntry entry = EntryAt(lists, row);
    for (RowIndex i = entry.offset; i < entry.end(); ++i) {
      if (!equal(i, row) || elements.IsNull(i)) continue;
      found[row] = i;
      break;
    }
  }
  return found;
}

constexpr RowIndex kListBlock = 8;  // As many as ForEachInBlocks visits at a time.

// For integers, none of which is null.
template <class T>
Selection FindInteger(const Column& lists, const Column& elements, const Column& needles) {
  Selection found(lists.size(), kNoRow);
  const T* values = elements.values<T>();
  for (size_t row = 0; row < found.size(); ++row) {
    if (needles.IsNull(row)) continue;
    const T needle = needles.Get<T>(row);
    const ListEntry entry = EntryAt(lists, row);
    for (RowIndex first = entry.offset; first < entry.end() && found[row] == kNoRow; first += kListBlock) {
      uint32_t matches = 0;  // The latest in the lowest bit.
      ForEachInBlocks({first, std::min(kListBlock, entry.end() - first)},
                      [&](RowIndex i) { matches = 2 * matches + RowIndex{values[i] == needle}; });
      found[row] = (first + kListBlock - std::bit_width(2 * matches + 1) + 1) | (RowIndex{matches != 0} - 1);
    }
  }
  return found;
}

}  // namespace

bool HasNullElement(const Column& lists, size_t row) {
  const Column& elements = lists.child(0);
  const ListEntry entry = elements.nulls() == nullptr ? ListEntry{} : EntryAt(lists, row);
  for (size_t i = entry.offset; i < entry.end(); ++i) {
    if (elements.IsNull(i)) return true;
  }
  return false;
}

int64_t PositionFromOne(int64_t index, int64_t length) {
  if (index == 0) Fail("INVALID_INDEX_OF_ZERO", "the index is 0", "count from 1, or back from the end with -1");
  return index > 0 ? index - 1 : length + index;
}

ColumnPtr WithElements(const Column& lists, const Type& type, ColumnPtr elements) {
  const MutableColumnPtr result = Column::MakeList(type, std::move(elements), lists.size());
  result->AddNullsOf(lists);
  for (size_t row = 0; row < lists.size(); ++row) result->Set(row, lists.Get<ListEntry>(row));
  return result;
}

void ListBuilder::Grow(size_t more) {
  CheckElementCount(count_ + more);
  const size_t size = std::max(count_ + more, std::min(2 * count_, Column::kMaxElements)) + kBlock;
  Allowance::Charge((size - chosen_.size()) * sizeof(RowIndex));
  chosen_.resize(size);
}

void ListBuilder::AddNullRow() {
  null_rows_.push_back(entries_.size());
  EndRow();
}

Selection ListBuilder::Owners() const {
  Selection owners(count_ + kBlock);
  for (RowIndex row = 0; row < entries_.size(); ++row) {
    FillBlocks<0>(&owners[entries_[row].offset], row, entries_[row].length);
  }
  owners.resize(count_);
  return owners;
}

ColumnPtr ListBuilder::Finish(const Type& type, const ColumnPtr& source) const {
  return FinishOver(type, TakeOrNull(source, chosen()));
}

ColumnPtr ListBuilder::FinishOver(const Type& type, ColumnPtr elements) const {
  const MutableColumnPtr result = Column::MakeList(type, std::move(elements), entries_.size());
  std::ranges::copy(entries_, result->mutable_values<ListEntry>());
  for (const RowIndex row : null_rows_) result->SetNull(row);
  return result;
}

ColumnPtr ListBuilder::FinishOverFields(const Type& type, std::vector<ColumnPtr> fields) const {
  return FinishOver(type, Column::MakeStruct(type.element(), std::move(fields), count_));
}

ListBuilder AllElements(const Column& lists) {
  ListBuilder builder(lists.size());
  for (size_t row = 0; row < lists.size(); ++row) {
    if (lists.IsNull(row)) {
      builder.AddNullRow();
    } else {
      builder.AddRange(lists.Get<ListEntry>(row));
      builder.EndRow();
    }
  }
  return builder;
}

ZippedLists ZipLists(std::span<const ColumnPtr> arrays, size_t rows) {
  const auto add_positions = [&](size_t row, ListBuilder& out) {
    uint32_t longest = 0;
    for (const ColumnPtr& array : arrays) longest = std::max(longest, array->Get<ListEntry>(row).length);
    out.AddRange({0, longest});
  };
  ZippedLists zipped{.shape = BuildLists(rows, arrays, add_positions)};
  const Selection owners = zipped.shape.Owners();
  const std::span<const RowIndex> positions = zipped.shape.chosen();
  for (const ColumnPtr& array : arrays) {
    Selection chosen(owners.size());
    for (size_t i = 0; i < chosen.size(); ++i) {
      const auto entry = array->Get<ListEntry>(owners[i]);
      chosen[i] = (entry.offset + positions[i]) | (positions[i] < entry.length ? 0 : kNoRow);
    }
    zipped.elements.push_back(TakeOrNull(array->children()[0], chosen));
  }
  return zipped;
}

PooledElements::PooledElements(std::span<const ColumnPtr> lists) : rows_(lists[0]->size()) {
  std::vector<ColumnPtr> parts;
  entries_.reserve(lists.size() * rows_);
  size_t total = 0;
  for (const ColumnPtr& column : lists) {
    const ListBuilder used = AllElements(column->is_constant() ? *Slice(column, 0, 1) : *column);
    for (size_t row = 0; row < rows_; ++row) {
      const ListEntry entry = used.entries()[row & column->row_mask()];
      entries_.push_back({static_cast<uint32_t>(total + entry.offset), entry.length});
    }
    total += used.chosen().size();
    CheckElementCount(total);
    parts.push_back(Take(column->children()[0], used.chosen()));
  }
  values_ = Concatenate(lists[0]->type().element(), parts);
}

ColumnPtr ConcatenateRows(const Type& type, std::span<const ColumnPtr> lists) {
  const PooledElements pool(lists);
  const ListBuilder joined = BuildLists(lists[0]->size(), lists, [&](size_t row, ListBuilder& out) {
    for (size_t column = 0; column < lists.size(); ++column) out.AddRange(pool.entry(column, row));
  });
  return joined.Finish(type, pool.values());
}

ColumnPtr WithoutListsHoldingNull(const ColumnPtr& lists) {
  if (lists->child(0).nulls() == nullptr) return lists;
  Selection rows = AllRows(lists->size());
  for (RowIndex& row : rows) row = HasNullElement(*lists, row) ? kNoRow : row;
  return TakeOrNull(lists, rows);
}

std::string_view JoinInArena(std::span<const std::string_view> parts, std::string_view delimiter, Arena& arena) {
  if (parts.empty()) return {};
  size_t bytes = delimiter.size() * (parts.size() - 1);
  for (const std::string_view part : parts) bytes += part.size();
  char* end = CopyBytes(arena.Room(bytes), parts[0]);
  for (const std::string_view part : parts.subspan(1)) end = CopyBytes(CopyBytes(end, delimiter), part);
  return arena.Take(end);
}

Selection FindInLists(const Column& lists, const Column& elements, const Column& needles) {
  if (elements.type().IsNested()) {
    const Comparator compare = ComparatorFor(elements.type());
    return FindWith(lists, elements, needles,
                    [&](size_t element, size_t row) { return compare(elements, element, needles, row) == 0; });
  }
  return VisitStorage(elements.type(), [&]<class T>(std::type_identity<T>) {
    if constexpr (std::is_integral_v<T>) {
      if (elements.nulls() == nullptr && !elements.is_constant()) return FindInteger<T>(lists, elements, needles);
    }
    return FindWith(lists, elements, needles, [&](size_t element, size_t row) {
      return SqlEqual(elements.Get<T>(element), needles.Get<T>(row));
    });
  });
}

}  // namespace weir
