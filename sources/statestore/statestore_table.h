#pragma once

#include "sources/sources.h"

namespace weir {

// Spark's `statestore` format: one operator's state in a checkpoint, as a static table.
Relation MakeStateStoreTable(std::string name, const SourceSpec& spec, const SourceServices& services);

}  // namespace weir
