#pragma once

#include "cluster/clerk.h"
#include "cluster/exchange.h"
#include "cluster/journal.h"
#include "engine/stream/other_stages.h"

namespace weir::cluster {

// Has the tasks run each of the leader's batches, stage by stage.
class Conductor final : public OtherStages {
 public:
  // It borrows the connectors of `query`, for as long as that runs.
  Conductor(const Job& job, Post& post, Journal& journal, QueryDefinition& query);

  void Employ(Clerk& clerk) { clerk_ = &clerk; }  // Before the query runs.

  OperatorPtr MakeOperator() override;
  void Open(const Checkpoint& checkpoint, const ConnectorContext& run) override;
  void Begin(const OffsetEntry& entry) override;
  void Complete(BatchReport& report) override;
  std::vector<EventTimeProgress> event_times() const override { return event_times_; }
  bool uses_watermark() const override { return uses_watermark_; }

 private:
  using Outcomes = std::vector<std::optional<Outcome>>;  // By task.

  void Run(Batch& batch, Consumer& out);
  void RunStage(JournalEntry& entry, const Batch& batch);
  // Gives a new epoch to each task that is awaited and has changed hands. Returns whether there was one.
  bool Grant(const std::vector<uint64_t>& tokens, JournalEntry& entry, const Outcomes& outcomes);
  void SendOrder(const JournalEntry& entry, const Outcomes& outcomes);
  static void Accept(Report report, const JournalEntry& entry, Outcomes& outcomes);
  // What the stage waits for, if it is not just the tasks' work.
  std::string Trouble(const std::vector<uint64_t>& tokens, const Outcomes& outcomes);
  void Deliver(const Outcome& outcome, Batch& batch, Consumer& out);
  Inbox& Gathered(size_t edge, const Outcome& outcome);
  void Publish(const std::map<std::string, SourceRange>& ranges);

  const Job& job_;
  Post& post_;
  Journal& journal_;
  Clerk* clerk_ = nullptr;
  Cut cut_;
  std::vector<StreamInput*> inputs_;
  Sink& sink_;
  std::vector<SideOutput*> side_outputs_;
  std::vector<EventTimeProgress> event_times_;
  bool uses_watermark_ = false;
  ConnectorContext run_;
  std::string query_id_;
  OffsetEntry batch_;
  std::unique_ptr<kafka::Client> reader_;
  std::map<size_t, Inbox> inboxes_;  // By edge.
};

}  // namespace weir::cluster
