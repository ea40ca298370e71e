#pragma once

#include "checkpoint/checkpoint.h"
#include "engine/core/stopwatch.h"
#include "engine/stream/query.h"
#include "engine/stream/step_thread.h"

namespace weir {

// A batch whose operators have run.
struct StagedBatch {
  std::unique_ptr<SinkBatch> rows;
  std::function<void()> store_state;
  std::function<void(NamedNumbers& saved, BatchReport&)> commit_side_outputs;  // Empty if they have no rows.
  NamedNumbers input_watermarks;
  BatchReport report;
  Stopwatch age;
  std::function<void()> log_commit;  // The Committer's own.
};

// Makes batches durable, in order and on other threads, so that the next batch's operators do not wait for the disk.
// Called from the query's thread, which leaves the checkpoint alone while anything is under way.
// Once a step has failed no later one runs, and whatever waits throws its error.
class Committer {
 public:
  // `query` is woken when a batch is done.
  Committer(Checkpoint& checkpoint, const StopRequest& query) : checkpoint_(checkpoint), query_(query) {}

  void Log(OffsetEntry entry);
  // The batch before it has been collected.
  void Commit(StagedBatch staged);

  void AwaitSink();  // Until the sink has committed all that it was given.
  void AwaitLog();   // Until all offsets are logged.
  // The batch that was given to Commit, once it is done.
  std::optional<BatchReport> Collect(bool wait);

 private:
  void CommitOutputs(StagedBatch& batch, const std::shared_future<void>& state_stored);

  Checkpoint& checkpoint_;
  const StopRequest& query_;
  int64_t logging_time_ = 0;  // For the steps alone.
  std::optional<StagedBatch> batch_;
  std::shared_future<void> outputs_done_;
  std::shared_future<void> batch_done_;
  std::shared_future<void> all_done_;  // The last step of `chain_`.
  StepThread chain_;                   // Each batch's offsets, then its sinks.
  StepThread beside_;  // Its state beside those sinks, and its commit entry beside the next batch's offsets.
};

}  // namespace weir
