#pragma once

#include "engine/ml/dataset.h"

namespace weir::ml {

// Minimises the weighted mean of the squared errors, plus `penalties` times the squared weights, by the normal
// equations. `adjust` is as for SumProducts.
LinearMap LeastSquares(const Examples& examples, const Moments& moments, bool fit_intercept,
                       std::span<const double> penalties, const AdjustTargets& adjust = {});

// The weighted standard deviation of the labels, or 1 if they are all the same.
double LabelSpread(const Examples& examples);

}  // namespace weir::ml
