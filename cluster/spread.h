#pragma once

#include "cluster/spec.h"
#include "engine/stream/query.h"
#include "sinks/sinks.h"

// How a query comes to be run by a cluster, or by one process again. docs/cluster.md gives the protocol.
namespace weir::cluster {

using WrapFiles = std::function<std::shared_ptr<FileSystem>(std::shared_ptr<FileSystem>)>;
// Plans the query anew as for one process, on its files as the argument wraps them, if that is set. From any thread.
using Assemble = std::function<QueryDefinition(const WrapFiles&)>;

// Makes `query`, whose sources can all be spread, a worker's. `output` is its name in its file.
void Spread(QueryDefinition& query, const ClusterSpec& spec, const std::string& output, const SinkSpec& sink,
            Assemble assemble);

// Has one process's `query` carry its checkpoint back from a cluster, if it finds that it must.
void ExpectClusterCheckpoint(QueryDefinition& query, const SinkSpec& sink, ThreadPool& pool);

// For a checkpoint that is being removed. Throws CHECKPOINT_IN_USE while a leader lives.
void RemoveClusterFiles(FileSystem& files, const std::string& checkpoint);

}  // namespace weir::cluster
