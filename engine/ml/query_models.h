#pragma once

#include "engine/core/clock.h"
#include "engine/functions/registry.h"
#include "engine/io/file_system.h"
#include "engine/stream/model_versions.h"

namespace weir::ml {

// The `models` of one query, for the function `predict`. Each is read when SQL first names it.
class QueryModels final : public ModelVersions {
 public:
  QueryModels(std::shared_ptr<FileSystem> files, Clock& clock) : files_(std::move(files)), clock_(clock) {}

  void Add(std::string name, std::string path, Location location);
  void DefinePredict(FunctionRegistry& functions);  // This must outlive the registry's use.

  void Open(const std::string& folder, const ConnectorContext& run) override;
  Versions UseNewest(int64_t batch) override;
  void Use(int64_t batch, const Versions& versions) override;
  void Committed(int64_t batch) override;

 private:
  class Model;

  ExprPtr BindPredict(Call& call);
  Versions Remember(int64_t batch);

  std::shared_ptr<FileSystem> files_;
  Clock& clock_;
  std::vector<std::shared_ptr<Model>> models_;
  std::string folder_;
  std::function<void(const std::string&)> warn_;
  std::map<int64_t, Versions> since_batch_;  // An entry for each change that a replay may reach back to.
  bool swept_ = false;
};

}  // namespace weir::ml
