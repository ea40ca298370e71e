#pragma once

#include "engine/ml/stage.h"

namespace weir::ml {

// Fitted stages, ready to give predictions. Thread-safe.
class PipelineModel {
 public:
  // Throws if a stage is unfit.
  explicit PipelineModel(std::span<const FittedStage> stages);

  // For rows of this type: a struct of what the last model and the stages after it write, or else the last stage.
  // Throws if the rows lack a column, or have one of an unfit type.
  Type ResultType(const Type& row_type) const;
  // `rows` is a struct column, and fields of `result` that the ResultType lacks are null. The prediction is null for a
  // null row, and for one that a stage skips.
  ColumnPtr Predict(const ColumnPtr& rows, const Type& result) const;

 private:
  std::vector<std::unique_ptr<Stage>> stages_;  // Those that the results depend on.
  std::vector<std::string> inputs_;             // All that they read.
  std::vector<std::string> results_;
};

// The last stage that is a model, or null.
const FittedStage* LastModel(std::span<const FittedStage> stages);
// What the StringIndexer that wrote a classifier's labels calls them. Empty if none did.
std::vector<std::string> ClassNames(std::span<const FittedStage> stages, const FittedStage& classifier);

}  // namespace weir::ml
