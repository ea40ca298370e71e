#pragma once

#include <deque>

#include "engine/sql/binder/expr_index.h"
#include "engine/sql/binder/subquery.h"

namespace weir::sql {

// Builds the plan of one SELECT, or of any other step that evaluates expressions over one input.
//
// Expressions are first bound over the input's columns. A part that needs an operator of its own (an aggregate, a
// window, a generator, a subquery) is noted here, and a new column stands in for it. Materialize then adds the
// operators that an expression needs to the plan as it is by then, so each lands before or after the grouping, wherever
// it is used.
class Block {
 public:
  Block(Statement& statement, PlanPtr input) : statement_(statement), input_(input->output), plan_(std::move(input)) {}

  ExprPtr AddAggregate(AggregateCall call);
  // grouping(x), or else grouping_id(...).
  ExprPtr AddGroupingCall(Exprs args, bool single, const Location& location);
  ExprPtr AddOver(plan::Over over, const Type& type, const Location& location);  // Of one call.
  // A block has at most one, which calls with the same `arguments` share.
  ExprPtr AddTimeWindow(plan::Operation operation, const Attribute& column, const Exprs& arguments,
                        const Location& location);
  void AddGenerator(const GeneratorCall& generator, const Attributes& columns, const Location& location);
  ExprPtr AddSubquery(Subquery subquery, const Type& type);
  // For an expression that is used twice: makes sure that both uses see the same value, even if it is random.
  ExprPtr Shared(const ExprPtr& value);

  const std::vector<AggregateCall>& aggregates() const { return aggregates_; }
  bool has_deferred() const { return !deferred_.empty(); }
  const std::optional<Attribute>& time_window() const { return time_window_; }
  // Whether it reads a column of this block, rather than only those of outer queries.
  bool IsLocal(const Expr& expr) const;
  // Whether it holds an aggregate or a window function.
  bool SpansRows(const Expr& expr) const;

  // `sets` lists the keys in each grouping set. It is empty for a plain GROUP BY.
  void Group(const Exprs& keys, const std::vector<Exprs>& sets, const Location& location);
  // The same value over the columns of plan(). `ungrouped` is the error for a column that the grouping has removed.
  ExprPtr Materialize(const ExprPtr& expr, std::string_view ungrouped = "MISSING_AGGREGATION");
  // The same for the condition of a join: the operators go on whichever side they read.
  ExprPtr MaterializeOnSides(const ExprPtr& condition, PlanPtr& left, PlanPtr& right);
  void Filter(const ExprPtr& condition, const Location& location);

  const PlanPtr& plan() const { return plan_; }

 private:
  // An operator that is not yet part of the plan.
  struct Deferred {
    std::variant<plan::Operation, Subquery> step;
    Attributes columns;
    Location location;
    Exprs values;  // Of the columns, once it is.
  };

  struct GroupingCall {
    Exprs args;
    Attribute column;
    Location location;
  };

  ExprPtr Defer(Deferred deferred);
  Deferred* FindDeferred(const Expr& expr) const;
  static bool Reads(const Deferred& deferred, const Attributes& columns);
  void Attach(Deferred& deferred, std::string_view ungrouped);
  Subquery Materialized(Subquery subquery, std::string_view ungrouped);
  ExprPtr MaterializeColumn(const ExprPtr& column, std::string_view ungrouped);
  const Subquery* AsSubqueryTest(const ExprPtr& term, bool& wanted) const;

  // grouping.cpp
  Exprs ExpandSets(plan::Operation& aggregate, const Exprs& keys, const std::vector<Exprs>& sets);
  static ExprPtr GroupingValue(const GroupingCall& call, const Exprs& keys, const Exprs& set);
  ExprPtr NestLeadingKey(const Expr& chain) const;
  ExprPtr FindKey(const ExprPtr& expr) const;

  Statement& statement_;
  Attributes input_;
  PlanPtr plan_;
  std::deque<Deferred> deferred_;
  std::unordered_map<ColumnId, Deferred*> deferred_by_column_;
  std::optional<Attribute> time_window_;
  Exprs time_window_arguments_;
  Attributes spanning_columns_;

  std::vector<AggregateCall> aggregates_;
  Attributes aggregate_columns_;
  ExprIndex aggregate_index_;
  std::vector<GroupingCall> grouping_calls_;
  bool grouped_ = false;
  std::vector<std::pair<ExprPtr, ExprPtr>> keys_;  // Each as it was bound, and its column after the grouping.
  ExprIndex key_index_;
};

// Whether two expressions, or nullptrs, or lists of them, are the same.
bool Same(const ExprPtr& a, const ExprPtr& b);
bool Same(const Exprs& a, const Exprs& b);

}  // namespace weir::sql
