#include "engine/ml/trees/forest.h"

#include <algorithm>
#include <array>

#include "engine/ml/search.h"

namespace weir::ml {
namespace {

constexpr uint32_t kLanes = 8;  // So many rows walk a tree side by side, in registers.
constexpr size_t kMaxTableBytes = size_t{1} << 30;

std::pair<uint32_t, bool> KeyOf(const TreeNode& node) { return {node.feature, !node.categories.empty()}; }

}  // namespace

uint32_t Forest::Input::Bin(double value) const {
  if (categories == 0) return BinOf(thresholds, value);
  const bool listed = value >= 0 && value < categories && value == static_cast<uint32_t>(value);
  return listed ? static_cast<uint32_t>(value) : categories;
}

Forest::Forest(const TreeList& list) : width_(list.width), outputs_(list.outputs) {
  FindInputs(list);
  sides_.resize(most_bins_, 0);
  sides_.resize(size_t{2} * most_bins_, 1);
  for (const Tree& tree : list.trees) AddTree(tree);
}

void Forest::FindInputs(const TreeList& list) {
  std::map<std::pair<uint32_t, bool>, Input> found;
  for (const Tree& tree : list.trees) {
    for (const TreeNode& node : tree.nodes) {
      if (node.is_leaf()) {
        leaf_size_ = node.values.size();
        continue;
      }
      Input& input = found[KeyOf(node)];
      input.feature = node.feature;
      if (node.categories.empty()) input.thresholds.push_back(node.threshold);
      for (const double each : node.categories) {
        input.categories = std::max(input.categories, static_cast<uint32_t>(each) + 1);
      }
    }
  }
  block_rows_ = found.size() <= 16 ? 512 : 64;  // Their bins must stay in cache too.
  for (auto& [key, input] : found) {
    std::ranges::sort(input.thresholds);
    input.thresholds.erase(std::ranges::unique(input.thresholds).begin(), input.thresholds.end());
    most_bins_ = std::max<uint32_t>(most_bins_, input.categories + input.thresholds.size() + 1);
    zero_bins_.insert(zero_bins_.end(), block_rows_, input.Bin(0));
    inputs_.push_back(std::move(input));
  }
}

Forest::Step Forest::StepFor(const TreeNode& node, uint32_t left) {
  const auto input = std::ranges::lower_bound(
      inputs_, KeyOf(node), {}, [](const Input& each) { return std::pair(each.feature, each.categories > 0); });
  const auto bins = static_cast<uint32_t>(input - inputs_.begin()) * block_rows_;
  if (node.categories.empty()) return {bins, most_bins_ - 1 - input->Bin(node.threshold), left};
  const auto first = static_cast<uint32_t>(sides_.size());
  if (first > kMaxTableBytes) Fail("MODEL_TOO_LARGE", "the trees' tests of categories would take over 1 GiB");
  sides_.resize(first + input->categories + 1, 1);
  for (const double category : node.categories) sides_[first + input->Bin(category)] = 0;
  return {bins, first, left};
}

void Forest::AddTree(const Tree& tree) {
  const auto add_steps = [this](size_t count) {
    steps_.resize(steps_.size() + count);
    values_.resize(steps_.size() * leaf_size_);
    return static_cast<uint32_t>(steps_.size() - count);
  };
  std::vector<Step> steps(tree.nodes.size());
  const auto place = [&](uint32_t at, uint32_t index) {
    const TreeNode& node = tree.nodes[index];
    steps_[at] = node.is_leaf() ? Step{.left = at} : steps[index];
    std::ranges::copy(node.values, &values_[at * leaf_size_]);
  };
  std::vector<uint32_t> depths(tree.nodes.size());
  for (size_t index = tree.nodes.size(); index-- > 0;) {
    const TreeNode& node = tree.nodes[index];
    if (node.is_leaf()) continue;
    steps[index] = StepFor(node, add_steps(2));
    place(steps[index].left, node.left);
    place(steps[index].left + 1, node.right);
    depths[index] = 1 + std::max(depths[node.left], depths[node.right]);
  }
  walks_.push_back({add_steps(1), depths[0], tree.first_output});
  place(walks_.back().root, 0);
}

void Forest::BinRows(const Vectors& features, size_t first, size_t count, std::span<uint32_t> bins) const {
  if (features.dense()) {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const double* values = &features.values[first * width_ + inputs_[i].feature];
      for (size_t row = 0; row < count; ++row) bins[i * block_rows_ + row] = inputs_[i].Bin(values[row * width_]);
    }
    return;
  }
  std::ranges::copy(zero_bins_, bins.begin());
  for (size_t row = 0; row < count; ++row) {
    const VectorView view = features[first + row];
    auto input = inputs_.begin();
    for (size_t i = 0; i < view.size; ++i) {
      input = std::ranges::lower_bound(input, inputs_.end(), view.indices[i], {}, &Input::feature);
      for (; input != inputs_.end() && input->feature == view.indices[i]; ++input) {
        bins[(input - inputs_.begin()) * block_rows_ + row] = input->Bin(view.values[i]);
      }
    }
  }
}

Vectors Forest::Sum(const Vectors& features) const {
  // Whole lanes are walked, so there is room for a few rows too many.
  Vectors sums = Vectors::Dense(features.rows + kLanes, outputs_);
  std::vector<uint32_t> bins = zero_bins_;
  const Step* const steps = steps_.data();
  const uint8_t* const sides = sides_.data();
  for (size_t first = 0; first < features.rows; first += block_rows_) {
    const size_t count = std::min<size_t>(block_rows_, features.rows - first);
    BinRows(features, first, count, bins);
    for (const Walk& walk : walks_) {
      for (size_t row = 0; row < count; row += kLanes) {
        std::array<uint32_t, kLanes> at;
        at.fill(walk.root);
        for (uint32_t depth = 0; depth < walk.depth; ++depth) {
          const uint32_t* const of_row = bins.data() + row;
#pragma GCC unroll 8
          for (size_t lane = 0; lane < kLanes; ++lane) {
            const Step& step = steps[at[lane]];
            at[lane] = step.left + sides[step.sides + of_row[step.bins + lane]];
          }
        }
        double* const to = sums.DenseRow(first + row) + walk.first_output;
        for (size_t i = 0; i < leaf_size_; ++i) {
#pragma GCC unroll 8
          for (size_t lane = 0; lane < kLanes; ++lane) to[lane * outputs_ + i] += values_[at[lane] * leaf_size_ + i];
        }
      }
    }
  }
  sums.rows = features.rows;
  sums.values.resize(sums.rows * outputs_);
  return sums;
}

}  // namespace weir::ml
