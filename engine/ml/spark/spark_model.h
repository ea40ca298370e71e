#pragma once

#include "engine/io/file_system.h"
#include "engine/ml/stage.h"

namespace weir::ml {

// The folder in which Spark 3 or 4 has saved a PipelineModel, or a single model.
std::vector<FittedStage> ReadSparkModel(FileSystem& files, const std::string& folder);

}  // namespace weir::ml
