// Literals, parentheses, CASE and lambdas.

#include "engine/core/text.h"
#include "engine/functions/evaluator.h"
#include "engine/sql/parser/expression_parser.h"
#include "engine/sql/parser/literals.h"
#include "engine/values/sql_text.h"

namespace weir::sql {

NodePtr ExpressionParser::Constant(size_t first, ExprPtr value) const {
  std::string spelling = IsFoldable(*value) ? SpellLiteral(*EvaluateConstant(value), context_.session) : "";
  return Finish(first, {.text = std::move(spelling), .value = std::move(value)});
}

NodePtr ExpressionParser::Primary() {
  if (NodePtr literal = LiteralValue()) return literal;
  if (NodePtr lambda = Lambda()) return lambda;
  if (At("(")) return Parenthesized();
  if (At("CASE") && !Peek(1).IsOneOf(", ) . = AS FROM IS")) return Case();
  if (NodePtr call = KeywordCall()) return call;
  if (At("FROM") && !Peek(1).IsOneOf(", ) . AS FROM")) Unexpected("an expression");
  return NameOrCall();
}

// nullptr if none comes next.
NodePtr ExpressionParser::LiteralValue() {
  const size_t first = position();
  const std::string sign = At("-") && Peek(1).kind == TokenKind::kNumber ? Take().value : "";
  const Location location = Here();
  if (Peek().kind == TokenKind::kNumber) return Constant(first, NumberLiteral(sign + Take().value, location));
  if (Peek().kind == TokenKind::kBinary) return Constant(first, BinaryLiteral(Take().value, location));
  if (At("X") && Peek(1).kind == TokenKind::kString) {
    Take();
    return Constant(first, BinaryLiteral(Take().value, From(first)));
  }
  if (AtString()) return Constant(first, StringLiteral(String()));
  if (Accept("NULL")) return Constant(first, NullLiteral(TypeId::kNull));
  if (Peek().IsOneOf("TRUE FALSE")) return Constant(first, BooleanLiteral(Take().Is("TRUE")));
  if (Peek().IsOneOf(": ?")) return Parameter();
  if (At("INTERVAL")) return Interval();
  if (!Peek().IsOneOf("DATE TIMESTAMP TIMESTAMP_LTZ TIMESTAMP_NTZ") || Peek(1).kind != TokenKind::kString) {
    return nullptr;
  }
  const std::string& keyword = Take().value;
  const std::string text = String();
  return Constant(first, TimeLiteral(keyword, text, context_.session, From(first)));
}

NodePtr ExpressionParser::Parameter() {
  const size_t first = position();
  const std::string name = Take().Is("?") ? "?" : Name();
  Names known;
  for (const auto& [candidate, value] : context_.parameters) {
    if (candidate == name) return Constant(first, value);
    known.push_back(candidate);
  }
  FailAt(From(first), "UNBOUND_SQL_PARAMETER", fmt::format("the parameter `{}` has no value", name),
         known.empty() ? "write it as :name, and give it a value under `params`" : SuggestName(name, known));
}

// The tokens of the signed number or string that comes next, if a unit follows it; else 0.
size_t ExpressionParser::IntervalValueLength() const {
  const size_t sign = Peek().IsOneOf("+ -") ? 1 : 0;
  const Token& value = Peek(sign);
  const size_t length = sign + (value.Is(":") ? 2 : 1);
  const bool is_value = value.kind == TokenKind::kNumber || value.kind == TokenKind::kString || value.Is(":");
  return is_value && Peek(length).kind == TokenKind::kWord && FieldOfUnit(Peek(length).text) ? length : 0;
}

// nullptr if INTERVAL is a column's name here.
NodePtr ExpressionParser::Interval() {
  const size_t first = position();
  const size_t value_at = Peek(1).IsOneOf("+ -") ? 2 : 1;
  const Token& value = Peek(value_at);
  const bool has_unit = FieldOfUnit(Peek(value_at + (value.Is(":") ? 2 : 1)).text).has_value();
  if (!has_unit && Peek(1).kind != TokenKind::kString && Peek(1).kind != TokenKind::kNumber) return nullptr;
  Take();
  std::string units = IntervalValueLength() == 0 ? String() : "";
  while (IntervalValueLength() > 0) {
    const bool negated = Peek().IsOneOf("+ -") && Take().Is("-");
    std::string text = Peek().kind == TokenKind::kNumber ? Take().value : String();
    const std::string& unit = Take().value;
    if (units.empty() && Accept("TO")) {
      const auto from = FindIntervalUnit(unit);
      const auto to = FindIntervalUnit(Peek().text);
      if (!from || !to || !IsIntervalRange(*from, *to)) Unexpected("a smaller unit, as in DAY TO SECOND,");
      Take();
      return Constant(first, RangeIntervalLiteral(text, negated, Type::Interval(*from, *to), From(first)));
    }
    if (negated) text = text.starts_with('-') ? text.substr(1) : "-" + text;
    units += fmt::format("{}{} {}", units.empty() ? "" : " ", text, unit);
  }
  return Constant(first, UnitsIntervalLiteral(units, From(first)));
}

NodePtr ExpressionParser::Parenthesized() {
  const size_t first = position();
  if (IsQueryAt(first)) {
    return Finish(first, {.kind = NodeKind::kSubquery, .query = InParentheses([&] { return WholeQuery(); })});
  }
  Nodes items = InParentheses([&] { return ListOf([&] { return AliasedExpression(); }); });
  if (items.size() == 1 && items[0]->kind != NodeKind::kAlias) return items[0];
  if (items.size() == 1) FailAt(items[0]->location, "PARSE_SYNTAX_ERROR", "an alias belongs after the parenthesis");
  return Finish(first, {.kind = NodeKind::kRow, .args = std::move(items)});
}

NodePtr ExpressionParser::Case() {
  const size_t first = position();
  Take();
  const NodePtr subject = At("WHEN") ? nullptr : Expression();
  Nodes args;
  do {
    Expect("WHEN");
    const size_t test_first = position();
    const NodePtr test = Expression();
    args.push_back(subject ? Operator(test_first, "=", {subject, test}, "($0 = $1)") : test);
    Expect("THEN");
    args.push_back(Expression());
  } while (At("WHEN"));
  if (Accept("ELSE")) args.push_back(Expression());
  Expect("END");
  return Operator(first, "when", std::move(args));
}

// nullptr if none comes next.
NodePtr ExpressionParser::Lambda() {
  const size_t first = position();
  const bool listed = At("(");
  if (!TokenAt(listed ? Peek().partner + 1 : first + 1).Is("->")) return nullptr;
  Names parameters = listed ? NameList() : Names{Name()};
  Expect("->");
  return Finish(first, {.kind = NodeKind::kLambda, .args = {Expression()}, .names = std::move(parameters)});
}

}  // namespace weir::sql
