#pragma once

#include "cluster/job.h"

namespace weir::cluster {

// One process's part in a cluster. Its progress is the whole cluster's. Throws for a query that cannot be spread, and
// touches no file.
std::unique_ptr<Query> MakeWorker(Recipe recipe, QueryDefinition query, const QueryServices& services);

}  // namespace weir::cluster
