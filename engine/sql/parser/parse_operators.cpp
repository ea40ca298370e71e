// Operators, from the loosest to the tightest.

#include <algorithm>

#include "engine/core/text.h"
#include "engine/sql/parser/expression_parser.h"

namespace weir::sql {
namespace {

struct BinaryOperator {
  std::string_view tokens;
  int precedence;
  std::string_view function;
  std::string_view spelling = "($0 $f $1)";
};

constexpr BinaryOperator kBinaryOperators[] = {
    {"= ==", 1, "="},
    {"<=>", 1, "<=>"},
    {"<> !=", 1, "!=", "(NOT ($0 = $1))"},
    {"<", 1, "<"},
    {"<= !>", 1, "<="},
    {">", 1, ">"},
    {">= !<", 1, ">="},
    {"|", 2, "|"},
    {"^", 3, "^"},
    {"&", 4, "&"},
    {"<<", 5, "shiftleft", "($0 << $1)"},
    {">>", 5, "shiftright", "($0 >> $1)"},
    {">>>", 5, "shiftrightunsigned", "($0 >>> $1)"},
    {"+", 6, "+"},
    {"-", 6, "-"},
    {"||", 6, "concat", "concat($0, $1)"},
    {"*", 7, "*"},
    {"/", 7, "/"},
    {"%", 7, "%"},
    {"DIV", 7, "div"},
};

const BinaryOperator* FindBinaryOperator(const Token& token) {
  const auto* found = std::ranges::find_if(kBinaryOperators, [&](const auto& op) { return token.IsOneOf(op.tokens); });
  return found == std::end(kBinaryOperators) ? nullptr : found;
}

}  // namespace

NodePtr ExpressionParser::Finish(size_t first, Node node) const {
  node.location = From(first);
  for (const NodePtr& arg : node.args) node.height = std::max(node.height, arg->height + 1);
  kSyntaxHeight.Check(node.height, node.location);
  return std::make_shared<const Node>(std::move(node));
}

NodePtr ExpressionParser::Operator(size_t first, std::string_view function, Nodes args,
                                   std::string_view spelling) const {
  return Finish(
      first,
      {.kind = NodeKind::kOperator, .text = std::string(function), .args = std::move(args), .spelling = spelling});
}

NodePtr ExpressionParser::Expression() { return Chain("OR", &ExpressionParser::Conjunction); }

Nodes ExpressionParser::Expressions() {
  return ListOf([&] { return Expression(); });
}

NodePtr ExpressionParser::Conjunction() { return Chain("AND", &ExpressionParser::Negation); }

// One node for all the terms, so that thousands of them make no deep tree.
NodePtr ExpressionParser::Chain(std::string_view keyword, NodePtr (ExpressionParser::*operand)()) {
  const size_t first = position();
  Nodes terms;
  do {
    terms.push_back((this->*operand)());
  } while (Accept(keyword));
  return terms.size() == 1 ? terms[0] : Operator(first, AsciiLower(keyword), std::move(terms));
}

NodePtr ExpressionParser::Negation() {
  const size_t first = position();
  if (!AcceptOneOf("NOT !")) return Predicate();
  const Descent descent = Descend();
  return Operator(first, "not", {Negation()});
}

NodePtr ExpressionParser::Predicate() {
  const size_t first = position();
  NodePtr value = Binary();
  if (Accept("IS")) return IsTest(first, value);
  const bool negated = At("NOT");
  if (!Peek(negated ? 1 : 0).IsOneOf("BETWEEN IN LIKE ILIKE RLIKE REGEXP")) return value;
  Accept("NOT");
  if (Peek().IsOneOf("LIKE ILIKE")) return LikeTest(first, value, negated);
  if (Accept("BETWEEN")) {
    const NodePtr lower = Binary();
    Expect("AND");
    value = Operator(first, "between", {value, lower, Binary()});
  } else if (Take().Is("IN")) {
    value = InTest(first, value);
  } else {
    value = Operator(first, "rlike", {value, Binary()}, "RLIKE($*)");
  }
  return negated ? Operator(first, "not", {value}) : value;
}

NodePtr ExpressionParser::IsTest(size_t first, const NodePtr& value) {
  bool negated = Accept("NOT");
  if (Accept("NULL")) return Operator(first, negated ? "isnotnull" : "isnull", {value});
  if (Accept("UNKNOWN")) {
    const NodePtr truth = Operator(first, "and", {value});
    return negated ? Operator(first, "isnotnull", {truth}, "($0 IS NOT UNKNOWN)")
                   : Operator(first, "isnull", {truth}, "($0 IS UNKNOWN)");
  }
  NodePtr other;
  if (Accept("DISTINCT FROM")) {
    negated = !negated;
    other = Binary();
  } else if (Peek().IsOneOf("TRUE FALSE")) {
    other = LiteralValue();
  } else {
    Unexpected("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
  }
  const NodePtr same = Operator(first, "<=>", {value, other}, "($0 <=> $1)");
  return negated ? Operator(first, "not", {same}) : same;
}

NodePtr ExpressionParser::InTest(size_t first, const NodePtr& value) {
  if (IsQueryAt(position())) {
    QueryPtr query = InParentheses([&] { return WholeQuery(); });
    return Finish(first, {.kind = NodeKind::kInSubquery, .args = {value}, .query = std::move(query)});
  }
  Nodes args = InParentheses([&] { return Expressions(); });
  args.insert(args.begin(), value);
  return Operator(first, "in", std::move(args));
}

NodePtr ExpressionParser::LikeTest(size_t first, const NodePtr& value, bool negated) {
  const std::string function = AsciiLower(Take().value);
  if (Peek().IsOneOf("ANY SOME ALL") && Peek(1).Is("(")) return QuantifiedLike(first, value, function, negated);
  Nodes args = {value, Binary()};
  if (At("ESCAPE") && (Peek(1).kind == TokenKind::kString || Peek(1).Is(":"))) {
    Take();
    args.push_back(Primary());
  }
  const NodePtr test = Operator(first, function, std::move(args));
  return negated ? Operator(first, "not", {test}) : test;
}

NodePtr ExpressionParser::QuantifiedLike(size_t first, const NodePtr& value, std::string_view function, bool negated) {
  const bool all = Take().Is("ALL");
  Nodes tests = InParentheses([&] { return Expressions(); });
  const bool literal =
      std::ranges::all_of(tests, [](const NodePtr& t) { return t->value && t->value->type.Is(TypeId::kString); });
  constexpr std::string_view kSpellings[2][2][2] = {
      {{"likeany($0)", "likeany(lower($0))"}, {"notlikeany($0)", "notlikeany(lower($0))"}},
      {{"likeall($0)", "likeall(lower($0))"}, {"notlikeall($0)", "notlikeall(lower($0))"}}};
  for (NodePtr& test : tests) {
    test = Operator(first, function, {value, test});
    if (negated) test = Operator(first, "not", {test});
  }
  return Operator(first, all ? "and" : "or", std::move(tests),
                  literal ? kSpellings[all][negated][function == "ilike"] : "");
}

NodePtr ExpressionParser::Binary(int least_precedence) {
  const size_t first = position();
  NodePtr left = Unary();
  for (const BinaryOperator* op = nullptr; (op = FindBinaryOperator(Peek())) && op->precedence >= least_precedence;) {
    Nodes args = {left};
    do {
      Take();
      args.push_back(Binary(op->precedence + 1));
    } while (op->function == "concat" && At("||"));
    left = Operator(first, op->function, std::move(args), op->spelling);
  }
  return left;
}

NodePtr ExpressionParser::Unary() {
  const size_t first = position();
  if (!Peek().IsOneOf("- + ~") || (At("-") && Peek(1).kind == TokenKind::kNumber)) return Postfix();
  const Descent descent = Descend();
  const Token& sign = Take();
  if (sign.Is("-")) return Operator(first, "negative", {Unary()}, "(- $0)");
  return sign.Is("+") ? Operator(first, "positive", {Unary()}, "(+ $0)") : Operator(first, "~", {Unary()}, "~$0");
}

NodePtr ExpressionParser::Postfix() {
  const Descent descent = Descend();
  const size_t first = position();
  NodePtr value = Primary();
  while (true) {
    if (Accept("[")) {
      const NodePtr index = Expression();
      Expect("]");
      value = Finish(first, {.kind = NodeKind::kSubscript, .args = {value, index}});
    } else if (Accept(".")) {
      value = Finish(first, {.kind = NodeKind::kField, .text = Name(), .args = {value}});
    } else if (Accept("::")) {
      value = Finish(first, {.kind = NodeKind::kCast, .args = {value}, .type = TakeType()});
    } else if (At("COLLATE") && Peek(1).IsName() && !Peek(1).Is("FROM")) {
      Take();
      const size_t name_at = position();
      const ExprPtr name = StringLiteral(Name());
      value = Operator(first, "collate", {value, Constant(name_at, name)});
    } else if (Accept(":")) {
      value = VariantPath(first, value);
    } else {
      return value;
    }
  }
}

NodePtr ExpressionParser::VariantPath(size_t first, const NodePtr& value) {
  Node path{.kind = NodeKind::kVariantPath, .text = "$", .args = {value}};
  const auto add_key = [&](const std::string& key) {
    path.text += key.find('\'') == std::string::npos ? "['" + key + "']" : "[\"" + key + "\"]";
    path.names = {key};
  };
  if (!At("[")) add_key(Name());
  while (Peek().IsOneOf(". [")) {
    if (Take().Is(".")) {
      add_key(Name());
      continue;
    }
    if (Peek().kind == TokenKind::kNumber) {
      path.text += "[" + Take().value + "]";
    } else {
      add_key(String());
    }
    Expect("]");
  }
  return Finish(first, std::move(path));
}

bool ExpressionParser::IsQueryAt(size_t index) const {
  // In ((SELECT 1) UNION ...) the inner parentheses are part of a query; in ((SELECT 1) + 1) they are not.
  for (size_t levels = 0; TokenAt(index).Is("("); ++index, ++levels) {
    kNesting.Check(levels, Here());
    const Token& after = TokenAt(TokenAt(index).partner + 1);
    if (levels > 0 && !after.IsOneOf(") UNION INTERSECT EXCEPT MINUS ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET |>")) {
      return false;
    }
  }
  const Token& word = TokenAt(index);
  const Token& next = TokenAt(index + 1);
  if (word.IsOneOf("SELECT FROM")) return !next.IsOneOf(") , .");
  if (word.IsOneOf("WITH TABLE")) return next.IsName() && !next.IsOneOf("IS IN AS AND OR");
  return word.Is("VALUES") && (next.kind != TokenKind::kSymbol || next.Is("(")) && !next.IsOneOf("IS IN AS AND OR");
}

}  // namespace weir::sql
