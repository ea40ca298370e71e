#pragma once

#include "engine/core/arena.h"

namespace weir {

// As SQL's `upper` and `lower`.
std::string_view UpperCase(Arena& arena, std::string_view text);
std::string_view LowerCase(Arena& arena, std::string_view text);

}  // namespace weir
