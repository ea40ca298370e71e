#pragma once

#include "engine/core/chunk.h"
#include "engine/core/options.h"

namespace weir {

inline constexpr OptionSpec kMaxQueryMemory{"weir.query.maxMemory"};

// What a query with this `config` may hold besides its state: by default, half of the machine's or container's memory.
uint64_t QueryMemoryLimit(const Options& config);

// About how much the values of some rows take.
int64_t BytesOf(const Chunk& rows);

}  // namespace weir
