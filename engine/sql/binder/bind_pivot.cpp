// PIVOT and UNPIVOT.

#include <algorithm>

#include "engine/core/text.h"
#include "engine/functions/cast.h"
#include "engine/functions/evaluator.h"
#include "engine/sql/binder/expression_binder.h"

namespace weir::sql {
namespace {

std::string PivotName(const Node& syntax, const ExprPtr& value, const Session& session) {
  if (syntax.kind == NodeKind::kAlias) return syntax.names[0];
  const ColumnPtr text = EvaluateConstant(Cast(value, TypeId::kString, session));
  return text->IsNull(0) ? "null" : std::string(text->Get<std::string_view>(0));
}

ExprPtr CountRows(const ExprPtr& filter, const Statement& statement, Block& block) {
  Call call{.name = "count", .session = statement.session()};
  AggregateCall count = Builtins().Find("count")->aggregate(call, {});
  count.filter = filter;
  return block.AddAggregate(std::move(count));
}

Attributes ColumnsNotReadBy(plan::Operation operation, const Rows& input) {
  const PlanPtr reader = MakePlan(std::move(operation), {}, {});
  Attributes columns = input.columns();
  std::erase_if(columns, [&](const Attribute& column) { return ReadsAny(reader, {column}); });
  return columns;
}

// What each group gives to the value columns.
std::vector<Exprs> UnpivotValues(const Unpivot& unpivot, const Rows& input, const QueryBinder& queries, Block& block) {
  ExpressionBinder binder(queries, input, block, {.name = "UNPIVOT"});
  std::vector<Exprs> groups;
  for (const Unpivot::Group& group : unpivot.groups) {
    if (group.columns.size() != unpivot.value_names.size()) {
      FailAt(group.columns[0]->location, "UNPIVOT_VALUE_SIZE_MISMATCH",
             fmt::format("each group must have {} columns, one for each value", unpivot.value_names.size()));
    }
    groups.emplace_back();
    for (const NodePtr& column : group.columns) groups.back().push_back(binder.Bind(*column));
  }
  for (size_t i = 0; i < unpivot.value_names.size(); ++i) {
    const auto location = [&](size_t group) { return unpivot.groups[group].columns[i]->location; };
    UnifyColumn(groups, i, "UNPIVOT_VALUE_DATA_TYPE_MISMATCH", location, queries.statement().session());
  }
  return groups;
}

std::string UnpivotLabel(const Unpivot::Group& group) {
  Names names;
  for (const NodePtr& column : group.columns) names.push_back(column->names.back());
  return group.label.value_or(JoinText(names, "_"));
}

}  // namespace

Rows QueryBinder::BindForm(const Pivot& pivot, const Location& location) const {
  const Session& session = statement_->session();
  const Rows input = Bind(*pivot.input);
  Block block(*statement_, input.plan);
  const Node several{.kind = NodeKind::kRow, .location = location, .args = pivot.columns};
  const ExprPtr chooser = ExpressionBinder(*this, input, block, {.name = "PIVOT"})
                              .Bind(pivot.columns.size() == 1 ? *pivot.columns[0] : several);
  statement_->CountColumns(pivot.values.size() * pivot.aggregates.size(), location);
  NamedExprs cells;
  Exprs choices;
  for (const NodePtr& syntax : pivot.values) {
    const ExprPtr value = BindAlone(*syntax, "PIVOT");
    if (!IsFoldable(*value))
      FailAt(syntax->location, "NON_LITERAL_PIVOT_VALUES", "a value of PIVOT must be a constant");
    const ExprPtr chosen = statement_->Invoke("<=>", {chooser, Cast(value, chooser->type, session, syntax->location)});
    ExpressionBinder binder(*this, input, block, {.name = "PIVOT", .aggregates = true, .aggregate_filter = chosen});
    const std::string name = PivotName(*syntax, value, session);
    for (const NodePtr& aggregate : pivot.aggregates) {
      const NamedExpr cell = binder.BindItem(*aggregate).at(0);
      if (!block.SpansRows(*cell.value))
        FailAt(aggregate->location, "MISSING_AGGREGATION", "PIVOT needs an aggregate here");
      cells.push_back({pivot.aggregates.size() == 1 ? name : name + "_" + cell.name, cell.value});
      choices.push_back(chosen);
    }
  }
  // In Spark, a cell without rows is null even for count, provided that every aggregate gives a number or a boolean.
  const auto simple = [](const NamedExpr& c) {
    return c.value->type.IsNumeric() || c.value->type.Is(TypeId::kBoolean);
  };
  for (size_t i = std::ranges::all_of(cells, simple) ? 0 : cells.size(); i < cells.size(); ++i) {
    const ExprPtr has_rows = statement_->Invoke(">", {CountRows(choices[i], *statement_, block), IntLiteral(0)});
    cells[i].value = MakeCase({has_rows, cells[i].value, NullLiteral(cells[i].value->type)});
  }
  Exprs values = Refs(ColumnsNotReadBy(plan::Aggregate{{}, block.aggregates()}, input));
  Attributes output = NewAttributes(values);
  block.Group(values, {}, location);
  for (const NamedExpr& cell : cells) {
    values.push_back(cell.value);
    output.push_back(Attribute::New(cell.name, cell.value->type));
  }
  for (ExprPtr& value : values) value = block.Materialize(value);
  return Rows::Of(MakePlan(plan::Project{std::move(values)}, {block.plan()}, std::move(output), location));
}

Rows QueryBinder::BindForm(const Unpivot& unpivot, const Location& location) const {
  const Rows input = Bind(*unpivot.input);
  Block block(*statement_, input.plan);
  const std::vector<Exprs> groups = UnpivotValues(unpivot, input, *this, block);
  const Attributes kept = ColumnsNotReadBy(plan::Expand{groups}, input);

  statement_->CountColumns(groups.size() * kept.size(), location);
  plan::Expand expand;
  for (size_t i = 0; i < groups.size(); ++i) {
    expand.projections.push_back(
        Concatenated(Concatenated(Refs(kept), {StringLiteral(UnpivotLabel(unpivot.groups[i]))}), groups[i]));
  }
  Attributes output = NewAttributes(Refs(kept));
  output.push_back(Attribute::New(unpivot.label_name, TypeId::kString));
  Exprs has_value;
  for (size_t i = 0; i < unpivot.value_names.size(); ++i) {
    output.push_back(Attribute::New(unpivot.value_names[i], groups[0][i]->type));
    has_value.push_back(statement_->Invoke("isnotnull", {output.back().Ref()}));
  }
  const PlanPtr rows = MakePlan(std::move(expand), {input.plan}, std::move(output), location);
  return Rows::Of(unpivot.include_nulls ? rows : Filtered(rows, {MakeOr(std::move(has_value))}));
}

}  // namespace weir::sql
