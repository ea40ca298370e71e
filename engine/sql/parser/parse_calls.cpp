// Function calls, with the clauses that may follow them, and the calls that have keywords among their arguments.

#include "engine/core/text.h"
#include "engine/sql/parser/expression_parser.h"

namespace weir::sql {
namespace {

constexpr std::string_view kTimeUnits =
    "YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND";
constexpr std::string_view kSubstringSeparators[] = {"FROM ,", "FOR ,"};
constexpr std::string_view kOverlaySeparators[] = {"PLACING", "FROM", "FOR"};
constexpr std::string_view kPositionSeparators[] = {"IN"};

}  // namespace

// nullptr if the next tokens are no such call.
NodePtr ExpressionParser::KeywordCall() {
  const size_t first = position();
  const Token& word = Peek();
  if (word.kind != TokenKind::kWord || !Peek(1).Is("(")) return nullptr;
  if (word.IsOneOf("CAST TRY_CAST")) return CastCall();
  if (word.Is("EXISTS") && IsQueryAt(first + 1)) {
    Take();
    return Finish(first, {.kind = NodeKind::kExists, .query = InParentheses([&] { return WholeQuery(); })});
  }
  if (word.Is("EXTRACT") && Peek(3).Is("FROM")) return UnitCall("extract");
  if (Peek(2).IsOneOf(kTimeUnits) && Peek(3).Is(",") &&
      word.IsOneOf("TIMESTAMPADD DATEADD DATE_ADD TIMESTAMPDIFF DATEDIFF DATE_DIFF TIMEDIFF") &&
      CountAtTopLevel(",") == 2) {
    return UnitCall(word.value.ends_with("ADD") ? "timestampadd" : "timestampdiff");
  }
  if (word.IsOneOf("TIMESTAMPADD TIMESTAMPDIFF") && Peek(2).kind == TokenKind::kWord && !Peek(2).IsOneOf(kTimeUnits)) {
    FailAt(Here(), "UNRESOLVED_ROUTINE", fmt::format("`{}` has no unit `{}`", word.text, Peek(2).text),
           fmt::format("use one of {}", kTimeUnits));
  }
  if (word.Is("TRIM") && CountAtTopLevel("FROM") > 0) return TrimCall();
  if (word.IsOneOf("SUBSTRING SUBSTR") && CountAtTopLevel("FROM FOR") > 0) {
    return SeparatedCall("substring", kSubstringSeparators);
  }
  if (word.Is("OVERLAY") && CountAtTopLevel("PLACING") > 0) return SeparatedCall("overlay", kOverlaySeparators);
  if (word.Is("POSITION") && CountAtTopLevel(",") == 0 && CountAtTopLevel("IN") > 0) {
    return SeparatedCall("position", kPositionSeparators, "locate($0, $1, 1)");
  }
  return nullptr;
}

// How often any of `names` stands directly within the parentheses of the call that comes next.
size_t ExpressionParser::CountAtTopLevel(std::string_view names) const {
  size_t count = 0;
  for (size_t i = position() + 2; i < Peek(1).partner; ++i) {
    if (TokenAt(i).IsOneOf(names)) ++count;
    if (TokenAt(i).Is("(")) i = TokenAt(i).partner;
  }
  return count;
}

NodePtr ExpressionParser::CastCall() {
  const size_t first = position();
  const NodeKind kind = Take().Is("CAST") ? NodeKind::kCast : NodeKind::kTryCast;
  Expect("(");
  const NodePtr value = Expression();
  Expect("AS");
  const Type type = TakeType();
  Expect(")");
  return Finish(first, {.kind = kind, .args = {value}, .type = type});
}

// A call whose first argument is a unit of time, written as a bare word.
NodePtr ExpressionParser::UnitCall(std::string_view function) {
  const size_t first = position();
  Take();
  Expect("(");
  Nodes args = {Constant(first + 2, StringLiteral(AtString() ? String() : Name()))};
  Take();
  for (NodePtr& arg : Expressions()) args.push_back(std::move(arg));
  Expect(")");
  return Operator(first, function, std::move(args));
}

NodePtr ExpressionParser::TrimCall() {
  const size_t first = position();
  Expect("TRIM (");
  const std::string_view function = At("LEADING") ? "ltrim" : At("TRAILING") ? "rtrim" : "trim";
  AcceptOneOf("LEADING TRAILING BOTH");
  Nodes args;
  if (!At("FROM")) args.push_back(Binary());
  Expect("FROM");
  args.push_back(Binary());
  Expect(")");
  return Operator(first, function, std::move(args));
}

NodePtr ExpressionParser::SeparatedCall(std::string_view function, std::span<const std::string_view> separators,
                                        std::string_view spelling) {
  const size_t first = position();
  Take();
  Expect("(");
  Nodes args = {Binary()};
  for (const std::string_view separator : separators) {
    if (!AcceptOneOf(separator)) break;
    args.push_back(Binary());
  }
  Expect(")");
  return Operator(first, function, std::move(args), spelling);
}

NodePtr ExpressionParser::FunctionCall(size_t first, const std::string& name) {
  auto clauses = std::make_shared<CallClauses>();
  Expect("(");
  if (Peek().IsOneOf("DISTINCT ALL") && !Peek(1).IsOneOf(") , .")) clauses->distinct = Take().Is("DISTINCT");
  Nodes args = At(")") ? Nodes{} : ListOf([&] { return Argument(); });
  NullTreatment(*clauses);
  Expect(")");
  TrailingClauses(*clauses);
  return Finish(first,
                {.kind = NodeKind::kCall, .text = AsciiLower(name), .args = std::move(args), .clauses = clauses});
}

NodePtr ExpressionParser::Argument() {
  const size_t first = position();
  if (Peek(1).Is("=>")) {
    std::string name = Name();
    Take();
    return Finish(first, {.kind = NodeKind::kNamedArgument, .text = std::move(name), .args = {Expression()}});
  }
  NodePtr value = Expression();
  if (!Accept("AS") && !(Peek().IsName() && Peek(1).IsOneOf(", )"))) return value;
  return Finish(first, {.kind = NodeKind::kAlias, .args = {value}, .names = {Name()}});
}

void ExpressionParser::NullTreatment(CallClauses& clauses) {
  if (Accept("IGNORE NULLS")) clauses.ignore_nulls = true;
  if (Accept("RESPECT NULLS")) clauses.ignore_nulls = false;
}

void ExpressionParser::TrailingClauses(CallClauses& clauses) {
  if (Accept("WITHIN GROUP (")) {
    Expect("ORDER BY");
    clauses.within_group = ListOf([&] { return SortKey(); });
    Expect(")");
  }
  if (Accept("FILTER (")) {
    Expect("WHERE");
    clauses.filter = Expression();
    Expect(")");
  }
  NullTreatment(clauses);
  if (At("OVER") && (Peek(1).Is("(") || (Peek(1).IsName() && !Peek(1).Is("FROM")))) {
    Take();
    clauses.over = Window();
  }
}

SortItem ExpressionParser::SortKey() {
  SortItem item{.value = Expression()};
  item.descending = Peek().IsOneOf("ASC DESC") && Take().Is("DESC");
  item.nulls_first = Accept("NULLS FIRST") || (!Accept("NULLS LAST") && !item.descending);
  return item;
}

WindowSpec ExpressionParser::Window() {
  const size_t first = position();
  WindowSpec window;
  const bool parenthesized = Accept("(");
  if (!parenthesized || (Peek().IsName() && Peek(1).Is(")"))) {
    window.name = Name();
  } else {
    if (Accept("PARTITION BY") || Accept("DISTRIBUTE BY") || Accept("CLUSTER BY")) window.partition = Expressions();
    if (Accept("ORDER BY") || Accept("SORT BY")) window.order = ListOf([&] { return SortKey(); });
    if (Peek().IsOneOf("ROWS RANGE")) window.frame = WindowFrame();
  }
  if (parenthesized) Expect(")");
  window.location = From(first);
  return window;
}

Frame ExpressionParser::WindowFrame() {
  Frame frame{.range = Take().Is("RANGE")};
  const bool has_both_ends = Accept("BETWEEN");
  frame.lower = Edge();
  if (has_both_ends) {
    Expect("AND");
    frame.upper = Edge();
  }
  return frame;
}

FrameEdge ExpressionParser::Edge() {
  using enum FrameEdge::Kind;
  if (Accept("UNBOUNDED PRECEDING")) return {kUnboundedPreceding};
  if (Accept("UNBOUNDED FOLLOWING")) return {kUnboundedFollowing};
  if (Accept("CURRENT ROW")) return {kCurrentRow};
  const NodePtr offset = Expression();
  if (!Peek().IsOneOf("PRECEDING FOLLOWING")) Unexpected("PRECEDING or FOLLOWING");
  return {Take().Is("PRECEDING") ? kPreceding : kFollowing, offset};
}

}  // namespace weir::sql
