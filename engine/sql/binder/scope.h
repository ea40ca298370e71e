#pragma once

#include "engine/sql/binder/plan_building.h"
#include "engine/sql/binder/statement.h"

namespace weir::sql {

// A column as SQL can name it.
struct ScopeColumn {
  std::string table;
  Attribute attribute;
  bool hidden = false;    // Seen only under its table's name, as is each side's key after JOIN ... USING.
  bool metadata = false;  // Hidden, and in no `*`, but also found by its bare name if no other column has that.
};

// The start of a dotted name, resolved. The parts after it are fields.
struct NameMatch {
  ExprPtr value;
  size_t parts = 1;
  std::string table;
  std::string spelling;  // In the name of a column, unless that is as it was written.
  bool is_outer = false;
};

// A plan, and the names that its columns have. The plan may output other columns too, and under other names.
struct Rows {
  PlanPtr plan;
  std::vector<ScopeColumn> scope;

  // All of the plan's columns under their own names.
  static Rows Of(PlanPtr plan, const std::string& table = {});

  // The columns of `*`.
  Attributes columns() const;
  // A plan that outputs just those.
  PlanPtr ToPlan() const;
  // The table's name, if `value` is one of these columns and `name` is still its name; else empty.
  std::string TableOf(const Expr& value, const std::string& name) const;
  // Throws AMBIGUOUS_REFERENCE if two columns fit.
  std::optional<NameMatch> Find(const Names& name, const Statement& statement, const Location& location) const;
  // The column that all of `name` names. Throws if there is none.
  Attribute Require(const Names& name, const Statement& statement, const Location& location) const;
  [[noreturn]] void Unresolved(const Names& name, const Location& location, Names other_names = {}) const;
};

}  // namespace weir::sql
