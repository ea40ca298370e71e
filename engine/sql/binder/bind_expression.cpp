// The forms of expression, other than names and calls.

#include "engine/functions/cast.h"
#include "engine/functions/casts/coercion.h"
#include "engine/functions/evaluator.h"
#include "engine/sql/binder/expression_binder.h"

namespace weir::sql {

ExprPtr ExpressionBinder::Bind(const Node& node) { return BindUnder(node, false); }

// `negated` says whether an odd number of NOTs, with only AND and OR between them, lie above the node.
ExprPtr ExpressionBinder::BindUnder(const Node& node, bool negated) {
  const Descent descent = statement_.Descend(node.location);
  ExprPtr value = BindNode(node, negated);
  statement_.CheckSize(value, node.location);
  if (node.kind != NodeKind::kLiteral) facts_[&node].type = value->type;
  return value;
}

ExprPtr ExpressionBinder::BindNode(const Node& node, bool negated) {
  switch (node.kind) {
    case NodeKind::kLiteral:
      return node.value;
    case NodeKind::kName:
      return BindName(node);
    case NodeKind::kPosition:
      return BindPosition(node);
    case NodeKind::kOperator:
      if (ExprPtr test = BindTruthTest(node, negated)) return test;
      return node.text == "and" || node.text == "or" || node.text == "not" ? BindLogical(node, negated)
                                                                           : BindCall(node);
    case NodeKind::kCall:
      return node.text == "not" && node.args.size() == 1 ? BindLogical(node, negated) : AsComputed(BindCall(node));
    case NodeKind::kCast:
    case NodeKind::kTryCast:
      return AsComputed(Cast(Bind(*node.args[0]), node.type, statement_.session(), node.location,
                             node.kind == NodeKind::kCast ? OnError::kFail : OnError::kNull));
    case NodeKind::kField:
      return Member(Bind(*node.args[0]), node.text, node.location);
    case NodeKind::kSubscript:
      return BindSubscript(node);
    case NodeKind::kVariantPath:
      return BindVariantPath(node);
    case NodeKind::kRow:
      return BindRow(node);
    case NodeKind::kAlias:
      return Bind(*node.args[0]);
    case NodeKind::kSubquery:
    case NodeKind::kExists:
    case NodeKind::kInSubquery:
      return BindSubquery(node, negated);
    case NodeKind::kStar:
      FailAt(node.location, "INVALID_USAGE_OF_STAR_OR_REGEX",
             "`*` belongs in a SELECT list or among a call's arguments");
    default:
      FailAt(node.location, "INVALID_LAMBDA_FUNCTION_CALL", "a lambda can only be an argument of a function");
  }
}

ExprPtr ExpressionBinder::BindLogical(const Node& node, bool negated) {
  Call call{.name = node.text, .session = statement_.session(), .location = node.location};
  for (const NodePtr& arg : node.args) call.args.push_back(BindUnder(*arg, negated != (node.text == "not")));
  if (node.text == "not") return call.Invoke("not", call.args);
  call.Expect({TypeId::kBoolean});
  return node.text == "and" ? MakeAnd(std::move(call.args)) : MakeOr(std::move(call.args));
}

// Spark turns `x = false` and `x <> true` into NOT x, which matters to an IN within x.
ExprPtr ExpressionBinder::BindTruthTest(const Node& node, bool negated) {
  if (node.text != "=" && node.text != "!=") return nullptr;
  for (const NodePtr& operand : node.args) {
    const ExprPtr& truth = operand->value;
    if (!truth || truth->kind != ExprKind::kLiteral || !truth->type.Is(TypeId::kBoolean)) continue;
    const bool under_not = negated != (truth->literal->Get<bool>(0) != (node.text == "="));
    return statement_.Invoke(node.text, {BindUnder(*node.args[0], under_not), BindUnder(*node.args[1], under_not)},
                             node.location);
  }
  return nullptr;
}

ExprPtr ExpressionBinder::BindRow(const Node& node) {
  Names names;
  Exprs values;
  for (const NodePtr& arg : node.args) {
    for (NamedExpr& field : BindArgument(*arg)) {
      names.push_back(field.name.empty() ? fmt::format("col{}", names.size() + 1) : std::move(field.name));
      values.push_back(std::move(field.value));
    }
  }
  return MakeStruct(std::move(names), std::move(values));
}

NamedExprs ExpressionBinder::BindArgument(const Node& node) {
  return node.kind == NodeKind::kStar ? ExpandStar(node) : NamedExprs{{FieldNameOf(node), Bind(node)}};
}

ExprPtr ExpressionBinder::BindSubscript(const Node& node) {
  const ExprPtr container = Bind(*node.args[0]);
  const ExprPtr index = Bind(*node.args[1]);
  const Type& type = container->type;
  const bool has_fields = type.Is(TypeId::kStruct) || (type.Is(TypeId::kArray) && type.element().Is(TypeId::kStruct));
  if (has_fields && index->kind == ExprKind::kLiteral && index->type.Is(TypeId::kString) &&
      !index->literal->IsNull(0)) {
    return Member(container, std::string(index->literal->Get<std::string_view>(0)), node.location);
  }
  if (!type.IsList()) {
    FailAt(node.location, type.IsNested() ? "INVALID_EXTRACT_FIELD_TYPE" : "INVALID_EXTRACT_BASE_FIELD_TYPE",
           fmt::format("this subscript cannot be applied to a value of type {}", type.ToSql()));
  }
  return statement_.Invoke("subscript", {container, index}, node.location);
}

ExprPtr ExpressionBinder::BindVariantPath(const Node& node) {
  const Function* get = statement_.catalog().functions->Find("variant_get");
  Call call{
      .name = "variant_get", .args = {Bind(*node.args[0])}, .session = statement_.session(), .location = node.location};
  if (get == nullptr || !call.type(0).Is(TypeId::kVariant)) {
    FailAt(node.location, "COLUMN_IS_NOT_VARIANT_TYPE",
           fmt::format("`:` reads a VARIANT, but this is {}", call.type(0).ToSql()), "use parse_json to make one");
  }
  call.args.push_back(StringLiteral(node.text));
  return get->scalar(call);
}

ExprPtr ExpressionBinder::BindSubquery(const Node& node, bool negated) {
  if (!clause_.subqueries) NotAllowed(node, "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY", "a subquery");
  if (!lambda_parameters_.empty()) {
    FailAt(node.location, "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION",
           "a lambda cannot hold a subquery");
  }
  Subquery subquery{queries_.Within(*this).Bind(*node.query).ToPlan(), node.location, node.kind == NodeKind::kSubquery};
  if (subquery.plan->streaming) {
    FailAt(node.location, "INVALID_SUBQUERY_EXPRESSION.STREAMING_QUERY",
           "a subquery in an expression cannot read a stream",
           "join the two, with LEFT SEMI JOIN in place of IN or EXISTS");
  }
  if (!clause_.correlation && ReadsAny(subquery.plan, input_.plan->output)) {
    NotAllowed(node, "UNRESOLVED_COLUMN.IN_SUBQUERY", "a subquery that reads the outer query's columns",
               "put it in the SELECT list, and use its alias");
  }
  const Attributes columns = subquery.plan->output;
  if (subquery.scalar && columns.size() != 1) {
    FailAt(node.location, "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
           fmt::format("a subquery that is used as a value must have one column, but this has {}", columns.size()));
  }
  if (node.kind == NodeKind::kInSubquery) {
    subquery.operands = InOperands(*node.args[0], columns);
    subquery.unknown_matches = negated;
  }
  const Type type = subquery.scalar ? columns[0].type : TypeId::kBoolean;
  return block_.AddSubquery(std::move(subquery), type);
}

Exprs ExpressionBinder::InOperands(const Node& operand, const Attributes& columns) {
  const ExprPtr value = Bind(operand);
  const bool listed = operand.kind == NodeKind::kRow || (operand.kind == NodeKind::kCall && operand.text == "struct");
  const Exprs operands = listed ? value->args : Exprs{value};
  if (operands.size() != columns.size()) {
    FailAt(operand.location, "DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH",
           fmt::format("IN has {} on its left and {} on its right, but needs as many columns on each", operands.size(),
                       columns.size()));
  }
  return operands;
}

ExprPtr ExpressionBinder::BindCondition(const Node& node) {
  ExprPtr condition = Bind(node);
  if (!condition->type.Is(TypeId::kBoolean)) {
    FailAt(node.location, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN",
           fmt::format("a condition must be BOOLEAN, but this is {}", condition->type.ToSql()));
  }
  return condition;
}

SortKey ExpressionBinder::BindSortKey(const SortItem& item) { return MakeSortKey(BindSortValue(*item.value), item); }

SortKey MakeSortKey(const ExprPtr& value, const SortItem& item) {
  if (!value->type.IsOrderable()) {
    FailAt(item.value->location, "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE",
           fmt::format("values of type {} have no order", value->type.ToSql()));
  }
  return {value, item.descending, item.nulls_first};
}

NamedExprs ExpressionBinder::BindItem(const Node& item) {
  if (item.kind == NodeKind::kStar) return ExpandStar(item);
  const bool aliased = item.kind == NodeKind::kAlias;
  const Node& value = aliased ? *item.args[0] : item;
  if (IsGenerator(value)) {
    const Generator generator = BindGenerator(value, aliased ? item.names : Names{});
    block_.AddGenerator(generator.call, generator.columns, item.location);
    NamedExprs columns;
    for (const Attribute& column : generator.columns) columns.push_back({column.name, column.Ref()});
    return columns;
  }
  if (aliased && item.names.size() > 1) {
    FailAt(item.location, "MULTI_ALIAS_WITHOUT_GENERATOR", "only a generator, such as explode, takes several aliases");
  }
  const ExprPtr bound = block_.Shared(Bind(value));
  return {{aliased ? item.names[0] : NameOf(value), bound}};
}

void ExpressionBinder::NotAllowed(const Node& node, std::string_view code, std::string_view what,
                                  std::string_view remedy) const {
  FailAt(node.location, code, fmt::format("{} is not allowed in {}", what, clause_.name), remedy);
}

}  // namespace weir::sql
