#pragma once

#include "server/assembly/assemble.h"

namespace weir {

// Makes `query` a worker's if the file has `cluster`, and throws if it cannot be one. Otherwise it lets the query go on
// from a cluster's checkpoint.
void SetUpCluster(const QueryFile& file, const OutputSpec& output, const AssemblyServices& services,
                  QueryDefinition& query);

}  // namespace weir
