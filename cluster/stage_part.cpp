#include "cluster/stage_part.h"

#include "checkpoint/checkpoint.h"
#include "cluster/lambdas.h"

namespace weir::cluster {
namespace {

StateOptions StateIn(std::string folder, StateOptions options) {
  options.folder = std::move(folder);
  options.folder_is_shared = true;
  return options;
}

OperatorPtr NoRows() {
  return OperatorOf([](Batch& /*batch*/, Consumer& /*out*/) {});
}

}  // namespace

StatefulPlan StatefulPlan::Of(const QueryDefinition& query, ThreadPool& pool) {
  return {query.plan, query.mode, query.stream, query.files, pool};
}

ExecutionOptions StatefulPlan::OptionsFor(StateStore* state) const {
  return {.mode = mode,
          .workers = pool.size(),
          .state = state,
          .state_ttl = stream.state_ttl,
          .on_late_rows = on_late_rows};
}

WholePlan::WholePlan(const StatefulPlan& query)
    : state(*query.files, query.pool, StateIn(Checkpoint::StateFolder(query.stream.checkpoint), query.stream.state)),
      execution(query.plan, query.OptionsFor(&state)) {}

StagePart::StagePart(const StatefulPlan& query, const Cut& cut, size_t stage, size_t task,
                     const std::string& task_folder, const MakeInlet& make_inlet)
    : state_(*query.files, query.pool, StateIn(fmt::format("{}/stage-{}", task_folder, stage), query.stream.state)) {
  for (size_t index = 0; index < cut.fragments().size(); ++index) {
    const Fragment& fragment = cut.fragments()[index];
    if (fragment.stage != stage || (task != 0 && fragment.on_one_task)) continue;
    ExecutionOptions options = query.OptionsFor(&state_);
    options.stand_in = [&](const Plan& plan) -> OperatorPtr {
      const size_t sender = cut.FragmentAt(plan).value_or(index);
      if (sender != index) return make_inlet ? make_inlet(sender, state_) : NoRows();
      return task != 0 && cut.IsOnOneTask(plan) ? NoRows() : nullptr;
    };
    executions_.try_emplace(index, fragment.root, options);
    for (const size_t table : fragment.tables) {
      if (task == 0 || !cut.IsOnOneTask(table)) table_numbers_.push_back(table);
    }
  }
  Require(table_numbers_.size() == state_.tables().size(), "a cluster knows which operations keep state");
}

}  // namespace weir::cluster
