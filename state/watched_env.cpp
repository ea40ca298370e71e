#include "state/watched_env.h"

#include <rocksdb/file_system.h>

namespace weir {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;
using File = std::unique_ptr<rocksdb::FSRandomAccessFile>;

class WatchedFile final : public rocksdb::FSRandomAccessFileOwnerWrapper {
 public:
  WatchedFile(File file, std::atomic<bool>& failed)
      : FSRandomAccessFileOwnerWrapper(std::move(file)), failed_(failed) {}

  IOStatus Read(uint64_t offset, size_t bytes, const IOOptions& options, rocksdb::Slice* result, char* scratch,
                IODebugContext* debug) const override {
    IOStatus status = target()->Read(offset, bytes, options, result, scratch, debug);
    if (!status.ok()) failed_ = true;
    return status;
  }

  IOStatus MultiRead(rocksdb::FSReadRequest* reads, size_t count, const IOOptions& options,
                     IODebugContext* debug) override {
    IOStatus status = target()->MultiRead(reads, count, options, debug);
    for (size_t i = 0; i < count; ++i) {
      if (!status.ok() || !reads[i].status.ok()) failed_ = true;
    }
    return status;
  }

 private:
  std::atomic<bool>& failed_;
};

class WatchedFiles final : public rocksdb::FileSystemWrapper {
 public:
  WatchedFiles(rocksdb::Env& base, std::atomic<bool>& failed)
      : FileSystemWrapper(base.GetFileSystem()), failed_(failed) {}

  const char* Name() const override { return "WatchedFiles"; }
  IOStatus NewRandomAccessFile(const std::string& path, const rocksdb::FileOptions& options, File* file,
                               IODebugContext* debug) override {
    IOStatus status = target()->NewRandomAccessFile(path, options, file, debug);
    if (status.ok()) *file = std::make_unique<WatchedFile>(std::move(*file), failed_);
    return status;
  }

 private:
  std::atomic<bool>& failed_;
};

}  // namespace

std::unique_ptr<rocksdb::Env> WatchReads(rocksdb::Env& base, std::atomic<bool>& read_failed) {
  return rocksdb::NewCompositeEnv(std::make_shared<WatchedFiles>(base, read_failed));
}

}  // namespace weir
