#include "tests/faults/rocksdb_env.h"

#include <rocksdb/env.h>

#include "engine/io/path.h"

namespace weir::simulation {
namespace {

using rocksdb::EnvOptions;
using rocksdb::Slice;
using rocksdb::Status;
using Path = const std::string&;

Status Try(const std::function<void()>& action) {
  try {
    action();
    return Status::OK();
  } catch (const Error& error) {
    if (error.code() == "DISK_FULL") return Status::NoSpace(error.what());
    return error.code() == "PATH_NOT_FOUND" ? Status::PathNotFound(error.what()) : Status::IOError(error.what());
  }
}

std::string Plain(Path path) {
  return path.ends_with('/') || path.find("//") != path.npos ? ResolvePath("/", path) : path;
}

class Reader final : public rocksdb::SequentialFile, public rocksdb::RandomAccessFile {
 public:
  explicit Reader(std::unique_ptr<ReadableFile> file) : file_(std::move(file)) {}

  Status Read(uint64_t offset, size_t bytes, Slice* result, char* scratch) const override {
    *result = {};
    return Try([&] { *result = {scratch, file_->ReadAt(offset, scratch, bytes)}; });
  }
  Status Read(size_t bytes, Slice* result, char* scratch) override {
    Status status = Read(position_, bytes, result, scratch);
    position_ += result->size();
    return status;
  }
  Status Skip(uint64_t bytes) override {
    position_ += bytes;
    return Status::OK();
  }

 private:
  std::unique_ptr<ReadableFile> file_;
  uint64_t position_ = 0;
};

class Writer final : public rocksdb::WritableFile {
 public:
  Writer(CrashingFileSystem& disk, Path path) : disk_(disk), path_(path), file_(disk.Create(path)) {}

  using rocksdb::WritableFile::Append;
  Status Append(const Slice& bytes) override {
    size_ += bytes.size();
    return Try([&] { file_->Append(bytes.ToStringView()); });
  }
  Status Sync() override {
    return Try([&] { disk_.SyncFile(path_); });
  }
  Status Flush() override { return Status::OK(); }
  Status Close() override { return Status::OK(); }
  uint64_t GetFileSize() override { return size_; }

 private:
  CrashingFileSystem& disk_;
  std::string path_;
  std::unique_ptr<weir::WritableFile> file_;
  uint64_t size_ = 0;
};

class Folder final : public rocksdb::Directory {
 public:
  Folder(FileSystem& disk, std::string path) : disk_(disk), path_(std::move(path)) {}

  Status Fsync() override {
    return Try([&] { disk_.SyncFolder(path_); });
  }
  Status Close() override { return Status::OK(); }

 private:
  FileSystem& disk_;
  std::string path_;
};

class SilentLogger final : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

class SimulatedEnv final : public rocksdb::EnvWrapper {
 public:
  explicit SimulatedEnv(CrashingFileSystem& disk) : EnvWrapper(Env::Default()), disk_(disk) {}

  Status NewSequentialFile(Path path, std::unique_ptr<rocksdb::SequentialFile>* file, const EnvOptions&) override {
    return Try([&] { *file = std::make_unique<Reader>(disk_.OpenToRead(Plain(path))); });
  }
  Status NewRandomAccessFile(Path path, std::unique_ptr<rocksdb::RandomAccessFile>* file, const EnvOptions&) override {
    return Try([&] { *file = std::make_unique<Reader>(disk_.OpenToRead(Plain(path))); });
  }
  Status NewWritableFile(Path path, std::unique_ptr<rocksdb::WritableFile>* file, const EnvOptions&) override {
    return Try([&] { *file = std::make_unique<Writer>(disk_, Plain(path)); });
  }
  Status ReopenWritableFile(Path, std::unique_ptr<rocksdb::WritableFile>*, const EnvOptions&) override {
    return Status::NotSupported();
  }
  Status NewDirectory(Path path, std::unique_ptr<rocksdb::Directory>* folder) override {
    *folder = std::make_unique<Folder>(disk_, Plain(path));
    return Status::OK();
  }
  Status NewLogger(Path, std::shared_ptr<rocksdb::Logger>* logger) override {
    *logger = std::make_shared<SilentLogger>();
    return Status::OK();
  }

  Status FileExists(Path path) override {
    // RocksDB 7.8 has a wrong assertion for a failure of this one, and Debian builds it with assertions.
    if (path.ends_with("/archive")) return Status::NotFound();
    FileInfo info;
    const Status status = Inspect(path, info);
    return status.IsPathNotFound() ? Status::NotFound() : status;
  }
  Status GetFileSize(Path path, uint64_t* size) override {
    FileInfo info;
    Status status = Inspect(path, info);
    *size = info.size;
    return status;
  }
  Status GetFileModificationTime(Path, uint64_t*) override { return Status::NotSupported(); }
  Status GetFreeSpace(Path, uint64_t*) override { return Status::NotSupported(); }
  Status GetChildren(Path folder, std::vector<std::string>* names) override {
    names->clear();
    return Try([&] {
      for (FileInfo& entry : disk_.List(Plain(folder))) names->push_back(std::move(entry.name));
    });
  }
  Status GetChildrenFileAttributes(Path folder, std::vector<FileAttributes>* files) override {
    files->clear();
    return Try([&] {
      for (FileInfo& entry : disk_.List(Plain(folder))) files->push_back({std::move(entry.name), entry.size});
    });
  }

  Status CreateDir(Path path) override { return CreateDirIfMissing(path); }
  Status CreateDirIfMissing(Path path) override {
    return Try([&] { disk_.MakeFolders(Plain(path)); });
  }
  Status DeleteDir(Path path) override { return DeleteFile(path); }
  Status DeleteFile(Path path) override {
    return Try([&] { disk_.Remove(Plain(path)); });
  }
  Status RenameFile(Path from, Path to) override {
    return Try([&] { disk_.Rename(Plain(from), Plain(to)); });
  }
  Status LinkFile(Path from, Path to) override {
    return Try([&] { disk_.Link(Plain(from), Plain(to)); });
  }

  // The checkpoint's lock keeps others out.
  Status LockFile(Path, rocksdb::FileLock** lock) override {
    *lock = &lock_;
    return Status::OK();
  }
  Status UnlockFile(rocksdb::FileLock*) override { return Status::OK(); }

 private:
  Status Inspect(Path path, FileInfo& info) {
    std::optional<FileInfo> found;
    Status status = Try([&] { found = disk_.Stat(Plain(path)); });
    if (!found) return status.ok() ? Status::PathNotFound(path) : status;
    info = *found;
    return status;
  }

  CrashingFileSystem& disk_;
  rocksdb::FileLock lock_;
};

}  // namespace

std::shared_ptr<rocksdb::Env> MakeRocksDbEnv(CrashingFileSystem& disk) { return std::make_shared<SimulatedEnv>(disk); }

}  // namespace weir::simulation
