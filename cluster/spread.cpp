#include "cluster/spread.h"

#include "cluster/carry.h"
#include "cluster/worker.h"
#include "engine/core/text.h"
#include "sinks/shared_sink.h"

namespace weir::cluster {
namespace {

SinkPlan PlanSink(const QueryDefinition& query, const SinkSpec& spec) {
  using Way = SinkPlan::Way;
  // These need a whole batch.
  if (query.for_each_batch || query.mode == OutputMode::kComplete) return {Way::kByLeader};
  if (dynamic_cast<const SharedSink*>(query.sink.get()) != nullptr) return {Way::kInParts};
  const std::string format = AsciiLower(spec.format);
  if (format == "kafka" || format == "noop") return {Way::kByTasks};
  if (format != "postgres" && format != "jdbc") return {Way::kByLeader};
  // Two transactions that wrote one key could deadlock, or commit in the wrong order.
  SinkPlan plan{Way::kByTasks};
  for (const ColumnName& column : spec.key) plan.key.push_back(query.plan->row_type().FindField(column.name).value());
  return plan;
}

}  // namespace

void Spread(QueryDefinition& query, const ClusterSpec& spec, const std::string& output, const SinkSpec& sink,
            Assemble assemble) {
  const Recipe recipe{spec, output.empty() ? spec.group : fmt::format("{}.{}", spec.group, output),
                      PlanSink(query, sink), std::move(assemble)};
  query.make_worker = [recipe](QueryDefinition definition, const QueryServices& services) {
    return MakeWorker(recipe, std::move(definition), services);
  };
}

void ExpectClusterCheckpoint(QueryDefinition& query, const SinkSpec& sink, ThreadPool& pool) {
  query.prepare_checkpoint = [stateful = StatefulPlan::Of(query, pool), sink = PlanSink(query, sink)](
                                 const Checkpoint& checkpoint) { CarryBack(stateful, sink, checkpoint); };
}

}  // namespace weir::cluster
