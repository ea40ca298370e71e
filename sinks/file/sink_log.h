#pragma once

#include <atomic>

#include "engine/stream/sink.h"
#include "sinks/file/held_rows.h"
#include "sinks/file/spark_log_writer.h"

namespace weir {

// Says which batches an output folder holds. A batch is committed by its entry here; its files, and then the entry of
// Spark's log that names them, are moved into place after that, by this process or the next.
// docs/connector-logs.md gives the format.
class SinkLog {
 public:
  // In the output folder. It holds the entries, the staged files and the held rows.
  static constexpr std::string_view kFolderName = ".weir";

  // Locks the folder. Throws if another query is writing there, or has written there.
  SinkLog(FileSystem& files, ThreadPool& syncers, std::string output_folder, std::string query_id,
          std::optional<int64_t> retention);

  // Throws unless the folder holds the batches before `next_batch`, and none after it.
  void CheckPosition(BatchId next_batch, bool allow_missing_batches) const;
  // Finishes the newest commit, and removes all that no commit covers. Nothing else may be under way.
  void Recover(bool allow_missing_batches);
  // Has the next commit remove all that is staged by now, and that it does not publish.
  void FindLeftovers();

  const std::string& folder() const { return log_folder_; }
  BatchId newest_batch() const { return newest_batch_; }  // From any thread.
  PieceRange held() const { return held_; }
  uint64_t next_piece() const { return std::max(held_.end, first_free_piece_); }

  // `files` are staged here, and hold the rows of batch `id` and all that were held. `id` may be the newest again.
  void CommitFiles(BatchId id, std::vector<StagedFile> files);
  // The batch's rows are in the durable pieces from next_piece() to `pieces_end`.
  void CommitHeld(BatchId id, uint64_t pieces_end);

 private:
  void StageSparkEntry(std::vector<StagedFile>& files);
  void Commit(BatchId id, std::span<const StagedFile> files, PieceRange held);
  std::string EntryPath(int64_t number) const;
  // Also sets the members that an entry gives.
  std::vector<StagedFile> ReadNewestEntry();
  void RemoveLeftovers();
  [[noreturn]] void Refuse(std::string cause, std::string remedy) const;

  FileSystem& files_;
  ThreadPool& syncers_;
  std::string output_folder_;
  std::string log_folder_;
  std::string query_id_;
  std::unique_ptr<FileLock> lock_;
  SparkLogWriter spark_log_;
  std::vector<std::string> leftovers_;
  uint64_t first_free_piece_ = 0;

  // Of the newest entry.
  int64_t number_ = -1;
  std::atomic<BatchId> newest_batch_ = -1;
  int64_t spark_entries_ = 0;
  PieceRange held_;
};

}  // namespace weir
