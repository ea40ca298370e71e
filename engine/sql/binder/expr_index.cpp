#include "engine/sql/binder/expr_index.h"

#include <array>

#include "engine/core/row_codec.h"

namespace weir::sql {

std::span<const size_t> ExprIndex::Candidates(std::span<const ExprPtr> exprs) const {
  const auto found = numbers_.empty() ? numbers_.end() : numbers_.find(Hash(exprs));
  return found == numbers_.end() ? std::span<const size_t>() : found->second;
}

uint64_t ExprIndex::Hash(std::span<const ExprPtr> exprs) {
  uint64_t sum = 0;
  for (const ExprPtr& expr : exprs) {
    if (!expr || expr->kind == ExprKind::kLambda) continue;  // Equal lambdas differ in their parameters.
    Buffer bytes;
    bytes.AppendFixed(std::array{Hash(expr->args), uint64_t{expr->field}});
    if (expr->kind == ExprKind::kColumn) bytes.AppendFixed(expr->column);
    if (expr->kind == ExprKind::kCall) bytes.Append(expr->name);
    if (expr->kind == ExprKind::kLiteral && !expr->type.IsNested())
      EncodeValue(*expr->literal, 0, Encoding::kExact, bytes);
    sum += HashBytes(bytes.view());
  }
  return sum;
}

}  // namespace weir::sql
