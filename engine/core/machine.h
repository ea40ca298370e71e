#pragma once

#include <cstddef>
#include <cstdint>

// Each is of the machine, or of the process's control group if that has less.
namespace weir {

size_t UsableCores();
uint64_t TotalMemory();
uint64_t FreeMemory();

}  // namespace weir
