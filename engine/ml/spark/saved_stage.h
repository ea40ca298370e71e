#pragma once

#include "engine/ml/spark/saved_table.h"

namespace weir::ml {

// The folder of one stage.
struct SavedStage {
  FileSystem& files;
  std::string folder;
  std::map<std::string, double> facts;  // The numbers in its metadata, such as numFeatures.

  // One for each of `params`, which are its columns.
  std::vector<FittedStage> Read(std::span<const Params> params) const;
};

}  // namespace weir::ml
