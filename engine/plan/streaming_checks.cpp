#include "engine/plan/streaming_checks.h"

#include <algorithm>

#include "engine/plan/event_time.h"
#include "engine/plan/stream_over.h"

namespace weir {
namespace {

using plan::JoinKind;

class Checker {
 public:
  explicit Checker(OutputMode mode) : mode_(mode) {}

  void Check(const Plan& plan) {
    if (!plan.streaming) return;
    for (const PlanPtr& input : plan.inputs) Check(*input);
    std::visit([&](const auto& operation) { Check(plan, operation); }, plan.operation);
  }

  std::vector<std::string> notes;

 private:
  [[noreturn]] static void Refuse(const Plan& plan, std::string_view cause, std::string_view remedy) {
    FailAt(plan.location, "UNSUPPORTED_STREAMING_OPERATION", cause, remedy);
  }
  [[noreturn]] static void RefuseMode(const Plan& plan, std::string_view cause, std::string_view remedy) {
    FailAt(plan.location, "STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION", cause, remedy);
  }
  void NeverEvicts(std::string_view what, std::string_view remedy) {
    notes.push_back(fmt::format("{} never evicts its state by the watermark: {}, or set `state_ttl`", what, remedy));
  }

  void Check(const Plan& plan, const plan::Aggregate& aggregate) {
    if (mode_ != OutputMode::kAppend && HasOnStream<plan::Aggregate>(plan.input())) {
      RefuseMode(plan, "an aggregate of an aggregate would count each updated row again",
                 "use `output_mode: append` with windows, or move the outer one into `for_each_batch`");
    }
    if (mode_ == OutputMode::kUpdate && HasOnStream<plan::Over>(plan.input())) {
      RefuseMode(plan, "in update mode an aggregate cannot follow OVER, whose rows may be replaced",
                 "use append or complete mode");
    }
    // As in Spark. Update mode, in which Spark has no sessions at all, need not follow it.
    if (mode_ != OutputMode::kUpdate && aggregate.keys.size() == 1 &&
        plan.input().As<plan::SessionWindow>() != nullptr) {
      Refuse(plan, "sessions on a stream need another GROUP BY key", "add a column, such as the user's id");
    }
    if (mode_ == OutputMode::kComplete) {
      if (!aggregate.keys.empty()) NeverEvicts("an aggregate in complete mode", "use update mode with a window");
    } else if (!FindEventTime(aggregate.keys, plan.input())) {
      if (mode_ == OutputMode::kAppend) {
        RefuseMode(
            plan, "in append mode an aggregate must be grouped by event time, or no group would ever be final",
            "give the source a `watermark` and group by window(...) of that column, or use `output_mode: update`");
      }
      if (!aggregate.keys.empty()) NeverEvicts("an aggregate", "group by a window of a column with a watermark");
    }
  }

  void Check(const Plan& plan, const plan::Deduplicate& deduplicate) {
    const std::vector<EventTime> times = EventTimesOf(plan.input());
    if (deduplicate.within_watermark && times.empty()) {
      Refuse(plan, "`within_watermark` needs a watermark", "give this view or its source a `watermark`");
    }
    if (!ClosesStateByWatermark(plan, mode_)) {
      NeverEvicts("`drop_duplicates`", "use `within_watermark: true`, add the event time to its columns");
    }
  }

  void Check(const Plan& plan, const plan::Transform& transform) const {
    if (transform.time_mode == plan::Transform::TimeMode::kEventTime && !AnyEventTime(plan.input())) {
      Refuse(plan, "a handler in event time needs a column with a watermark among its rows",
             "give this view or its source a `watermark`, and select that column");
    }
    if (mode_ != OutputMode::kAppend && HasOnStream<plan::Aggregate>(plan.input())) {
      RefuseMode(plan, "a handler would take each updated row of an aggregate for a new one",
                 "use `output_mode: append` with windows");
    }
  }

  void Check(const Plan& plan, const plan::Join& join) {
    if (IsStreamStreamJoin(plan)) return CheckStreamStream(plan, join.kind);
    const bool supported = plan.inputs[0]->streaming ? join.kind != JoinKind::kRight && join.kind != JoinKind::kFull
                                                     : join.kind == JoinKind::kInner || join.kind == JoinKind::kRight;
    if (!supported) {
      Refuse(plan,
             "this join keeps or drops a static table's rows by whether a stream matches them, which is never final",
             "put the stream on the side whose rows are kept, or use an inner join");
    }
  }

  void CheckStreamStream(const Plan& plan, JoinKind kind) {
    if (mode_ != OutputMode::kAppend)
      RefuseMode(plan, "a join of two streams needs append mode", "use `output_mode: append`");
    if (kind == JoinKind::kAnti || kind == JoinKind::kMark || kind == JoinKind::kSingle) {
      Refuse(plan, "an anti join or a subquery cannot have a stream on its right",
             "use a LEFT JOIN with a time range, and keep the rows whose right side is NULL");
    }
    const JoinCondition condition(plan);
    if (condition.keys.empty())
      Refuse(plan, "a join of two streams needs an equality", "add a term such as `a.id = b.id`");
    const bool left = FindJoinExpiry(plan, condition, 0).has_value();
    const bool right = FindJoinExpiry(plan, condition, 1).has_value();
    const bool decides = kind == JoinKind::kFull ? left || right : kind == JoinKind::kRight ? right : left;
    if (kind != JoinKind::kInner && !decides) {
      Refuse(plan, "this join of two streams could never say that a row has no partner",
             "give both a `watermark`, and join on equal windows or a range such as `b.ts BETWEEN a.ts AND a.ts + "
             "INTERVAL 1 HOUR`");
    }
    if (!left || !right) NeverEvicts("a join of two streams", "bound each side's event time by the other's");
  }

  static void Check(const Plan& plan, const plan::Union& /*operation*/) {
    if (!std::ranges::all_of(plan.inputs, &Plan::streaming)) {
      Refuse(plan, "a UNION cannot mix a stream with a static table", "read the table as a source too");
    }
  }

  void Check(const Plan& plan, const plan::Sort& /*sort*/) const {
    if (mode_ != OutputMode::kComplete || !HasOnStream<plan::Aggregate>(plan.input())) {
      Refuse(plan, "a stream has no end, so it cannot be sorted",
             "sort an aggregate with `output_mode: complete`, or each batch in `for_each_batch`");
    }
  }

  void Check(const Plan& plan, const plan::Limit& limit) const {
    if (limit.offset != 0) Refuse(plan, "a stream cannot have an OFFSET", "use it in `for_each_batch`");
    if (mode_ == OutputMode::kUpdate)
      RefuseMode(plan, "LIMIT has no meaning in update mode", "use append or complete mode");
  }

  void Check(const Plan& plan, const plan::Over& over) {
    const StreamOver rule = ClassifyStreamOver(plan, mode_);
    const bool keeps_keys =
        rule.kind == StreamOver::Kind::kInTimeOrder || (rule.kind == StreamOver::Kind::kUpdatedTop && !rule.time);
    if (keeps_keys && !over.partition.empty()) NeverEvicts("OVER", "add a window to PARTITION BY");
  }

  static void Check(const Plan& plan, const plan::Watermark& /*watermark*/) {
    if (HasOnStream<plan::Watermark>(plan.input())) {
      Refuse(plan, "this view reads a stream that already has a watermark", "keep one of the two");
    }
  }

  static void Check(const Plan& /*plan*/, const auto& /*stateless*/) {}

  OutputMode mode_;
};

// Empty for an operation that waits for no other row.
std::string_view WhyNotContinuous(const Plan& plan, OutputMode mode) {
  if (plan.As<plan::Aggregate>() != nullptr && mode != OutputMode::kUpdate)
    return "an aggregate, except in update mode";
  if (plan.As<plan::SessionWindow>() != nullptr) return "session windows";
  if (plan.As<plan::Join>() != nullptr && IsStreamStreamJoin(plan)) return "a join of two streams";
  if (plan.As<plan::Over>() != nullptr) return "OVER";
  if (plan.As<plan::Transform>() != nullptr) return "a state handler";
  if (plan.As<plan::Limit>() != nullptr) return "LIMIT";
  return {};
}

}  // namespace

std::vector<std::string> CheckStreaming(const PlanPtr& plan, OutputMode mode) {
  if (plan->streaming && mode == OutputMode::kComplete && !HasOnStream<plan::Aggregate>(*plan)) {
    FailAt(plan->location, "STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION",
           "complete mode needs an aggregate, or it would have to keep every row", "use `output_mode: append`");
  }
  Checker checker(mode);
  checker.Check(*plan);
  return std::move(checker.notes);
}

void CheckContinuous(const Plan& plan, OutputMode mode) {
  if (!plan.streaming) return;
  for (const PlanPtr& input : plan.inputs) CheckContinuous(*input, mode);
  const std::string_view refused = WhyNotContinuous(plan, mode);
  if (refused.empty()) return;
  FailAt(plan.location, "UNSUPPORTED_CONTINUOUS_OPERATION",
         fmt::format("the continuous trigger cannot run {}", refused), "remove `trigger`, to run batch after batch");
}

}  // namespace weir
