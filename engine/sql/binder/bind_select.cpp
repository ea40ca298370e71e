// SELECT, the clauses that end a query, and the pipe operators that are made of the same parts.

#include <algorithm>

#include "engine/core/text.h"
#include "engine/sql/binder/expression_binder.h"

namespace weir::sql {
namespace {

constexpr std::string_view kNotInResult = "UNRESOLVED_COLUMN.WITH_SUGGESTION";

bool IsTimeWindow(const Node& node) {
  if (node.kind == NodeKind::kField) return IsTimeWindow(*node.args[0]);
  return node.kind == NodeKind::kCall && (node.text == "window" || node.text == "session_window");
}

Exprs ValuesOf(const NamedExprs& items) {
  Exprs values;
  for (const NamedExpr& item : items) values.push_back(item.value);
  return values;
}

// Binds the clauses over one input, in the order in which they see each other's names.
class SelectBinder {
 public:
  SelectBinder(const QueryBinder& queries, Rows input, const Location& location)
      : queries_(queries), input_(std::move(input)), location_(location), block_(queries.statement(), input_.plan) {}

  Rows BindSelect(const Select& select, const Ordering& ordering) {
    windows_ = Concatenated(select.windows, ordering.windows);
    if (select.where) Where(*select.where);
    if (select.group_by) BindTimeWindows(*select.group_by);
    BindItems(select.items, true);
    if (select.group_by) BindGroupBy(*select.group_by);
    const ExprPtr having = select.having ? BindHaving(*select.having) : nullptr;
    const bool grouped = select.group_by || having || !block_.aggregates().empty();
    std::vector<SortKey> order = BindOrder(ordering, grouped);

    if (grouped) block_.Group(keys_, sets_, location_);
    if (having) block_.Filter(having, select.having->location);
    Exprs values = MaterializeItems();
    for (SortKey& key : order) key.value = block_.Materialize(key.value, kNotInResult);
    const PlanPtr rows = select.distinct ? Distinct(values, order) : block_.plan();
    Rows result = Rows::Of(MakePlan(plan::Project{values}, {Arrange(rows, order, ordering)}, ItemColumns(), location_));
    for (size_t i = 0; i < items_.size(); ++i) result.scope[i].table = input_.TableOf(*items_[i].value, items_[i].name);
    return result;
  }

  Rows BindOrdering(const Ordering& ordering) {
    windows_ = ordering.windows;
    for (const Attribute& column : input_.columns()) items_.push_back({column.name, column.Ref()});
    std::vector<SortKey> order = BindOrder(ordering, false);
    for (SortKey& key : order) key.value = block_.Materialize(key.value);
    return {Arrange(block_.plan(), order, ordering), input_.scope};
  }

  Rows Where(const Node& condition) {
    block_.Filter(Binder({.name = "WHERE"}).BindCondition(condition), condition.location);
    return {block_.plan(), input_.scope};
  }

  // The input with more columns.
  Rows Extended(const Nodes& items) {
    BindItems(items, false);
    const Exprs values = MaterializeItems();
    const Attributes added = ItemColumns();
    Rows rows{WithColumns(block_.plan(), values, added), input_.scope};
    for (const Attribute& column : added) rows.scope.push_back({"", column});
    return rows;
  }

 private:
  ExpressionBinder Binder(Clause clause) {
    clause.named_windows = &windows_;
    return {queries_, input_, block_, std::move(clause)};
  }

  // The SELECT list may name the window's column, so it must exist first.
  void BindTimeWindows(const GroupBy& group_by) {
    for (const NodePtr& key : group_by.keys) {
      const bool of_columns =
          IsTimeWindow(*key) && (key->args.empty() || key->args[0]->kind != NodeKind::kName ||
                                 input_.Find(key->args[0]->names, queries_.statement(), key->location));
      if (of_columns) Binder({.name = "GROUP BY"}).Bind(*key);
    }
  }

  void BindItems(const Nodes& items, bool aggregates) {
    NamedExprs aliases;
    ExpressionBinder binder = Binder({.name = "this list",
                                      .aggregates = aggregates,
                                      .windows = true,
                                      .aliases = &aliases,
                                      .lateral = Clause::Lateral::kAllowed});
    for (const NodePtr& item : items) {
      const bool aliased = item->kind == NodeKind::kAlias;
      const bool generates = binder.IsGenerator(aliased ? *item->args[0] : *item);
      for (const NamedExpr& column : binder.BindItem(*item)) {
        items_.push_back(column);
        if (aliased) aliases.push_back(column);
        if (generates) generated_.push_back(column.value);
      }
    }
  }

  // Window functions see the rows that the generators give.
  Exprs MaterializeItems() {
    for (const ExprPtr& column : generated_) block_.Materialize(column);
    Exprs values = ValuesOf(items_);
    for (ExprPtr& value : values) value = block_.Materialize(value);
    return values;
  }

  Attributes ItemColumns() const {
    Attributes columns;
    for (const NamedExpr& item : items_) columns.push_back(Attribute::New(item.name, item.value->type));
    return columns;
  }

  // The item that an integer names by its position; nullptr for any other node.
  ExprPtr ItemAt(const Node& node, std::string_view error) const {
    return node.IsInteger() ? items_[IndexAtPosition(node, items_.size(), error)].value : nullptr;
  }

  // Whether it is the keyword ALL, rather than a column of that name.
  bool IsAll(const Node& node) const {
    return node.kind == NodeKind::kName && node.names.size() == 1 && EqualsIgnoringCase(node.names[0], "all") &&
           !input_.Find(node.names, queries_.statement(), node.location) &&
           std::ranges::none_of(items_, [](const NamedExpr& item) { return EqualsIgnoringCase(item.name, "all"); });
  }

  void BindGroupBy(const GroupBy& group_by) {
    if (group_by.keys.size() == 1 && group_by.sets.empty() && IsAll(*group_by.keys[0])) {
      keys_ = ValuesOf(items_);
      std::erase_if(keys_, [&](const ExprPtr& value) { return block_.SpansRows(*value); });
      return;
    }
    ExpressionBinder binder = Binder({.name = "GROUP BY", .aliases = &items_});
    std::unordered_map<const Node*, ExprPtr> bound;
    for (const NodePtr& key : group_by.keys) {
      const ExprPtr item = ItemAt(*key, "GROUP_BY_POS_OUT_OF_RANGE");
      keys_.push_back(bound[key.get()] = item ? item : binder.Bind(*key));
    }
    for (const Nodes& set : group_by.sets) {
      sets_.emplace_back();
      for (const NodePtr& key : set) sets_.back().push_back(bound.at(key.get()));
    }
  }

  ExprPtr BindHaving(const Node& condition) {
    return Binder({.name = "HAVING",
                   .aggregates = true,
                   .aliases = &items_,
                   .precedence = Clause::Precedence::kGroupedColumns,
                   .keys = &keys_})
        .BindCondition(condition);
  }

  std::vector<SortKey> BindOrder(const Ordering& ordering, bool grouped) {
    ExpressionBinder binder = Binder({.name = "ORDER BY",
                                      .aggregates = grouped,
                                      .correlation = false,
                                      .aliases = &items_,
                                      .precedence = Clause::Precedence::kAliases});
    for (const NodePtr& key : ordering.distribution) binder.Bind(*key);
    std::vector<SortKey> order;
    for (const SortItem& item : ordering.order) {
      if (ordering.order.size() == 1 && IsAll(*item.value)) {
        for (const NamedExpr& each : items_) order.push_back(MakeSortKey(each.value, item));
      } else if (const ExprPtr value = ItemAt(*item.value, "ORDER_BY_POS_OUT_OF_RANGE")) {
        order.push_back(MakeSortKey(value, item));
      } else {
        order.push_back(binder.BindSortKey(item));
      }
    }
    return order;
  }

  // Also rewrites the items and the sort keys over its result.
  PlanPtr Distinct(Exprs& values, std::vector<SortKey>& order) const {
    RequireComparableRows(ItemColumns(), location_);
    Block distinct(queries_.statement(), block_.plan());
    distinct.Group(values, {}, location_);
    for (ExprPtr& value : values) value = distinct.Materialize(value);
    for (SortKey& key : order) key.value = distinct.Materialize(key.value, kNotInResult);
    return distinct.plan();
  }

  int64_t RowCount(const Node& node, std::string_view clause) const {
    const int32_t count = queries_.Constant(node, clause, TypeId::kInt)->Get<int32_t>(0);
    if (count < 0) {
      FailAt(node.location, "INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", fmt::format("{} cannot be negative", clause));
    }
    return count;
  }

  PlanPtr Arrange(PlanPtr rows, const std::vector<SortKey>& order, const Ordering& ordering) const {
    if (!order.empty()) rows = Extend(rows, plan::Sort{order}, {}, ordering.order[0].value->location);
    if (!ordering.limit && !ordering.offset) return rows;
    plan::Limit limit;
    if (ordering.limit) limit.count = RowCount(*ordering.limit, "LIMIT");
    if (ordering.offset) limit.offset = RowCount(*ordering.offset, "OFFSET");
    return Extend(rows, limit, {}, (ordering.limit ? ordering.limit : ordering.offset)->location);
  }

  const QueryBinder& queries_;
  Rows input_;
  const Location& location_;
  Block block_;
  NamedWindows windows_;
  NamedExprs items_;
  Exprs generated_;
  Exprs keys_;
  std::vector<Exprs> sets_;
};

// The column stays within reach under its table's name.
std::vector<ScopeColumn>::iterator Hide(Rows& rows, const Attribute& column) {
  const auto found =
      std::ranges::find_if(rows.scope, [&](const ScopeColumn& c) { return c.attribute.id == column.id; });
  found->hidden = true;
  return found;
}

}  // namespace

Rows QueryBinder::BindForm(const Select& select, const Location& location) const {
  return SelectBinder(*this, select.from ? Bind(*select.from) : Rows{OneRow()}, location).BindSelect(select, {});
}

// A SELECT is bound together with its ORDER BY, which may use columns that it leaves out.
Rows QueryBinder::BindForm(const Ordered& ordered, const Location& location) const {
  const auto* select = ordered.input->As<Select>();
  if (select == nullptr) return SelectBinder(*this, Bind(*ordered.input), location).BindOrdering(ordered.ordering);
  return SelectBinder(*this, select->from ? Bind(*select->from) : Rows{OneRow()}, location)
      .BindSelect(*select, ordered.ordering);
}

Rows QueryBinder::BindForm(const PipeStep& step, const Location& location) const {
  Rows rows = Bind(*step.input);
  if (step.kind == PipeStep::Kind::kWhere) return SelectBinder(*this, rows, location).Where(*step.items[0]);
  if (step.kind == PipeStep::Kind::kExtend) return SelectBinder(*this, rows, location).Extended(step.items);
  for (const NodePtr& item : step.items) {
    const Attribute old = rows.Require(item->names, *statement_, item->location);
    if (step.kind == PipeStep::Kind::kSet) rows = SelectBinder(*this, rows, location).Extended({item});
    const auto place = Hide(rows, old);
    if (step.kind == PipeStep::Kind::kSet) std::rotate(place, rows.scope.end() - 1, rows.scope.end());
  }
  return rows;
}

}  // namespace weir::sql
