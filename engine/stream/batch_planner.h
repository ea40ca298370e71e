#pragma once

#include "engine/stream/query.h"

namespace weir {

// Decides whether there is a next batch, and what it holds: its ranges, its clock and its two watermarks.
class BatchPlanner {
 public:
  // The sources are open. `closes_state` says whether a batch without data can do anything.
  BatchPlanner(const QueryDefinition& query, Watermarks& watermarks, Clock& clock, bool closes_state);

  // Each gives the batch after `previous`, which is empty before the first.
  std::optional<OffsetEntry> Next(const std::optional<OffsetEntry>& previous);
  // The one that closes all state, unless there is none to close.
  std::optional<OffsetEntry> Drain(const std::optional<OffsetEntry>& previous);

  // Extends the ranges by what is new, and returns whether there was any.
  bool AddNewData(OffsetEntry& batch);

 private:
  // With no rows, and with the same watermark.
  OffsetEntry EmptyBatchAfter(const std::optional<OffsetEntry>& previous);
  std::vector<SourcePartition> PartitionsBefore(const OffsetEntry& batch, const std::string& source) const;
  bool RunsWithoutData() const;
  bool RunsForTimers(int64_t since_last_batch) const;

  const QueryDefinition& query_;
  Watermarks& watermarks_;
  Clock& clock_;
  bool has_planned_ = false;
  bool closes_state_;
  std::map<std::string, SourceRange> origins_;  // Where the sources start, while no batch is logged.
};

}  // namespace weir
