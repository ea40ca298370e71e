#pragma once

#include <string>

#include "engine/io/descriptor.h"

namespace weir {

// The local folder in which RocksDB works. No recovery relies on it.
class WorkFolder {
 public:
  explicit WorkFolder(std::string state_folder) : state_folder_(std::move(state_folder)) {}  // Touches no file.
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  // In a local state folder, if one is given, or else in the temporary folder. The first call makes it, empty.
  const std::string& path();

 private:
  void MakeTemporary();

  std::string state_folder_;
  std::string path_;
  Descriptor lock_;  // Tells other processes that a temporary one is in use.
};

}  // namespace weir
