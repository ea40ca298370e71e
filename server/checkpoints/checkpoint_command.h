#pragma once

#include "server/cli/command_context.h"

namespace weir {

struct CheckpointOptions {
  std::string action;
  std::string path;   // A checkpoint or its query file; or Spark's checkpoint.
  std::string other;  // The folder for a copy; or the query file that takes over from Spark.
  std::string output;
  std::string moved_from;
  std::optional<int64_t> to;
  bool dry_run = false;
};

ExitStatus CheckpointCommand(const CheckpointOptions& options, CommandContext& context);

}  // namespace weir
