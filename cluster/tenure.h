#pragma once

#include "cluster/combiner.h"
#include "cluster/exchange.h"
#include "cluster/job.h"
#include "cluster/stage_part.h"

namespace weir::cluster {

// A task in the hands of one holder, for one epoch: its query, connectors and state. After any error it must be
// destroyed, and the task given a new epoch.
class Tenure {
 public:
  Tenure(const Job& job, Post& post, size_t task, int64_t epoch, const StopRequest& stop);
  Tenure(const Tenure&) = delete;
  Tenure& operator=(const Tenure&) = delete;
  ~Tenure();

  bool IsHolder() const;  // Asks the journal.

  // Each stage's batches come in order. Its state and output are durable when this returns, but not committed.
  Outcome Run(const Order& order);

 private:
  class AsideSink;

  struct Stage {
    std::map<size_t, Inbox> inboxes;  // These two by fragment.
    std::map<size_t, Combiner> combiners;
    std::optional<StagePart> part;
    int64_t next_batch = 0;
  };

  Stage& Prepare(const Order& order);
  void Restore(Stage& stage, const Order& order);
  void RunFragment(size_t index, Stage& stage, const Order& order, Batch& batch, Outcome& outcome);
  std::unique_ptr<SinkBatch> BeginOutput(const Order& order);
  void Commit(StagePart& part, int64_t batch, Outcome& outcome);
  Outbox& OutboxOf(size_t edge);

  const Job& job_;
  Post& post_;
  const size_t task_;
  const int64_t epoch_;
  const ConnectorContext run_;
  const std::string folder_;
  std::shared_ptr<FileSystem> plain_files_;
  QueryDefinition query_;
  StatefulPlan plan_;
  Cut cut_;
  std::unique_ptr<kafka::Client> reader_;
  std::map<size_t, Stage> stages_;
  bool sink_is_open_ = false;

  // Of the stage that is running.
  std::mutex outboxes_mutex_;
  std::map<size_t, Outbox> outboxes_;
  std::string sink_part_;
  std::unique_ptr<SinkBatch> output_;
};

}  // namespace weir::cluster
