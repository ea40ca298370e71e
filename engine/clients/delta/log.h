#pragma once

#include "engine/clients/delta/snapshot.h"

namespace weir::delta {

// The folder _delta_log of one table.
class Log {
 public:
  Log(FileSystem& files, std::string table);

  const std::string& table() const { return table_; }
  std::string PathOf(const DataFile& file) const;

  // By default the newest. Its version is -1 if there is no table. Throws if `version` cannot be put together.
  Snapshot Load(Snapshot::Detail detail, std::optional<int64_t> version = std::nullopt) const;
  // Brings it to the newest version. Throws if the table has been removed or replaced.
  void Update(Snapshot& snapshot) const;
  std::optional<Actions> ReadCommit(int64_t version) const;
  // When each commit that is still in the log was made, in microseconds.
  std::map<int64_t, int64_t> CommitTimes() const;

  // Returns false if another writer has that version.
  bool TryCommit(int64_t version, std::string_view actions) const;
  // Makes durable the commits of a writer that may have died before it could.
  void Sync() const { files_.SyncFolder(folder_); }
  // Of a version that is committed. Returns its number of rows.
  size_t WriteCheckpoint(int64_t version) const;

 private:
  struct Listing;

  Listing List() const;
  std::string CommitPath(int64_t version) const;
  Actions ReadActions(int64_t version) const;
  bool ApplyNextCommit(Snapshot& snapshot) const;
  [[noreturn]] void Refuse(std::string code, std::string cause, std::string remedy) const;

  FileSystem& files_;
  std::string table_;
  std::string folder_;
};

}  // namespace weir::delta
