#pragma once

#include <cstdint>

// Both are of the machine, or of the process's control group if that has less.
namespace weir {

uint64_t TotalMemory();
uint64_t FreeMemory();

}  // namespace weir
