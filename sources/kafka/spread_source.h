#pragma once

#include "engine/stream/source.h"

namespace weir {

// Which of a cluster's tasks reads a partition, which is named as in Source::Partitions. It never changes.
size_t TaskOfPartition(std::string_view name, size_t tasks);

// A Source whose ranges the leader of a cluster plans, and whose partitions its tasks read.
class SpreadSource {
 public:
  // librdkafka's, for its brokers.
  virtual const std::map<std::string, std::string>& settings() const = 0;
  virtual size_t CountPartitions(const ConnectorContext& run) const = 0;

  // For the leader.

  virtual void LeaveReadingToTasks() = 0;  // Before Open.
  // The start of the range, with a place in each partition that its end has.
  virtual Offset ExplicitStart(const OffsetRange& range) = 0;
  virtual void AddLandmarks(std::string_view taken) = 0;  // Before their batch is committed.
  virtual void LookAhead() = 0;                           // Brings what Partitions says up to date.

  // For a task, which otherwise only calls Read.

  virtual void OpenShare(size_t task, size_t tasks, const ConnectorContext& run) = 0;
  virtual std::string TakeLandmarks() = 0;

 protected:
  ~SpreadSource() = default;
};

}  // namespace weir
