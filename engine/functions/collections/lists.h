#pragma once

#include <algorithm>

#include "engine/functions/kernel.h"

// Columns of arrays and maps. Functions on them choose rows of the elements' column, and gather those all at once.
namespace weir {

// A null list is empty.
inline ListEntry EntryAt(const Column& lists, size_t row) {
  return lists.IsNull(row) ? ListEntry{} : lists.Get<ListEntry>(row);
}

inline bool AnyNull(std::span<const ColumnPtr> columns, size_t row) {
  bool any = false;
  for (const ColumnPtr& column : columns) any |= column->IsNull(row);
  return any;
}

// Visits the elements of a list in order, and the last one again until a block is full. Short lists
// then all take the same branches.
template <class Visit>
void ForEachInBlocks(ListEntry entry, Visit visit) {
  constexpr RowIndex kBlock = 8;
  for (RowIndex first = entry.offset; first < entry.end(); first += kBlock) {
#pragma GCC unroll 8
    for (RowIndex i = 0; i < kBlock; ++i) visit(std::min(first + i, entry.end() - 1));
  }
}

bool HasNullElement(const Column& lists, size_t row);
// The position from 0 for an index that counts from 1, or back from the end if negative. Throws for 0.
int64_t PositionFromOne(int64_t index, int64_t length);

// The lists of `lists` over other elements, which correspond row by row to its own.
ColumnPtr WithElements(const Column& lists, const Type& type, ColumnPtr elements);

// Makes a column of lists, row by row, from rows of a column of elements.
class ListBuilder {
 public:
  explicit ListBuilder(size_t expected_rows = 0) { entries_.reserve(expected_rows); }

  // kNoRow stands for a null element.
  void Add(RowIndex element) { AddIf(true, element); }
  void AddIf(bool wanted, RowIndex element) {
    *Room(1) = element;
    count_ += wanted ? 1 : 0;
  }
  void AddRange(ListEntry elements) {
    FillBlocks<1>(Room(elements.length), elements.offset, elements.length);
    count_ += elements.length;
  }
  void AddCopies(RowIndex element, size_t copies) {
    FillBlocks<0>(Room(copies), element, copies);
    count_ += copies;
  }
  // What has been added since the last row ended.
  std::span<RowIndex> open_row() { return {chosen_.data() + row_start_, count_ - row_start_}; }
  void EndRow() {
    ListEntry& entry = entries_.emplace_back();
    entry = {static_cast<uint32_t>(row_start_), static_cast<uint32_t>(count_ - row_start_)};
    row_start_ = count_;
  }
  void AddNullRow();

  std::span<const RowIndex> chosen() const { return {chosen_.data(), count_}; }
  const std::vector<ListEntry>& entries() const { return entries_; }
  // For each chosen element, the row of its list.
  Selection Owners() const;

  ColumnPtr Finish(const Type& type, const ColumnPtr& source) const;
  // The same, over a column that has a row for each chosen element.
  ColumnPtr FinishOver(const Type& type, ColumnPtr elements) const;
  // The same for elements that are structs, as a map's are.
  ColumnPtr FinishOverFields(const Type& type, std::vector<ColumnPtr> fields) const;

 private:
  static constexpr RowIndex kBlock = 8;

  // Writes `count` numbers that rise by kStep, and up to a block more, so that short lists all take the same branches.
  template <RowIndex kStep>
  static void FillBlocks(RowIndex* to, RowIndex first, size_t count) {
    const RowIndex* end = to + count;
    do {
      for (RowIndex i = 0; i < kBlock; ++i) to[i] = first + i * kStep;
      first += kBlock * kStep;
      to += kBlock;
    } while (to < end);
  }

  RowIndex* Room(size_t more) {
    if (count_ + more + kBlock > chosen_.size()) Grow(more);
    return chosen_.data() + count_;
  }
  void Grow(size_t more);

  Selection chosen_;  // The first `count_` of them.
  size_t count_ = 0;
  std::vector<ListEntry> entries_;
  Selection null_rows_;
  size_t row_start_ = 0;
};

// Calls `fill(row, builder)` for each row in which none of `required` is null. The other rows are null.
template <class Fill>
ListBuilder BuildLists(size_t rows, std::span<const ColumnPtr> required, Fill fill) {
  ListBuilder builder(rows);
  for (size_t row = 0; row < rows; ++row) {
    if (AnyNull(required, row)) {
      builder.AddNullRow();
    } else {
      fill(row, builder);
      builder.EndRow();
    }
  }
  return builder;
}

// Chooses every element of every list.
ListBuilder AllElements(const Column& lists);

// Arrays side by side, each padded with nulls to the longest of its row. A row with a null array is null.
struct ZippedLists {
  ListBuilder shape;
  std::vector<ColumnPtr> elements;  // One for each column of arrays.
};
ZippedLists ZipLists(std::span<const ColumnPtr> arrays, size_t rows);

// The elements of several columns of lists as one column, without those that no list uses.
class PooledElements {
 public:
  explicit PooledElements(std::span<const ColumnPtr> lists);

  const ColumnPtr& values() const { return values_; }
  // Where a row of one of the columns lies in values().
  ListEntry entry(size_t column, size_t row) const { return entries_[column * rows_ + row]; }

 private:
  size_t rows_;
  ColumnPtr values_;
  std::vector<ListEntry> entries_;
};

// Each row's lists joined end to end; null if any is.
ColumnPtr ConcatenateRows(const Type& type, std::span<const ColumnPtr> lists);
// The same lists, but null where one holds a null.
ColumnPtr WithoutListsHoldingNull(const ColumnPtr& lists);
std::string_view JoinInArena(std::span<const std::string_view> parts, std::string_view delimiter, Arena& arena);

// For each row, the first row of `elements` within its list that equals its needle, or kNoRow. Null equals nothing.
Selection FindInLists(const Column& lists, const Column& elements, const Column& needles);

}  // namespace weir
