#include "server/assembly/cluster_setup.h"

#include <algorithm>

#include "cluster/spread.h"
#include "sources/kafka/spread_source.h"

namespace weir {
namespace {

bool CanBeSpread(const std::unique_ptr<StreamInput>& input) {
  return dynamic_cast<SpreadSource*>(&input->source()) != nullptr;
}

void RequireSpreadable(const QueryFile& file, const QueryDefinition& query) {
  const auto refuse = [](const Location& location, std::string_view cause, std::string_view remedy) {
    FailAt(location, "UNSUPPORTED_IN_CLUSTER", cause, fmt::format("{}, or remove `cluster`", remedy));
  };
  if (query.inputs.empty()) refuse(file.cluster->location, "a cluster runs only streams", "read a Kafka source");
  for (const auto& input : query.inputs) {
    if (CanBeSpread(input)) continue;
    refuse(std::ranges::find(file.sources, input->name(), &InputSpec::name)->source.format_location,
           fmt::format("the {} source `{}` cannot be spread over workers", input->format(), input->name()),
           "read it through Kafka");
  }
  if (query.stream.trigger.continuous()) {
    refuse(file.cluster->location, "a cluster cannot run the continuous trigger", "remove `trigger`");
  }
  for (const InputSpec& table : file.tables) {
    if (table.bad_records_path.empty()) continue;
    refuse(table.source.location,
           fmt::format("every task reads the table `{}`, so its `badRecordsPath` would get each record many times",
                       table.name),
           "remove that option");
  }
}

}  // namespace

void SetUpCluster(const QueryFile& file, const OutputSpec& output, const AssemblyServices& services,
                  QueryDefinition& query) {
  if (!file.cluster) {
    if (!query.inputs.empty() && std::ranges::all_of(query.inputs, CanBeSpread))
      cluster::ExpectClusterCheckpoint(query, output.sink, services.query.pool);
    return;
  }
  RequireSpreadable(file, query);
  cluster::Spread(query, *file.cluster, output.name, output.sink,
                  [file, output, services](const cluster::WrapFiles& wrap) {
                    AssemblyServices own = services;
                    own.wrap_files = wrap;
                    return AssembleAlone(file, output, own).definition;
                  });
}

}  // namespace weir
