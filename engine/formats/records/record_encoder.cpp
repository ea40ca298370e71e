#include "engine/formats/records/record_encoder.h"

#include "engine/formats/records/charset.h"
#include "engine/formats/records/common_options.h"
#include "engine/formats/records/line_ends.h"

namespace weir {

class RecordEncoder::Builder final : public BlockBuilder {
 public:
  explicit Builder(const RecordEncoder& encoder) : encoder_(encoder) {}

  void Add(const Chunk& rows) override {
    const size_t before = lines_.size();
    lines_.Room(std::min(rows.rows * encoder_.line_bytes_.load(std::memory_order_relaxed) * 9 / 8, 4 * kBlockBytes));
    encoder_.WriteLines(rows, lines_);
    encoder_.line_bytes_.store((lines_.size() - before) / rows.rows, std::memory_order_relaxed);
    // A block that has come this far is likely to be filled, and is spared the copies of growing.
    if (lines_.size() >= kBlockBytes / 16 && lines_.capacity() < 2 * kBlockBytes && !full())
      lines_.Room(2 * kBlockBytes);
  }

  size_t held_bytes() const override { return lines_.size(); }
  bool full() const override { return lines_.size() >= kBlockBytes; }

  EncodedBlock Take() override {
    if (encoder_.is_plain()) return {.bytes = std::move(lines_)};
    EncodedBlock block;
    encoder_.Pack(lines_.view(), block.bytes);
    return block;
  }

 private:
  // Large enough to make system calls rare, and small enough to be still in cache when it is written.
  static constexpr size_t kBlockBytes = size_t{1} << 20;

  const RecordEncoder& encoder_;
  Buffer lines_;
};

RecordEncoder::RecordEncoder(std::string extension, const Options& options)
    : extension_(std::move(extension)), line_end_(LineEnds(options).text()), charset_(CharsetOf(options)) {
  constexpr Compression kChoices[] = {Compression::kNone, Compression::kNone, Compression::kGzip, Compression::kZstd,
                                      Compression::kBzip2};
  compression_ = kChoices[options.Choice(kCompressionOption, {"none", "uncompressed", "gzip", "zstd", "bzip2"})];
}

void RecordEncoder::WriteHeader(Buffer& out) const {
  Buffer plain;
  plain.Append(ByteOrderMarkOf(charset_));
  WriteHeaderLine(plain);
  Pack(plain.view(), out);
}

std::unique_ptr<BlockBuilder> RecordEncoder::NewBuilder() const { return std::make_unique<Builder>(*this); }

void RecordEncoder::Encode(const Chunk& rows, Buffer& out) const {
  if (is_plain()) return WriteLines(rows, out);
  Buffer plain;
  WriteLines(rows, plain);
  Pack(plain.view(), out);
}

void RecordEncoder::Pack(std::string_view text, Buffer& out) const {
  if (text.empty()) return;
  if (charset_.empty()) return Compress(compression_, text, out);
  Compress(compression_, TranscodeFromUtf8(charset_, text).view(), out);
}

void RequireColumnTypes(std::string_view format, const Type& schema, bool (*holds)(const Type&),
                        std::string_view remedy) {
  for (const Field& field : schema.fields()) {
    if (holds(field.type)) continue;
    Fail("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
         fmt::format("the {} format cannot hold the column `{}`, which is {}", format, field.name, field.type.ToSql()),
         remedy);
  }
}

}  // namespace weir
