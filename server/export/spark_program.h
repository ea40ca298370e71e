#pragma once

#include "server/cli/command_context.h"

namespace weir {

// Prints a query file as a PySpark program.
ExitStatus ExportSparkCommand(const std::string& path, CommandContext& context);

}  // namespace weir
