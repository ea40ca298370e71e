#include "engine/io/remote/upload_buffer.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <atomic>
#include <system_error>

#include "engine/core/error.h"
#include "engine/io/path.h"

namespace weir {
namespace {

constexpr size_t kMostBytesInMemory = size_t{256} << 20;
constexpr size_t kLeastBytesInFile = size_t{64} << 10;  // So that a log entry never needs the disk.

std::atomic<size_t> bytes_in_memory = 0;

[[noreturn]] void FailToBuffer() {
  const std::string reason = std::generic_category().message(errno);
  throw Error({.code = "IO_ERROR",
               .place = TemporaryFilesFolder(),
               .cause = "cannot hold data in a temporary file: " + reason,
               .remedy = "set TMPDIR to a folder with free space"});
}

}  // namespace

UploadBuffer::~UploadBuffer() {
  bytes_in_memory -= memory_.size();
  if (mapping_ != nullptr) ::munmap(mapping_, size_);
}

void UploadBuffer::Append(std::string_view bytes) {
  size_ += bytes.size();
  if (!file_ && size_ >= kLeastBytesInFile && bytes_in_memory + bytes.size() > kMostBytesInMemory) MoveToFile();
  if (file_) return WriteToFile(bytes);
  memory_.Append(bytes);
  bytes_in_memory += bytes.size();
}

std::string_view UploadBuffer::Finish() {
  if (!file_) return memory_.view();
  void* mapping = ::mmap(nullptr, size_, PROT_READ, MAP_SHARED, file_.get(), 0);
  if (mapping == MAP_FAILED) FailToBuffer();
  mapping_ = mapping;
  return {static_cast<const char*>(mapping_), size_};
}

void UploadBuffer::MoveToFile() {
  std::string path = JoinPath(TemporaryFilesFolder(), "weir-upload-XXXXXX");
  file_ = Descriptor(::mkostemp(path.data(), O_CLOEXEC));
  if (!file_) FailToBuffer();
  ::unlink(path.c_str());
  WriteToFile(memory_.view());
  bytes_in_memory -= std::exchange(memory_, {}).size();
}

void UploadBuffer::WriteToFile(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = RetryInterrupted([&] { return ::write(file_.get(), bytes.data(), bytes.size()); });
    if (written < 0) FailToBuffer();
    bytes.remove_prefix(written);
  }
}

}  // namespace weir
