#include "engine/sql/binder/statement.h"

#include "engine/core/text.h"
#include "engine/sql/binder/query_binder.h"

namespace weir::sql {

Statement::Statement(const Catalog& catalog)
    : catalog_(catalog), parse_context_{catalog.session, catalog.parameters, [this](const Node& node) {
                                          const ColumnPtr text =
                                              QueryBinder(*this).Constant(node, "IDENTIFIER", TypeId::kString);
                                          return std::string(text->Get<std::string_view>(0));
                                        }} {}

bool Statement::SameName(std::string_view a, std::string_view b) const {
  return session().case_sensitive ? a == b : EqualsIgnoringCase(a, b);
}

ExprPtr Statement::Invoke(std::string_view function, std::vector<ExprPtr> args, const Location& location) const {
  return BindScalar(function, std::move(args), session(), location);
}

template <class T>
const Statement::Extent& Statement::Measure(const std::shared_ptr<const T>& tree,
                                            std::vector<std::shared_ptr<const T>> T::*children) {
  if (const auto known = extents_.find(tree.get()); known != extents_.end()) return known->second;
  if constexpr (std::is_same_v<T, Plan>) CountColumns(tree->output.size(), tree->location);
  Extent extent{.owner = tree};
  for (const auto& child : (*tree).*children) {
    const Extent& below = Measure(child, children);
    extent.height = std::max(extent.height, below.height + 1);
    extent.size = std::min<size_t>(extent.size + below.size, UINT32_MAX);
  }
  return extents_[tree.get()] = std::move(extent);
}

void Statement::CheckSize(const ExprPtr& expr, const Location& location) {
  if (expr->args.empty()) return;
  const Extent& extent = Measure(expr, &Expr::args);
  kExpressionHeight.Check(extent.height, location);
  kExpressionSize.Check(extent.size, location);
}

void Statement::CheckSize(const PlanPtr& plan, const Location& location) {
  const Extent& extent = Measure(plan, &Plan::inputs);
  kPlanHeight.Check(extent.height, location);
  kPlanSize.Check(extent.size, location);
}

Descent Statement::Descend(const Location& location) {
  kBoundTerms.Check(++steps_, location);
  return {depth_, kBindingDepth, location};
}

}  // namespace weir::sql
