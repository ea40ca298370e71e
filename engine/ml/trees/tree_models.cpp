// Decision trees, random forests and gradient-boosted trees.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/core/text.h"
#include "engine/ml/models/predictor.h"
#include "engine/ml/random.h"
#include "engine/ml/trees/forest.h"
#include "engine/ml/trees/grower.h"
#include "engine/values/number_text.h"

namespace weir::ml {
namespace {

bool Classifies(const Params& params) { return params.kind().task == Task::kClassification; }
size_t TreeCount(const Params& params) { return params.Has("numTrees") ? params.Count("numTrees") : 1; }

size_t FeaturesPerNode(const Params& params, size_t features) {
  std::string strategy = AsciiLower(params.TextOrEmpty("featureSubsetStrategy"));
  if (strategy == "auto") strategy = TreeCount(params) == 1 ? "all" : Classifies(params) ? "sqrt" : "onethird";
  if (strategy.empty() || strategy == "all") return features;
  const auto all = static_cast<double>(features);
  const auto rounded = [](double count) { return static_cast<size_t>(std::max(std::ceil(count), 1.0)); };
  if (strategy == "sqrt") return rounded(std::sqrt(all));
  if (strategy == "log2") return rounded(std::log2(all));
  if (strategy == "onethird") return rounded(all / 3);
  if (const int64_t count = ParseInteger(strategy).value_or(0); count > 0) return count;
  if (const double share = ParseDouble(strategy).value_or(0); share > 0 && share <= 1) return rounded(share * all);
  params.Reject("featureSubsetStrategy", "auto, all, sqrt, log2, onethird, a count, or a share of up to 1");
}

class TreeTrainer {
 public:
  TreeTrainer(const Params& params, const Dataset& data, bool of_classes)
      : params_(params),
        data_(data),
        examples_(Examples::ForModel(data, params)),
        random_(~params.seed()),
        grower_(BinnedRows(examples_, params, data), Limits(of_classes)) {
    for (const Examples::Part& part : examples_.parts) {
      labels_.insert(labels_.end(), part.labels.begin(), part.labels.end());
    }
  }

  // A tree of two classes has the same splits as one that regresses on 0 and 1, since the Gini impurity is twice that
  // variance. With more classes, each gets such a tree of its own.
  TreeList GrowClasses() {
    if (params_.Text("impurity") == "entropy") data_.observer.say("note: trees are split by the Gini impurity");
    TreeList list{examples_.width, ClassWeights(examples_, params_).size()};
    const bool binary = list.outputs == 2;
    std::vector<double> indicators(labels_.size());
    for (size_t round = 0; round < TreeCount(params_); ++round) {
      BeginRound(round, TreeCount(params_));
      for (size_t each = binary ? 1 : 0; each < list.outputs; ++each) {
        for (size_t row = 0; row < labels_.size(); ++row) indicators[row] = labels_[row] == static_cast<double>(each);
        Tree& tree = list.trees.emplace_back(grower_.Grow(indicators, weights_, 0, 1));
        tree.first_output = binary ? 0 : each;
        for (TreeNode& node : tree.nodes) {
          if (binary && node.is_leaf()) node.values = {1 - node.values[0], node.values[0]};
        }
      }
    }
    return list;
  }

  TreeList GrowMeans() {
    TreeList list{examples_.width};
    for (size_t round = 0; round < TreeCount(params_); ++round) {
      BeginRound(round, TreeCount(params_));
      list.trees.push_back(Regress(labels_, 1 / static_cast<double>(TreeCount(params_))));
    }
    return list;
  }

  // As in MLlib, the first tree fits the labels, and each other fits the loss's negative gradient.
  TreeList Boost() {
    if (Classifies(params_)) {
      RequireTwoClasses(ClassWeights(examples_, params_), params_);
      for (double& label : labels_) label = 2 * label - 1;
    }
    TreeList list{examples_.width};
    std::vector<double> targets = labels_;
    std::vector<double> sums(labels_.size());
    const size_t rounds = std::max<size_t>(params_.Count("maxIter"), 1);
    for (size_t round = 0; round < rounds; ++round) {
      if (round > 0) AimAtErrors(list.trees.back(), sums, targets);
      BeginRound(round, rounds);
      list.trees.push_back(Regress(targets, round == 0 ? 1 : params_.Number("stepSize")));
    }
    return list;
  }

 private:
  TreeGrower::Limits Limits(bool of_classes) const {
    double lightest = INFINITY;
    for (const Examples::Part& part : examples_.parts) {
      for (const double weight : part.weights) lightest = weight > 0 ? std::min(lightest, weight) : lightest;
    }
    constexpr double kSlack = 1 - 1e-6;  // For single precision.
    return {.depth = params_.Count("maxDepth"),
            .leaf_weight = kSlack * std::max(params_.Number("minInstancesPerNode") * lightest,
                                             params_.Number("minWeightFractionPerNode") * examples_.total_weight),
            .gain = params_.Number("minInfoGain") / (of_classes ? 2 : 1),
            .features_per_node = FeaturesPerNode(params_, examples_.width),
            .seed = params_.seed(),
            .threads = data_.pool.size()};
  }

  // Draws how often each row counts: Poisson's distribution for a bootstrap, else once or never.
  void BeginRound(size_t round, size_t rounds) {
    data_.ReportStep("tree", round, rounds);
    const double rate = params_.Has("subsamplingRate") ? params_.Number("subsamplingRate") : 1;
    const bool bootstrap = params_.TextOrEmpty("bootstrap") == "true";
    if (!bootstrap && rate == 1 && round > 0) return;
    constexpr size_t kOutcomes = size_t{1} << 16;
    std::vector<uint8_t> outcomes;
    double chance = bootstrap ? std::exp(-rate) : 1 - rate;
    double total = chance;
    for (uint8_t count = 0; outcomes.size() < kOutcomes; ++count) {
      outcomes.resize(std::min<size_t>(std::lround(total * kOutcomes), kOutcomes), count);
      total += chance = bootstrap ? chance * rate / (count + 1) : 1;
    }
    weights_.resize(examples_.rows);
    for (const Examples::Part& part : examples_.parts) {
      for (size_t row = 0; row < part.rows(); ++row) {
        weights_[part.first_row + row] = static_cast<float>(part.weights[row] * outcomes[random_.Next() % kOutcomes]);
      }
    }
  }

  Tree Regress(std::span<const double> targets, double factor) {
    const auto count = static_cast<double>(targets.size());
    const double mean = std::reduce(targets.begin(), targets.end()) / count;
    const double distance = std::transform_reduce(targets.begin(), targets.end(), 0.0, std::plus(),
                                                  [mean](double target) { return std::abs(target - mean); });
    Tree tree = grower_.Grow(targets, weights_, mean, distance > 0 ? distance / count : 1);
    for (TreeNode& node : tree.nodes) {
      if (node.is_leaf()) node.values[0] *= factor;
    }
    return tree;
  }

  void AimAtErrors(const Tree& newest, std::span<double> sums, std::span<double> targets) const {
    const Forest forest(TreeList{examples_.width, 1, {newest}});
    const bool logistic = Classifies(params_);
    const bool absolute = params_.Text("lossType") == "absolute";
    data_.pool.ParallelFor(examples_.parts.size(), [&](size_t index, size_t) {
      size_t row = examples_.parts[index].first_row;
      for (const double value : forest.Sum(*examples_.parts[index].features).values) {
        const double label = labels_[row];
        const double sum = sums[row] += value;
        const double of_error = absolute ? std::copysign(1, label - sum) : 2 * (label - sum);
        targets[row++] = logistic ? 4 * label / (1 + std::exp(2 * label * sum)) : of_error;
      }
    });
  }

  const Params& params_;
  const Dataset& data_;
  Examples examples_;
  Random random_;
  TreeGrower grower_;
  std::vector<double> labels_;
  std::vector<float> weights_;  // In this round.
};

FittedStage FitAveraged(const Params& params, Dataset& data) {
  TreeTrainer trainer(params, data, Classifies(params));
  return (Classifies(params) ? trainer.GrowClasses() : trainer.GrowMeans()).Store(params);
}

FittedStage FitBoosted(const Params& params, Dataset& data) {
  return TreeTrainer(params, data, false).Boost().Store(params);
}

class TreeRegressor final : public Predictor {
 public:
  explicit TreeRegressor(const FittedStage& fitted) : Predictor(fitted.params), forest_(TreeList::Load(fitted)) {
    fitted.Expect(forest_.outputs() == 1, "outputs");
  }

  void Apply(Frame& frame) const override {
    frame.SetNumbers(prediction_, forest_.Sum(*frame.Features(features_, forest_.width())).values);
  }

 private:
  Forest forest_;
};

class VotingClassifier final : public Classifier {
 public:
  explicit VotingClassifier(const FittedStage& fitted)
      : Classifier(fitted.params, fitted.Count("outputs", Vectors::kMaxDenseWidth)), forest_(TreeList::Load(fitted)) {}

  void Apply(Frame& frame) const override {
    Vectors votes = forest_.Sum(*frame.Features(features_, forest_.width()));
    Vectors shares = votes;
    for (size_t row = 0; row < shares.rows; ++row) {
      const std::span of_row(shares.DenseRow(row), shares.width);
      const double total = std::accumulate(of_row.begin(), of_row.end(), 0.0);
      for (double& share : of_row) share = total > 0 ? share / total : 1 / static_cast<double>(shares.width);
    }
    SetClasses(frame, std::move(votes), std::move(shares));
  }

 private:
  Forest forest_;
};

class BoostedClassifier final : public Classifier {
 public:
  explicit BoostedClassifier(const FittedStage& fitted)
      : Classifier(fitted.params, 2), forest_(TreeList::Load(fitted)) {
    fitted.Expect(forest_.outputs() == 1, "outputs");
  }

  void Apply(Frame& frame) const override {
    SetMargins(frame, forest_.Sum(*frame.Features(features_, forest_.width())).values, 2);
  }

 private:
  Forest forest_;
};

void Check(const Params& params) { FeaturesPerNode(params, 1); }

}  // namespace

void AddTreeModels(std::vector<StageKind>& kinds) {
  const std::string tree = std::string(kPredictorParams) +
                           "maxDepth=5 maxBins=32 minInstancesPerNode=1 minWeightFractionPerNode=0 minInfoGain=0 "
                           "seed=0 maxMemoryInMB cacheNodeIds checkpointInterval ";
  const std::string classes = tree + kProbabilityParams + "impurity=gini|entropy ";
  const std::string means = tree + "impurity=variance| ";
  const std::string forest = "numTrees=20 featureSubsetStrategy=auto subsamplingRate=1 bootstrap=true|false";
  const std::string boosted = "maxIter=20 stepSize=0.1 featureSubsetStrategy=all subsamplingRate=1 validationTol ";
  constexpr Task kClasses = Task::kClassification;
  constexpr Task kMeans = Task::kRegression;
  kinds.push_back({"DecisionTreeClassifier", "DecisionTreeClassificationModel", kClasses, classes, FitAveraged,
                   MakeStage<VotingClassifier>});
  kinds.push_back(
      {"DecisionTreeRegressor", "DecisionTreeRegressionModel", kMeans, means, FitAveraged, MakeStage<TreeRegressor>});
  kinds.push_back({"RandomForestClassifier", "RandomForestClassificationModel", kClasses, classes + forest, FitAveraged,
                   MakeStage<VotingClassifier>, Check});
  kinds.push_back({"RandomForestRegressor", "RandomForestRegressionModel", kMeans, means + forest, FitAveraged,
                   MakeStage<TreeRegressor>, Check});
  kinds.push_back({"GBTClassifier", "GBTClassificationModel", kClasses,
                   means + boosted + kProbabilityParams + "lossType=logistic|", FitBoosted,
                   MakeStage<BoostedClassifier>, Check});
  kinds.push_back({"GBTRegressor", "GBTRegressionModel", kMeans, means + boosted + "lossType=squared|absolute",
                   FitBoosted, MakeStage<TreeRegressor>, Check});
}

}  // namespace weir::ml
