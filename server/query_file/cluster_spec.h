#pragma once

#include "cluster/spec.h"
#include "server/query_file/setting.h"

namespace weir {

ClusterSpec ReadClusterSpec(const Setting& setting, bool has_checkpoint);

}  // namespace weir
