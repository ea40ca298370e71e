#pragma once

#include "engine/core/allowance.h"
#include "engine/core/error.h"
#include "engine/formats/column_tests.h"

namespace weir {

// Some bytes of a file of records. Its `Decoder`, made from the scan and the bounds, lives only while it has rows.
// A `Scan` has the `request` and the file's `path()`, and may have `EndMorsel()` to learn that one is done.
template <class Decoder, class Scan>
class FileMorsel final : public ChunkReader {
 public:
  FileMorsel(std::shared_ptr<Scan> scan, uint64_t begin, uint64_t end)
      : scan_(std::move(scan)), begin_(begin), end_(end) {}

  std::optional<Chunk> Next() override {
    if (finished_) return std::nullopt;
    if (!decoder_) decoder_ = std::make_unique<Decoder>(*scan_, begin_, end_);
    std::optional<Chunk> chunk = Decode();
    finished_ = !chunk;
    if (finished_) {
      decoder_.reset();
      if constexpr (requires { scan_->EndMorsel(); }) scan_->EndMorsel();
      return std::nullopt;
    }
    // Rows are tested once they are decoded, since a malformed record is an error even if it would be filtered out.
    const size_t decoded = chunk->rows;
    chunk = PassingRows(std::move(*chunk), scan_->request);
    rows_left_out_ += decoded - chunk->rows;
    return chunk;
  }

  std::string_view file() const override { return scan_->path(); }
  uint64_t rows_left_out() const override { return rows_left_out_; }

 private:
  // Under a wide schema, each byte of a record may become kilobytes of nulls.
  std::optional<Chunk> Decode() {
    try {
      const Allowance allowance(size_t{2} << 30);
      return decoder_->Next();
    } catch (const Allowance::Spent&) {
      throw Error({.code = "RECORD_TOO_LARGE",
                   .place = std::string(file()),
                   .cause = "a few records take over the limit of 2 GiB once they are decoded",
                   .remedy = "write smaller records, or select fewer of their fields"});
    } catch (const Error& error) {
      if (error.code() != "VALUE_TOO_LARGE") throw;
      throw Error({.code = "RECORD_TOO_LARGE",
                   .place = std::string(file()),
                   .cause = error.details().cause,
                   .remedy = "write smaller values, or look for a quote that is never closed"});
    }
  }

  std::shared_ptr<Scan> scan_;
  uint64_t begin_;
  uint64_t end_;
  std::unique_ptr<Decoder> decoder_;
  bool finished_ = false;
  uint64_t rows_left_out_ = 0;
};

}  // namespace weir
