#include "engine/core/row_size.h"

#include <algorithm>

#include "engine/core/error.h"

namespace weir {
namespace {

constexpr size_t kSliceBytes = size_t{16} << 20;

// Most lists follow one another in their child, and are measured together.
size_t ElementBytes(const Column& lists, size_t first, size_t rows, size_t most) {
  size_t bytes = 0;
  ListEntry run;
  for (size_t row = first; row < first + rows && bytes <= most; ++row) {
    const ListEntry entry = lists.IsNull(row) ? ListEntry{run.end(), 0} : lists.Get<ListEntry>(row);
    if (entry.offset == run.end()) {
      run.length += entry.length;
    } else {
      bytes += UnsharedBytes(lists.child(0), run.offset, run.length, most - bytes);
      run = entry;
    }
  }
  return bytes > most ? bytes : bytes + UnsharedBytes(lists.child(0), run.offset, run.length, most - bytes);
}

bool IsOver(const Chunk& chunk, size_t most) {
  size_t bytes = 0;
  return std::ranges::any_of(chunk.columns, [&](const ColumnPtr& column) {
    return (bytes += UnsharedBytes(*column, 0, chunk.rows, most - bytes)) > most;
  });
}

}  // namespace

void FailRowTooLarge() {
  Fail("ROW_TOO_LARGE", fmt::format("the values of one row take over the limit of {} GiB", kMaxRowBytes >> 30),
       "make its strings and arrays shorter, or spread them over several rows");
}

void CheckElementCount(size_t count) {
  if (count <= Column::kMaxElements) return;
  Fail("COLLECTION_SIZE_LIMIT_EXCEEDED",
       fmt::format("{} elements at once are over the limit of {}", count, Column::kMaxElements), "use shorter arrays");
}

size_t UnsharedBytes(const Column& column, size_t first, size_t rows, size_t most) {
  if (column.is_constant() && rows > 1) return rows * std::min(UnsharedBytes(column, 0, 1, most), most + 1);
  size_t bytes = rows * std::max<size_t>(column.type().width(), 1);
  if (rows == 0 || bytes > most) return bytes;
  if (column.type().IsList()) return bytes + ElementBytes(column, first, rows, most - bytes);
  if (column.type().IsBytes()) {
    const std::span values(column.values<std::string_view>() + (first & column.row_mask()), rows);
    for (const std::string_view value : values) bytes += value.size();
  }
  for (size_t i = 0; i < column.children().size() && bytes <= most; ++i) {
    bytes += UnsharedBytes(column.child(i), first, rows, most - bytes);
  }
  return bytes;
}

void ForEachSmallSlice(const Chunk& chunk, absl::FunctionRef<void(const Chunk&)> use) {
  if (!IsOver(chunk, chunk.rows > 1 ? kSliceBytes : kMaxRowBytes)) return use(chunk);
  if (chunk.rows == 1) FailRowTooLarge();
  const size_t half = chunk.rows / 2;
  ForEachSmallSlice(Slice(chunk, 0, half), use);
  ForEachSmallSlice(Slice(chunk, half, chunk.rows - half), use);
}

}  // namespace weir
