#include "engine/stream/committer.h"

namespace weir {

void Committer::Log(OffsetEntry entry) {
  all_done_ = chain_.Add(all_done_, [this, entry = std::move(entry)] {
    const Stopwatch logging;
    checkpoint_.LogBatch(entry);
    logging_time_ = logging.Micros();
  });
}

void Committer::Commit(StagedBatch staged) {
  Require(!batch_, "one batch is committed at a time");
  StagedBatch& batch = batch_.emplace(std::move(staged));
  // Side by side, as both mostly wait. A replay copes with either being durable without the other.
  const std::shared_future<void> stored = beside_.Add(all_done_, std::exchange(batch.store_state, nullptr));
  outputs_done_ = all_done_ = chain_.Add(all_done_, [this, &batch, stored] { CommitOutputs(batch, stored); });
  batch_done_ = beside_.Add(outputs_done_, [&batch] {
    const Stopwatch finishing;
    batch.log_commit();
    batch.report.times.finishing = finishing.Micros();
    batch.report.times.total = batch.age.Micros();
  });
  // A step of its own, since a failure must wake the query too.
  beside_.Add({}, [this] { query_.Wake(); });
}

void Committer::CommitOutputs(StagedBatch& batch, const std::shared_future<void>& state_stored) {
  const Stopwatch committing;
  CommitEntry entry{.input_watermarks = batch.input_watermarks, .side_outputs = checkpoint_.last_commit().side_outputs};
  std::exchange(batch.rows, nullptr)->Commit();
  if (batch.commit_side_outputs) batch.commit_side_outputs(entry.side_outputs, batch.report);
  state_stored.get();
  batch.log_commit = checkpoint_.CommitBatch(std::move(entry));
  batch.report.times.logging = std::exchange(logging_time_, 0);
  batch.report.times.committing = committing.Micros();
}

void Committer::AwaitSink() {
  if (outputs_done_.valid()) outputs_done_.get();
}

void Committer::AwaitLog() {
  if (all_done_.valid()) all_done_.get();
}

std::optional<BatchReport> Committer::Collect(bool wait) {
  if (!batch_) return std::nullopt;
  if (!wait && batch_done_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return std::nullopt;
  batch_done_.get();
  return std::move(std::exchange(batch_, std::nullopt)->report);
}

}  // namespace weir
