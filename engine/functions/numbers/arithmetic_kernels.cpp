#include "engine/functions/numbers/arithmetic_kernels.h"

#include <algorithm>
#include <cmath>

#include "engine/functions/casts/scalar_casts.h"
#include "engine/functions/vectorise.h"
#include "engine/values/decimal.h"

namespace weir {
namespace {

// As std::fmod, which works a bit at a time. One fused step is exact while a double can hold the whole quotient.
double FloatingRemainder(double a, double b) {
  const double dividend = std::abs(a);
  const double divisor = std::abs(b);
  if (dividend < divisor) return a;
  const double quotient = dividend / divisor;
  if (!(quotient < 0x1p52)) return std::fmod(a, b);
  const double rest = std::fma(static_cast<double>(-static_cast<int64_t>(quotient)), divisor, dividend);
  return std::copysign(rest < 0 ? rest + divisor : rest, a);  // The quotient may have been rounded up.
}

// The divisor of these two is not zero.
template <class T>
T Remainder(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(FloatingRemainder(a, b));
  } else {
    return static_cast<T>(b == -1 ? 0 : a % b);
  }
}

template <class T>
T PositiveRemainder(T a, T b) {
  const T remainder = Remainder(a, b);
  if constexpr (std::is_floating_point_v<T>) {
    return remainder < 0 ? Remainder(remainder + b, b) : remainder;
  } else {
    if (b > 0) return static_cast<T>(remainder + (remainder < 0 ? b : 0));
    using Promoted = decltype(a + b);
    Promoted sum = 0;
    __builtin_add_overflow(remainder, b, &sum);  // It wraps round, as in Spark.
    return remainder < 0 ? static_cast<T>(sum % b) : remainder;
  }
}

template <class T, Arithmetic kOperation>
auto Combine(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return kOperation == Arithmetic::kAdd ? a + b : kOperation == Arithmetic::kSubtract ? a - b : a * b;
  } else {
    T result = 0;
    const bool overflow = kOperation == Arithmetic::kAdd        ? __builtin_add_overflow(a, b, &result)
                          : kOperation == Arithmetic::kSubtract ? __builtin_sub_overflow(a, b, &result)
                                                                : __builtin_mul_overflow(a, b, &result);
    return overflow ? std::nullopt : std::optional(result);
  }
}

template <class T>
Kernel SameTypeArithmetic(Arithmetic operation) {
  switch (operation) {
    case Arithmetic::kAdd:
      return MapRows([](T a, T b) { return Combine<T, Arithmetic::kAdd>(a, b); });
    case Arithmetic::kSubtract:
      return MapRows([](T a, T b) { return Combine<T, Arithmetic::kSubtract>(a, b); });
    case Arithmetic::kMultiply:
      return MapRows([](T a, T b) { return Combine<T, Arithmetic::kMultiply>(a, b); });
    case Arithmetic::kRemainder:
      return MapRows([](T a, T b) { return b == 0 ? std::nullopt : std::optional(Remainder(a, b)); });
    default:
      return MapRows([](T a, T b) { return b == 0 ? std::nullopt : std::optional(PositiveRemainder(a, b)); });
  }
}

// The precision and scale that hold every result, which may be past 38.
struct ExactDigits {
  int precision;
  int scale;
};

constexpr int kLeastAdjustedScale = 6;

ExactDigits ExactResult(Arithmetic operation, const Type& left, const Type& right) {
  const int left_whole = left.precision() - left.scale();
  const int right_whole = right.precision() - right.scale();
  const int scale = std::max(left.scale(), right.scale());
  switch (operation) {
    case Arithmetic::kAdd:
    case Arithmetic::kSubtract:
      return {std::max(left_whole, right_whole) + scale + 1, scale};
    case Arithmetic::kMultiply:
      return {left.precision() + right.precision() + 1, left.scale() + right.scale()};
    case Arithmetic::kDivide: {
      const int quotient_scale = std::max(kLeastAdjustedScale, left.scale() + right.precision() + 1);
      return {left_whole + right.scale() + quotient_scale, quotient_scale};
    }
    default:
      return {std::min(left_whole, right_whole) + scale, scale};
  }
}

Kernel DecimalSum(Int128 sign, int a_scale, int b_scale, const Type& result, bool always_fits) {
  if (!always_fits) {
    return MapRows([=](Int128 a, Int128 b) { return AddDecimals(a, a_scale, sign * b, b_scale, result); });
  }
  const Int128 a_factor = PowerOfTen(result.scale() - a_scale);
  const Int128 b_factor = sign * PowerOfTen(result.scale() - b_scale);
  return MapRows([=](Int128 a, Int128 b) { return a * a_factor + b * b_factor; });
}

Kernel DecimalPositiveRemainder(int a_scale, int b_scale, const Type& result) {
  return MapRows([=](Int128 a, Int128 b) {
    const std::optional<Int128> remainder = DecimalRemainder(a, a_scale, b, b_scale);
    return remainder && *remainder < 0 && b > 0 ? AddDecimals(*remainder, result.scale(), b, b_scale, result)
                                                : remainder;
  });
}

}  // namespace

Kernel PrimitiveArithmetic(Arithmetic operation, const Type& type) {
  if (operation == Arithmetic::kDivide) {
    return MapRows([](double a, double b) { return b == 0 ? std::nullopt : std::optional(a / b); });
  }
  if (operation == Arithmetic::kIntegralDivide) {
    return MapRows([](int64_t a, int64_t b) {
      return b == 0 || (a == INT64_MIN && b == -1) ? std::nullopt : std::optional(a / b);
    });
  }
  const auto make = [operation]<class T>(T) { return SameTypeArithmetic<T>(operation); };
  return type.IsFloating() ? ForFloating(type, make) : ForIntegral(type, make);
}

Type DecimalResultType(Arithmetic operation, const Type& left, const Type& right) {
  if (operation == Arithmetic::kIntegralDivide) return TypeId::kBigInt;
  const auto [precision, scale] = ExactResult(operation, left, right);
  if (precision <= Type::kMaxPrecision) return Type::Decimal(precision, scale);
  // The whole digits are kept at the cost of the scale, down to six.
  const int room = Type::kMaxPrecision - (precision - scale);
  return Type::Decimal(Type::kMaxPrecision, std::max(room, std::min(scale, kLeastAdjustedScale)));
}

Kernel DecimalArithmetic(Arithmetic operation, const Type& left, const Type& right) {
  const Type result = DecimalResultType(operation, left, right);
  const bool always_fits = ExactResult(operation, left, right).precision <= Type::kMaxPrecision;
  const int a_scale = left.scale();
  const int b_scale = right.scale();
  switch (operation) {
    case Arithmetic::kAdd:
    case Arithmetic::kSubtract:
      return DecimalSum(operation == Arithmetic::kAdd ? 1 : -1, a_scale, b_scale, result, always_fits);
    case Arithmetic::kMultiply:
      if (always_fits) return MapRows([](Int128 a, Int128 b) { return a * b; });
      return MapRows([=](Int128 a, Int128 b) { return MultiplyDecimals(a, a_scale, b, b_scale, result); });
    case Arithmetic::kDivide:
      return MapRows([=](Int128 a, Int128 b) { return DivideDecimals(a, a_scale, b, b_scale, result); });
    case Arithmetic::kIntegralDivide:
      return MapRows([=](Int128 a, Int128 b) {
        // Spark keeps the low 64 bits.
        const std::optional<Int128> quotient = DecimalQuotient(a, a_scale, b, b_scale);
        return quotient ? std::optional(static_cast<int64_t>(*quotient)) : std::nullopt;
      });
    case Arithmetic::kRemainder:
      return MapRows([=](Int128 a, Int128 b) { return DecimalRemainder(a, a_scale, b, b_scale); });
    default:
      return DecimalPositiveRemainder(a_scale, b_scale, result);
  }
}

}  // namespace weir
