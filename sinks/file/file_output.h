#pragma once

#include "sinks/file/batch_writer.h"
#include "sinks/file/sink_log.h"
#include "sinks/sinks.h"

namespace weir {

struct FileSinkSettings {
  std::string folder;
  FileLimits limits;
  std::optional<int64_t> retention;  // Microseconds.
  bool allow_missing_batches = false;
};

// An output folder and all that writing to it takes: what the sinks that roll and that do not have in common.
// Commits come one at a time, but Holds and NewWriter may be called during one.
class FileOutput {
 public:
  FileOutput(const FileFormat& format, FileSinkSettings settings, const SinkSpec& spec, const SinkInput& input,
             const SinkServices& services);

  void Open(const SinkContext& context);
  // After a commit that failed, or the loss of a writer with held rows: publishes all that is committed, and removes
  // the rest. No writer may be alive.
  void Recover();

  bool Holds(BatchId id) const { return log_ && id <= log_->newest_batch(); }
  BatchId newest_batch() const { return log_->newest_batch(); }
  std::unique_ptr<BatchWriter> NewWriter(BatchId id);
  std::unique_ptr<HeldRowsWriter> NewHeldRows() const;

  // As in SharedSink. The parts that were added go with the next commit.
  void OpenForParts(size_t workers);
  std::string FinishPart(BatchWriter& writer);
  void AddParts(BatchId id, std::span<const std::string> receipts);

  // `writer` has had the rows of batch `id`, and all that are held.
  void Commit(BatchId id, BatchWriter& writer);
  void Commit(BatchId id, HeldRowsWriter& rows) { log_->CommitHeld(id, rows.Finish()); }

 private:
  FileSystem& files_;
  FileSinkSettings settings_;
  Type schema_;
  Partitioning partitioning_;
  std::unique_ptr<FileEncoder> encoder_;
  size_t workers_ = 1;
  ThreadPool* syncers_ = nullptr;
  std::optional<SinkLog> log_;  // A batch query has none, as it is never replayed.
  std::string staging_folder_;
  std::vector<StagedFile> parts_;
};

}  // namespace weir
