#pragma once

#include <map>

#include "engine/io/file_system.h"

namespace weir {

// What a snapshot file says. docs/state.md gives the format.
struct Snapshot {
  struct Table {
    uint64_t rows = 0;
    uint64_t memory_bytes = 0;  // That it would take in the cache.
  };
  struct File {
    std::string name;         // In RocksDB's folder.
    std::string stored_name;  // In the checkpoint. RocksDB reuses its names after a restore, so this one is unique.
    uint64_t size = 0;
    uint64_t checksum = 0;
  };

  std::string description;
  std::vector<Table> tables;
  std::vector<File> files;
};

Snapshot ReadSnapshot(FileSystem& files, const std::string& path);

// Copies RocksDB's files between a local folder and the checkpoint, each immutable one only once.
class SnapshotFiles {
 public:
  SnapshotFiles(FileSystem& files, std::string folder, FileSystem& local_files)
      : files_(files), folder_(std::move(folder)), local_files_(local_files) {}

  // Stores the files of `local_folder`, and then `snapshot`, listing them, at `path`.
  void Save(const std::string& local_folder, Snapshot snapshot, const std::string& path);
  // Throws CHECKPOINT_DAMAGED for a file that is not as it was saved.
  void Restore(const Snapshot& snapshot, const std::string& local_folder);
  void RemoveAllBut(const std::vector<Snapshot>& kept);

 private:
  FileSystem& files_;
  std::string folder_;
  FileSystem& local_files_;
  std::map<std::string, Snapshot::File> stored_;  // The newest snapshot's, by RocksDB's names.
};

}  // namespace weir
