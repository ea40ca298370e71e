#pragma once

#include "engine/io/dry_files.h"
#include "state/payload.h"
#include "state/state_store.h"

namespace weir {

// One version of a checkpoint's state, recovered without its query, and with no change to its files.
class StoredState {
 public:
  // Throws as a query's recovery would. `version` is at least 1.
  StoredState(FileSystem& files, const std::string& folder, int64_t version);

  const std::string& description() const { return description_; }  // Encoded.
  size_t table_count() const { return parts_.size(); }
  StateTable& table(size_t index) { return *store_.tables().at(index); }
  const std::vector<ValueParts::Part>& parts(size_t index) const { return parts_.at(index); }

  // A record's payload, as it is stored.
  static std::string_view BytesOf(const char* record) { return reinterpret_cast<const Buffer*>(record)->view(); }

 private:
  DryFiles files_;
  ThreadPool pool_{1};
  std::string description_;
  std::vector<std::vector<ValueParts::Part>> parts_;
  StateStore store_;
};

std::string ChangelogPath(const std::string& folder, int64_t version);

}  // namespace weir
