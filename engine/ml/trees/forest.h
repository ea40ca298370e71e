#pragma once

#include "engine/ml/trees/tree_list.h"

namespace weir::ml {

// Trees laid out so that many rows walk them at once, with no branch that depends on a row.
//
// Each feature that is tested is first reduced to a bin: its category, or its place among all the thresholds that it
// meets. A node then looks its row's bin up in a table of sides, and a leaf leads to itself.
class Forest {
 public:
  explicit Forest(const TreeList& list);

  size_t width() const { return width_; }
  size_t outputs() const { return outputs_; }
  Vectors Sum(const Vectors& features) const;

 private:
  struct Input {
    uint32_t feature = 0;
    uint32_t categories = 0;  // If it has none, it has thresholds. The bin after them is for all other values.
    std::vector<double> thresholds;

    uint32_t Bin(double value) const;
  };
  struct Step {
    uint32_t bins = 0;   // Where its input's bins start.
    uint32_t sides = 0;  // Where its table starts.
    uint32_t left = 0;   // The right step follows it.
  };
  struct Walk {
    uint32_t root = 0;
    uint32_t depth = 0;
    size_t first_output = 0;
  };

  void FindInputs(const TreeList& list);
  Step StepFor(const TreeNode& node, uint32_t left);
  void AddTree(const Tree& tree);
  void BinRows(const Vectors& features, size_t first, size_t count, std::span<uint32_t> bins) const;

  size_t width_;
  size_t outputs_;
  size_t leaf_size_ = 0;
  std::vector<Input> inputs_;        // In the order of their features.
  std::vector<uint32_t> zero_bins_;  // Of a block of rows that are all 0.
  uint32_t block_rows_ = 0;          // So many share a tree while it is in cache.
  uint32_t most_bins_ = 0;
  std::vector<uint8_t> sides_;  // 1 for right. It starts with zeros and then ones, which all thresholds share.
  std::vector<Step> steps_;
  std::vector<double> values_;  // For each step.
  std::vector<Walk> walks_;
};

}  // namespace weir::ml
