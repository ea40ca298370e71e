#pragma once

#include "cluster/cut.h"
#include "cluster/messages.h"
#include "cluster/spread.h"
#include "sinks/shared_sink.h"
#include "sources/kafka/spread_source.h"

namespace weir::cluster {

struct Recipe {
  ClusterSpec spec;
  std::string group;  // In Kafka.
  SinkPlan sink;
  Assemble assemble;
};

// What a worker's tasks and leader are told. It does not change while they live.
struct Job {
  Recipe recipe;
  QueryServices services;
  StreamSettings stream;
  QueryObserver observer;
  uint64_t worker = RandomId();
  uint64_t fingerprint = 0;  // Workers run a batch together only if theirs are equal.
  ConnectorContext run;
  Layout layout;

  // Each task and leader has a query of its own, so that they share no connector, table or program.
  QueryDefinition Assemble(const WrapFiles& wrap) const {
    QueryDefinition query = recipe.assemble(wrap);
    query.stream = stream;
    if (auto* locking = dynamic_cast<LockingSink*>(query.sink.get())) locking->EndStalledRuns();
    return query;
  }
  Cut CutOf(const QueryDefinition& query) const {
    std::vector<Type> side_outputs;
    for (const auto& side_output : query.side_outputs) side_outputs.push_back(side_output->schema());
    return {query.plan, query.mode, recipe.sink, side_outputs};
  }
  ConnectorContext RunUntil(const StopRequest& stop) const {
    ConnectorContext own = run;
    own.stop = &stop;
    return own;
  }
};

inline SpreadSource& SpreadOf(StreamInput& input) { return dynamic_cast<SpreadSource&>(input.source()); }

}  // namespace weir::cluster
