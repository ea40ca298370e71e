#pragma once

#include "engine/io/file_system.h"
#include "engine/io/path.h"

namespace weir {

// FileSystem::MakeFolders for a disk, where making a folder and syncing its name are two steps.
//
// A run may die between them, and the next must not take the folder for durable. Nothing is put in a folder before the
// second step, so `may_be_unsynced` need only say so of one that is empty.
template <class MayBeUnsynced, class MakeOne>
void MakeFoldersOnDisk(FileSystem& files, const std::string& path, MayBeUnsynced may_be_unsynced, MakeOne make_one) {
  const std::optional<FileInfo> existing = files.Stat(path);
  if (existing && !existing->is_folder) {
    throw Error({.code = "IO_ERROR", .place = path, .cause = "a folder is needed, but this is a file"});
  }
  if (existing && !may_be_unsynced(path)) return;
  const std::string parent = ParentFolder(path);
  if (!existing) {
    if (parent != path) MakeFoldersOnDisk(files, parent, may_be_unsynced, make_one);
    make_one(path);
  }
  files.SyncFolder(parent);
}

}  // namespace weir
