#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "engine/functions/casts/coercion.h"
#include "engine/functions/casts/failure.h"
#include "engine/functions/casts/scalar_casts.h"
#include "engine/functions/numbers/arithmetic_kernels.h"
#include "engine/functions/numbers/numbers.h"
#include "engine/functions/time/time_arithmetic.h"
#include "engine/functions/vectorise.h"

namespace weir {
namespace {

struct Operator {
  Arithmetic operation;
  const char* symbol;
  const char* lenient;  // The function that gives NULL where this fails, if there is one.
};

constexpr Operator kAdd{Arithmetic::kAdd, "+", "try_add"};
constexpr Operator kSubtract{Arithmetic::kSubtract, "-", "try_subtract"};
constexpr Operator kMultiply{Arithmetic::kMultiply, "*", "try_multiply"};
constexpr Operator kDivide{Arithmetic::kDivide, "/", "try_divide"};
constexpr Operator kIntegralDivide{Arithmetic::kIntegralDivide, "div", nullptr};
constexpr Operator kRemainder{Arithmetic::kRemainder, "%", "try_mod"};
constexpr Operator kPositiveRemainder{Arithmetic::kPositiveRemainder, "pmod", nullptr};

bool IsZero(const Column& column, size_t row) {
  return VisitStorage(column.type(), [&]<class T>(std::type_identity<T>) { return column.Get<T>(row) == T{}; });
}

[[noreturn]] void ReportArithmetic(const Operator& op, const KernelInput& in, size_t row) {
  const std::string sum =
      fmt::format("{} {} {}", ValueInMessage(in.arg(0), row), op.symbol, ValueInMessage(in.arg(1), row));
  const std::string remedy = op.lenient != nullptr ? fmt::format("use {} to get NULL instead", op.lenient) : "";
  if (op.operation >= Arithmetic::kDivide && IsZero(in.arg(1), row)) {
    Fail(op.operation >= Arithmetic::kRemainder ? "REMAINDER_BY_ZERO" : "DIVIDE_BY_ZERO",
         fmt::format("{} divides by zero", sum), remedy.empty() ? "wrap the divisor in nullifzero" : remedy);
  }
  const char* code = in.arg(0).type().Is(TypeId::kDecimal) ? "NUMERIC_VALUE_OUT_OF_RANGE"
                     : in.type.width() < sizeof(int32_t)   ? "BINARY_ARITHMETIC_OVERFLOW"
                                                           : "ARITHMETIC_OVERFLOW";
  Fail(code, fmt::format("{} overflows {}", sum, in.type.ToSql()), remedy);
}

bool IsExactNumber(const Type& type) { return type.IsNumeric() && !type.IsFloating(); }

// Leaves the operands as two decimals of any sizes, or as one primitive type.
void CoerceOperands(Call& call, Arithmetic operation, OnError on_error) {
  const auto cast_each = [&](auto target_of) {
    for (ExprPtr& arg : call.args) arg = Cast(arg, target_of(arg->type), call.session, call.location, on_error);
  };
  const bool any_decimal = call.type(0).Is(TypeId::kDecimal) || call.type(1).Is(TypeId::kDecimal);
  if (any_decimal && IsExactNumber(call.type(0)) && IsExactNumber(call.type(1))) {
    NarrowLiteralOperand(call);
    return cast_each(DecimalFor);
  }
  const bool null_dividend = call.type(0).Is(TypeId::kNull);
  const Type common = UnifyOperands(call, on_error);
  if (!common.IsNumeric() && !common.Is(TypeId::kNull)) call.Mismatch(0, "a number");
  if (common.Is(TypeId::kDecimal) && !(operation == Arithmetic::kDivide && null_dividend)) return;
  if (operation == Arithmetic::kIntegralDivide) {
    if (common.IsFloating()) call.Mismatch(0, "an integer or a decimal");
    call.Expect({TypeId::kBigInt});
  } else if (operation == Arithmetic::kDivide || common.Is(TypeId::kNull)) {
    call.Expect({TypeId::kDouble});
  }
}

ScalarBinder Operation(const Operator& op, OnError on_error = OnError::kFail) {
  return [&op, on_error](Call& call) {
    call.name = op.symbol;
    if (ExprPtr temporal = op.operation < Arithmetic::kRemainder ? BindTimeArithmetic(call, on_error) : nullptr) {
      return temporal;
    }
    CoerceOperands(call, op.operation, on_error);
    const Type& left = call.type(0);
    const Type& right = call.type(1);
    const bool decimal = left.Is(TypeId::kDecimal);
    const Type result = decimal ? DecimalResultType(op.operation, left, right) : left;
    Kernel kernel = decimal ? DecimalArithmetic(op.operation, left, right) : PrimitiveArithmetic(op.operation, left);
    if (on_error == OnError::kNull) {
      call.name = op.lenient;
      return call.Make(result, std::move(kernel));
    }
    return call.Make(result, ReportFailures(std::move(kernel), [&op](const KernelInput& in, size_t row) {
                       ReportArithmetic(op, in, row);
                     }));
  };
}

// Halves the rows until each that fails stands alone.
ColumnPtr NullWhereFailing(const KernelInput& in, std::span<const RowIndex> rows) {
  try {
    return in.lambdas.Run(0, {}, rows);
  } catch (const Error& error) {
    if (error.details().transient) throw;
    if (rows.size() == 1) return Column::Nulls(in.type, 1);
  }
  const size_t half = rows.size() / 2;
  return Concatenate(in.type,
                     std::array{NullWhereFailing(in, rows.first(half)), NullWhereFailing(in, rows.subspan(half))});
}

// As in Spark, unless both operands are numbers, a failure within one of them gives NULL too.
ScalarBinder Lenient(const Operator& op) {
  return [bind = Operation(op, OnError::kNull)](Call& call) {
    const bool numbers = call.type(0).IsNumeric() && call.type(1).IsNumeric();
    const bool plain = std::ranges::all_of(call.args, [](const ExprPtr& arg) { return arg->args.empty(); });
    ExprPtr result = bind(call);
    if (numbers || plain) return result;
    return MakeCall("try", result->type, {MakeLambda({}, result)},
                    [](const KernelInput& in) { return NullWhereFailing(in, AllRows(in.rows)); });
  };
}

template <class T>
Kernel Negating(bool only_negatives) {
  if constexpr (std::is_floating_point_v<T>) {
    return MapRows([only_negatives](T value) { return only_negatives ? std::abs(value) : -value; });
  } else {
    return MapRows([only_negatives](T value) {
      if (value == std::numeric_limits<T>::min()) {
        Fail("ARITHMETIC_OVERFLOW", fmt::format("the opposite of {} overflows its type", static_cast<int64_t>(value)),
             "CAST it to a wider type");
      }
      return only_negatives && value > 0 ? value : static_cast<T>(-value);
    });
  }
}

ScalarBinder Negation(bool only_negatives) {
  return [only_negatives](Call& call) {
    if (ExprPtr temporal = BindTimeArithmetic(call, OnError::kFail)) return temporal;
    const Type type = ExpectNumber(call, 0);
    const auto make = [only_negatives]<class T>(T) { return Negating<T>(only_negatives); };
    if (type.Is(TypeId::kDecimal)) return call.Make(type, make(Int128{}));
    return call.Make(type, type.IsFloating() ? ForFloating(type, make) : ForIntegral(type, make));
  };
}

ExprPtr BindPositive(Call& call) {
  if (ExprPtr temporal = BindTimeArithmetic(call, OnError::kFail)) return temporal;
  ExpectNumber(call, 0);
  return call.args[0];
}

}  // namespace

Type ExpectNumber(Call& call, size_t index) {
  if (call.type(index).Is(TypeId::kString) || call.type(index).Is(TypeId::kNull)) call.Expect(index, TypeId::kDouble);
  if (!call.type(index).IsNumeric()) call.Mismatch(index, "a number");
  return call.type(index);
}

void RegisterArithmetic(FunctionRegistry& functions) {
  functions.Add({"+(expr1, expr2)", "The sum."}, Operation(kAdd));
  functions.Add({"-(expr1, expr2)", "The difference."}, Operation(kSubtract));
  functions.Add({"*(expr1, expr2)", "The product."}, Operation(kMultiply));
  functions.Add({"/(expr1, expr2)", "The quotient, as a DOUBLE unless an operand is a decimal."}, Operation(kDivide));
  functions.Add({"div(expr1, expr2)", "The whole part of the quotient, as a BIGINT."}, Operation(kIntegralDivide));
  functions.Add({"%|mod(expr1, expr2)", "The remainder, with the sign of the dividend."}, Operation(kRemainder));
  functions.Add({"pmod(expr1, expr2)", "The remainder, made positive if the divisor is."},
                Operation(kPositiveRemainder));
  functions.Add({"try_add(expr1, expr2)", "The sum, or NULL on overflow."}, Lenient(kAdd));
  functions.Add({"try_subtract(expr1, expr2)", "The difference, or NULL on overflow."}, Lenient(kSubtract));
  functions.Add({"try_multiply(expr1, expr2)", "The product, or NULL on overflow."}, Lenient(kMultiply));
  functions.Add({"try_divide(dividend, divisor)", "The quotient, or NULL on overflow or for a divisor of zero."},
                Lenient(kDivide));
  functions.Add({"try_mod(dividend, divisor)", "The remainder, or NULL for a divisor of zero."}, Lenient(kRemainder));
  functions.Add({"negative(expr)", "The value with the opposite sign."}, Negation(/*only_negatives=*/false));
  functions.Add({"positive(expr)", "The value itself."}, BindPositive);
  functions.Add({"abs(expr)", "The absolute value."}, Negation(/*only_negatives=*/true));
}

}  // namespace weir
