#include "engine/plan/event_time.h"

#include <algorithm>

#include "engine/core/clock.h"
#include "engine/functions/vectorise.h"
#include "engine/plan/stream_over.h"

namespace weir {
namespace {

const EventTime* Find(const std::vector<EventTime>& times, const Expr& expr) {
  if (expr.kind == ExprKind::kCall && expr.name == "window_time") return Find(times, *expr.args[0]);
  if (expr.kind != ExprKind::kColumn) return nullptr;
  const auto found = std::ranges::find(times, expr.column, [](const EventTime& time) { return time.column.id; });
  return found == times.end() ? nullptr : &*found;
}

// What each output column is, over the inputs. Shorter than the output, or nullptr, where it is something new.
std::vector<ExprPtr> Definitions(const Plan& plan) {
  if (const auto* project = plan.As<plan::Project>()) return project->exprs;
  if (const auto* aggregate = plan.As<plan::Aggregate>()) return aggregate->keys;
  if (const auto* expand = plan.As<plan::Expand>()) return expand->projections.at(0);
  if (plan.As<plan::Union>() != nullptr) return plan.input().refs();
  std::vector<ExprPtr> definitions = plan.refs();
  if (const auto* window = plan.As<plan::TimeWindow>()) definitions.back() = window->time;
  if (const auto* session = plan.As<plan::SessionWindow>()) definitions.back() = session->time;
  return definitions;
}

// Follows a column down through the operations that pass it on.
struct Lineage {
  const Plan* plan;
  ExprPtr expr;  // Over the output of `plan`.

  // Whether it is the column that a TimeWindow or a SessionWindow adds.
  template <class Window>
  bool IsMadeBy() const {
    return plan->As<Window>() != nullptr && expr->column == plan->output.back().id;
  }

  bool Descend() {
    const size_t index = std::ranges::find(plan->output, expr->column, &Attribute::id) - plan->output.begin();
    const std::vector<ExprPtr> definitions = Definitions(*plan);
    if (index >= definitions.size()) return false;
    const auto input =
        std::ranges::find_if(plan->inputs, [&](const PlanPtr& in) { return ReadsOnly(*definitions[index], *in); });
    if (input == plan->inputs.end()) return false;
    *this = {input->get(), definitions[index]};
    return true;
  }
};

bool IsSession(Lineage key) {
  while (!key.IsMadeBy<plan::SessionWindow>()) {
    if (key.plan->As<plan::Aggregate>() != nullptr || !key.Descend()) return false;
  }
  return true;
}

// How long after a key's value its window ends, if the key is the start or the end of an event-time window.
std::optional<int64_t> TimeToWindowEnd(Lineage key) {
  while (key.expr->kind == ExprKind::kColumn) {
    if (!key.Descend()) return std::nullopt;
  }
  if (key.expr->kind != ExprKind::kField || !FindEventTime(key.expr->args, *key.plan)) return std::nullopt;
  if (key.expr->field == 1) return 0;
  for (Lineage window{key.plan, key.expr->args[0]}; !window.IsMadeBy<plan::SessionWindow>();) {
    if (window.IsMadeBy<plan::TimeWindow>()) return window.plan->As<plan::TimeWindow>()->size;
    if (!window.Descend()) break;
  }
  return std::nullopt;
}

// A timestamp column plus a constant.
struct ShiftedTime {
  ExprPtr column;
  int64_t shift = 0;
  bool in_seconds = false;  // Whether it was cast to whole seconds.
};

std::optional<int64_t> ConstantMicros(const Expr& expr) {
  if (expr.kind != ExprKind::kLiteral || expr.literal->IsNull(0)) return std::nullopt;
  int64_t micros = 0;
  if (expr.type.Is(TypeId::kBigInt) &&
      !__builtin_mul_overflow(expr.literal->Get<int64_t>(0), kMicrosPerSecond, &micros))
    return micros;
  if (expr.type.Is(TypeId::kDayTimeInterval)) return expr.literal->Get<int64_t>(0);
  if (!expr.type.Is(TypeId::kCalendarInterval)) return std::nullopt;
  const auto interval = expr.literal->Get<CalendarInterval>(0);
  return interval.months == 0 ? std::optional(interval.days * kMicrosPerDay + interval.micros) : std::nullopt;
}

std::optional<ShiftedTime> AsShiftedTime(const ExprPtr& expr) {
  if (expr->kind == ExprKind::kColumn)
    return expr->type.IsTimestamp() ? std::optional(ShiftedTime{expr}) : std::nullopt;
  if (expr->kind == ExprKind::kCall && expr->name == "cast" && expr->type.Is(TypeId::kBigInt)) {
    std::optional<ShiftedTime> time = AsShiftedTime(expr->args[0]);
    if (time) time->in_seconds = true;
    return time;
  }
  if (expr->kind != ExprKind::kCall || (expr->name != "+" && expr->name != "-")) return std::nullopt;
  std::optional<ShiftedTime> time = AsShiftedTime(expr->args[0]);
  const std::optional<int64_t> micros = ConstantMicros(*expr->args[1]);
  if (!time || !micros) return std::nullopt;
  const bool overflows = expr->name == "+" ? __builtin_add_overflow(time->shift, *micros, &time->shift)
                                           : __builtin_sub_overflow(time->shift, *micros, &time->shift);
  return overflows ? std::nullopt : time;
}

// From a term that says "the other side's event time is at most this side's time plus a constant".
std::optional<JoinExpiry> ExpiryFromRange(const Expr& term, const Plan& own, const std::vector<EventTime>& other) {
  if (term.kind != ExprKind::kCall || term.args.size() != 2) return std::nullopt;
  const bool less = term.name == "<" || term.name == "<=";
  if (!less && term.name != ">" && term.name != ">=") return std::nullopt;
  const std::optional<ShiftedTime> low = AsShiftedTime(term.args[less ? 0 : 1]);
  const std::optional<ShiftedTime> high = AsShiftedTime(term.args[less ? 1 : 0]);
  if (!low || !high || Find(other, *low->column) == nullptr || !ReadsOnly(*high->column, own)) return std::nullopt;
  // A bound that includes its end holds a row one unit longer: a second, or else a millisecond, as in Spark.
  const int64_t unit = high->in_seconds ? kMicrosPerSecond : kMicrosPerMilli;
  return JoinExpiry{high->column, high->shift - low->shift + (term.name.size() == 2 ? unit : 0), true};
}

}  // namespace

bool IsWindowType(const Type& type) {
  const std::vector<Field>& fields = type.fields();
  return type.Is(TypeId::kStruct) && fields.size() == 2 && fields[0].name == "start" && fields[1].name == "end" &&
         fields[1].type.IsTimestamp();
}

ExprPtr TimeOf(const ExprPtr& value) { return IsWindowType(value->type) ? MakeField(value, 1) : value; }

std::vector<EventTime> EventTimesOf(const Plan& plan) {
  if (!plan.streaming) return {};
  if (const auto* watermark = plan.As<plan::Watermark>()) {
    return {{*std::ranges::find(plan.output, watermark->column, &Attribute::id), watermark->delay}};
  }
  std::vector<EventTime> below;
  for (const PlanPtr& input : plan.inputs) std::ranges::move(EventTimesOf(*input), std::back_inserter(below));
  if (const auto* transform = plan.As<plan::Transform>()) {
    if (!transform->event_time || below.empty()) return {};
    return {{plan.output[*transform->event_time], below[0].delay}};
  }
  if (const auto* over = plan.As<plan::Over>(); over != nullptr && FindClosingTime(over->partition, plan.input())) {
    // Its rows wait for their window's end, by which their other times are late.
    std::erase_if(below, [&](const EventTime& time) {
      return std::ranges::none_of(over->partition, [&](const ExprPtr& key) { return key->column == time.column.id; });
    });
  }
  std::vector<EventTime> times;
  const std::vector<ExprPtr> definitions = Definitions(plan);
  for (size_t i = 0; i < definitions.size(); ++i) {
    if (const EventTime* time = Find(below, *definitions[i])) times.push_back({plan.output[i], time->delay});
  }
  return times;
}

std::optional<size_t> FindEventTime(std::span<const ExprPtr> exprs, const Plan& input) {
  const std::vector<EventTime> times = EventTimesOf(input);
  std::optional<size_t> found;
  for (size_t i = 0; i < exprs.size(); ++i) {
    if (Find(times, *exprs[i]) == nullptr) continue;
    if (IsWindowType(exprs[i]->type)) return i;
    if (!found) found = i;
  }
  return found;
}

ExprPtr AnyEventTime(const Plan& input) {
  const std::vector<ExprPtr> columns = input.refs();
  const std::optional<size_t> found = FindEventTime(columns, input);
  return found ? TimeOf(columns[*found]) : nullptr;
}

ExprPtr FindClosingTime(std::span<const ExprPtr> keys, const Plan& input) {
  if (const std::optional<size_t> key = FindEventTime(keys, input)) return TimeOf(keys[*key]);
  for (const ExprPtr& key : keys) {
    if (const std::optional<int64_t> lead = TimeToWindowEnd({&input, key})) {
      return MakeCall("window_end", key->type, {key}, MapRows([lead = *lead](int64_t time) { return time + lead; }));
    }
  }
  return nullptr;
}

std::optional<size_t> FindSessionKey(const Plan& aggregate) {
  const std::vector<ExprPtr>& keys = aggregate.As<plan::Aggregate>()->keys;
  const auto found = std::ranges::find_if(keys, [&](const ExprPtr& key) {
    return IsSession({&aggregate.input(), key});
  });
  return found == keys.end() ? std::nullopt : std::optional<size_t>(found - keys.begin());
}

bool IsStreamStreamJoin(const Plan& plan) {
  return plan.As<plan::Join>() != nullptr && plan.inputs[0]->streaming && plan.inputs[1]->streaming;
}

std::optional<JoinExpiry> FindJoinExpiry(const Plan& join, const JoinCondition& condition, size_t side) {
  for (const size_t marked_side : {0, 1}) {
    if (const std::optional<size_t> key = FindEventTime(condition.KeysOf(marked_side), *join.inputs[marked_side])) {
      return JoinExpiry{TimeOf(condition.keys[*key].sides[side])};
    }
  }
  const std::vector<EventTime> other = EventTimesOf(*join.inputs[1 - side]);
  std::optional<JoinExpiry> soonest;
  for (const ExprPtr& term : condition.rest) {
    const std::optional<JoinExpiry> expiry = ExpiryFromRange(*term, *join.inputs[side], other);
    if (expiry && (!soonest || expiry->lead < soonest->lead)) soonest = expiry;
  }
  return soonest;
}

bool ClosesStateByWatermark(const Plan& plan, OutputMode mode) {
  if (!plan.streaming) return false;
  if (const auto* aggregate = plan.As<plan::Aggregate>()) {
    return mode != OutputMode::kComplete && FindEventTime(aggregate->keys, plan.input());
  }
  if (const auto* deduplicate = plan.As<plan::Deduplicate>()) {
    return std::ranges::any_of(EventTimesOf(plan.input()), [&](const EventTime& time) {
      return deduplicate->within_watermark || std::ranges::count(deduplicate->keys, time.column.id) > 0;
    });
  }
  if (const auto* transform = plan.As<plan::Transform>()) {
    return transform->time_mode == plan::Transform::TimeMode::kEventTime;
  }
  if (plan.As<plan::Over>() != nullptr) return ClassifyStreamOver(plan, mode).time != nullptr;
  if (!IsStreamStreamJoin(plan)) return false;
  const JoinCondition condition(plan);
  return FindJoinExpiry(plan, condition, 0) || FindJoinExpiry(plan, condition, 1);
}

int64_t WatermarkLag(const Plan& plan) {
  int64_t held = 0;
  if (IsStreamStreamJoin(plan)) {
    const JoinCondition condition(plan);
    for (const size_t side : {0, 1})
      held = std::max(held, FindJoinExpiry(plan, condition, side).value_or(JoinExpiry{}).lead);
  }
  return InputWatermarkLag(plan) + held;
}

int64_t InputWatermarkLag(const Plan& plan) {
  int64_t lag = 0;
  for (const PlanPtr& input : plan.inputs) lag = std::max(lag, WatermarkLag(*input));
  return lag;
}

}  // namespace weir
