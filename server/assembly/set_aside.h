#pragma once

#include <absl/container/flat_hash_set.h>

#include "engine/formats/format.h"
#include "engine/stream/query.h"
#include "sinks/sinks.h"

namespace weir {

// Writes malformed records as rows of `place`, `record` and `cause`. The handlers keep a plain pointer to it.
class BadRecordOutput final : public SideOutput {
 public:
  static Type Schema();

  using SideOutput::SideOutput;

  // For an input whose every record is read in just one batch, though perhaps by several scans.
  BadRecordHandler HandlerForOnePass();
  // For a static table beside a stream, which each run reads again: its records are written when they have changed.
  BadRecordHandler HandlerForTable(const std::string& table);

  Type schema() const override { return Schema(); }
  bool has_rows() const override { return SideOutput::has_rows() || !of_tables_.empty(); }
  // Leaves out the records that this batch has already, be they from another scan or from another stage of a cluster.
  void Append(const Chunk& rows, uint64_t task) override;
  uint64_t Commit(NamedNumbers& saved) override;

 private:
  void Write(const BadRecord& record);

  std::mutex mutex_;
  absl::flat_hash_set<uint64_t> written_;  // Hashes, of this batch.
  std::map<std::string, std::map<uint64_t, BadRecord>> of_tables_;
};

// A side output's key in the commit log. It follows the path, taken from `folder` so that all can be moved together.
std::string SideOutputKey(std::string_view kind, const SinkSpec& sink, std::string_view folder);

}  // namespace weir
