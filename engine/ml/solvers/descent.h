#pragma once

#include "engine/ml/dataset.h"

namespace weir::ml {

// The linear map with the least mean loss, plus penalties on its weights.
struct DescentProblem {
  struct Totals {
    double loss = 0;
    double by_spare = 0;  // Its derivative.
  };
  // Replaces each score by the derivative of the row's weighted loss. `spare` is one more unknown, for any use.
  using Loss = std::function<Totals(const Examples::Part&, std::span<double> scores, double spare)>;

  Loss loss;
  std::vector<double> intercepts;  // To start from, one for each output.
  double l1 = 0;
  double l2 = 0;
};

// By libLBFGS: L-BFGS, or OWL-QN if there is an L1 penalty. It reads `fitIntercept`, `standardization`, `maxIter` and
// `tol`.
LinearMap Descend(const DescentProblem& problem, const Examples& examples, const Params& params, const Dataset& data);

}  // namespace weir::ml
