#pragma once

#include "engine/core/chunk.h"

// Rows as bytes, column by column, so that they compress well and are read back without a copy of their strings.
namespace weir::cluster {

// Gathers rows of several chunks.
class Packer {
 public:
  explicit Packer(const Type& row_type);

  size_t rows() const { return rows_; }
  size_t bytes() const { return bytes_; }
  void Add(const Chunk& chunk, std::span<const RowIndex> rows);
  Buffer Take();

 private:
  struct Part {
    explicit Part(const Type& type);

    size_t Add(const Column& column, std::span<const RowIndex> rows);  // Returns the bytes that it added.
    void MoveTo(Buffer& out);

    Buffer nulls;
    Buffer values;  // For strings and lists, their lengths.
    Buffer text;
    std::vector<Part> children;
  };

  std::vector<Part> parts_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
};

Chunk Unpack(const Type& row_type, Buffer bytes);

}  // namespace weir::cluster
