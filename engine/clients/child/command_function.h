#pragma once

#include "engine/clients/child/program_spec.h"
#include "engine/core/type.h"

namespace weir {

// A function that a query file defines by a program.
struct CommandFunction {
  enum class Kind : uint8_t { kScalar, kTable, kAggregate };

  child::ProgramSpec program;
  Kind kind = Kind::kScalar;
  Type parameters;  // A struct.
  Type returns;     // For a table function, the struct of one row.
};

}  // namespace weir
