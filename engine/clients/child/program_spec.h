#pragma once

#include <vector>

#include "engine/core/clock.h"
#include "engine/core/error.h"

namespace weir::child {

// What a query file says of the program behind a function or a handler.
struct ProgramSpec {
  std::string name;
  std::vector<std::string> command;
  int64_t timeout = 5 * kMicrosPerMinute;
  Location location;  // Of the command.
};

}  // namespace weir::child
