#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weir::ml {

// A vector of `width` numbers for each row.
struct Vectors {
  size_t width = 0;
  size_t rows = 0;
  std::vector<double> values;
  std::vector<uint32_t> starts;  // Empty if they are dense.

  static Vectors Dense(size_t rows, size_t width);
  static Vectors Sparse(size_t width);
};

}  // namespace weir::ml
