#pragma once

#include "server/cli/command_context.h"

namespace weir {

struct TrainOptions {
  std::string file;
  std::string test_out;  // A folder, or empty.
};

ExitStatus TrainCommand(const TrainOptions& options, CommandContext& context);

}  // namespace weir
