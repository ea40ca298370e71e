#pragma once

#include "engine/core/column.h"
#include "engine/ml/vectors.h"

// Vectors as SQL values.
namespace weir::ml {

// An array of numbers, or the struct in which Spark stores a vector.
bool IsVectorType(const Type& type);
// Throws unless all have one width. `name` is for messages.
Vectors VectorsOf(const ColumnPtr& column, std::string_view name);
ColumnPtr ArraysOf(const Vectors& vectors);

[[noreturn]] void FailWidth(std::string_view name, size_t width, size_t expected);

}  // namespace weir::ml
