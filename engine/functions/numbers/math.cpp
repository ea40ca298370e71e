#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "engine/functions/casts/scalar_casts.h"
#include "engine/functions/numbers/circle.h"
#include "engine/functions/numbers/numbers.h"
#include "engine/functions/vectorise.h"

namespace weir {
namespace {

// One loop serves them all: the call through a pointer costs little beside what is called.
ScalarBinder OfDouble(double (*function)(double)) {
  return [function](Call& call) {
    call.Expect({TypeId::kDouble});
    return call.Make(TypeId::kDouble, MapRows([function](double x) { return function(x); }));
  };
}

ScalarBinder Circular(void (*replace)(std::span<double>), bool inverted = false) {
  return [=](Call& call) {
    call.Expect({TypeId::kDouble});
    return call.Make(TypeId::kDouble, [=](const KernelInput& in) {
      const MutableColumnPtr result = NullPropagatingResult(in);
      const std::span<double> values(result->mutable_values<double>(), in.rows);
      std::copy_n(Flatten(in.args[0])->values<double>(), in.rows, values.begin());
      replace(values);
      if (inverted) std::ranges::transform(values, values.begin(), [](double value) { return 1 / value; });
      return result;
    });
  };
}

// NULL from `asymptote` down.
ScalarBinder Logarithm(double (*function)(double), double asymptote = 0) {
  return [function, asymptote](Call& call) {
    call.Expect({TypeId::kDouble});
    return call.Make(TypeId::kDouble, MapRows([function, asymptote](double x) {
                       return x <= asymptote ? std::nullopt : std::optional(function(x));
                     }));
  };
}

std::optional<double> LogToBase(double base, double x) {
  return base <= 0 || x <= 0 ? std::nullopt : std::optional(std::log(x) / std::log(base));
}

ExprPtr BindLog(Call& call) {
  return call.args.size() == 1 ? call.Invoke("ln", call.args) : Vectorise<LogToBase>()(call);
}

// C, unlike Java, gives 1 for 1 to the power NaN and for either unit to an infinite power.
double Power(double base, double exponent) {
  return std::abs(base) == 1 && !std::isfinite(exponent) ? std::nan("") : std::pow(base, exponent);
}

// Adding zero turns -0.0 into 0.0.
double Atan2(double y, double x) { return std::atan2(y + 0.0, x + 0.0); }

// Java's result may be a bit off the nearest, since it splits the squares in this way.
double Hypot(double x, double y) {
  const double a = std::max(std::abs(x), std::abs(y));
  const double b = std::min(std::abs(x), std::abs(y));
  if (!(a < 0x1p500 && b > 0x1p-500) || a > b * 0x1p60 || std::isnan(x + y)) return std::hypot(x, y);
  const auto upper_half = [](double value) {
    return std::bit_cast<double>(std::bit_cast<uint64_t>(value) >> 32 << 32);
  };
  if (a - b > b) return std::sqrt(upper_half(a) * upper_half(a) + (b * b + (a - upper_half(a)) * (a + upper_half(a))));
  const double twice = upper_half(2 * a);
  return std::sqrt(twice * upper_half(b) + ((a - b) * (a - b) + (twice * (b - upper_half(b)) + (2 * a - twice) * b)));
}

// By the textbook formula, as in Spark, except where the square would overflow.
double Asinh(double x) {
  const double square = x * x;
  return std::isinf(square) ? std::asinh(x) : std::copysign(std::log(std::abs(x) + std::sqrt(square + 1)), x);
}

std::optional<int64_t> Factorial(int32_t n) {
  constexpr int32_t kLargest = 20;  // The next would overflow BIGINT.
  static constexpr auto kProducts = [] {
    std::array<int64_t, kLargest + 1> products{1};
    for (int32_t k = 1; k <= kLargest; ++k) products[k] = products[k - 1] * k;
    return products;
  }();
  return n < 0 || n > kLargest ? std::nullopt : std::optional(kProducts[n]);
}

// An interval as its number of months or microseconds.
ExprPtr StoredCount(const ExprPtr& interval) {
  const Type count = interval->type.Is(TypeId::kYearMonthInterval) ? TypeId::kInt : TypeId::kBigInt;
  return MakeCall("stored count", count, {interval}, [](const KernelInput& in) { return Retype(in.args[0], in.type); });
}

ExprPtr BindSignum(Call& call) {
  if (call.type(0).IsAnsiInterval()) call.args[0] = StoredCount(call.args[0]);
  return OfDouble([](double x) { return std::abs(x) > 0 ? std::copysign(1.0, x) : x; })(call);
}

std::optional<int64_t> WidthBucket(double value, double first, double last, int64_t buckets) {
  if (buckets <= 0 || buckets == INT64_MAX || std::isnan(value) || first == last || !std::isfinite(first) ||
      !std::isfinite(last)) {
    return std::nullopt;
  }
  if (first < last ? value < first : value > first) return 0;
  if (first < last ? value >= last : value <= last) return buckets + 1;
  const int64_t before = SaturateToInt64(static_cast<double>(buckets) * (value - first) / (last - first));
  return std::min(before, buckets) + 1;
}

ExprPtr BindWidthBucket(Call& call) {
  if (const Type value = call.type(0); value.IsAnsiInterval()) {
    for (const size_t i : {0, 1, 2}) {
      call.Expect(i, value.id());
      call.args[i] = StoredCount(call.args[i]);
    }
  }
  return Vectorise<WidthBucket>()(call);
}

void RegisterPowers(FunctionRegistry& functions) {
  functions.Add({"e()", "Euler's number."}, [](Call&) { return Literal(TypeId::kDouble, std::numbers::e); });
  functions.Add({"sqrt(expr)", "The square root."}, OfDouble(std::sqrt));
  functions.Add({"cbrt(expr)", "The cube root."}, OfDouble(std::cbrt));
  functions.Add({"exp(expr)", "e to this power."}, OfDouble(std::exp));
  functions.Add({"expm1(expr)", "e to this power, less 1."}, OfDouble(std::expm1));
  functions.Add({"pow|power(expr1, expr2)", "The first number to the power of the second."}, Vectorise<Power>());
  functions.Add({"hypot(expr1, expr2)", "The square root of the sum of their squares."}, Vectorise<Hypot>());
  functions.Add({"ln(expr)", "The natural logarithm; NULL unless the number is positive."}, Logarithm(std::log));
  functions.Add({"log(base[, expr])", "The logarithm to a base, or of one number, the natural logarithm."}, BindLog);
  functions.Add({"log10(expr)", "The logarithm to base 10."}, Logarithm(std::log10));
  functions.Add({"log2(expr)", "The logarithm to base 2."},
                Logarithm([](double x) { return std::log(x) / std::numbers::ln2; }));
  functions.Add({"log1p(expr)", "The natural logarithm of 1 more than the number."}, Logarithm(std::log1p, -1));
}

void RegisterTrigonometry(FunctionRegistry& functions) {
  using std::numbers::pi;
  functions.Add({"pi()", "The number pi."}, [](Call&) { return Literal(TypeId::kDouble, pi); });
  functions.Add({"degrees(expr)", "Radians in degrees."}, OfDouble([](double x) { return x * (180 / pi); }));
  functions.Add({"radians(expr)", "Degrees in radians."}, OfDouble([](double x) { return x * (pi / 180); }));
  functions.Add({"sin(expr)", "The sine."}, Circular(TakeSines));
  functions.Add({"cos(expr)", "The cosine."}, Circular(TakeCosines));
  functions.Add({"tan(expr)", "The tangent."}, Circular(TakeTangents));
  functions.Add({"csc(expr)", "The cosecant."}, Circular(TakeSines, /*inverted=*/true));
  functions.Add({"sec(expr)", "The secant."}, Circular(TakeCosines, /*inverted=*/true));
  functions.Add({"cot(expr)", "The cotangent."}, Circular(TakeTangents, /*inverted=*/true));
  functions.Add({"asin(expr)", "The inverse sine."}, OfDouble(std::asin));
  functions.Add({"acos(expr)", "The inverse cosine."}, OfDouble(std::acos));
  functions.Add({"atan(expr)", "The inverse tangent."}, OfDouble(std::atan));
  functions.Add({"atan2(exprY, exprX)", "The angle from the x axis to a point."}, Vectorise<Atan2>());
  functions.Add({"sinh(expr)", "The hyperbolic sine."}, OfDouble(std::sinh));
  functions.Add({"cosh(expr)", "The hyperbolic cosine."}, OfDouble(std::cosh));
  functions.Add({"tanh(expr)", "The hyperbolic tangent."}, OfDouble(std::tanh));
  functions.Add({"asinh(expr)", "The inverse hyperbolic sine."}, OfDouble(Asinh));
  functions.Add({"acosh(expr)", "The inverse hyperbolic cosine."}, OfDouble(std::acosh));
  functions.Add({"atanh(expr)", "The inverse hyperbolic tangent."}, OfDouble(std::atanh));
}

}  // namespace

void RegisterMath(FunctionRegistry& functions) {
  RegisterPowers(functions);
  RegisterTrigonometry(functions);
  functions.Add({"rint(expr)", "The nearest whole DOUBLE; of two, the even one."}, OfDouble(std::rint));
  functions.Add({"sign|signum(expr)", "-1.0, 0.0 or 1.0, by the sign of a number or interval."}, BindSignum);
  functions.Add({"factorial(expr)", "The factorial of 0 to 20, else NULL."}, Vectorise<Factorial>());
  functions.Add({"width_bucket(value, min_value, max_value, num_bucket)",
                 "Which of several equal buckets, from 1, holds the value."},
                BindWidthBucket);
}

}  // namespace weir
