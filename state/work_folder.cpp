#include "state/work_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <system_error>

#include "engine/io/path.h"

namespace weir {
namespace {

constexpr std::string_view kTemporaryPrefix = "weir-state-";

// Fails for a link, for another user's folder, and for one in use.
Descriptor LockOwnFolder(const std::string& path) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  if (!folder || ::fstat(folder.get(), &status) != 0 || status.st_uid != ::geteuid()) return {};
  return ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : Descriptor();
}

// Those that killed processes have left.
void RemoveAbandoned(const std::string& parent) {
  for (const FileInfo& entry : LocalFileSystem().List(parent)) {
    if (!entry.name.starts_with(kTemporaryPrefix)) continue;
    const std::string path = JoinPath(parent, entry.name);
    if (const Descriptor lock = LockOwnFolder(path)) LocalFileSystem().Remove(path);
  }
}

}  // namespace

// A query's own file system may be confined to its folders, so the temporary one is reached directly.
WorkFolder::WorkFolder(std::string state_folder, FileSystem& files)
    : state_folder_(IsRemotePath(state_folder) ? "" : std::move(state_folder)),
      files_(state_folder_.empty() ? LocalFileSystem() : files) {}

WorkFolder::~WorkFolder() {
  try {
    if (!path_.empty()) files_.Remove(path_);
  } catch (const std::exception&) {
    return;  // The next run removes it.
  }
}

const std::string& WorkFolder::path() {
  if (!path_.empty()) return path_;
  if (state_folder_.empty()) {
    MakeTemporary();
  } else {
    const std::string path = JoinPath(state_folder_, "work");
    files_.Remove(path);
    files_.MakeFolders(path);
    path_ = path;
  }
  return path_;
}

// It gets its name only once it is locked, or another process could take it for abandoned.
void WorkFolder::MakeTemporary() {
  const std::string parent = TemporaryFilesFolder();
  RemoveAbandoned(parent);
  const std::string name = std::string(kTemporaryPrefix) + UniqueName();
  const std::string hidden = JoinPath(parent, "." + name);
  if (::mkdir(hidden.c_str(), 0700) == 0) lock_ = LockOwnFolder(hidden);
  if (!lock_) {
    const std::string reason = std::generic_category().message(errno);
    throw Error({.code = "IO_ERROR",
                 .place = parent,
                 .cause = "cannot make a local folder for the state of a remote checkpoint: " + reason,
                 .remedy = "set TMPDIR to a folder with room for the query's state"});
  }
  LocalFileSystem().Rename(hidden, JoinPath(parent, name));
  path_ = JoinPath(parent, name);
}

}  // namespace weir
