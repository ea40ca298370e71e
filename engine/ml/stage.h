#pragma once

#include "engine/ml/frame.h"
#include "engine/ml/params.h"

namespace weir::ml {

class Dataset;

// All that one stage has learned, whether in training here or in Spark. docs/models.md lists each kind's arrays.
struct FittedStage {
  Params params;
  std::map<std::string, std::vector<double>, std::less<>> arrays;
  std::vector<std::string> labels;

  // These throw MODEL_DAMAGED for an array that is missing or of the wrong size.
  const std::vector<double>& Array(std::string_view name) const;
  const std::vector<double>& Array(std::string_view name, size_t size) const;
  size_t Count(std::string_view name, size_t most) const;  // An array of one whole number.
  LinearMap Map() const;                                   // From `weights` and `intercepts`.
  void Expect(bool holds, std::string_view array) const;

  static FittedStage OfMap(const Params& params, LinearMap map);
};

// A fitted stage, ready to run. Thread-safe.
class Stage {
 public:
  virtual ~Stage() = default;
  virtual void Apply(Frame& frame) const = 0;  // Adds its columns, and drops the rows that it skips.
};

// A stage from one column to another.
class ColumnStage : public Stage {
 protected:
  explicit ColumnStage(const Params& params) : input_(params.Text("inputCol")), output_(params.Text("outputCol")) {}

  std::string input_;
  std::string output_;
};

enum class Task : uint8_t { kFeatures, kClassification, kRegression, kClustering };

struct StageKind {
  std::string_view name;
  std::string_view fitted_class;  // What Spark saves it as.
  Task task;
  // Words of the forms `optional`, `required!`, `name=default` and `name=default|other|choices`, or `name=only|`.
  std::string params;
  FittedStage (*fit)(const Params&, Dataset&);  // Null if it learns nothing.
  std::unique_ptr<Stage> (*make)(const FittedStage&);
  void (*check)(const Params&) = nullptr;  // For rules between parameters.
};

template <class T>
std::unique_ptr<Stage> MakeStage(const FittedStage& fitted) {
  return std::make_unique<T>(fitted);
}

std::span<const StageKind> StageKinds();
const StageKind& StageKindNamed(std::string_view name, const Location& location = {});  // Throws if there is none.

// The families that make up StageKinds.
void AddCategoryStages(std::vector<StageKind>& kinds);
void AddColumnStages(std::vector<StageKind>& kinds);
void AddScalingStages(std::vector<StageKind>& kinds);
void AddTextStages(std::vector<StageKind>& kinds);
void AddLinearModels(std::vector<StageKind>& kinds);
void AddGeneralizedLinearModel(std::vector<StageKind>& kinds);
void AddNaiveBayes(std::vector<StageKind>& kinds);
void AddKMeans(std::vector<StageKind>& kinds);
void AddTreeModels(std::vector<StageKind>& kinds);
void AddAls(std::vector<StageKind>& kinds);

// `handleInvalid`, for one stage.
class InvalidPolicy {
 public:
  explicit InvalidPolicy(const Params& params);

  bool keeps() const { return choice_ == Choice::kKeep; }
  bool skips() const { return choice_ == Choice::kSkip; }
  // For a row whose `column` holds `what`. It throws, adds the row to `skipped`, or leaves the caller to keep it.
  void Handle(size_t row, std::string_view column, std::string_view what, Selection& skipped) const;

 private:
  enum class Choice : uint8_t { kError, kSkip, kKeep };

  Choice choice_;
  std::string_view stage_;
};

}  // namespace weir::ml
