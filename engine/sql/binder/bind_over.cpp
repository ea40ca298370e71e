// Calls with an OVER clause.

#include <algorithm>

#include "engine/core/text.h"
#include "engine/functions/cast.h"
#include "engine/sql/binder/expression_binder.h"
#include "engine/sql/word_list.h"

namespace weir::sql {
namespace {

using OverKind = plan::OverCall::Kind;

struct Ranking {
  std::string_view name;
  OverKind kind;
  TypeId type;
};

constexpr Ranking kRankings[] = {
    {"row_number", OverKind::kRowNumber, TypeId::kInt},  {"rank", OverKind::kRank, TypeId::kInt},
    {"dense_rank", OverKind::kDenseRank, TypeId::kInt},  {"percent_rank", OverKind::kPercentRank, TypeId::kDouble},
    {"cume_dist", OverKind::kCumeDist, TypeId::kDouble}, {"ntile", OverKind::kNtile, TypeId::kInt},
};

int32_t PositiveArgument(Call& call, size_t index) {
  const int32_t number = call.RequireConstant(index, TypeId::kInt)->Get<int32_t>(0);
  if (number <= 0) {
    FailAt(call.location, "DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
           fmt::format("argument {} of `{}` must be positive, but is {}", index + 1, call.name, number));
  }
  return number;
}

// lag, lead or nth_value.
plan::OverCall BindOffsetCall(Call& call, bool ignore_nulls) {
  const Type type = call.type(0);
  call.Default(1, IntLiteral(1));
  plan::OverCall over{.ignore_nulls = ignore_nulls};
  size_t flag = 2;
  if (call.name == "nth_value") {
    over.kind = OverKind::kNthValue;
    over.args = {call.args[0]};
    over.number = PositiveArgument(call, 1);
  } else {
    call.Default(flag++, NullLiteral(type));
    call.Expect(2, type);
    over.kind = OverKind::kShift;
    over.args = {call.args[0], call.args[2]};
    over.number = int64_t{call.RequireConstant(1, TypeId::kInt)->Get<int32_t>(0)} * (call.name == "lag" ? -1 : 1);
  }
  if (call.args.size() > flag) over.ignore_nulls |= call.RequireConstant(flag, TypeId::kBoolean)->Get<bool>(0);
  return over;
}

bool IsUnbounded(const Frame& frame) {
  return frame.lower.kind == FrameEdge::Kind::kUnboundedPreceding &&
         frame.upper.kind == FrameEdge::Kind::kUnboundedFollowing;
}

[[noreturn]] void BadFrame(const Location& location, std::string_view subclass, std::string_view cause) {
  FailAt(location, fmt::format("DATATYPE_MISMATCH.{}", subclass), cause);
}

}  // namespace

ExprPtr ExpressionBinder::BindOver(const Node& node, const Function& function) {
  if (!clause_.windows) {
    NotAllowed(node, "UNSUPPORTED_EXPR_FOR_OPERATOR", "a window function",
               "compute it in a subquery, and use its column");
  }
  const WindowSpec& spec = FindWindow(*node.clauses->over);
  facts_[&node].window = &spec;
  const bool needs_whole_partition = ListsWord("median percentile_cont percentile_disc", node.text);
  if (needs_whole_partition && (!spec.order.empty() || (spec.frame && !IsUnbounded(*spec.frame)))) {
    FailAt(node.location, "INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC",
           fmt::format("the window of `{}` cannot have ORDER BY or a frame", node.text), "use `percentile`");
  }
  return InClause(clause_.WithoutLateralAliases(), [&] {
    plan::Over over;
    for (const NodePtr& key : spec.partition) over.partition.push_back(Bind(*key));
    for (const SortItem& item : spec.order) over.order.push_back(BindSortKey(item));
    auto [call, type] = BindOverCall(node, function);
    if (call.kind != OverKind::kAggregate && over.order.empty()) {
      FailAt(node.location, "WINDOW_FUNCTION_FRAME_NOT_ORDERED",
             fmt::format("`{}` needs ORDER BY in its window", node.text));
    }
    BindFrame(spec, over.order, call);
    over.calls.push_back(std::move(call));
    return block_.AddOver(std::move(over), type, node.location);
  });
}

const WindowSpec& ExpressionBinder::FindWindow(const WindowSpec& spec) const {
  static const NamedWindows kNone;
  const NamedWindows& windows = clause_.named_windows != nullptr ? *clause_.named_windows : kNone;
  const WindowSpec* found = &spec;
  for (size_t hops = 0; !found->name.empty(); ++hops) {
    const auto named =
        std::ranges::find_if(windows, [&](const auto& w) { return EqualsIgnoringCase(w.first, found->name); });
    if (named == windows.end() || hops > windows.size()) {
      FailAt(found->location, "MISSING_WINDOW_SPECIFICATION", fmt::format("no window is defined as `{}`", found->name),
             "define it in a WINDOW clause");
    }
    found = &named->second;
  }
  return *found;
}

std::pair<plan::OverCall, Type> ExpressionBinder::BindOverCall(const Node& node, const Function& function) {
  const CallClauses& clauses = *node.clauses;
  if (clauses.distinct)
    FailAt(node.location, "DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "DISTINCT cannot be used with OVER");
  if (clauses.filter) {
    FailAt(node.location, "UNSUPPORTED_FEATURE.WINDOW_FILTER", "FILTER cannot be used with OVER",
           "aggregate CASE WHEN condition THEN value END");
  }
  if (function.aggregate) {
    const AggregateCall aggregate = BindAggregateCall(node, function);
    return {{.aggregate = aggregate}, aggregate.type};
  }
  Call call = BindArguments(node, function);
  if (node.text == "lag" || node.text == "lead" || node.text == "nth_value") {
    return {BindOffsetCall(call, clauses.ignore_nulls.value_or(false)), call.type(0)};
  }
  const Ranking* ranking = std::ranges::find(kRankings, node.text, &Ranking::name);
  if (ranking == std::end(kRankings)) {
    FailAt(node.location, "UNSUPPORTED_EXPR_FOR_WINDOW",
           fmt::format("`{}` takes no OVER clause, as it is neither an aggregate nor a window function", node.text));
  }
  call.Default(0, IntLiteral(1));
  return {{.kind = ranking->kind, .number = ranking->kind == OverKind::kNtile ? PositiveArgument(call, 0) : 0},
          ranking->type};
}

void ExpressionBinder::BindFrame(const WindowSpec& spec, const std::vector<SortKey>& order, plan::OverCall& call) {
  using enum FrameEdge::Kind;
  if (!spec.frame) {
    if (!order.empty()) call.upper.kind = plan::FrameBound::Kind::kCurrentRow;
    return;
  }
  const auto& [range, lower, upper] = *spec.frame;
  const bool running =
      range == (call.kind == OverKind::kCumeDist) && lower.kind == kUnboundedPreceding && upper.kind == kCurrentRow;
  if (call.kind != OverKind::kAggregate && call.kind != OverKind::kNthValue &&
      (!running || call.kind == OverKind::kShift)) {
    FailAt(spec.location, "WINDOW_FUNCTION_AND_FRAME_MISMATCH", "this function has a frame of its own",
           "remove the ROWS or RANGE clause");
  }
  if (lower.kind == kUnboundedFollowing || upper.kind == kUnboundedPreceding) {
    BadFrame(spec.location, "SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "this frame ends before it starts");
  }
  if (range && order.empty() && !IsUnbounded(*spec.frame)) {
    BadFrame(spec.location, "RANGE_FRAME_WITHOUT_ORDER", "a RANGE frame needs ORDER BY");
  }
  call.range_frame = range;
  call.lower = BindFrameEdge(lower, range, order);
  call.upper = BindFrameEdge(upper, range, order);
  if (lower.offset && upper.offset && (range ? lower.kind > upper.kind : call.lower.rows > call.upper.rows)) {
    BadFrame(spec.location, "SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "this frame ends before it starts");
  }
}

plan::FrameBound ExpressionBinder::BindFrameEdge(const FrameEdge& edge, bool range, const std::vector<SortKey>& order) {
  using enum plan::FrameBound::Kind;
  if (!edge.offset) return {edge.kind == FrameEdge::Kind::kCurrentRow ? kCurrentRow : kUnbounded};
  const bool preceding = edge.kind == FrameEdge::Kind::kPreceding;
  const Location& location = edge.offset->location;
  if (!range) {
    const int64_t rows = queries_.Constant(*edge.offset, "a ROWS frame", TypeId::kInt)->Get<int32_t>(0);
    return {kOffset, preceding ? -rows : rows};
  }
  if (order.size() != 1)
    BadFrame(location, "RANGE_FRAME_MULTI_ORDER", "a RANGE frame with an offset needs one ORDER BY key");
  const ExprPtr& key = order[0].value;
  ExprPtr offset = Bind(*edge.offset);
  if (!IsFoldable(*offset)) BadFrame(location, "SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE", "this must be a constant");
  if (key->type.Is(TypeId::kString)) BadFrame(location, "RANGE_FRAME_INVALID_TYPE", "strings have no distance");
  if (key->type.IsNumeric() && offset->type.IsNumeric())
    offset = Cast(offset, key->type, statement_.session(), location);
  const ExprPtr bound = statement_.Invoke(preceding != order[0].descending ? "-" : "+", {key, offset}, location);
  return {kOffset, 0, Cast(bound, key->type, statement_.session(), location)};
}

}  // namespace weir::sql
