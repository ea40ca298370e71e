#include "engine/ml/trees/grower.h"

#include <xgboost/c_api.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <numeric>

#include "engine/io/lazy_library.h"

namespace weir::ml {
namespace {

constexpr const char* kXgboost = "libxgboost.so.0";

WEIR_LAZY_FUNCTION(kXgboost, XGBGetLastError);
WEIR_LAZY_FUNCTION(kXgboost, XGBoosterBoostOneIter);
WEIR_LAZY_FUNCTION(kXgboost, XGBoosterCreate);
WEIR_LAZY_FUNCTION(kXgboost, XGBoosterFree);
WEIR_LAZY_FUNCTION(kXgboost, XGBoosterSaveModelToBuffer);
WEIR_LAZY_FUNCTION(kXgboost, XGBoosterSetParam);
WEIR_LAZY_FUNCTION(kXgboost, XGBoosterSlice);
WEIR_LAZY_FUNCTION(kXgboost, XGDMatrixCreateFromCSREx);
WEIR_LAZY_FUNCTION(kXgboost, XGDMatrixFree);
WEIR_LAZY_FUNCTION(kXgboost, XGDMatrixSetStrFeatureInfo);

void Check(int status) {
  if (status == 0) return;
  const std::string_view message = XGBGetLastError();
  Fail("TRAINING_FAILED", fmt::format("XGBoost says: {}", message.substr(0, message.find('\n'))));
}

int FreeBooster(void* booster) { return XGBoosterFree(booster); }
int FreeMatrix(void* matrix) { return XGDMatrixFree(matrix); }

// A tree as XGBoost saves it, over bins.
class SavedTree {
 public:
  SavedTree(const nlohmann::json& tree, std::span<const BinnedRows::Feature> features) : features_(features) {
    const auto read = [&](const char* key) { return tree.at(key).get<std::vector<double>>(); };
    left_ = read("left_children");
    right_ = read("right_children");
    places_ = read("split_indices");
    conditions_ = read("split_conditions");
    missing_goes_left_ = read("default_left");
    means_ = read("base_weights");
    gains_ = read("loss_changes");
    weights_ = read("sum_hessian");
    const std::vector<double> nodes = read("categories_nodes");
    const std::vector<double> sizes = read("categories_sizes");
    const std::vector<double> categories = read("categories");
    auto next = categories.begin();
    for (size_t i = 0; i < nodes.size(); ++i) {
      const auto first = std::exchange(next, next + static_cast<ptrdiff_t>(sizes[i]));
      right_categories_[static_cast<size_t>(nodes[i])].assign(first, next);
    }
  }

  Tree Convert(double least_gain) && {
    Add(0, least_gain);
    return std::move(tree_);
  }

 private:
  // Returns its place in `tree_`.
  uint32_t Add(size_t saved, double least_gain) {
    const auto at = static_cast<uint32_t>(tree_.nodes.size());
    tree_.nodes.emplace_back();
    if (left_[saved] < 0 || gains_[saved] < least_gain * weights_[saved]) {
      tree_.nodes[at].values = {means_[saved]};
      return at;
    }
    const BinnedRows::Feature& feature = features_[static_cast<size_t>(places_[saved])];
    const auto bins = static_cast<double>(feature.thresholds.size());
    const double last_left_bin = std::clamp(std::ceil(conditions_[saved]) - 1, 0.0, bins);
    // To XGBoost an omitted bin is missing, and may go right with the greatest. That takes a test of its own.
    const bool first_goes_right = feature.omits_first_bin && missing_goes_left_[saved] == 0;
    const bool two_tests = first_goes_right && last_left_bin < bins;
    if (two_tests) tree_.nodes.emplace_back();
    const uint32_t left = Add(static_cast<size_t>(left_[saved]), least_gain);
    const uint32_t right = Add(static_cast<size_t>(right_[saved]), least_gain);
    if (feature.categories > 0) {
      tree_.nodes[at] = {feature.index, 0, right_categories_.at(saved), right, left};
      return at;
    }
    if (first_goes_right)
      tree_.nodes[at] = {feature.index, feature.thresholds[0], {}, right, two_tests ? at + 1 : left};
    if (two_tests || !first_goes_right) {
      const double threshold = last_left_bin < bins ? feature.thresholds[static_cast<size_t>(last_left_bin)] : INFINITY;
      tree_.nodes[at + two_tests] = {feature.index, threshold, {}, left, right};
    }
    return at;
  }

  std::span<const BinnedRows::Feature> features_;
  std::vector<double> left_, right_, places_, conditions_, missing_goes_left_, means_, gains_, weights_;
  std::map<size_t, std::vector<double>> right_categories_;
  Tree tree_;
};

}  // namespace

TreeGrower::TreeGrower(BinnedRows rows, const Limits& limits) : limits_(limits), features_(std::move(rows.features)) {
  if (features_.empty() || limits.depth == 0) return;
  // OpenMP reads this when it is loaded. Its threads would spin between steps, which is ruinous on a busy machine.
  ::setenv("OMP_WAIT_POLICY", "passive", /*replace=*/0);
  LoadRows(rows);
  void* booster = nullptr;
  void* const matrix = matrix_.get();
  Check(XGBoosterCreate(&matrix, 1, &booster));
  booster_ = {booster, FreeBooster};
  Configure();
}

void TreeGrower::LoadRows(const BinnedRows& rows) {
  void* matrix = nullptr;
  Check(XGDMatrixCreateFromCSREx(rows.starts.data(), rows.places.data(), rows.bins.data(), rows.starts.size(),
                                 rows.bins.size(), features_.size(), &matrix));
  matrix_ = {matrix, FreeMatrix};
  std::vector<const char*> types;
  types.reserve(features_.size());
  for (const BinnedRows::Feature& feature : features_) types.push_back(feature.categories > 0 ? "c" : "q");
  Check(XGDMatrixSetStrFeatureInfo(matrix, "feature_type", types.data(), types.size()));
}

void TreeGrower::Configure() {
  const auto set = [this](const char* name, const auto& value) {
    Check(XGBoosterSetParam(booster_.get(), name, fmt::format("{}", value).c_str()));
  };
  size_t bins = 256;  // No fewer than there are, so that it merges none.
  for (const BinnedRows::Feature& feature : features_) bins = std::max(bins, feature.thresholds.size() + 1);
  set("tree_method", "hist");
  set("max_bin", bins);
  set("max_cat_to_onehot", 1);
  set("max_cat_threshold", INT32_MAX);
  set("base_score", 0);
  set("eta", 1);
  set("lambda", 0);
  set("max_depth", limits_.depth);
  set("min_child_weight", limits_.leaf_weight);
  set("colsample_bynode",
      std::min(1.0, (static_cast<double>(limits_.features_per_node) + 0.5) / static_cast<double>(features_.size())));
  set("seed", limits_.seed % INT32_MAX);
  set("nthread", limits_.threads);
  set("verbosity", 0);
}

Tree TreeGrower::Grow(std::span<const double> targets, std::span<const float> weights, double origin, double unit) {
  if (!booster_) {
    const double weight = std::reduce(weights.begin(), weights.end(), 0.0);
    const double sum = std::inner_product(targets.begin(), targets.end(), weights.begin(), 0.0);
    return {{{.values = {weight > 0 ? sum / weight : origin}}}};
  }
  gradients_.resize(targets.size());
  for (size_t row = 0; row < targets.size(); ++row) {
    gradients_[row] = static_cast<float>((origin - targets[row]) * (1 / unit)) * weights[row];
  }
  Check(XGBoosterBoostOneIter(booster_.get(), matrix_.get(), gradients_.data(), const_cast<float*>(weights.data()),
                              targets.size()));
  void* slice = nullptr;
  Check(XGBoosterSlice(booster_.get(), grown_, grown_ + 1, 1, &slice));
  const Handle newest(slice, FreeBooster);
  ++grown_;
  bst_ulong size = 0;
  const char* bytes = nullptr;
  Check(XGBoosterSaveModelToBuffer(slice, R"({"format": "ubj"})", &size, &bytes));
  const nlohmann::json saved = nlohmann::json::from_ubjson(bytes, bytes + size);
  Tree tree = SavedTree(saved.at("learner").at("gradient_booster").at("model").at("trees").at(0), features_)
                  .Convert(limits_.gain / unit / unit);
  for (TreeNode& node : tree.nodes) {
    if (node.is_leaf()) node.values[0] = origin + node.values[0] * unit;
  }
  return tree;
}

}  // namespace weir::ml
