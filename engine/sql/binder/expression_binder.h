#pragma once

#include "engine/sql/binder/block.h"
#include "engine/sql/binder/column_name.h"
#include "engine/sql/binder/query_binder.h"

namespace weir::sql {

struct NamedExpr {
  std::string name;
  ExprPtr value;
};

using NamedExprs = std::vector<NamedExpr>;

// Where an expression stands, and what it may hold there.
struct Clause {
  // Which wins when a name is both an alias and a column of the input.
  enum class Precedence : uint8_t { kColumns, kAliases, kGroupedColumns };
  // Whether the aliases are those of earlier items of the same list, which no aggregate or window may read.
  enum class Lateral : uint8_t { kNo, kAllowed, kRefused };

  std::string_view name;
  bool aggregates = false;
  bool windows = false;
  bool subqueries = true;
  bool correlation = true;
  const NamedExprs* aliases = nullptr;
  Lateral lateral = Lateral::kNo;
  Precedence precedence = Precedence::kColumns;
  const Exprs* keys = nullptr;  // For kGroupedColumns.
  const NamedWindows* named_windows = nullptr;
  ExprPtr aggregate_filter;  // Restricts every aggregate, for PIVOT.

  // For the arguments of a call that has an operator of its own.
  Clause WithoutLateralAliases() const {
    Clause clause = *this;
    if (lateral != Lateral::kNo) clause.lateral = Lateral::kRefused;
    return clause;
  }
};

// A bound generator, and its columns.
struct Generator {
  GeneratorCall call;
  Attributes columns;
};

// Resolves the names in expressions, and checks their types. What needs an operator goes to the block.
class ExpressionBinder {
 public:
  ExpressionBinder(const QueryBinder& queries, const Rows& input, Block& block, Clause clause)
      : queries_(queries), statement_(queries.statement()), input_(input), block_(block), clause_(std::move(clause)) {}

  // bind_expression.cpp
  ExprPtr Bind(const Node& node);
  ExprPtr BindCondition(const Node& node);
  SortKey BindSortKey(const SortItem& item);
  // The columns that an item of a SELECT list gives: several for a star or a generator.
  NamedExprs BindItem(const Node& item);
  // Of a node that has been bound.
  std::string NameOf(const Node& node) const { return DefaultColumnName(node, facts_); }

  // bind_call.cpp
  bool IsGenerator(const Node& node) const;
  // Its columns get `names`, unless that is empty.
  Generator BindGenerator(const Node& call, const Names& names);

 private:
  // bind_expression.cpp
  ExprPtr BindNode(const Node& node, bool negated);
  ExprPtr BindLogical(const Node& node, bool negated);
  ExprPtr BindTruthTest(const Node& node, bool negated);  // nullptr unless it is one.
  ExprPtr BindRow(const Node& node);
  NamedExprs BindArgument(const Node& node);  // Several for a star.
  ExprPtr BindSubscript(const Node& node);
  ExprPtr BindVariantPath(const Node& node);
  ExprPtr BindSubquery(const Node& node, bool negated);
  Exprs InOperands(const Node& operand, const Attributes& columns);
  ExprPtr BindUnder(const Node& node, bool negated);
  [[noreturn]] void NotAllowed(const Node& node, std::string_view code, std::string_view what,
                               std::string_view remedy = {}) const;

  // bind_names.cpp
  ExprPtr BindName(const Node& node);
  ExprPtr BindPosition(const Node& node);
  std::optional<NameMatch> Resolve(const Names& name, const Location& location);
  std::optional<NameMatch> FindAlias(const Names& name, const Location& location) const;
  bool AliasComesFirst(const Names& name, const NameMatch& alias, const Location& location) const;
  ExprPtr BindBareFunction(const Node& node);
  ExprPtr Member(const ExprPtr& value, const std::string& name, const Location& location) const;
  NamedExprs ExpandStar(const Node& star);
  NamedExprs StarColumns(const Node& star);
  NamedExprs Without(NamedExprs columns, const std::vector<std::span<const std::string>>& paths,
                     const Location& location) const;

  // bind_call.cpp
  ExprPtr BindCall(const Node& node);
  const Function& FindFunction(const Node& node) const;
  Call BindArguments(const Node& node, const Function& function);
  ExprPtr BindLambda(const Node& lambda, const std::vector<Type>& parameters);
  AggregateCall BindAggregateCall(const Node& node, const Function& function);
  ExprPtr BindAggregate(const Node& node, const Function& function);
  ExprPtr BindSpecialForm(const Node& node, const Function& function);
  ExprPtr BindSqlFunction(const Node& node, const SqlFunction& function);
  // For the arguments of a call whose operator sees whole rows, and so no lambda's parameters.
  template <class Body>
  auto InClause(Clause clause, Body body) {
    Clause outer_clause = std::exchange(clause_, std::move(clause));
    NamedExprs outer_parameters = std::exchange(lambda_parameters_, {});
    auto result = body();
    clause_ = std::move(outer_clause);
    lambda_parameters_ = std::move(outer_parameters);
    return result;
  }

  // bind_collation.cpp
  ExprPtr BindCollated(const Node& call);  // nullptr if no collation bears on the call.
  ExprPtr BindCollationKey(const Node& node, const std::string& collation);
  ExprPtr BindSortValue(const Node& node);

  // bind_over.cpp
  ExprPtr BindOver(const Node& node, const Function& function);
  const WindowSpec& FindWindow(const WindowSpec& spec) const;
  std::pair<plan::OverCall, Type> BindOverCall(const Node& node, const Function& function);
  void BindFrame(const WindowSpec& spec, const std::vector<SortKey>& order, plan::OverCall& call);
  plan::FrameBound BindFrameEdge(const FrameEdge& edge, bool range, const std::vector<SortKey>& order);

  const QueryBinder& queries_;
  Statement& statement_;
  const Rows& input_;
  Block& block_;
  Clause clause_;
  NamedExprs lambda_parameters_;
  FactsByNode facts_;
};

// Those that users may call.
Names FunctionNames(const Catalog& catalog);
[[noreturn]] void UnknownFunction(const std::string& name, const Catalog& catalog, const Location& location);

// From 0, for a literal that counts from 1. Throws `error` unless it is below `count`.
size_t IndexAtPosition(const Node& integer, size_t count, std::string_view error);

// Throws unless the value has an order.
SortKey MakeSortKey(const ExprPtr& value, const SortItem& item);

// The arguments of a call in the order of `parameters`, with nullptr for those left out before the last.
Nodes ArrangeArguments(const Node& call, const Names& parameters);

// window(), session_window() and window_time().
ExprPtr BindTimeWindow(Call& call, Block& block);
ExprPtr BindSessionWindow(Call& call, Block& block);
ExprPtr BindWindowTime(Call& call);

}  // namespace weir::sql
