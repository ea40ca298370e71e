#pragma once

#include "engine/operators/grouping.h"
#include "state/state_store.h"

// An aggregate in two halves: rows become groups where they are read, and those are merged where their state is.
namespace weir::cluster {

class Inbox;
class Outbox;

// Each group's stored key, its saved states and its deadline.
Type GroupsType();

// The first half. It judges lateness too, since every task has the batch's watermarks.
class Combiner {
 public:
  Combiner(const Plan& aggregate, ExecutionOptions options, FileSystem& files, ThreadPool& pool);

  uint64_t Run(Execution& rows, Batch& batch, Outbox& outbox);  // Returns how many rows it has combined.

 private:
  void Send(PartialGroups& groups, Outbox& outbox);
  Chunk Saved(std::span<const Key> keys, std::span<char* const> records) const;

  bool closes_;
  GroupKey key_;
  std::shared_ptr<const AggregateLayout> layout_;
  StateStore unused_;  // It stays empty, and touches no file.
  KeyedState clocks_;
  Grouping grouping_;
};

// The second. It stands for the aggregate's input, but gives no rows: it changes the aggregate's table itself, which
// must be the next that is declared in `state`.
OperatorPtr MakeMerger(const Plan& aggregate, StateStore& state, Inbox& inbox);

}  // namespace weir::cluster
