#include "engine/ml/vectors.h"

namespace weir::ml {

Vectors Vectors::Dense(size_t rows, size_t width) {
  return {.width = width, .rows = rows, .values = std::vector<double>(rows * width)};
}

Vectors Vectors::Sparse(size_t width) { return {.width = width, .starts = {0}}; }

}  // namespace weir::ml
