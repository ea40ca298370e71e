#pragma once

#include "engine/values/number_text.h"

namespace weir {

// As WriteDecimal, but as Java's BigDecimal.toString, which gives very small numbers an exponent.
inline char* WriteBigDecimal(char* to, Int128 unscaled, int scale) {
  constexpr int kLeastPlainExponent = -6;
  if (scale <= -kLeastPlainExponent) return WriteDecimal(to, unscaled, scale);
  const int digits = static_cast<int>(WriteDecimal(to, unscaled < 0 ? -unscaled : unscaled, 0) - to);
  const int exponent = digits - 1 - scale;
  if (exponent >= kLeastPlainExponent) return WriteDecimal(to, unscaled, scale);
  to = WriteDecimal(to, unscaled, digits - 1);
  *to++ = 'E';
  return WriteInteger(to, exponent);
}

}  // namespace weir
