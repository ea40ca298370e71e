// Calls of built-in and SQL functions.

#include <algorithm>

#include "engine/core/text.h"
#include "engine/functions/cast.h"
#include "engine/sql/binder/expression_binder.h"
#include "engine/values/sql_text.h"

namespace weir::sql {
namespace {

const CallClauses& ClausesOf(const Node& call) {
  static const CallClauses kNone;
  return call.clauses ? *call.clauses : kNone;
}

const SqlFunction* FindSqlFunction(const Node& node, const Catalog& catalog) {
  for (const SqlFunction& function : catalog.sql_functions) {
    if (node.kind == NodeKind::kCall && EqualsIgnoringCase(function.name, node.text)) return &function;
  }
  return nullptr;
}

Names ParameterNames(const Function& function) {
  Names names;
  bool within_name = false;
  for (const char c : function.doc.usage.substr(function.doc.usage.find('('))) {
    if (IsWordCharacter(c)) (within_name ? names.back() : names.emplace_back()) += c;
    within_name = IsWordCharacter(c);
  }
  return names;
}

// For a parameter that is passed over by naming a later one. Of Spark's functions, only `mask` allows that.
ExprPtr SkippedArgument(const Node& call, size_t index) {
  constexpr std::string_view kMaskDefaults = "Xxn";
  if (call.text == "mask" && index > 0) return StringLiteral(kMaskDefaults.substr(index - 1, 1));
  FailAt(call.location, "REQUIRED_PARAMETER_NOT_FOUND", fmt::format("`{}` needs argument {}", call.text, index + 1));
}

void RefuseAggregateClauses(const Node& node) {
  const CallClauses& clauses = ClausesOf(node);
  if (clauses.distinct || clauses.filter || clauses.ignore_nulls || !clauses.within_group.empty() || clauses.over) {
    FailAt(
        node.location, "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
        fmt::format("`{}` is no aggregate, so it takes no DISTINCT, FILTER, NULLS, WITHIN GROUP or OVER", node.text));
  }
}

// It reads as count(*), but would leave out the rows that have a null.
void RefuseTableStar(const Node& count, const Rows& input, const Statement& statement) {
  const Node& star = *count.args[0];
  if (count.args.size() != 1 || star.kind != NodeKind::kStar || star.names.size() != 1) return;
  if (std::ranges::any_of(input.scope, [&](const auto& c) { return statement.SameName(c.table, star.names[0]); })) {
    FailAt(star.location, "INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT",
           fmt::format("`count` cannot take {}.*", star.names[0]), "use count(*), or name the columns");
  }
}

void RefuseMixedLevels(const Node& aggregate, const ExprPtr& inputs, const Block& block) {
  for (const ColumnId column : ColumnsOf(*inputs)) {
    if (block.IsLocal(*ColumnRef(column, {}, ""))) continue;
    FailAt(aggregate.location,
           "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES",
           "an aggregate cannot read both its own query's columns and an outer query's", "join the tables instead");
  }
}

std::vector<Type> ColumnTypes(const GeneratorCall& generator) {
  std::vector<Type> types;
  if (generator.with_position) types.emplace_back(TypeId::kInt);
  const Type& element = generator.list->type.element();
  if (!generator.spread) return Concatenated(types, {element});
  for (const Field& field : element.fields()) types.push_back(field.type);
  return types;
}

}  // namespace

Nodes ArrangeArguments(const Node& call, const Names& parameters) {
  Nodes arranged;
  bool naming = false;
  for (const NodePtr& arg : call.args) {
    if (arg->kind != NodeKind::kNamedArgument) {
      if (naming) FailAt(arg->location, "UNEXPECTED_POSITIONAL_ARGUMENT", "an argument after a named one needs a name");
      arranged.push_back(arg);
      continue;
    }
    naming = true;
    const auto named = [&](const std::string& name) { return EqualsIgnoringCase(name, arg->text); };
    const size_t index = std::ranges::find_if(parameters, named) - parameters.begin();
    if (index == parameters.size()) {
      FailAt(arg->location, "UNRECOGNIZED_PARAMETER_NAME",
             fmt::format("`{}` has no parameter `{}`", call.text, arg->text), SuggestName(arg->text, parameters));
    }
    arranged.resize(std::max(arranged.size(), index + 1));
    if (arranged[index]) {
      FailAt(arg->location, "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT", fmt::format("`{}` is given twice", arg->text));
    }
    arranged[index] = arg->args[0];
  }
  return arranged;
}

ExprPtr ExpressionBinder::BindCall(const Node& node) {
  try {
    if (const SqlFunction* defined = FindSqlFunction(node, statement_.catalog()))
      return BindSqlFunction(node, *defined);
    if (ExprPtr collated = BindCollated(node)) return collated;
    const Function& function = FindFunction(node);
    if (ClausesOf(node).over) return BindOver(node, function);
    if (function.aggregate) return BindAggregate(node, function);
    if (function.generator) {
      FailAt(node.location, "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
             fmt::format("`{}` gives several rows, so it must be a whole item of a SELECT list", node.text),
             "use it in a subquery or a LATERAL VIEW");
    }
    if (!function.scalar) return BindSpecialForm(node, function);
    RefuseAggregateClauses(node);
    Call call = BindArguments(node, function);
    return function.scalar(call);
  } catch (Error& error) {
    error.Locate(node.location);
    throw;
  }
}

const Function& ExpressionBinder::FindFunction(const Node& node) const {
  const Catalog& catalog = statement_.catalog();
  const Function* function = node.kind == NodeKind::kOperator ? Builtins().Find(node.text) : nullptr;
  if (function == nullptr) function = catalog.functions->Find(node.text);
  if (function != nullptr && (node.kind == NodeKind::kOperator || !function->doc.summary.empty())) return *function;
  UnknownFunction(node.text, catalog, node.location);
}

void UnknownFunction(const std::string& name, const Catalog& catalog, const Location& location) {
  FailAt(location, "UNRESOLVED_ROUTINE", fmt::format("there is no function `{}`", name),
         SuggestName(name, FunctionNames(catalog)));
}

Names FunctionNames(const Catalog& catalog) {
  Names names{"||"};  // Which the parser reads as `concat`.
  for (const auto& [name, function] : catalog.functions->all()) {
    if (!function.doc.summary.empty()) names.push_back(name);
  }
  for (const SqlFunction& function : catalog.sql_functions) names.push_back(AsciiLower(function.name));
  return names;
}

Call ExpressionBinder::BindArguments(const Node& node, const Function& function) {
  Call call{.name = node.text, .session = statement_.session(), .location = node.location};
  const bool named =
      std::ranges::any_of(node.args, [](const NodePtr& a) { return a->kind == NodeKind::kNamedArgument; });
  Nodes lambdas;
  for (const NodePtr& arg : named ? ArrangeArguments(node, ParameterNames(function)) : node.args) {
    if (arg && arg->kind == NodeKind::kLambda) {
      lambdas.resize(call.args.size());
      lambdas.push_back(arg);
    }
    const bool counts_rows = arg && arg->kind == NodeKind::kStar && node.text == "count" && node.args.size() == 1 &&
                             arg->names.empty() && arg->args.empty() && !ClausesOf(node).distinct;
    if (counts_rows) return call;
    if (arg && node.text == "count") RefuseTableStar(node, input_, statement_);
    const NamedExprs values = !arg ? NamedExprs{{"", SkippedArgument(node, call.args.size())}}
                              : arg->kind == NodeKind::kLambda ? NamedExprs(1)
                                                               : BindArgument(*arg);
    for (const NamedExpr& value : values) {
      call.args.push_back(value.value);
      call.arg_names.push_back(value.name);
    }
  }
  call.bind_lambda = [this, &node, lambdas](size_t index, const std::vector<Type>& parameters) {
    if (index < lambdas.size() && lambdas[index]) return BindLambda(*lambdas[index], parameters);
    FailAt(node.location, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
           fmt::format("argument {} of `{}` must be a lambda, such as x -> x + 1", index + 1, node.text));
  };
  function.CheckArity(call);
  if (call.args.empty() && node.text == "count")
    FailAt(node.location, "WRONG_NUM_ARGS", "`count` needs an argument, or *");
  return call;
}

ExprPtr ExpressionBinder::BindLambda(const Node& lambda, const std::vector<Type>& parameters) {
  if (lambda.names.size() > parameters.size()) {
    FailAt(lambda.location, "INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
           fmt::format("this lambda has {} parameters, but gets at most {}", lambda.names.size(), parameters.size()));
  }
  const NamedExprs enclosing = lambda_parameters_;
  Exprs declared;
  for (const std::string& name : lambda.names) {
    if (std::ranges::any_of(declared, [&](const ExprPtr& other) { return statement_.SameName(other->name, name); })) {
      FailAt(lambda.location, "INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES",
             fmt::format("this lambda has two parameters named `{}`", name));
    }
    declared.push_back(ColumnRef(NewColumnId(), parameters[declared.size()], name));
    lambda_parameters_.push_back({name, declared.back()});
  }
  ExprPtr body = Bind(*lambda.args[0]);
  lambda_parameters_ = enclosing;
  return MakeLambda(std::move(declared), std::move(body));
}

AggregateCall ExpressionBinder::BindAggregateCall(const Node& node, const Function& function) {
  const CallClauses& clauses = ClausesOf(node);
  Call call = BindArguments(node, function);
  AggregateModifiers modifiers{clauses.distinct, clauses.ignore_nulls.value_or(false)};
  for (const SortItem& item : clauses.within_group) modifiers.within_group.push_back(BindSortKey(item));
  AggregateCall aggregate = function.aggregate(call, modifiers);
  Exprs filters;
  if (clause_.aggregate_filter) filters.push_back(clause_.aggregate_filter);
  if (clauses.filter) filters.push_back(BindCondition(*clauses.filter));
  if (aggregate.filter) filters.push_back(aggregate.filter);
  if (!filters.empty()) aggregate.filter = MakeAnd(std::move(filters));
  return aggregate;
}

ExprPtr ExpressionBinder::BindAggregate(const Node& node, const Function& function) {
  const Clause arguments{.name = "an aggregate's argument",
                         .aliases = clause_.aliases,
                         .lateral = clause_.WithoutLateralAliases().lateral,
                         .aggregate_filter = clause_.aggregate_filter};
  AggregateCall aggregate = InClause(arguments, [&] { return BindAggregateCall(node, function); });
  const ExprPtr inputs = MakeAnd(aggregate.filter ? Concatenated(aggregate.args, {aggregate.filter}) : aggregate.args);
  if (block_.SpansRows(*inputs)) {
    FailAt(node.location, "NESTED_AGGREGATE_FUNCTION", "an aggregate cannot hold another, even through an alias");
  }
  if (VolatilityOf(*inputs) == Volatility::kPerRow) {
    FailAt(node.location, "AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION",
           "an aggregate cannot hold a function that is random, or depends on the row's place",
           "compute it in a subquery");
  }
  if (block_.IsLocal(*inputs)) RefuseMixedLevels(node, inputs, block_);
  // An aggregate of an outer query's columns belongs to that query.
  ExpressionBinder* owner = this;
  while (!owner->block_.IsLocal(*inputs) && owner->queries_.outer() != nullptr) owner = owner->queries_.outer();
  if (!owner->block_.IsLocal(*inputs)) owner = this;
  if (!owner->clause_.aggregates) {
    owner->NotAllowed(
        node, owner->clause_.name == arguments.name ? "NESTED_AGGREGATE_FUNCTION" : "UNSUPPORTED_EXPR_FOR_OPERATOR",
        "an aggregate", "aggregate in a subquery, or filter groups with HAVING");
  }
  return owner->block_.AddAggregate(std::move(aggregate));
}

ExprPtr ExpressionBinder::BindSpecialForm(const Node& node, const Function& function) {
  const std::string& name = node.text;
  if (name == "range") FailAt(node.location, "NOT_A_SCALAR_FUNCTION", "`range` gives a table", "use it in FROM");
  const bool grouping = name == "grouping" || name == "grouping_id";
  if (!grouping && name != "window" && name != "session_window" && name != "window_time") {
    FailAt(node.location, "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", fmt::format("`{}` needs an OVER clause", name),
           "add OVER (ORDER BY ...)");
  }
  RefuseAggregateClauses(node);
  if (name == "window_time") {
    Call call = BindArguments(node, function);
    return BindWindowTime(call);
  }
  if (grouping && !clause_.aggregates) NotAllowed(node, "UNSUPPORTED_GROUPING_EXPRESSION", fmt::format("`{}`", name));
  Call call = InClause({.name = "this function's argument", .aliases = clause_.aliases},
                       [&] { return BindArguments(node, function); });
  for (size_t i = 0; i < call.args.size(); ++i) call.type(i);  // Refuses lambdas.
  if (grouping) return block_.AddGroupingCall(call.args, name == "grouping", node.location);
  return name == "window" ? BindTimeWindow(call, block_) : BindSessionWindow(call, block_);
}

// The body is written out in place, so it costs no more than the same expression would there.
ExprPtr ExpressionBinder::BindSqlFunction(const Node& node, const SqlFunction& function) {
  RefuseAggregateClauses(node);
  Names names;
  for (const Field& field : function.parameters.fields()) names.push_back(field.name);
  const Nodes args = ArrangeArguments(node, names);
  if (args.size() != names.size()) {
    FailAt(node.location, "WRONG_NUM_ARGS", fmt::format("`{}` cannot take {} arguments", function.name, args.size()),
           fmt::format("call it as {}({})", function.name, JoinText(names, ", ")));
  }
  Call call{.name = node.text, .session = statement_.session(), .location = node.location};
  NamedExprs parameters;
  for (size_t i = 0; i < args.size(); ++i) {
    call.args.push_back(args[i] ? Bind(*args[i]) : SkippedArgument(node, i));
    call.Expect(i, function.parameters.fields()[i].type);
    parameters.push_back({names[i], lambda_parameters_.empty() ? block_.Shared(call.args[i]) : call.args[i]});
  }
  const QueryBinder queries = queries_.InFunction(function, node.location);
  const Rows no_input;
  const Clause clause{.name = "a function's body",
                      .subqueries = clause_.subqueries && lambda_parameters_.empty(),
                      .aliases = &parameters};
  const NodePtr syntax = ParseFunctionBody(function.body, statement_.parse_context());
  const ExprPtr body = ExpressionBinder(queries, no_input, block_, clause).Bind(*syntax);
  return function.returns ? Cast(body, *function.returns, statement_.session(), function.body) : body;
}

bool ExpressionBinder::IsGenerator(const Node& node) const {
  return node.kind == NodeKind::kCall && FindSqlFunction(node, statement_.catalog()) == nullptr &&
         FindFunction(node).generator;
}

Generator ExpressionBinder::BindGenerator(const Node& node, const Names& names) {
  if (!IsGenerator(node)) {
    FailAt(node.location, "UNRESOLVABLE_TABLE_VALUED_FUNCTION", fmt::format("`{}` does not give rows", node.text),
           "use a generator, such as explode or inline");
  }
  RefuseAggregateClauses(node);
  const Function& function = FindFunction(node);
  Call call = BindArguments(node, function);
  Generator generator{function.generator(call)};
  const std::vector<Type> types = ColumnTypes(generator.call);
  if (!names.empty() && names.size() != types.size()) {
    FailAt(node.location, "UDTF_ALIAS_NUMBER_MISMATCH",
           fmt::format("`{}` gives {} columns here, but has {} aliases", node.text, types.size(), names.size()));
  }
  for (size_t i = 0; i < types.size(); ++i) {
    generator.columns.push_back(Attribute::New((names.empty() ? generator.call.names : names).at(i), types[i]));
  }
  return generator;
}

}  // namespace weir::sql
