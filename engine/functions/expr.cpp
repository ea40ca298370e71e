#include "engine/functions/expr.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <atomic>

#include "engine/core/row_codec.h"

namespace weir {
namespace {

ExprPtr Make(Expr expr) { return std::make_shared<const Expr>(std::move(expr)); }

ExprPtr MakeLogical(ExprKind kind, std::vector<ExprPtr> args) {
  if (args.empty()) return BooleanLiteral(kind == ExprKind::kAnd);
  return args.size() == 1 ? args[0] : Make({.kind = kind, .type = TypeId::kBoolean, .args = std::move(args)});
}

bool SameLiteral(const Column& a, const Column& b) {
  Buffer x;
  Buffer y;
  EncodeValue(a, 0, Encoding::kExact, x);
  EncodeValue(b, 0, Encoding::kExact, y);
  return x.view() == y.view();
}

// Two lambdas are the same if their bodies are, once they name their parameters alike.
bool SameLambda(const Expr& a, const Expr& b) {
  const ExprPtr renamed = Rewrite(b.args.back(), [&](const ExprPtr& part) -> ExprPtr {
    for (size_t i = 0; part->kind == ExprKind::kColumn && i + 1 < b.args.size(); ++i) {
      if (part->column == b.args[i]->column) return a.args[i];
    }
    return nullptr;
  });
  return SameExpr(*a.args.back(), *renamed);
}

// A lambda's parameters count as seen, so they are never found.
void CollectColumns(const Expr& expr, absl::flat_hash_set<ColumnId>& seen, std::vector<ColumnId>& found) {
  if (expr.kind == ExprKind::kColumn && seen.insert(expr.column).second) found.push_back(expr.column);
  for (size_t i = 0; expr.kind == ExprKind::kLambda && i + 1 < expr.args.size(); ++i) seen.insert(expr.args[i]->column);
  for (const ExprPtr& arg : expr.args) CollectColumns(*arg, seen, found);
}

}  // namespace

ColumnId NewColumnId() {
  static std::atomic<uint64_t> last;
  return ColumnId{++last};
}

ExprPtr ColumnRef(ColumnId id, Type type, std::string name) {
  return Make({.kind = ExprKind::kColumn, .type = std::move(type), .name = std::move(name), .column = id});
}

ExprPtr Literal(ColumnPtr value) {
  const Type type = value->type();
  return Make({.type = type, .literal = std::move(value)});
}
ExprPtr NullLiteral(const Type& type) { return Literal(Column::Nulls(type, 1)); }
ExprPtr BooleanLiteral(bool value) { return Literal(TypeId::kBoolean, value); }
ExprPtr IntLiteral(int32_t value) { return Literal(TypeId::kInt, value); }
ExprPtr StringLiteral(std::string_view value) { return Literal(TypeId::kString, value); }

ExprPtr MakeCall(std::string name, Type type, std::vector<ExprPtr> args, Kernel kernel, Location location,
                 Volatility volatility) {
  return Make({.kind = ExprKind::kCall,
               .type = std::move(type),
               .args = std::move(args),
               .name = std::move(name),
               .kernel = std::move(kernel),
               .volatility = volatility,
               .location = std::move(location)});
}

ExprPtr MakeField(ExprPtr structure, size_t index) {
  const Field field = structure->type.fields().at(index);
  return Make({.kind = ExprKind::kField,
               .type = field.type,
               .args = {std::move(structure)},
               .name = field.name,
               .field = index});
}

ExprPtr MakeStruct(std::vector<std::string> names, std::vector<ExprPtr> values) {
  std::vector<Field> fields;
  for (size_t i = 0; i < values.size(); ++i) fields.push_back({std::move(names[i]), values[i]->type});
  return MakeCall("struct", Type::Struct(std::move(fields)), std::move(values), [](const KernelInput& in) {
    return Column::MakeStruct(in.type, {in.args.begin(), in.args.end()}, in.rows);
  });
}

ExprPtr MakeCase(std::vector<ExprPtr> args) {
  Require(args.size() % 2 == 1, "CASE has pairs of conditions and values, then an ELSE");
  const Type type = args.back()->type;
  return Make({.kind = ExprKind::kCase, .type = type, .args = std::move(args)});
}

ExprPtr MakeCoalesce(std::vector<ExprPtr> args) {
  const Type type = args.at(0)->type;
  return Make({.kind = ExprKind::kCoalesce, .type = type, .args = std::move(args)});
}

ExprPtr MakeAnd(std::vector<ExprPtr> args) { return MakeLogical(ExprKind::kAnd, std::move(args)); }
ExprPtr MakeOr(std::vector<ExprPtr> args) { return MakeLogical(ExprKind::kOr, std::move(args)); }

ExprPtr MakeLambda(std::vector<ExprPtr> parameters, ExprPtr body) {
  parameters.push_back(std::move(body));
  const Type type = parameters.back()->type;
  return Make({.kind = ExprKind::kLambda, .type = type, .args = std::move(parameters)});
}

ExprPtr WithArgs(const Expr& expr, std::vector<ExprPtr> args) {
  Expr copy = expr;
  copy.args = std::move(args);
  return Make(std::move(copy));
}

bool SameExpr(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.kind != b.kind || a.args.size() != b.args.size() || a.field != b.field) return false;
  if (a.kind == ExprKind::kColumn) return a.column == b.column;
  if (a.type != b.type || a.volatility == Volatility::kPerRow) return false;
  if (a.kind == ExprKind::kLiteral) return SameLiteral(*a.literal, *b.literal);
  if (a.kind == ExprKind::kLambda) return SameLambda(a, b);
  return a.name == b.name &&
         std::ranges::equal(a.args, b.args, [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); });
}

Volatility VolatilityOf(const Expr& expr) {
  Volatility greatest = expr.volatility;
  for (const ExprPtr& arg : expr.args) greatest = std::max(greatest, VolatilityOf(*arg));
  return greatest;
}

std::vector<ColumnId> ColumnsOf(const Expr& expr) {
  std::vector<ColumnId> found;
  absl::flat_hash_set<ColumnId> seen;
  CollectColumns(expr, seen, found);
  return found;
}

bool IsFoldable(const Expr& expr) { return ColumnsOf(expr).empty() && VolatilityOf(expr) == Volatility::kPure; }

std::vector<ExprPtr> Conjuncts(const ExprPtr& condition) {
  if (condition->kind != ExprKind::kAnd) return {condition};
  std::vector<ExprPtr> terms;
  for (const ExprPtr& arg : condition->args) std::ranges::move(Conjuncts(arg), std::back_inserter(terms));
  return terms;
}

ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  if (ExprPtr replaced = replace(expr)) return replaced;
  std::vector<ExprPtr> args;
  args.reserve(expr->args.size());
  for (const ExprPtr& arg : expr->args) args.push_back(Rewrite(arg, replace));
  return args == expr->args ? expr : WithArgs(*expr, std::move(args));
}

}  // namespace weir
