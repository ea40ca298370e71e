#pragma once

#include <span>

namespace weir::ml {

// How many of `sorted` pass `test`, which those at its start do. It does not branch on the test, which is
// unpredictable.
template <class Test>
size_t CountLeading(std::span<const double> sorted, Test test) {
  if (sorted.empty()) return 0;
  const double* first = sorted.data();
  for (size_t size = sorted.size(); size > 1; size -= size / 2) first += size / 2 * test(first[size / 2 - 1]);
  return first - sorted.data() + test(*first);
}

// The number of the first threshold that `value` does not exceed, or else their count, as for NaN.
inline size_t BinOf(std::span<const double> thresholds, double value) {
  return CountLeading(thresholds, [value](double threshold) { return !(value <= threshold); });
}

}  // namespace weir::ml
