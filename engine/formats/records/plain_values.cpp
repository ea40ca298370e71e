#include "engine/formats/records/plain_values.h"

#include <fast_float/fast_float.h>

namespace weir {

// The step of fast_float's parser that follows the reading of the digits.
bool PlainNumber::FindNearestDouble(uint64_t digits, size_t scale, double& value) {
  const fast_float::adjusted_mantissa parts =
      fast_float::compute_float<fast_float::binary_format<double>>(-static_cast<int64_t>(scale), digits);
  if (parts.power2 < 0) return false;  // Too near to halfway to tell.
  fast_float::to_float(/*negative=*/false, parts, value);
  return true;
}

}  // namespace weir
