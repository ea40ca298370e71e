#pragma once

#include "engine/ml/trees/binning.h"
#include "engine/ml/trees/tree_list.h"

namespace weir::ml {

// Has XGBoost grow regression trees, one at a time. With no regularisation, its trees are CART's: each split lowers the
// squared error most, and a leaf holds the mean of its rows.
class TreeGrower {
 public:
  struct Limits {
    size_t depth = 0;
    double leaf_weight = 0;  // The least.
    double gain = 0;         // The least that a split lowers the variance by.
    size_t features_per_node = 0;
    uint64_t seed = 0;
    size_t threads = 1;
  };

  TreeGrower(BinnedRows rows, const Limits& limits);

  // Each has a number for each row. XGBoost works in single precision, so it is given the targets less `origin`, in
  // multiples of `unit`. Each leaf has one value.
  Tree Grow(std::span<const double> targets, std::span<const float> weights, double origin, double unit);

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  void LoadRows(const BinnedRows& rows);
  void Configure();

  Limits limits_;
  std::vector<BinnedRows::Feature> features_;
  Handle matrix_{nullptr, nullptr};
  Handle booster_{nullptr, nullptr};  // Null if no split is possible.
  std::vector<float> gradients_;
  int grown_ = 0;
};

}  // namespace weir::ml
