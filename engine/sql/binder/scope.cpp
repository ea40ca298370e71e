#include "engine/sql/binder/scope.h"

#include <algorithm>

#include "engine/core/text.h"

namespace weir::sql {
namespace {

std::string QualifiedName(const ScopeColumn& column) {
  return column.table.empty() ? column.attribute.name : column.table + "." + column.attribute.name;
}

}  // namespace

Rows Rows::Of(PlanPtr plan, const std::string& table) {
  Rows rows{std::move(plan)};
  for (const Attribute& attribute : rows.plan->output) rows.scope.push_back({table, attribute});
  return rows;
}

Attributes Rows::columns() const {
  Attributes visible;
  for (const ScopeColumn& column : scope) {
    if (!column.hidden) visible.push_back(column.attribute);
  }
  return visible;
}

std::string Rows::TableOf(const Expr& value, const std::string& name) const {
  for (const ScopeColumn& column : scope) {
    if (column.attribute.id == value.column && EqualsIgnoringCase(column.attribute.name, name)) return column.table;
  }
  return "";
}

PlanPtr Rows::ToPlan() const {
  const Attributes visible = columns();
  const auto same = [](const Attribute& a, const Attribute& b) { return a.id == b.id && a.name == b.name; };
  if (std::ranges::equal(visible, plan->output, same)) return plan;
  const Exprs refs = Refs(visible);
  return MakePlan(plan::Project{refs}, {plan}, NewAttributes(refs));
}

std::optional<NameMatch> Rows::Find(const Names& name, const Statement& statement, const Location& location) const {
  statement.CountComparisons(scope.size(), location);
  const auto hides_metadata = [&](const ScopeColumn& column) {
    return !column.hidden && statement.SameName(column.attribute.name, name[0]);
  };
  for (size_t parts = std::min<size_t>(name.size(), 2); parts > 0; --parts) {
    const ScopeColumn* found = nullptr;
    for (const ScopeColumn& column : scope) {
      const bool reachable = parts == 2
                                 ? statement.SameName(column.table, name[0])
                                 : !column.hidden || (column.metadata && std::ranges::none_of(scope, hides_metadata));
      if (!reachable || !statement.SameName(column.attribute.name, name[parts - 1])) continue;
      if (found != nullptr && found->attribute.id != column.attribute.id) {
        FailAt(location, "AMBIGUOUS_REFERENCE",
               fmt::format("`{}` could be `{}` or `{}`", name[parts - 1], QualifiedName(*found), QualifiedName(column)),
               "put its table's name before it, or give one of them an alias");
      }
      found = &column;
    }
    if (found == nullptr) continue;
    Expr reference = *found->attribute.Ref();
    reference.location = location;
    return NameMatch{std::make_shared<const Expr>(std::move(reference)), parts, found->table};
  }
  return std::nullopt;
}

Attribute Rows::Require(const Names& name, const Statement& statement, const Location& location) const {
  const std::optional<NameMatch> match = Find(name, statement, location);
  if (!match || match->parts != name.size()) Unresolved(name, location);
  return {match->value->column, match->value->name, match->value->type};
}

void Rows::Unresolved(const Names& name, const Location& location, Names other_names) const {
  for (const ScopeColumn& column : scope) {
    other_names.push_back(name.size() > 1 ? QualifiedName(column) : column.attribute.name);
  }
  const std::string written = JoinText(name, ".");
  FailAt(location, other_names.empty() ? "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION" : "UNRESOLVED_COLUMN.WITH_SUGGESTION",
         fmt::format("there is no column `{}`", written), SuggestName(written, other_names));
}

}  // namespace weir::sql
