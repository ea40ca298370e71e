#pragma once

#include <optional>

#include "engine/core/clock.h"
#include "engine/core/error.h"

namespace weir {

// What a query file says under `cluster`.
struct ClusterSpec {
  std::string group;
  std::optional<size_t> tasks;
  int64_t session_timeout = 10 * kMicrosPerSecond;
  Location location;
};

}  // namespace weir
