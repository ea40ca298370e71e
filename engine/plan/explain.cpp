#include "engine/plan/explain.h"

#include <algorithm>
#include <array>

#include "engine/core/row_codec.h"
#include "engine/core/text.h"
#include "engine/values/interval_text.h"
#include "engine/values/value_text.h"

namespace weir {
namespace {

template <class Items, class Text>
std::string List(const Items& items, Text text, std::string_view separator = ", ") {
  std::vector<std::string> parts;
  for (const auto& item : items) parts.push_back(text(item));
  return JoinText(parts, separator);
}

std::string ExprList(const std::vector<ExprPtr>& exprs, const ColumnTexts& columns, std::string_view separator = ", ") {
  return List(
      exprs, [&](const ExprPtr& expr) { return ExprText(*expr, columns); }, separator);
}

// A text that is `stored` in checkpoints has only the digest of a string, which may be a secret from `params`.
std::string LiteralText(const Column& value, bool stored) {
  Buffer text;
  WriteValueText(value, 0, TimeZone(), TextStyle::kDisplay, text);
  const bool may_hold_text =
      value.type().Is(TypeId::kString) || value.type().Is(TypeId::kBinary) || value.type().IsNested();
  if (stored && may_hold_text && !value.IsNull(0)) return fmt::format("'#{:016x}'", HashBytes(text.view()));
  const bool quoted = value.type().Is(TypeId::kString) && !value.IsNull(0);
  return quoted ? fmt::format("'{}'", text.view()) : std::string(text.view());
}

std::string DurationText(int64_t micros) {
  Buffer text;
  WriteCalendarInterval({.micros = micros}, text);
  return std::string(text.view());
}

std::string WindowText(const plan::TimeWindow& window, const ColumnTexts& columns) {
  return fmt::format("window({}, {}, every {}{})", ExprText(*window.time, columns), DurationText(window.size),
                     DurationText(window.slide), window.offset == 0 ? "" : ", from " + DurationText(window.offset));
}

std::string SessionText(const plan::SessionWindow& session, const ColumnTexts& columns) {
  return fmt::format("session({} to {})", ExprText(*session.time, columns), ExprText(*session.end, columns));
}

std::string OrderText(const std::vector<SortKey>& keys, const ColumnTexts& columns) {
  return List(keys,
              [&](const SortKey& key) { return ExprText(*key.value, columns) + (key.descending ? " DESC" : ""); });
}

std::string BoundText(const plan::FrameBound& bound, const ColumnTexts& columns) {
  if (bound.kind == plan::FrameBound::Kind::kUnbounded) return "unbounded";
  return bound.value ? ExprText(*bound.value, columns) : std::to_string(bound.rows);
}

std::string OverCallText(const plan::OverCall& call, const ColumnTexts& columns) {
  using Kind = plan::OverCall::Kind;
  static constexpr std::array kNames = {"",          "row_number", "rank", "dense_rank", "percent_rank",
                                        "cume_dist", "ntile",      "lead", "nth_value"};
  std::string text = call.kind == Kind::kAggregate ? AggregateText(call.aggregate, columns)
                                                   : fmt::format("{}({})", kNames.at(static_cast<size_t>(call.kind)),
                                                                 ExprList(call.args, columns));
  if (call.number != 0) text += fmt::format(" by {}", call.number);
  if (call.ignore_nulls) text += " IGNORE NULLS";
  if (call.kind != Kind::kAggregate && call.kind != Kind::kNthValue) return text;
  return fmt::format("{} {} {} to {}", text, call.range_frame ? "RANGE" : "ROWS", BoundText(call.lower, columns),
                     BoundText(call.upper, columns));
}

class Describer {
 public:
  explicit Describer(const Plan& plan) : plan_(plan) {}

  std::string operator()(const plan::Scan& scan) const {
    static constexpr std::array kSymbols = {"=", "<", "<=", ">", ">="};
    const std::string tests = List(scan.request.tests, [&](const ColumnTest& test) {
      return fmt::format("{} {} {}", scan.relation->schema.fields()[test.column].name,
                         kSymbols.at(static_cast<size_t>(test.op)), LiteralText(*test.value, /*stored=*/false));
    });
    return fmt::format("Read {} {} [{}]{}", plan_.streaming ? "stream" : "table", scan.relation->name, Names(),
                       tests.empty() ? "" : ", pushed down: " + tests);
  }
  std::string operator()(const plan::Values& values) const {
    return fmt::format("Values, {} rows [{}]", values.rows.size(), Names());
  }
  std::string operator()(const plan::Range& range) const {
    return fmt::format("Range {} to {} by {}", range.start, range.end, range.step);
  }
  std::string operator()(const plan::Filter& filter) const { return "Filter " + ExprText(*filter.condition); }
  std::string operator()(const plan::Project& project) const {
    size_t index = 0;
    return "Project " + List(project.exprs, [&](const ExprPtr& expr) {
             const std::string text = ExprText(*expr);
             const std::string& name = plan_.output[index++].name;
             return text == name ? text : text + " AS " + name;
           });
  }
  std::string operator()(const plan::Expand& expand) const {
    return fmt::format("Expand, {} ways [{}]", expand.projections.size(), Names());
  }
  std::string operator()(const plan::Generate& generate) const {
    return fmt::format("Generate from {} [{}]", ExprText(*generate.generator.list), Names());
  }
  std::string operator()(const plan::TimeWindow& window) const { return "Assign " + WindowText(window, {}); }
  std::string operator()(const plan::SessionWindow& session) const { return "Assign " + SessionText(session, {}); }
  std::string operator()(const plan::Aggregate& aggregate) const {
    return fmt::format("Aggregate [{}] by [{}]",
                       List(aggregate.calls, [](const auto& call) { return AggregateText(call); }),
                       ExprList(aggregate.keys, {}));
  }
  std::string operator()(const plan::Join& join) const {
    static constexpr std::array kKinds = {"inner", "left", "right", "full", "single", "semi", "anti", "mark"};
    return fmt::format("Join {} on {}", kKinds.at(static_cast<size_t>(join.kind)), ExprText(*join.condition));
  }
  std::string operator()(const plan::Union& /*operation*/) const { return "Union"; }
  std::string operator()(const plan::Sort& sort) const { return "Sort " + OrderText(sort.keys, {}); }
  std::string operator()(const plan::Limit& limit) const {
    return fmt::format("Limit {}{}", limit.count == INT64_MAX ? "all" : std::to_string(limit.count),
                       limit.offset == 0 ? "" : fmt::format(" offset {}", limit.offset));
  }
  std::string operator()(const plan::Over& over) const { return "Compute " + OverText(over, {}); }
  std::string operator()(const plan::Watermark& watermark) const {
    return fmt::format("Watermark {}, delay {}", Name(watermark.column), DurationText(watermark.delay));
  }
  std::string operator()(const plan::Deduplicate& deduplicate) const {
    return fmt::format("Deduplicate by [{}]{}", List(deduplicate.keys, [&](ColumnId id) { return Name(id); }),
                       deduplicate.within_watermark ? " within the watermark" : "");
  }
  std::string operator()(const plan::Transform& transform) const {
    return fmt::format("TransformWithState by [{}] to [{}]", ExprList(transform.keys, {}), Names());
  }
  std::string operator()(const plan::Recursion& /*recursion*/) const { return "Recurse"; }
  std::string operator()(const plan::PreviousLevel& /*level*/) const { return "Previous level [" + Names() + "]"; }

 private:
  std::string Names() const {
    return List(plan_.output, [](const Attribute& attribute) { return attribute.name; });
  }
  std::string Name(ColumnId id) const { return std::ranges::find(plan_.output, id, &Attribute::id)->name; }

  const Plan& plan_;
};

void Explain(const Plan& plan, size_t depth, std::string& out) {
  out += std::string(2 * depth, ' ') + OperationText(plan) + "\n";
  for (const PlanPtr& input : plan.inputs) Explain(*input, depth + 1, out);
}

std::string OriginOf(const Plan& plan, size_t index, const ColumnTexts& inputs) {
  const Attribute& attribute = plan.output[index];
  if (const auto* project = plan.As<plan::Project>()) return ExprText(*project->exprs[index], inputs);
  if (const auto passed = inputs.find(attribute.id); passed != inputs.end()) return passed->second;
  if (const auto* scan = plan.As<plan::Scan>()) return scan->relation->name + "." + attribute.name;
  if (const auto* window = plan.As<plan::TimeWindow>()) return WindowText(*window, inputs);
  if (const auto* session = plan.As<plan::SessionWindow>()) return SessionText(*session, inputs);
  if (const auto* aggregate = plan.As<plan::Aggregate>()) {
    const size_t keys = aggregate->keys.size();
    return index < keys ? ExprText(*aggregate->keys[index], inputs)
                        : AggregateText(aggregate->calls[index - keys], inputs);
  }
  if (const auto* generate = plan.As<plan::Generate>()) {
    return fmt::format("explode({})[-{}]", ExprText(*generate->generator.list, inputs), plan.output.size() - index);
  }
  if (const auto* expand = plan.As<plan::Expand>()) {
    return List(
        expand->projections, [&](const auto& exprs) { return ExprText(*exprs[index], inputs); }, " | ");
  }
  if (plan.As<plan::Union>() == nullptr) return attribute.name;
  return List(
      plan.inputs, [&](const PlanPtr& input) { return inputs.at(input->output[index].id); }, " | ");
}

}  // namespace

std::string Explain(const Plan& plan) {
  std::string text;
  Explain(plan, 0, text);
  return text;
}

std::string OperationText(const Plan& plan) { return std::visit(Describer(plan), plan.operation); }

std::string ExprText(const Expr& expr, const ColumnTexts& columns) {
  switch (expr.kind) {
    case ExprKind::kColumn:
      return columns.contains(expr.column) ? columns.at(expr.column) : expr.name;
    case ExprKind::kLiteral:
      return LiteralText(*expr.literal, /*stored=*/!columns.empty());
    case ExprKind::kField:
      return ExprText(*expr.args[0], columns) + "." + expr.name;
    case ExprKind::kCase:
      return fmt::format("when({})", ExprList(expr.args, columns));
    case ExprKind::kCoalesce:
      return fmt::format("coalesce({})", ExprList(expr.args, columns));
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return fmt::format("({})", ExprList(expr.args, columns, expr.kind == ExprKind::kAnd ? " AND " : " OR "));
    case ExprKind::kLambda:
      return fmt::format("({}) -> {}", ExprList({expr.args.begin(), expr.args.end() - 1}, columns),
                         ExprText(*expr.args.back(), columns));
    case ExprKind::kCall:
      break;
  }
  if (expr.name == "cast") return fmt::format("CAST({} AS {})", ExprList(expr.args, columns), expr.type.ToSql());
  const bool infix = expr.args.size() == 2 && expr.name.find_first_not_of("+-*/%&|^<=>") == std::string::npos;
  if (infix) return fmt::format("({})", ExprList(expr.args, columns, " " + expr.name + " "));
  return fmt::format("{}({})", expr.name, ExprList(expr.args, columns));
}

std::string AggregateText(const AggregateCall& call, const ColumnTexts& columns) {
  return fmt::format("{}({}){}", call.name, ExprList(call.args, columns),
                     call.filter ? " FILTER " + ExprText(*call.filter, columns) : "");
}

std::string OverText(const plan::Over& over, const ColumnTexts& columns) {
  return fmt::format("[{}] over partitions [{}] in order [{}]{}",
                     List(over.calls, [&](const plan::OverCall& call) { return OverCallText(call, columns); }),
                     ExprList(over.partition, columns), OrderText(over.order, columns),
                     over.top ? fmt::format(", top {}", over.top->places) : "");
}

ColumnTexts InputOrigins(const Plan& plan) {
  constexpr size_t kMaxBytes = 400;  // Texts are nested in one another, and must not double at each step.
  ColumnTexts origins;
  for (const PlanPtr& input : plan.inputs) {
    const ColumnTexts below = InputOrigins(*input);
    for (size_t i = 0; i < input->output.size(); ++i) {
      std::string text = OriginOf(*input, i, below);
      if (text.size() > kMaxBytes) text = fmt::format("{}#{:x}", Quoted(text), HashBytes(text));
      origins[input->output[i].id] = std::move(text);
    }
  }
  return origins;
}

}  // namespace weir
