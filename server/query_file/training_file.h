#pragma once

#include "engine/ml/training.h"
#include "server/query_file/query_file.h"

namespace weir {

// What `weir train` reads. docs/models.md describes it.
struct TrainingFile {
  QueryFile query;  // A batch query, which gives the rows.
  ml::Split split;
  std::optional<ColumnName> split_column;
  ml::PipelineSpec pipeline;
  std::string model_path;
};

TrainingFile ReadTrainingFile(const std::string& path, Variables& variables);

}  // namespace weir
