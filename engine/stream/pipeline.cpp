#include "engine/stream/pipeline.h"

#include <algorithm>

#include "engine/core/row_size.h"
#include "engine/operators/memory_limit.h"
#include "engine/operators/relay.h"
#include "engine/stream/other_stages.h"
#include "engine/stream/user_programs.h"

namespace weir {

void Pipeline::StagedRows::Push(const Chunk& chunk, const Lane& lane) {
  rows += chunk.rows;
  // Sinks write out all that they are given at once.
  ForEachSmallSlice(chunk, [&](const Chunk& slice) {
    batch->Append(slice, lane);
    if (observer.on_rows) observer.on_rows(id, slice, lane);
  });
}

Pipeline::Pipeline(QueryDefinition& query, size_t workers, StateStore* state)
    : query_(query), workers_(workers), execution_(query.plan, MakeOptions(state)) {}

ExecutionOptions Pipeline::MakeOptions(StateStore* state) {
  ExecutionOptions options{.mode = query_.mode,
                           .workers = workers_,
                           .state = state,
                           .state_ttl = query_.stream.state_ttl,
                           .state_views = &state_views_};
  if (query_.late_rows) {
    options.on_late_rows = [this](const ColumnPtr& rows, const Lane& lane) { query_.late_rows->Add(rows, lane); };
  }
  if (query_.other_stages) options.stand_in = [this](const Plan&) { return query_.other_stages->MakeOperator(); };
  return options;
}

void Pipeline::Open(SinkContext context, const NamedNumbers& side_outputs) {
  context.workers = workers_;
  if (query_.programs) query_.programs->Open(context.run.stop != nullptr ? &context.run.stop->cancelled() : nullptr);
  query_.sink->Open(context);
  for (const auto& side_output : query_.side_outputs) side_output->Open(context, side_outputs);
}

void Pipeline::Stage(Batch& batch) {
  LimitMemory(query_, batch);
  if (batch.opens()) staged_.emplace(batch.id, query_);
  if (query_.for_each_batch) {
    RunForEachBatch(batch, *query_.for_each_batch);
  } else {
    execution_.Run(batch, *staged_);
  }
  if (!batch.closes()) staged_->batch->Flush();
}

void Pipeline::RunForEachBatch(Batch& batch, ForEachBatch& step) {
  step.table->Reset(workers_);
  Gather(
      execution_, batch,
      [&](const Chunk& chunk, const Lane& lane) {
        batch.Hold(chunk);
        step.table->Push(chunk, lane);
      },
      [] {});
  // New operators each time, as nothing of one batch's query may reach the next.
  Batch inner{.pool = batch.pool,
              .id = batch.id,
              .now = batch.now,
              .seed = ~batch.seed,
              .cancelled = batch.cancelled,
              .memory_limit = batch.memory_limit,
              .held_bytes = batch.held_bytes.load()};
  Execution(step.plan, {.workers = workers_}).Run(inner, *staged_);
  step.table->Reset(0);
}

std::unique_ptr<SinkBatch> Pipeline::Seal(BatchReport& report) {
  report.output_rows = staged_->rows;
  staged_->batch->Seal();
  return std::move(staged_->batch);
}

void Pipeline::Disconnect() {
  staged_.reset();
  query_.inputs.clear();
  if (query_.programs) query_.programs->Close();
  query_.sink.reset();
  query_.late_rows.reset();
  query_.side_outputs.clear();
}

bool Pipeline::has_rows_set_aside() const {
  return std::ranges::any_of(query_.side_outputs, [](const auto& side_output) { return side_output->has_rows(); });
}

void Pipeline::CommitSideOutputs(NamedNumbers& saved, BatchReport& report) {
  for (const auto& side_output : query_.side_outputs) {
    const uint64_t rows = side_output->Commit(saved);
    report.rows_set_aside += rows;
    if (side_output != query_.late_rows) report.bad_records += rows;
  }
}

void LimitMemory(const QueryDefinition& query, Batch& batch) {
  batch.memory_limit = QueryMemoryLimit(query.session->config);
  batch.wave_bytes = query.stream.state.budget->wave_bytes();
}

ConnectorContext DescribeRun(const QueryDefinition& query, const StopRequest& stop, ProgressTracker& progress) {
  return {.query_name = query.name,
          .continuous = !query.inputs.empty() && query.stream.trigger.continuous(),
          .stop = &stop,
          .report_wait =
              [&observer = query.observer, &progress](const std::string& outage) {
                bool changed = false;
                progress.Update([&](Progress& now) { changed = std::exchange(now.outage, outage) != outage; });
                if (changed && observer.on_outage) observer.on_outage(outage);
              },
          .warn =
              [&observer = query.observer](const std::string& warning) {
                if (observer.on_warning) observer.on_warning(warning);
              }};
}

}  // namespace weir
