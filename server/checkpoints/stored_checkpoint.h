#pragma once

#include "checkpoint/entries.h"
#include "engine/io/file_system.h"

// What `weir checkpoint` does to a checkpoint's folder. docs/operating.md describes it. Each returns text for people.
namespace weir {

// The logs as they were at one moment. It takes no lock.
struct StoredCheckpoint {
  // Throws if the folder is not a checkpoint of weir's.
  StoredCheckpoint(FileSystem& files, std::string folder);

  std::string OffsetsPath(int64_t batch) const;
  std::string CommitPath(int64_t batch) const;
  std::string Id() const;
  OffsetEntry Offsets(int64_t batch) const;
  CommitEntry Commit(int64_t batch) const;
  void ReplaceOffsets(const OffsetEntry& entry) const;
  bool IsCommitted(int64_t batch) const;
  int64_t next_batch() const { return logged.empty() ? 0 : logged.back() + (IsCommitted(logged.back()) ? 1 : 0); }
  bool IsClusters() const;
  bool HasState() const;  // Of one process.

  FileSystem& files;
  std::string folder;
  std::vector<int64_t> logged;
  std::vector<int64_t> committed;  // None is later than those.
};

std::string InspectCheckpoint(const StoredCheckpoint& checkpoint);

// The paths, from the folder, of all the files that a recovery may read.
std::vector<std::string> ListCheckpointFiles(FileSystem& files, const std::string& folder);
// Throws CHECKPOINT_DAMAGED, or CHECKPOINT_TOO_NEW, naming each file that is at fault.
std::string VerifyCheckpoint(FileSystem& files, const std::string& folder);
// Throws unless the sources' own logs can go on from the end of `batch`.
void RequireSourceLogs(const StoredCheckpoint& checkpoint, const OffsetEntry& batch);

// So that the next run starts from what `batch` left.
std::string RewindCheckpoint(FileSystem& files, const std::string& folder, int64_t batch, bool dry_run);
std::string CopyCheckpoint(FileSystem& files, const std::string& folder, const std::string& destination);

}  // namespace weir
