#pragma once

#include "engine/ml/stage.h"

namespace weir::ml {

// A row goes left if its feature is among `categories`, or, when there are none, if it is at most `threshold`.
struct TreeNode {
  static constexpr uint32_t kLeaf = ~uint32_t{0};

  uint32_t feature = kLeaf;
  double threshold = 0;
  std::vector<double> categories;
  uint32_t left = 0;  // Both come after this node in its tree, and may have other parents too.
  uint32_t right = 0;
  std::vector<double> values;  // Of a leaf. Every leaf of a model has as many.

  bool is_leaf() const { return feature == kLeaf; }
};

struct Tree {
  std::vector<TreeNode> nodes;  // The root is first.
  size_t first_output = 0;      // Its leaves' values are added to the outputs from this one on.
};

// Trees whose leaves add up to some outputs, and their form in a FittedStage.
struct TreeList {
  size_t width = 0;
  size_t outputs = 1;
  std::vector<Tree> trees;

  FittedStage Store(const Params& params) const;
  static TreeList Load(const FittedStage& fitted);  // Throws unless all that is said above holds.
};

}  // namespace weir::ml
