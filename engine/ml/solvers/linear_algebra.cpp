#include "engine/ml/solvers/linear_algebra.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "engine/core/error.h"

// Eigen's matrices go column by column, so it sees the lower triangle.
namespace weir::ml {

bool SolvePositiveDefinite(std::span<double> matrix, std::span<double> right) {
  const auto size = static_cast<Eigen::Index>(right.size());
  Eigen::Map<Eigen::MatrixXd> square(matrix.data(), size, size);
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factors(square);
  if (factors.info() != Eigen::Success) return false;
  factors.solveInPlace(Eigen::Map<Eigen::VectorXd>(right.data(), size));
  return true;
}

std::vector<double> LeadingEigenvectors(std::span<const double> matrix, size_t size, size_t count) {
  const auto side = static_cast<Eigen::Index>(size);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::Map<const Eigen::MatrixXd>(matrix.data(), side, side));
  if (solver.info() != Eigen::Success) Fail("TRAINING_FAILED", "the search for principal components did not converge");
  std::vector<double> leading;
  for (Eigen::Index row = 0; row < side; ++row) {
    for (Eigen::Index rank = 0; rank < static_cast<Eigen::Index>(count); ++rank) {
      leading.push_back(solver.eigenvectors()(row, side - 1 - rank));
    }
  }
  return leading;
}

}  // namespace weir::ml
