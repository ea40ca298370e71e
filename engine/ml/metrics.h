#pragma once

#include "engine/ml/dataset.h"

namespace weir::ml {

// How well a model does. The names and definitions are those of MLlib's evaluators.
struct Metrics {
  std::vector<std::pair<std::string, double>> values;
  std::vector<std::vector<uint64_t>> confusion;  // By true class, then by prediction. Empty but for a classifier.
};

// `scored` has been through the model, and has some rows.
Metrics Evaluate(const Params& model, const Dataset& scored);

}  // namespace weir::ml
