#pragma once

#include <string>

#include "engine/io/descriptor.h"
#include "engine/io/file_system.h"

namespace weir {

// The local folder in which RocksDB works. No recovery relies on it.
class WorkFolder {
 public:
  // `state_folder` is on `files`. Touches no file.
  WorkFolder(std::string state_folder, FileSystem& files);
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  // In a local state folder, if one is given, or else in the temporary folder. The first call makes it, empty.
  const std::string& path();
  FileSystem& files() const { return files_; }  // On which that lies.

 private:
  void MakeTemporary();

  std::string state_folder_;  // Empty if it has no place there.
  FileSystem& files_;
  std::string path_;
  Descriptor lock_;  // Tells other processes that a temporary one is in use.
};

}  // namespace weir
