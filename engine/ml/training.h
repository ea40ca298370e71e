#pragma once

#include "engine/core/chunk.h"
#include "engine/ml/metrics.h"

namespace weir::ml {

// Which rows are held back from training, to test the model.
struct Split {
  double test_share = 0.2;
  uint64_t seed = 0;
  std::optional<size_t> column;  // A boolean one that says so, in place of chance.
};

struct SplitRows {
  std::vector<Chunk> training;
  std::vector<Chunk> test;
};

// By each row's position, so the same for any number of threads. No chunk is empty.
SplitRows SplitByRow(std::vector<Chunk> rows, const Type& row_type, const Split& split, ThreadPool& pool);

// The stages as the user lists them, each with its Params::Complete.
using PipelineSpec = std::vector<std::vector<Params>>;

// Throws if a stage reads a column that will not be there.
void CheckColumns(const PipelineSpec& pipeline, const Type& row_type);

struct TrainedPipeline {
  std::vector<FittedStage> stages;
  Metrics metrics;  // Of the last model on the test rows, if there are both.
};

TrainedPipeline Train(const PipelineSpec& pipeline, const Type& row_type, SplitRows rows, ThreadPool& pool,
                      const TrainingObserver& observer);

}  // namespace weir::ml
