#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "engine/ml/pipeline_model.h"
#include "engine/ml/random.h"
#include "engine/ml/training.h"
#include "engine/ml/trees/forest.h"

namespace weir::ml {
namespace {

constexpr size_t kWidth = 4;

double Whole(Random& random, uint64_t end) { return static_cast<double>(random.Next() % end); }

// Its nodes may share children.
Tree RandomTree(Random& random) {
  const auto count = static_cast<uint32_t>(1 + random.Next() % 30);
  Tree tree{.nodes = std::vector<TreeNode>(count), .first_output = random.Next() % 2};
  for (uint32_t index = 0; index < count; ++index) {
    const auto later = [&] { return static_cast<uint32_t>(index + 1 + random.Next() % (count - index - 1)); };
    TreeNode& node = tree.nodes[index];
    if (index + 1 == count || random.Next() % 4 == 0) {
      node.values = {Whole(random, 1000)};
      continue;
    }
    node = {static_cast<uint32_t>(random.Next() % kWidth), Whole(random, 12) / 2 - 1, {}, later(), later()};
    if (random.Next() % 3 == 0) node.categories = {Whole(random, 5), Whole(random, 5)};
  }
  return tree;
}

size_t LeafOf(const Tree& tree, const double* row) {
  size_t at = 0;
  while (!tree.nodes[at].is_leaf()) {
    const TreeNode& node = tree.nodes[at];
    const double value = row[node.feature];
    const bool left =
        node.categories.empty() ? value <= node.threshold : std::ranges::count(node.categories, value) > 0;
    at = left ? node.left : node.right;
  }
  return at;
}

TEST(Forest, GivesWhatWalkingEachTreeGives) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const TreeList list{kWidth, 2, {RandomTree(random), RandomTree(random), RandomTree(random)}};
    Vectors sparse = Vectors::Sparse(kWidth);
    for (size_t row = 0; row < seed * 7; ++row) {
      for (size_t i = 0; i < kWidth; ++i) {
        if (random.Next() % 3 != 0) sparse.Add(i, random.Next() % 20 == 0 ? NAN : Whole(random, 16) / 2 - 2);
      }
      sparse.EndRow();
    }
    const Vectors dense = sparse.Densified();
    std::vector<double> expected(dense.rows * 2);
    for (size_t row = 0; row < dense.rows; ++row) {
      for (const Tree& tree : list.trees) {
        expected[row * 2 + tree.first_output] += tree.nodes[LeafOf(tree, dense[row].values)].values[0];
      }
    }
    const Forest forest(TreeList::Load(list.Store(Params(StageKindNamed("GBTRegressor")))));
    ASSERT_EQ(forest.Sum(dense).values, expected) << "seed " << seed;
    ASSERT_EQ(forest.Sum(sparse).values, expected) << "seed " << seed;
  }
}

std::vector<Params> StageOf(std::string_view name, const std::map<std::string, Params::Items>& values = {}) {
  Params params(StageKindNamed(name));
  for (const auto& [key, items] : values) params.Set(key, items);
  return params.Complete();
}

// Rows whose features are a category, a quantity, and sparse counts.
class Trained : public testing::Test {
 protected:
  static constexpr size_t kRows = 300;

  Trained() {
    Random random(1);
    const std::string_view texts[] = {"", "", "", "", "", "a", "a a", "a a a b", "b b"};
    for (size_t row = 0; row < kRows; ++row) {
      rows_->mutable_child(0).Append(Whole(random, 6));
      rows_->mutable_child(1).Append(Whole(random, 100));
      rows_->mutable_child(2).Append(texts[random.Next() % std::size(texts)]);
      rows_->mutable_child(3).Append(Whole(random, 2));
      rows_->AppendStruct();
    }
  }

  std::vector<FittedStage> Fit(std::string_view model) {
    const PipelineSpec pipeline = {
        StageOf("StringIndexer", {{"inputCol", {"user"}}, {"outputCol", {"kind"}}}),
        StageOf("Tokenizer", {{"inputCol", {"text"}}, {"outputCol", {"words"}}}),
        StageOf("HashingTF", {{"inputCol", {"words"}}, {"outputCol", {"counts"}}, {"numFeatures", {"16"}}}),
        StageOf("VectorAssembler", {{"inputCols", {"kind", "counts", "item"}}, {"outputCol", {"features"}}}),
        model == "ALS" ? StageOf(model, {{"ratingCol", {"label"}}}) : StageOf(model)};
    return Train(pipeline, type_, {.training = {{rows_->children(), kRows}}}, pool_, {}).stages;
  }

  ColumnPtr Predict(std::span<const FittedStage> stages) {
    const PipelineModel model(stages);
    return model.Predict(rows_, model.ResultType(type_));
  }

  const Type type_ = Type::Struct(
      {{"user", TypeId::kDouble}, {"item", TypeId::kDouble}, {"text", TypeId::kString}, {"label", TypeId::kDouble}});
  MutableColumnPtr rows_ = Column::Make(type_);
  ThreadPool pool_{1};
};

TEST_F(Trained, ALeafHoldsTheMeanOfTheRowsThatReachIt) {
  const ColumnPtr predictions = Predict(Fit("DecisionTreeRegressor"));
  std::map<double, std::pair<double, double>> by_leaf;
  for (size_t row = 0; row < kRows; ++row) {
    auto& [sum, count] = by_leaf[predictions->child(0).Get<double>(row)];
    sum += rows_->child(3).Get<double>(row);
    count += 1;
  }
  EXPECT_GT(by_leaf.size(), 5);
  for (const auto& [value, totals] : by_leaf) EXPECT_NEAR(value, totals.first / totals.second, 1e-6);
}

TEST_F(Trained, SpoiledArraysAreRefusedOrHarmless) {
  Random random(2);
  const double strange[] = {-1, 0, 1, 2, 0.5, 17, 1e6, 1e30, NAN, INFINITY};
  for (const StageKind& kind : StageKinds()) {
    if (kind.task == Task::kFeatures) continue;
    SCOPED_TRACE(kind.name);
    const std::vector<FittedStage> whole = Fit(kind.name);
    ASSERT_EQ(Predict(whole)->size(), kRows);
    size_t refused = 0;
    for (int trial = 0; trial < 60; ++trial) {
      std::vector<FittedStage> stages = whole;
      auto& arrays = stages.back().arrays;
      std::vector<double>& array = std::next(arrays.begin(), static_cast<int>(random.Next() % arrays.size()))->second;
      array[random.Next() % array.size()] = strange[random.Next() % std::size(strange)];
      if (trial % 3 == 0) array.pop_back();
      try {
        EXPECT_EQ(Predict(stages)->size(), kRows);
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 0);
  }
}

}  // namespace
}  // namespace weir::ml
