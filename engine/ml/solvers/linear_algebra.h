#pragma once

#include <span>
#include <vector>

// What Eigen does for us. Matrices are symmetric, and given by their upper triangle in a square, row by row.
namespace weir::ml {

// Replaces `right` by the x for which `matrix` x = `right`, and overwrites the matrix. Returns false unless it is
// positive definite.
bool SolvePositiveDefinite(std::span<double> matrix, std::span<double> right);

// Those of the `count` greatest eigenvalues, as the columns of a matrix of `size` rows, row by row.
std::vector<double> LeadingEigenvectors(std::span<const double> matrix, size_t size, size_t count);

}  // namespace weir::ml
