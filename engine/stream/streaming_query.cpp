#include "engine/stream/streaming_query.h"

#include <absl/cleanup/cleanup.h>
#include <xxhash.h>

#include "engine/operators/state_layout.h"
#include "engine/plan/streaming_checks.h"
#include "engine/stream/model_versions.h"
#include "engine/stream/other_stages.h"

namespace weir {
namespace {

// After a shorter batch, the next is not planned before the sink has committed: rows would only wait longer in it.
constexpr int64_t kWorthOverlapping = 20 * kMicrosPerMilli;

void RequireContinuous(const QueryDefinition& query) {
  const auto refuse = [](std::string_view what) {
    Fail("UNSUPPORTED_CONTINUOUS_OPERATION", fmt::format("the continuous trigger cannot {}", what),
         "remove `trigger`, to run batch after batch");
  };
  for (const auto& input : query.inputs) {
    if (input->source().can_be_continuous()) continue;
    refuse(fmt::format("read `{}`: it takes Kafka, socket and rate sources, the last without a ramp", input->name()));
  }
  if (query.for_each_batch) refuse("run `for_each_batch`");
  CheckContinuous(*query.plan, query.mode);
}

StateOptions StateOptionsOf(const StreamSettings& stream) {
  StateOptions options = stream.state;
  options.folder = Checkpoint::StateFolder(stream.checkpoint);
  return options;
}

std::vector<EventTimeProgress> EventTimes(const QueryDefinition& query, const Pipeline& pipeline) {
  return query.other_stages ? query.other_stages->event_times() : pipeline.execution().event_times();
}

std::optional<uint64_t> RowsBehind(Source& source, const Offset& offset) {
  std::optional<uint64_t> rows;
  for (const SourcePartition& partition : source.Partitions(offset)) rows = rows.value_or(0) + partition.rows_behind;
  return rows;
}

}  // namespace

StreamingQuery::StreamingQuery(QueryDefinition definition, const QueryServices& services)
    : files_(definition.files),
      query_(std::move(definition)),
      services_(services),
      state_(services.files, services.pool, StateOptionsOf(query_.stream)),
      pipeline_(query_, services.pool.size(), &state_) {
  if (query_.stream.trigger.continuous()) RequireContinuous(query_);
}

void StreamingQuery::Run(const StopRequest& stop) {
  stop_ = &stop;
  const absl::Cleanup close = [this] {
    committer_.reset();
    pipeline_.Disconnect();
  };
  try {
    Recover();
    const StateSearches::Opening opening(searches_, stop);
    RunBatches();
  } catch (const Error& error) {
    if (error.code() != "QUERY_CANCELLED") throw;
  }
}

QueryShape StreamingQuery::Shape() const {
  QueryShape shape{.output_mode = std::string(OutputModeName(query_.mode))};
  for (const auto& input : query_.inputs) shape.source_formats[input->name()] = input->format();
  return shape;
}

void StreamingQuery::RequireFit() const {
  Require(stop_ == nullptr, "a query is checked before it runs");
  if (!Checkpoint::RequireFit(services_.files, query_.stream.checkpoint, Shape())) return;
  if (!services_.files.Stat(ClusterLayoutPath(query_.stream.checkpoint))) state_.RequireFit();
}

void StreamingQuery::Recover() {
  const Checkpoint& checkpoint =
      checkpoint_.emplace(services_.files, query_.stream.checkpoint, Shape(), query_.stream.batches_to_retain);
  if (query_.prepare_checkpoint) query_.prepare_checkpoint(checkpoint);
  newest_ = checkpoint.newest_batch();
  const ConnectorContext run = DescribeRun(query_, *stop_, progress_);
  if (!query_.other_stages) state_.Recover(checkpoint.next_batch());  // It may refuse the query, and so comes first.
  pipeline_.Open({.query_id = checkpoint.query_id(),
                  .folder = query_.stream.checkpoint + "/sink",
                  .next_batch = checkpoint.next_batch(),
                  .replays = checkpoint.has_open_batch(),
                  .run = run},
                 checkpoint.last_commit().side_outputs);
  if (!query_.other_stages) {
    SaveStateLayouts(services_.files, Checkpoint::StateFolder(query_.stream.checkpoint), *query_.plan, query_.mode);
  }
  watermarks_.emplace(query_.stream.watermark_policy, EventTimes(query_, pipeline_),
                      checkpoint.last_commit().input_watermarks);
  for (const auto& input : query_.inputs) {
    input->source().Open({.query_id = checkpoint.query_id(),
                          .folder = checkpoint.SourceFolder(input->name()),
                          .logged_end = newest_ ? std::optional(newest_->sources.at(input->name()).end) : std::nullopt,
                          .announce_arrival = [stop = stop_] { stop->Wake(); },
                          .run = run});
    if (query_.stream.trigger.finite()) input->source().FixEnd();
  }
  if (query_.models) query_.models->Open(query_.stream.checkpoint + "/models", run);
  if (query_.other_stages) query_.other_stages->Open(checkpoint, run);
  progress_.Update([&](Progress& progress) {
    progress.query_id = checkpoint.query_id();
    progress.state = state_.size();
    if (!newest_) return;
    progress.watermark = newest_->watermark;
    progress.waiting_for = watermarks_->Laggards(newest_->idle_inputs);
  });
}

void StreamingQuery::RunBatches() {
  const TriggerSpec& spec = query_.stream.trigger;
  planner_.emplace(
      query_, *watermarks_, services_.clock,
      query_.other_stages ? query_.other_stages->uses_watermark() : pipeline_.execution().uses_watermark());
  trigger_.emplace(spec, services_.clock, *stop_, static_cast<Trigger::Rest&>(*this));
  committer_.emplace(*checkpoint_, *stop_);
  if (checkpoint_->has_open_batch()) RunBatch(newest_, Origin::kReplay, {});
  while (trigger_->AwaitTurn()) {
    const Stopwatch age;
    const bool ran = RunBatch(planner_->Next(newest_), spec.continuous() ? Origin::kContinuous : Origin::kPlanned, age);
    if (spec.kind == TriggerSpec::Kind::kProcessingTime && age.Micros() < kWorthOverlapping) committer_->AwaitSink();
    AttendToOtherThreads();
    MaintainState();
    if (newest_)
      progress_.Update([&](Progress& now) { now.waiting_for = watermarks_->Laggards(newest_->idle_inputs); });
    trigger_->EndTurn(ran);
  }
  if (query_.stream.drain && !stop_->stopping()) RunBatch(planner_->Drain(newest_), Origin::kPlanned, {});
  Collect(/*wait=*/true);
  query_.sink->Close();
  for (const auto& side_output : query_.side_outputs) side_output->Close();
}

bool StreamingQuery::Sleep(int64_t micros) {
  const bool woken = stop_->Sleep(micros);
  AttendToOtherThreads();
  return woken;
}

bool StreamingQuery::hears_of_arrivals() const {
  return std::ranges::all_of(query_.inputs, [](const auto& input) { return input->source().announces_arrivals(); });
}

bool StreamingQuery::RunBatch(std::optional<OffsetEntry> entry, Origin origin, const Stopwatch& age) {
  if (!entry) return false;
  BatchReport report{.id = entry->batch,
                     .started = origin == Origin::kReplay ? services_.clock.NowMicros() : entry->clock,
                     .times = {.planning = age.Micros()},
                     .watermark = entry->watermark};
  const std::string& query_id = checkpoint_->query_id();
  Batch batch{.pool = services_.pool,
              .id = entry->batch,
              .now = entry->clock,
              .seed = XXH3_64bits_withSeed(query_id.data(), query_id.size(), entry->batch),
              .late_watermark = entry->late_watermark,
              .watermark = entry->watermark,
              .cancelled = &stop_->cancelled()};
  if (query_.models && origin == Origin::kReplay) query_.models->Use(entry->batch, entry->models);
  if (query_.models && origin != Origin::kReplay) entry->models = query_.models->UseNewest(entry->batch);
  if (origin == Origin::kPlanned) committer_->Log(*entry);
  if (!query_.sink->overlaps_batches()) committer_->AwaitSink();
  if (query_.other_stages) {
    Collect(/*wait=*/true);
    committer_->AwaitLog();
    query_.other_stages->Begin(*entry);
  }
  origin == Origin::kContinuous ? StageInSteps(*entry, batch, report) : StageWhole(*entry, origin, batch, report);
  Commit(*entry, std::move(report), age);
  newest_ = std::move(entry);
  return true;
}

void StreamingQuery::StageWhole(const OffsetEntry& entry, Origin origin, Batch& batch, BatchReport& report) {
  try {
    Stage(entry.sources, batch, report);
  } catch (const Error& error) {
    Collect(/*wait=*/true);
    committer_->AwaitLog();
    if (query_.other_stages) throw;  // Tasks may have committed their parts.
    // No output of it exists, so the next run may plan it afresh, and the user may first mend the input that failed.
    if (origin == Origin::kPlanned && error.code() != "QUERY_CANCELLED") checkpoint_->WithdrawBatch();
    throw;
  }
}

void StreamingQuery::StageInSteps(OffsetEntry& entry, Batch& batch, BatchReport& report) {
  OffsetEntry step = entry;
  const auto run = [&](Batch::Step kind) {
    batch.step = kind;
    Stage(step.sources, batch, report);
    for (auto& [name, range] : step.sources) range.start = range.end;
  };
  run(Batch::Step::kFirst);
  for (bool found = true; trigger_->AwaitStep(found);) {
    found = planner_->AddNewData(step);
    if (found) run(Batch::Step::kNext);
    AttendToOtherThreads();
  }
  run(Batch::Step::kLast);

  for (const auto& input : query_.inputs) {
    SourceRange& range = entry.sources.at(input->name());
    range.end = step.sources.at(input->name()).end;
    range.last_active = step.sources.at(input->name()).last_active;
    input->source().MakeDurable({range.start, range.end});
  }
  committer_->Log(entry);
}

void StreamingQuery::Stage(const std::map<std::string, SourceRange>& ranges, Batch& batch, BatchReport& report) {
  const Stopwatch running;
  for (const auto& input : query_.inputs) {
    const SourceRange& range = ranges.at(input->name());
    input->SetRange({range.start, range.end}, query_.stream.trigger.finite());
  }
  {
    const ProgressTracker::Watch watch(progress_, batch, [this] { return FractionDone(); });
    pipeline_.Stage(batch);
  }
  const std::vector<EventTimeProgress> event_times = EventTimes(query_, pipeline_);
  watermarks_->Advance(event_times);
  for (const EventTimeProgress& input : event_times) {
    report.rows_too_far_ahead += input.rows_too_far_ahead;
    report.event_times.Add(input.times);
  }
  report.input_rows += batch.input_rows.exchange(0);
  report.late_rows += batch.late_rows.exchange(0);
  report.times.running += running.Micros();
}

void StreamingQuery::Commit(const OffsetEntry& entry, BatchReport report, const Stopwatch& age) {
  for (const auto& input : query_.inputs) {
    const SourceRange& range = entry.sources.at(input->name());
    report.sources.push_back({input->name(), input->format(), range.start, range.end, input->TakeRowCount(),
                              RowsBehind(input->source(), range.end)});
  }
  report.state = state_.Report();
  StagedBatch staged{.rows = pipeline_.Seal(report),
                     .store_state = state_.EndBatch(entry.batch + 1),
                     .input_watermarks = watermarks_->Save(),
                     .report = std::move(report),
                     .age = age};
  if (query_.other_stages) query_.other_stages->Complete(staged.report);
  progress_.Update([&](Progress& progress) { progress.state = state_.size(); });
  // A side output holds one batch at a time.
  const bool sets_aside = pipeline_.has_rows_set_aside();
  if (sets_aside) staged.commit_side_outputs = std::bind_front(&Pipeline::CommitSideOutputs, &pipeline_);
  Collect(/*wait=*/true);
  committer_->Commit(std::move(staged));
  Collect(/*wait=*/sets_aside);
}

void StreamingQuery::Collect(bool wait) {
  const std::optional<BatchReport> report = committer_->Collect(wait);
  if (!report) return;
  for (size_t i = 0; i < query_.inputs.size(); ++i) {
    query_.inputs[i]->source().Committed(report->sources[i].end);
    // This batch's own rows are kept, since it runs again if its commit entry is found damaged.
    query_.inputs[i]->source().Release(report->sources[i].start);
  }
  if (query_.models) query_.models->Committed(report->id);
  progress_.Update([&](Progress& progress) { progress.Add(*report); });
  if (query_.observer.on_batch) query_.observer.on_batch(*report);
}

void StreamingQuery::AttendToOtherThreads() {
  Collect(/*wait=*/false);
  searches_.Answer(pipeline_.state_views(), *query_.session);
}

void StreamingQuery::MaintainState() {
  if (!newest_ || !state_.NeedsMaintenance(newest_->batch + 1)) return;
  Collect(/*wait=*/true);
  state_.Maintain(newest_->batch + 1, checkpoint_->oldest_batch());
}

std::optional<double> StreamingQuery::FractionDone() const {
  double sum = 0;
  for (const auto& input : query_.inputs) {
    const std::optional<double> fraction = input->FractionDone();
    if (!fraction) return std::nullopt;
    sum += *fraction;
  }
  return sum / static_cast<double>(query_.inputs.size());
}

}  // namespace weir
