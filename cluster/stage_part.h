#pragma once

#include "cluster/cut.h"
#include "engine/stream/query.h"

namespace weir::cluster {

// What it takes to make a query's operators, and their state.
struct StatefulPlan {
  static StatefulPlan Of(const QueryDefinition& query, ThreadPool& pool);

  ExecutionOptions OptionsFor(StateStore* state) const;

  PlanPtr plan;
  OutputMode mode;
  StreamSettings stream;
  std::shared_ptr<FileSystem> files;
  ThreadPool& pool;
  LateRowHandler on_late_rows;
};

// All operators, over the state as one process keeps it. They are never run.
struct WholePlan {
  explicit WholePlan(const StatefulPlan& query);

  StateStore state;
  Execution execution;
};

// One task's operators and state in one stage.
class StagePart {
 public:
  // Makes the operator that gives the rows of another fragment.
  using MakeInlet = std::function<OperatorPtr(size_t fragment, StateStore& state)>;

  // `task_folder` is on the query's files. Without `make_inlet`, it can only be used for its state.
  StagePart(const StatefulPlan& query, const Cut& cut, size_t stage, size_t task, const std::string& task_folder,
            const MakeInlet& make_inlet = {});

  StateStore& state() { return state_; }
  // For each of the store's tables, its number in one process.
  const std::vector<size_t>& table_numbers() const { return table_numbers_; }
  std::map<size_t, Execution>& executions() { return executions_; }  // By fragment.

 private:
  StateStore state_;
  std::vector<size_t> table_numbers_;
  std::map<size_t, Execution> executions_;
};

}  // namespace weir::cluster
