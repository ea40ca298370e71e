#pragma once

#include "engine/io/file_system.h"

namespace weir {

// Reads another file system, and drops every change. So code that recovers from a checkpoint can be tried on one that
// must stay as it is, and that a running query may hold.
class DryFiles final : public FileSystem {
 public:
  explicit DryFiles(FileSystem& files) : files_(files) {}

  std::optional<FileInfo> Stat(const std::string& path) override { return files_.Stat(path); }
  std::vector<FileInfo> List(const std::string& folder) override { return files_.List(folder); }
  std::unique_ptr<ReadableFile> OpenToRead(const std::string& path) override { return files_.OpenToRead(path); }

  std::unique_ptr<WritableFile> Create(const std::string& /*path*/) override { return std::make_unique<Nowhere>(); }
  bool RenameIfAbsent(const std::string& /*from*/, const std::string& /*to*/) override { return true; }
  void Rename(const std::string& /*from*/, const std::string& /*to*/) override {}
  void Remove(const std::string& /*path*/) override {}
  void MakeFolders(const std::string& /*path*/) override {}
  void SyncFolder(const std::string& /*folder*/) override {}
  std::unique_ptr<FileLock> TryLock(const std::string& /*path*/) override { return std::make_unique<FileLock>(); }

 private:
  struct Nowhere final : WritableFile {
    void Append(std::string_view /*bytes*/) override {}
    void Close() override {}
  };

  FileSystem& files_;
};

}  // namespace weir
