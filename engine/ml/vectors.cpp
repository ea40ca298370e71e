#include "engine/ml/vectors.h"

#include <algorithm>
#include <numeric>

#include "engine/core/allowance.h"
#include "engine/core/error.h"

namespace weir::ml {
namespace {

constexpr size_t kNarrow = 16;  // Vectors no wider than this take about what their columns do.

void RequireWidth(size_t width, size_t most, std::string_view kind) {
  if (width <= most) return;
  Fail("VECTOR_TOO_WIDE", fmt::format("a {} vector would have {} features, and the limit is {}", kind, width, most),
       "use fewer features; a sparse vector becomes dense in MinMaxScaler, with `withMean`, and as a result");
}

}  // namespace

Vectors Vectors::Dense(size_t rows, size_t width) {
  RequireWidth(width, kMaxDenseWidth, "dense");
  if (width > kNarrow) RequireFreeMemory(rows * width * sizeof(double));
  Vectors vectors{.width = width, .rows = rows};
  vectors.values.resize(rows * width);
  vectors.indices.resize(width);
  std::iota(vectors.indices.begin(), vectors.indices.end(), 0);
  return vectors;
}

Vectors Vectors::Sparse(size_t width) {
  RequireWidth(width, kMaxWidth, "sparse");
  return {.width = width, .starts = {0}};
}

void Vectors::AddRow(VectorView row) {
  indices.insert(indices.end(), row.indices, row.indices + row.size);
  values.insert(values.end(), row.values, row.values + row.size);
  EndRow();
}

Vectors Vectors::Take(std::span<const uint32_t> wanted) const {
  Vectors taken = dense() ? Dense(wanted.size(), width) : Sparse(width);
  for (size_t i = 0; i < wanted.size(); ++i) {
    const VectorView row = (*this)[wanted[i]];
    if (dense()) {
      std::copy_n(row.values, width, taken.DenseRow(i));
    } else {
      taken.AddRow(row);
    }
    if (!nulls.empty()) taken.nulls.push_back(nulls[wanted[i]]);
  }
  return taken;
}

Vectors Vectors::Densified() const {
  if (dense()) return *this;
  Vectors result = Dense(rows, width);
  for (size_t row = 0; row < rows; ++row) (*this)[row].AddTo(result.DenseRow(row), 1);
  result.nulls = nulls;
  return result;
}

Vectors LinearMap::Apply(const Vectors& features) const {
  const size_t count = outputs();
  Vectors scores = Vectors::Dense(features.rows, count);
  for (size_t row = 0; row < features.rows; ++row) {
    double* of_row = scores.DenseRow(row);
    AddProduct(features[row], weights.data(), count, of_row);
    for (size_t output = 0; output < count; ++output) of_row[output] += intercepts[output];
  }
  return scores;
}

}  // namespace weir::ml
