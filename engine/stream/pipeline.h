#pragma once

#include "engine/stream/query.h"

namespace weir {

// The way of one batch's rows: through the plan, and any for_each_batch, to the sink and the side outputs.
class Pipeline {
 public:
  // `query` outlives it. `state` is nullptr for a batch query.
  Pipeline(QueryDefinition& query, size_t workers, StateStore* state);

  const Execution& execution() const { return execution_; }
  std::span<const StateView> state_views() const { return state_views_; }

  void Open(SinkContext context, const NamedNumbers& side_outputs);
  // Runs the operators, for a batch or one step of it. Their output is staged.
  void Stage(Batch& batch);
  // Hands over what the batch staged for the sink, which is discarded unless it is committed.
  std::unique_ptr<SinkBatch> Seal(BatchReport& report);
  // Discards what is staged, and destroys the sources and sinks.
  void Disconnect();

  bool has_rows_set_aside() const;
  void CommitSideOutputs(NamedNumbers& saved, BatchReport& report);

 private:
  struct StagedRows final : Consumer {
    StagedRows(BatchId id, QueryDefinition& query) : id(id), observer(query.observer), batch(query.sink->Begin(id)) {}
    void Push(const Chunk& chunk, const Lane& lane) override;

    BatchId id;
    const QueryObserver& observer;
    std::unique_ptr<SinkBatch> batch;
    std::atomic<uint64_t> rows = 0;
  };

  ExecutionOptions MakeOptions(StateStore* state);
  void RunForEachBatch(Batch& batch, ForEachBatch& step);

  QueryDefinition& query_;
  size_t workers_;
  std::vector<StateView> state_views_;
  Execution execution_;
  std::optional<StagedRows> staged_;
};

// Gives a batch the query's bounds on memory.
void LimitMemory(const QueryDefinition& query, Batch& batch);

// What the sources and sinks of a query are told of its run. All three outlive them.
ConnectorContext DescribeRun(const QueryDefinition& query, const StopRequest& stop, ProgressTracker& progress);

}  // namespace weir
