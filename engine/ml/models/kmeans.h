#pragma once

#include "engine/ml/vectors.h"

namespace weir::ml {

// Each scaled to a length of 1, where the squared distance is twice the cosine distance. Throws for a vector of zeros.
VectorsPtr Directions(const Vectors& vectors);

}  // namespace weir::ml
