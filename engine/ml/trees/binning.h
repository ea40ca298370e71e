#pragma once

#include "engine/ml/dataset.h"

namespace weir::ml {

// The training rows, with each feature reduced to the bins between which MLlib would consider splitting it.
struct BinnedRows {
  struct Feature {
    uint32_t index = 0;
    size_t categories = 0;  // If it has none, it has thresholds.
    std::vector<double> thresholds;
    bool omits_first_bin = false;  // Most rows are 0, which is in that bin.
  };

  std::vector<Feature> features;  // Those that vary.
  // Row by row: the place among `features`, and the bin.
  std::vector<size_t> starts;
  std::vector<uint32_t> places;
  std::vector<float> bins;

  BinnedRows(const Examples& examples, const Params& params, const Dataset& data);
};

}  // namespace weir::ml
