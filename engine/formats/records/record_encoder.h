#pragma once

#include <atomic>

#include "engine/formats/format.h"
#include "engine/io/compression.h"

namespace weir {

// What the text formats share in writing: line ends, character sets and compression.
class RecordEncoder : public FileEncoder {
 public:
  std::string extension() const final { return extension_ + std::string(ExtensionOf(compression_)); }
  void WriteHeader(Buffer& out) const final;
  std::unique_ptr<BlockBuilder> NewBuilder() const final;
  void Encode(const Chunk& rows, Buffer& out) const final;

 protected:
  RecordEncoder(std::string extension, const Options& options);

  std::string_view line_end() const { return line_end_; }

  // Both append plain text, with a line end after each line.
  virtual void WriteHeaderLine(Buffer& /*out*/) const {}
  virtual void WriteLines(const Chunk& rows, Buffer& out) const = 0;

 private:
  class Builder;

  bool is_plain() const { return compression_ == Compression::kNone && charset_.empty(); }
  void Pack(std::string_view text, Buffer& out) const;  // Transcodes and compresses.

  std::string extension_;
  std::string line_end_;
  std::string charset_;  // Empty for UTF-8.
  Compression compression_;
  mutable std::atomic<size_t> line_bytes_ = 0;  // On average, in the last chunk.
};

// Throws unless `holds` is true of the type of each column.
void RequireColumnTypes(std::string_view format, const Type& schema, bool (*holds)(const Type&),
                        std::string_view remedy);

}  // namespace weir
