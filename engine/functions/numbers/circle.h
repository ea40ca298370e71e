#pragma once

#include <span>

// The circular functions, in place. They are quicker than the C library's, and miss the nearest double less often.
namespace weir {

void TakeSines(std::span<double> angles);
void TakeCosines(std::span<double> angles);
void TakeTangents(std::span<double> angles);

}  // namespace weir
