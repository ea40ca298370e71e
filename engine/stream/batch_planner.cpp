#include "engine/stream/batch_planner.h"

#include <algorithm>

#include "engine/plan/event_time.h"

namespace weir {
namespace {

// A partition that is being written is caught up most of the time, so it does not count as quiet at once.
constexpr int64_t kPatienceWithPartitions = 5 * kMicrosPerSecond;
// How often timers in processing time are looked at, where the trigger sets no pace and no data comes.
constexpr int64_t kTimerPace = kMicrosPerSecond / 2;

bool HasProcessingTimers(const Plan& plan) {
  if (!plan.streaming) return false;
  const auto* transform = plan.As<plan::Transform>();
  if (transform != nullptr && transform->time_mode == plan::Transform::TimeMode::kProcessingTime) return true;
  return std::ranges::any_of(plan.inputs, [](const PlanPtr& input) { return HasProcessingTimers(*input); });
}

}  // namespace

BatchPlanner::BatchPlanner(const QueryDefinition& query, Watermarks& watermarks, Clock& clock, bool closes_state)
    : query_(query), watermarks_(watermarks), clock_(clock), closes_state_(closes_state) {}

OffsetEntry BatchPlanner::EmptyBatchAfter(const std::optional<OffsetEntry>& previous) {
  if (!previous && origins_.empty()) {
    for (const auto& input : query_.inputs) {
      origins_[input->name()] = {.format = input->format(), .end = input->source().StartOffset()};
    }
  }
  const int64_t watermark = previous ? previous->watermark : kNoWatermark;
  OffsetEntry batch{.batch = previous ? previous->batch + 1 : 0,
                    .output_mode = std::string(OutputModeName(query_.mode)),
                    .clock = FloorDiv(clock_.NowMicros(), kMicrosPerMilli) * kMicrosPerMilli,
                    .late_watermark = watermark,
                    .watermark = watermark,
                    .sources = previous ? previous->sources : origins_};
  for (auto& [name, range] : batch.sources) {
    range.start = range.end;
    if (!previous) range.last_active = batch.clock;
  }
  return batch;
}

bool BatchPlanner::AddNewData(OffsetEntry& batch) {
  const bool unlimited = query_.stream.trigger.kind == TriggerSpec::Kind::kOnce;
  bool found = false;
  for (const auto& input : query_.inputs) {
    SourceRange& range = batch.sources.at(input->name());
    std::optional<Offset> end = input->source().NextEnd(range.end, unlimited);
    if (!end || *end == range.end) continue;
    range.end = std::move(*end);
    range.last_active = batch.clock;
    found = true;
  }
  return found;
}

std::vector<SourcePartition> BatchPlanner::PartitionsBefore(const OffsetEntry& batch, const std::string& source) const {
  const auto input = std::ranges::find(query_.inputs, source, [](const auto& each) { return each->name(); });
  return (*input)->source().Partitions(batch.sources.at(source).start);
}

// Spark runs such a batch for any aggregate or deduplication, even one that evicts nothing. That shows in which rows
// are late afterwards, and in a global aggregate's output.
bool BatchPlanner::RunsWithoutData() const {
  const Plan& plan = *query_.plan;
  const bool aggregates = query_.mode != OutputMode::kComplete && HasOnStream<plan::Aggregate>(plan);
  return query_.stream.no_data_batches && (closes_state_ || aggregates || HasOnStream<plan::Deduplicate>(plan));
}

// Spark runs such batches without end. A finite run has at most one here, so that it does end.
bool BatchPlanner::RunsForTimers(int64_t since_last_batch) const {
  if (!query_.stream.no_data_batches || !HasProcessingTimers(*query_.plan)) return false;
  const TriggerSpec& trigger = query_.stream.trigger;
  if (trigger.finite()) return !has_planned_;
  return trigger.on_schedule() || std::abs(since_last_batch) >= kTimerPace;
}

std::optional<OffsetEntry> BatchPlanner::Next(const std::optional<OffsetEntry>& previous) {
  OffsetEntry batch = EmptyBatchAfter(previous);
  const bool has_data = AddNewData(batch);
  if (has_data && batch.late_watermark == kEndOfTime) {
    throw Error({.code = "CHECKPOINT_DRAINED",
                 .place = query_.stream.checkpoint,
                 .cause = "there is new input, but --drain has closed every window of this query, so all of it is late",
                 .remedy = "read the new input with a new checkpoint and a new output"});
  }
  watermarks_.FollowPartitions(batch.clock, query_.stream.trigger.finite() ? 0 : kPatienceWithPartitions,
                               [&](const std::string& source) { return PartitionsBefore(batch, source); });
  batch.idle_inputs = watermarks_.IdleInputs(batch);
  batch.watermark = std::max(batch.watermark, watermarks_.Combined(batch.idle_inputs));
  const bool watermark_moved = batch.watermark > batch.late_watermark;
  const bool runs =
      has_data || (watermark_moved && RunsWithoutData()) || (previous && RunsForTimers(batch.clock - previous->clock));
  if (!runs) return std::nullopt;
  has_planned_ = true;
  return batch;
}

std::optional<OffsetEntry> BatchPlanner::Drain(const std::optional<OffsetEntry>& previous) {
  OffsetEntry batch = EmptyBatchAfter(previous);
  if (!closes_state_ || batch.batch == 0 || batch.watermark == kEndOfTime) return std::nullopt;
  batch.watermark = kEndOfTime;
  return batch;
}

}  // namespace weir
