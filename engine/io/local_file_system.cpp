#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>
#include <future>
#include <system_error>

#include "engine/core/clock.h"
#include "engine/core/error.h"
#include "engine/io/descriptor.h"
#include "engine/io/file_system.h"
#include "engine/io/make_folders.h"
#include "engine/io/path.h"

namespace weir {
namespace {

// How much may wait in the page cache before the disk is asked to start on it.
constexpr uint64_t kWriteBackBytes = uint64_t{2} << 20;
// How much is written between the syncs of a large file.
constexpr uint64_t kSyncBehindBytes = uint64_t{8} << 20;

// Throws for the system call that just failed.
[[noreturn]] void FailToDo(std::string_view action, const std::string& path) {
  const int number = errno;
  Error::Details details{.code = "IO_ERROR",
                         .place = path,
                         .cause = fmt::format("cannot {}: {}", action, std::generic_category().message(number))};
  if (number == ENOENT) details.code = "PATH_NOT_FOUND";
  if (number == ENOSPC || number == EDQUOT) {
    details.code = "DISK_FULL";
    details.remedy = "free some space and start the query again; it resumes at the batch that failed";
  }
  if (number == EACCES || number == EROFS) details.remedy = "check the permissions of the path and of its folders";
  if (number == EMFILE) details.remedy = "raise the limit on open files with `ulimit -n`";
  throw Error(std::move(details));
}

bool IsMissingError() { return errno == ENOENT || errno == ENOTDIR; }

Descriptor Open(const std::string& path, int flags, std::string_view action) {
  Descriptor file(RetryInterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0666); }));
  if (!file) FailToDo(action, path);
  return file;
}

FileInfo Describe(std::string_view name, const struct stat& status) {
  return {.name = std::string(name),
          .is_folder = S_ISDIR(status.st_mode),
          .size = static_cast<uint64_t>(status.st_size),
          .modified = status.st_mtim.tv_sec * kMicrosPerSecond + status.st_mtim.tv_nsec / 1000};
}

// Calls `visit(descriptor of the folder, name)` for each entry, and for none if the folder is missing.
template <class Visitor>
void ForEachEntry(const std::string& folder, Visitor visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(folder.c_str()), ::closedir);
  if (stream == nullptr) {
    if (IsMissingError()) return;
    FailToDo("list the folder", folder);
  }
  errno = 0;
  while (const dirent* entry = ::readdir(stream.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") visit(::dirfd(stream.get()), entry->d_name);
    errno = 0;
  }
  if (errno != 0) FailToDo("list the folder", folder);
}

// Whether the folder is empty, and lies where this user could have made it. A small read, as it may hold millions.
bool MayBeUnsynced(const std::string& folder) {
  constexpr ssize_t kBytesOfDots = 48;  // The entries `.` and `..`.
  std::array<dirent64, 2> entries;
  const Descriptor file(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return file && ::getdents64(file.get(), entries.data(), sizeof(entries)) <= kBytesOfDots &&
         ::access(ParentFolder(folder).c_str(), R_OK | W_OK) == 0;
}

class LocalReadableFile final : public ReadableFile {
 public:
  // O_NONBLOCK, so that a named pipe is refused instead of waited for.
  explicit LocalReadableFile(const std::string& path)
      : path_(path), file_(Open(path, O_RDONLY | O_NONBLOCK, "open the file")) {
    struct stat status {};
    if (::fstat(file_.get(), &status) != 0) FailToDo("inspect the file", path_);
    if (!S_ISREG(status.st_mode)) throw Error({.code = "IO_ERROR", .place = path, .cause = "this is not a plain file"});
    size_ = status.st_size;
  }

  uint64_t size() const override { return size_; }

  size_t ReadAt(uint64_t offset, char* to, size_t bytes) const override {
    size_t done = 0;
    while (done < bytes) {
      const ssize_t got =
          RetryInterrupted([&] { return ::pread(file_.get(), to + done, bytes - done, offset + done); });
      if (got < 0) FailToDo("read the file", path_);
      if (got == 0) break;
      done += got;
    }
    return done;
  }

 private:
  std::string path_;
  Descriptor file_;
  uint64_t size_ = 0;
};

class LocalWritableFile final : public WritableFile {
 public:
  explicit LocalWritableFile(const std::string& path)
      : path_(path), file_(Open(path, O_WRONLY | O_CREAT | O_TRUNC, "create the file")) {}

  void Append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const size_t wanted = std::min(bytes.size(), kWriteBackBytes - size_ % kWriteBackBytes);
      const ssize_t written = RetryInterrupted([&] { return ::write(file_.get(), bytes.data(), wanted); });
      if (written < 0) FailToDo("write the file", path_);
      bytes.remove_prefix(written);
      size_ += written;
      if (size_ % kWriteBackBytes == 0) StartWriteBack();
    }
  }

  // The descriptor goes whatever happens: after a failed sync, a second one would succeed without the data.
  void Close() override {
    Descriptor file = std::move(file_);
    if (syncing_.valid()) syncing_.get();
    Sync(file.get());
    if (::close(file.Release()) != 0 && errno != EINTR) FailToDo("close the file", path_);
  }

 private:
  void Sync(int file) const {
    if (::fdatasync(file) != 0) FailToDo("sync the file", path_);
  }

  // Only a hint, so that Close has little left to wait for; a failure to write shows there. It stops at a multiple of
  // the step, as the page that the next append touches must not be on its way to the disk.
  void StartWriteBack() {
    ::sync_file_range(file_.get(), size_ - kWriteBackBytes, kWriteBackBytes, SYNC_FILE_RANGE_WRITE);
    if (size_ - synced_ >= kSyncBehindBytes) SyncBehind();
  }

  // Has the disk empty its own cache while the file is still being made. The pages that are then safe go back to the
  // kernel, which gives them to the next writes: that is quicker than finding new ones, and evicts nobody's input.
  void SyncBehind() {
    if (syncing_.valid()) {
      if (syncing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
      syncing_.get();
    }
    syncing_ = std::async(std::launch::async, [this, file = file_.get(), begin = synced_, end = size_] {
      Sync(file);
      ::posix_fadvise(file, begin, end - begin, POSIX_FADV_DONTNEED);
    });
    synced_ = size_;
  }

  std::string path_;
  Descriptor file_;
  uint64_t size_ = 0;
  uint64_t synced_ = 0;               // Once `syncing_` has ended.
  std::shared_future<void> syncing_;  // Throws a failure each time it is asked. Its destructor waits.
};

class LocalFileLock final : public FileLock {
 public:
  explicit LocalFileLock(Descriptor file) : file_(std::move(file)) {}

 private:
  Descriptor file_;
};

class PosixFileSystem final : public FileSystem {
 public:
  std::optional<FileInfo> Stat(const std::string& path) override {
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0) return Describe(LastName(path), status);
    if (IsMissingError()) return std::nullopt;
    FailToDo("inspect the path", path);
  }

  // Follows links. Broken links, devices, pipes and entries that vanish meanwhile are left out.
  std::vector<FileInfo> List(const std::string& folder) override {
    std::vector<FileInfo> entries;
    ForEachEntry(folder, [&](int parent, const char* name) {
      struct stat status {};
      if (::fstatat(parent, name, &status, 0) != 0) {
        if (!IsMissingError() && errno != ELOOP) FailToDo("inspect the folder's entries", folder);
      } else if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) {
        entries.push_back(Describe(name, status));
      }
    });
    return entries;
  }

  std::unique_ptr<ReadableFile> OpenToRead(const std::string& path) override {
    return std::make_unique<LocalReadableFile>(path);
  }

  std::unique_ptr<WritableFile> Create(const std::string& path) override {
    return std::make_unique<LocalWritableFile>(path);
  }

  bool RenameIfAbsent(const std::string& from, const std::string& to) override {
    int result = ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE);
    if (result != 0 && (errno == EINVAL || errno == ENOSYS)) {  // NFS, for one, lacks the flag.
      result = ::link(from.c_str(), to.c_str());
      if (result == 0) result = ::unlink(from.c_str());
    }
    if (result != 0 && errno != EEXIST) FailToDo("rename the file", from);
    return result == 0;
  }

  void Rename(const std::string& from, const std::string& to) override {
    if (::rename(from.c_str(), to.c_str()) != 0) FailToDo("rename the file", from);
  }

  // A link is removed, never followed.
  void Remove(const std::string& path) override {
    if (::unlink(path.c_str()) == 0 || IsMissingError()) return;
    if (errno != EISDIR) FailToDo("remove the file", path);
    ForEachEntry(path, [&](int /*parent*/, const char* name) { Remove(JoinPath(path, name)); });
    if (::rmdir(path.c_str()) != 0 && !IsMissingError()) FailToDo("remove the folder", path);
  }

  void MakeFolders(const std::string& path) override {
    MakeFoldersOnDisk(*this, path, MayBeUnsynced, [](const std::string& folder) {
      if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) FailToDo("create the folder", folder);
    });
  }

  void SyncFolder(const std::string& folder) override {
    const Descriptor file = Open(folder, O_RDONLY | O_DIRECTORY, "open the folder");
    // EINVAL: this file system has nothing to sync for a folder.
    if (::fsync(file.get()) != 0 && errno != EINVAL) FailToDo("sync the folder", folder);
  }

  std::unique_ptr<FileLock> TryLock(const std::string& path) override {
    Descriptor file = Open(path, O_RDWR | O_CREAT, "open the lock");
    if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return std::make_unique<LocalFileLock>(std::move(file));
    if (errno == EWOULDBLOCK) return nullptr;
    FailToDo("lock the file", path);
  }
};

}  // namespace

FileSystem& LocalFileSystem() {
  static PosixFileSystem files;
  return files;
}

}  // namespace weir
