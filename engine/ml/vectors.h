#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace weir::ml {

// One row of Vectors. Dense rows have indices too, so that each loop is written once.
struct VectorView {
  const uint32_t* indices;  // Ascending.
  const double* values;
  size_t size;

  double Dot(const double* dense) const {
    double sum = 0;
    for (size_t i = 0; i < size; ++i) sum += values[i] * dense[indices[i]];
    return sum;
  }
  double SquaredNorm() const {
    double sum = 0;
    for (size_t i = 0; i < size; ++i) sum += values[i] * values[i];
    return sum;
  }
  void AddTo(double* dense, double factor) const {
    for (size_t i = 0; i < size; ++i) dense[indices[i]] += factor * values[i];
  }
};

// A vector of `width` numbers for each row.
struct Vectors {
  static constexpr size_t kMaxWidth = size_t{1} << 24;
  static constexpr size_t kMaxDenseWidth = size_t{1} << 14;

  size_t width = 0;
  size_t rows = 0;
  std::vector<double> values;
  std::vector<uint32_t> indices;  // One for each value; if they are dense, one for each of a row's.
  std::vector<uint32_t> starts;   // Of each row's values, and then their end. Empty if they are dense.
  std::vector<uint8_t> nulls;     // Empty if there are none.

  // Both throw past the limits.
  static Vectors Dense(size_t rows, size_t width);  // Of zeros.
  static Vectors Sparse(size_t width);              // With no rows yet.

  bool dense() const { return starts.empty(); }
  bool IsNull(size_t row) const { return !nulls.empty() && nulls[row] != 0; }
  VectorView operator[](size_t row) const {
    if (dense()) return {indices.data(), values.data() + row * width, width};
    return {indices.data() + starts[row], values.data() + starts[row], starts[row + 1] - starts[row]};
  }
  double* DenseRow(size_t row) { return values.data() + row * width; }

  // Building sparse ones: add a row's values in order, and end it.
  void Add(size_t index, double value) {
    indices.push_back(static_cast<uint32_t>(index));
    values.push_back(value);
  }
  void EndRow() {
    starts.push_back(static_cast<uint32_t>(values.size()));
    ++rows;
  }
  void AddRow(VectorView row);

  Vectors Take(std::span<const uint32_t> wanted) const;
  Vectors Densified() const;
};

using VectorsPtr = std::shared_ptr<const Vectors>;

// Adds a row's product with `weights`, which holds `outputs` numbers for each of its indices, to `scores`.
inline void AddProduct(VectorView row, const double* weights, size_t outputs, double* scores) {
  if (outputs == 1) {
    *scores += row.Dot(weights);
    return;
  }
  for (size_t i = 0; i < row.size; ++i) {
    const double* of_index = weights + row.indices[i] * outputs;
    const double value = row.values[i];
    for (size_t output = 0; output < outputs; ++output) scores[output] += value * of_index[output];
  }
}

// The reverse: adds the row, times each of `factors`, to `sums`, which is laid out as those weights are.
inline void AddOuterProduct(VectorView row, const double* factors, size_t outputs, double* sums) {
  if (outputs == 1) return row.AddTo(sums, *factors);
  for (size_t i = 0; i < row.size; ++i) {
    double* of_index = sums + row.indices[i] * outputs;
    const double value = row.values[i];
    for (size_t output = 0; output < outputs; ++output) of_index[output] += value * factors[output];
  }
}

// A matrix and an offset, which take a vector to `outputs()` scores.
struct LinearMap {
  std::vector<double> weights;  // As AddProduct takes them.
  std::vector<double> intercepts;

  size_t outputs() const { return intercepts.size(); }
  size_t inputs() const { return weights.size() / outputs(); }
  Vectors Apply(const Vectors& features) const;
};

}  // namespace weir::ml
