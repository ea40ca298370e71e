#include "server/daemon/checkpoint_folder.h"

#include "cluster/spread.h"
#include "engine/io/path.h"

namespace weir {

std::unique_ptr<FileLock> TryLockCheckpoint(FileSystem& files, const std::string& folder) {
  return files.TryLock(JoinPath(folder, "lock"));
}

void RemoveCheckpoint(FileSystem& files, const std::string& folder) {
  if (!files.Stat(JoinPath(folder, "metadata"))) return;
  std::unique_ptr<FileLock> lock = TryLockCheckpoint(files, folder);
  if (!lock) {
    throw Error({.code = "CHECKPOINT_IN_USE", .place = folder, .cause = "another process holds this checkpoint"});
  }
  cluster::RemoveClusterFiles(files, folder);
  const auto remove = [&](std::string_view part) { files.Remove(JoinPath(folder, part)); };
  // In this order, what a crash leaves here is refused as damaged, and never half believed.
  for (const char* part : {"offsets", "state", "sources", "sink"}) remove(part);
  for (const FileInfo& entry : files.List(folder)) {
    if (entry.is_folder && entry.name.starts_with("sink-")) remove(entry.name);
  }
  remove("commits");
  remove("metadata");
  lock.reset();
  remove(IsRemotePath(folder) ? "lock.leases" : "lock");
  RemoveIfEmpty(files, folder);
}

void RemoveIfEmpty(FileSystem& files, const std::string& folder) {
  if (files.List(folder).empty()) files.Remove(folder);
}

}  // namespace weir
