#pragma once

#include <map>

#include "engine/stream/connector_context.h"

namespace weir {

// The models that a stream applies. Their files may be replaced at any time, so the offset log says which version of
// each a batch has. Called from the query's thread, while no operator runs.
class ModelVersions {
 public:
  using Versions = std::map<std::string, std::string>;  // By the model's name.

  virtual ~ModelVersions() = default;

  // `folder` is in the checkpoint, for copies of the versions that a replay may need.
  virtual void Open(const std::string& folder, const ConnectorContext& run) = 0;
  // Turns to the newest versions, whose copies are durable when this returns.
  virtual Versions UseNewest(int64_t batch) = 0;
  // Turns to those that an earlier run has logged for `batch`. It writes nothing, and nor does Open.
  virtual void Use(int64_t batch, const Versions& versions) = 0;
  // `batch` is in the commit log, so none before it runs again.
  virtual void Committed(int64_t batch) = 0;
};

}  // namespace weir
