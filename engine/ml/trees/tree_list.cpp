#include "engine/ml/trees/tree_list.h"

#include <cmath>

namespace weir::ml {
namespace {

constexpr size_t kMaxCategories = size_t{1} << 20;

class TreeReader {
 public:
  TreeReader(const FittedStage& fitted, const TreeList& list)
      : fitted_(fitted),
        list_(list),
        rest_(fitted.Array("trees")),
        leaf_size_(fitted.Count("leaf_size", list.outputs)) {
    fitted.Expect(leaf_size_ > 0, "leaf_size");
  }

  bool AtEnd() const { return rest_.empty(); }

  Tree ReadTree() {
    Tree tree{.first_output = Whole(0, list_.outputs - leaf_size_ + 1)};
    const size_t count = Whole(1, rest_.size());
    for (size_t index = 0; index < count; ++index) tree.nodes.push_back(ReadNode(index, count));
    return tree;
  }

 private:
  double Number() {
    fitted_.Expect(!AtEnd() && !std::isnan(rest_[0]), "trees");
    return std::exchange(rest_, rest_.subspan(1))[0];
  }

  uint32_t Whole(size_t least, size_t end) {
    const double number = Number();
    fitted_.Expect(
        number >= static_cast<double>(least) && number < static_cast<double>(end) && number == std::floor(number),
        "trees");
    return static_cast<uint32_t>(number);
  }

  TreeNode ReadNode(size_t index, size_t count) {
    TreeNode node{.feature = Whole(0, list_.width + 1) - 1};
    if (node.is_leaf()) {
      for (size_t i = 0; i < leaf_size_; ++i) node.values.push_back(Number());
      return node;
    }
    node.left = Whole(index + 1, count);
    node.right = Whole(index + 1, count);
    const size_t categories = Whole(0, kMaxCategories);
    if (categories == 0) node.threshold = Number();
    for (size_t i = 0; i < categories; ++i) node.categories.push_back(Whole(0, kMaxCategories));
    return node;
  }

  const FittedStage& fitted_;
  const TreeList& list_;
  std::span<const double> rest_;
  size_t leaf_size_;
};

}  // namespace

FittedStage TreeList::Store(const Params& params) const {
  std::vector<double> numbers;
  const auto add = [&](auto... each) { (numbers.push_back(static_cast<double>(each)), ...); };
  size_t leaf_size = 0;
  for (const Tree& tree : trees) {
    add(tree.first_output, tree.nodes.size());
    for (const TreeNode& node : tree.nodes) {
      add(node.feature + 1);
      if (node.is_leaf()) {
        leaf_size = node.values.size();
      } else {
        add(node.left, node.right, node.categories.size());
        if (node.categories.empty()) add(node.threshold);
      }
      for (const double number : node.is_leaf() ? node.values : node.categories) add(number);
    }
  }
  const auto one = [](size_t count) { return std::vector{static_cast<double>(count)}; };
  return {params,
          {{"width", one(width)}, {"outputs", one(outputs)}, {"leaf_size", one(leaf_size)}, {"trees", numbers}}};
}

TreeList TreeList::Load(const FittedStage& fitted) {
  TreeList list{fitted.Count("width", Vectors::kMaxWidth), fitted.Count("outputs", Vectors::kMaxDenseWidth)};
  for (TreeReader reader(fitted, list); !reader.AtEnd();) list.trees.push_back(reader.ReadTree());
  return list;
}

}  // namespace weir::ml
