#pragma once

#include "engine/core/chunk.h"
#include "engine/stream/connector_context.h"

namespace weir {

using BatchId = int64_t;

// One batch's transaction. Destroyed before Commit, it discards what it staged.
class SinkBatch {
 public:
  virtual ~SinkBatch() = default;
  // Called by several workers at once, each with its own `lane.worker`, so that they encode in parallel.
  virtual void Append(const Chunk& rows, const Lane& lane) = 0;
  // Under the continuous trigger, after each few rows and while no Append runs: sends on what it has gathered.
  virtual void Flush() {}
  virtual void Seal() {}      // After every Append, and before the next batch begins.
  virtual void Commit() = 0;  // After that, perhaps on another thread. The rows are durable once this returns.
};

// What a sink is told when its query starts. `weir check` never opens one.
struct SinkContext {
  std::string query_id;  // The checkpoint's. Empty for a batch query, whose one batch is new every time.
  std::string role;      // Tells the sinks of one query apart. Empty for its main one.
  std::string folder;    // In the checkpoint, for the sink's own durable notes. Empty for a batch query.
  size_t workers = 1;
  // The first batch that will be begun. The sink may hold it already, if a crash came before the commit log's entry.
  // A sink that can tell refuses to open if it holds another query's output, later batches, or lacks earlier ones.
  BatchId next_batch = 0;
  bool replays = false;  // Whether the offset log has an open batch. If not, `next_batch` was never committed.
  ConnectorContext run;
};

class Sink {
 public:
  virtual ~Sink() = default;
  virtual void Open(const SinkContext& context) = 0;
  virtual std::unique_ptr<SinkBatch> Begin(BatchId id) = 0;  // `id` may repeat after a crash.
  // Whether a batch may begin and take rows while the one before it commits. Commits still come one at a time, in
  // order.
  virtual bool overlaps_batches() const { return false; }
  // After the last commit of a stream's run that has ended in good order.
  virtual void Close() {}
};

}  // namespace weir
