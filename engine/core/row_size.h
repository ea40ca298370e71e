#pragma once

#include <absl/functional/function_ref.h>

#include "engine/core/chunk.h"

// Rows share their strings and arrays, so a small chunk may be huge once each value is written out.
namespace weir {

// The most that one row may take: to compute, and written out.
inline constexpr size_t kMaxRowBytes = size_t{1} << 30;

[[noreturn]] void FailRowTooLarge();
// Throws if one column cannot hold that many elements.
void CheckElementCount(size_t count);

// What some rows would take if nothing were shared. It stops counting, and so is quick, once that is over `most`.
size_t UnsharedBytes(const Column& column, size_t first, size_t rows, size_t most);

// Gives the rows in order, in slices that take a few megabytes written out, or else are one row.
void ForEachSmallSlice(const Chunk& chunk, absl::FunctionRef<void(const Chunk&)> use);

}  // namespace weir
