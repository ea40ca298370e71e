#pragma once

#include "engine/core/buffer.h"
#include "engine/io/descriptor.h"

namespace weir {

// Bytes that are gathered and then read whole, such as the body of a request to come. Once all such buffers together
// hold much memory, one that grows moves to a nameless file in the temporary folder.
class UploadBuffer {
 public:
  UploadBuffer() = default;
  UploadBuffer(const UploadBuffer&) = delete;
  UploadBuffer& operator=(const UploadBuffer&) = delete;
  ~UploadBuffer();

  void Append(std::string_view bytes);
  size_t size() const { return size_; }
  std::string_view Finish();  // Once, after the last Append.

 private:
  void MoveToFile();
  void WriteToFile(std::string_view bytes);

  Buffer memory_;
  Descriptor file_;
  void* mapping_ = nullptr;
  size_t size_ = 0;
};

}  // namespace weir
