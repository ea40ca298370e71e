#include "engine/operators/memory_limit.h"

#include <algorithm>

#include "engine/core/machine.h"

namespace weir {
namespace {

int64_t BytesOf(const Column& column, size_t first, size_t rows) {
  if (column.is_constant()) rows = std::min<size_t>(rows, 1);
  size_t bytes = rows * (column.type().width() + 1);
  if (column.type().IsList()) {
    for (size_t row = first; row < first + rows; ++row) {
      const auto list = column.Get<ListEntry>(row);
      if (!column.IsNull(row)) bytes += BytesOf(column.child(0), list.offset, list.length);
    }
  } else if (column.type().IsNested()) {
    for (const ColumnPtr& field : column.children()) bytes += BytesOf(*field, first, rows);
  } else {
    VisitStorage(column.type(), [&]<class T>(std::type_identity<T>) {
      if constexpr (std::is_same_v<T, std::string_view>) {
        for (size_t row = first; row < first + rows; ++row) bytes += column.IsNull(row) ? 0 : column.Get<T>(row).size();
      }
    });
  }
  return static_cast<int64_t>(bytes);
}

}  // namespace

uint64_t QueryMemoryLimit(const Options& config) {
  static const uint64_t kDefault = TotalMemory() / 2;
  return config.Bytes(kMaxQueryMemory).value_or(kDefault);
}

int64_t BytesOf(const Chunk& rows) {
  int64_t bytes = 0;
  for (const ColumnPtr& column : rows.columns) bytes += BytesOf(*column, 0, rows.rows);
  return bytes;
}

}  // namespace weir
