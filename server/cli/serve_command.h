#pragma once

#include "server/cli/command_context.h"

namespace weir {

struct ServeOptions {
  std::string config;  // Empty for the defaults.
  std::string version;
  std::function<void(uint64_t)> on_state_memory;  // Learns the budget, before any query runs.
};

// Runs the daemon until SIGINT or SIGTERM.
ExitStatus ServeCommand(const ServeOptions& options, CommandContext& context);

}  // namespace weir
