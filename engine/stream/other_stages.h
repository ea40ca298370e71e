#pragma once

#include "checkpoint/checkpoint.h"
#include "engine/stream/connector_context.h"
#include "engine/stream/progress.h"

namespace weir {

// The file that marks a checkpoint whose state lies with the tasks of a cluster.
inline std::string ClusterLayoutPath(const std::string& checkpoint) { return checkpoint + "/cluster/layout"; }

// The operators of a query, when they run on other workers than its batch loop. Called from the query's thread.
class OtherStages {
 public:
  virtual ~OtherStages() = default;

  // Stands for the whole plan: it has the batch run, and gives those rows that no task writes itself.
  virtual OperatorPtr MakeOperator() = 0;
  virtual void Open(const Checkpoint& checkpoint, const ConnectorContext& run) = 0;  // After the sources and the sink.
  virtual void Begin(const OffsetEntry& entry) = 0;  // It is logged, and the batch before it is committed.
  virtual void Complete(BatchReport& report) = 0;    // Adds what only the tasks know.

  // As an Execution's.
  virtual std::vector<EventTimeProgress> event_times() const = 0;
  virtual bool uses_watermark() const = 0;
};

}  // namespace weir
