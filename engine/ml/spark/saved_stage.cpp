#include "engine/ml/spark/saved_stage.h"

#include <algorithm>
#include <numeric>

#include "engine/io/path.h"
#include "engine/ml/trees/tree_list.h"

namespace weir::ml {
namespace {

constexpr size_t kMaxIndex = INT32_MAX;
constexpr size_t kMaxCategories = size_t{1} << 20;

SavedValue Table(const SavedStage& stage, std::string_view name) {
  return SavedValue::ReadTable(stage.files, JoinPath(stage.folder, name));
}

size_t Fact(const SavedStage& stage, const std::string& name) {
  const auto found = stage.facts.find(name);
  if (found == stage.facts.end() || found->second < 0 || found->second > kMaxIndex) {
    Fail("MODEL_DAMAGED", fmt::format("the metadata lacks `{}`", name));
  }
  return static_cast<size_t>(found->second);
}

void SetSplit(const SavedValue& split, TreeNode& node) {
  node.feature = split["featureIndex"].Count(kMaxIndex);
  const SavedValue left = split["leftCategoriesOrThreshold"];
  if (split["numCategories"].Number() < 0) {
    node.threshold = left.Item(0).Number();
    return;
  }
  node.categories = left.Numbers();
  const size_t count = split["numCategories"].Count(kMaxCategories);
  if (node.categories.size() <= count / 2) return;
  // Spark tests for the smaller set, so an unknown category goes with the larger.
  std::vector<double> all(count);
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(node.categories);
  std::ranges::set_difference(all, std::exchange(node.categories, {}), std::back_inserter(node.categories));
  std::swap(node.left, node.right);
}

class TreeReader {
 public:
  TreeReader(const SavedStage& stage, const StageKind& kind)
      : stage_(stage),
        single_(kind.name.starts_with("DecisionTree")),
        boosted_(kind.name.starts_with("GBT")),
        votes_(kind.task == Task::kClassification && !boosted_) {}

  TreeList Read() const {
    TreeList list{Fact(stage_, "numFeatures"), votes_ ? Fact(stage_, "numClasses") : 1};
    const std::vector<SavedValue> rows = Table(stage_, "data").Items();
    const std::vector<double> factors = TreeFactors();
    list.trees.resize(factors.size());
    for (const SavedValue& row : rows) {
      const size_t tree = single_ ? 0 : row["treeID"].Count(factors.size() - 1);
      const SavedValue node = single_ ? row : row["nodeData"];
      const size_t id = node["id"].Count(rows.size());
      std::vector<TreeNode>& nodes = list.trees[tree].nodes;
      nodes.resize(std::max(nodes.size(), id + 1));
      nodes[id] = ReadNode(node, factors[tree], list.outputs);
    }
    for (const Tree& tree : list.trees) {
      const auto missing = [](const TreeNode& node) { return node.is_leaf() && node.values.empty(); };
      if (std::ranges::any_of(tree.nodes, missing)) Fail("MODEL_DAMAGED", "a tree lacks some of its nodes");
    }
    return list;
  }

 private:
  std::vector<double> TreeFactors() const {
    if (single_) return {1};
    const std::vector<SavedValue> trees = Table(stage_, "treesMetadata").Items();
    if (trees.empty() || trees.size() != Fact(stage_, "numTrees")) Fail("MODEL_DAMAGED", "some trees are missing");
    std::vector<double> factors(trees.size(), votes_ ? 1 : 1 / static_cast<double>(trees.size()));
    // The names of these columns differ between versions of Spark.
    for (const SavedValue& tree : trees) {
      if (boosted_) factors[tree.Field(0).Count(trees.size() - 1)] = tree.Field(2).Number();
    }
    return factors;
  }

  TreeNode ReadNode(const SavedValue& saved, double factor, size_t outputs) const {
    TreeNode node;
    if (saved["leftChild"].Number() >= 0) {
      node.left = saved["leftChild"].Count(kMaxIndex);
      node.right = saved["rightChild"].Count(kMaxIndex);
      SetSplit(saved["split"], node);
      return node;
    }
    node.values = votes_ ? saved["impurityStats"].Numbers() : std::vector{saved["prediction"].Number() * factor};
    if (node.values.size() != outputs) Fail("MODEL_DAMAGED", "a leaf has the wrong number of classes");
    const double total = std::accumulate(node.values.begin(), node.values.end(), 0.0);
    for (double& value : node.values) value /= votes_ && !single_ && total != 0 ? total : 1;
    return node;
  }

  const SavedStage& stage_;
  bool single_;
  bool boosted_;
  bool votes_;
};

void Append(std::span<const double> more, std::vector<double>& to) { to.insert(to.end(), more.begin(), more.end()); }

FittedStage ReadAls(const SavedStage& stage, Params params) {
  params.Set("rank", {std::to_string(Fact(stage, "rank"))});
  FittedStage fitted{params};
  for (const std::string side : {"user", "item"}) {
    std::vector<double>& ids = fitted.arrays[side + "s"];
    std::vector<double>& factors = fitted.arrays[side + "_factors"];
    for (const SavedValue& row : Table(stage, side + "Factors").Items()) {
      ids.push_back(row["id"].Number());
      Append(row["features"].Numbers(), factors);
    }
  }
  return fitted;
}

FittedStage ReadKMeans(const SavedStage& stage, const Params& params) {
  std::vector<SavedValue> rows = Table(stage, "data").Items();
  std::ranges::sort(rows, {}, [](const SavedValue& row) { return row["clusterIdx"].Count(kMaxIndex); });
  FittedStage fitted{params};
  for (const SavedValue& row : rows) {
    const std::vector<double> centre = row["clusterCenter"].Numbers();
    fitted.arrays["width"] = {static_cast<double>(centre.size())};
    Append(centre, fitted.arrays["centres"]);
  }
  return fitted;
}

// For the stages whose data is one row.
FittedStage ReadRow(const SavedValue& row, const Params& params, size_t column) {
  const std::string_view name = params.kind().name;
  if (name == "StringIndexer") {
    FittedStage fitted{params};
    for (const SavedValue& label : row["labelsArray"].Item(column).Items()) fitted.labels.push_back(label.Text());
    return fitted;
  }
  if (name == "OneHotEncoder") return {params, {{"size", {row["categorySizes"].Item(column).Number()}}}};
  if (name == "Imputer") return {params, {{"surrogate", {row[params.Text("inputCol")].Number()}}}};
  if (name == "IDF") return {params, {{"idf", row["idf"].Numbers()}}};
  if (name == "StandardScaler")
    return {params, {{"means", row["mean"].Numbers()}, {"deviations", row["std"].Numbers()}}};
  if (name == "MinMaxScaler") {
    return {params, {{"least", row["originalMin"].Numbers()}, {"greatest", row["originalMax"].Numbers()}}};
  }
  if (name == "PCA") {
    const size_t components = row["pc"]["numCols"].Count(Vectors::kMaxDenseWidth);
    return FittedStage::OfMap(params, {row["pc"].Elements(false), std::vector<double>(components)});
  }
  if (name == "LogisticRegression") {
    return FittedStage::OfMap(params, {row["coefficientMatrix"].Elements(true), row["interceptVector"].Numbers()});
  }
  if (name == "NaiveBayes") {
    FittedStage fitted = FittedStage::OfMap(params, {row["theta"].Elements(true), row["pi"].Numbers()});
    fitted.arrays["variances"] = row["sigma"].Elements(true);
    return fitted;
  }
  return FittedStage::OfMap(params, {row["coefficients"].Numbers(), {row["intercept"].Number()}});
}

}  // namespace

std::vector<FittedStage> SavedStage::Read(std::span<const Params> params) const {
  const StageKind& kind = params[0].kind();
  if (kind.name == "ALS") return {ReadAls(*this, params[0])};
  if (kind.name == "KMeans") return {ReadKMeans(*this, params[0])};
  if (params[0].Takes("maxDepth")) return {TreeReader(*this, kind).Read().Store(params[0])};
  const bool has_data = kind.fitted_class != kind.name;
  const std::optional<SavedValue> row = has_data ? std::optional(Table(*this, "data").Item(0)) : std::nullopt;
  std::vector<FittedStage> stages;
  for (const Params& each : params) stages.push_back(row ? ReadRow(*row, each, stages.size()) : FittedStage{each});
  return stages;
}

}  // namespace weir::ml
