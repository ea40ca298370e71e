#pragma once

#include "engine/io/file_system.h"
#include "engine/stream/sink.h"

namespace weir {

// A sink whose rows the tasks of a cluster stage, and whose batches their leader commits.
class SharedSink {
 public:
  // For a task, in place of Open and Begin. Committing a part makes it durable, and sets `receipt`, but shows no row.
  virtual void OpenForParts(size_t workers) = 0;
  virtual std::unique_ptr<SinkBatch> BeginPart(BatchId id, std::string& receipt) = 0;

  // For the leader, once the batch has begun and the one before it is committed.
  virtual void AddParts(BatchId id, std::span<const std::string> receipts) = 0;

 protected:
  ~SharedSink() = default;
};

// A sink whose open transaction holds up its successor's.
class LockingSink {
 public:
  // Before Open, in a cluster, where a run is replaced when it stalls: has Open end the transaction of an earlier run.
  virtual void EndStalledRuns() = 0;

 protected:
  ~LockingSink() = default;
};

// A lock that was taken from a holder who may only have stalled, and whose last write may yet arrive.
class LapsingLock final : public FileLock {};

}  // namespace weir
