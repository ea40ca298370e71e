#include "engine/formats/avro/file_encoder.h"

#include <random>

#include "engine/formats/avro/container.h"
#include "engine/formats/avro/sql_types.h"
#include "engine/formats/avro/value_writer.h"
#include "engine/values/session_keys.h"

namespace weir {
namespace {

constexpr OptionSpec kCompression{"compression", "snappy", "uncompressed, snappy, deflate, bzip2, xz or zstandard"};
constexpr OptionSpec kDefaultCompression{"spark.sql.avro.compression.codec", kCompression.default_value};
constexpr size_t kBlockBytes = size_t{128} << 10;

const AvroCodec& CodecOption(const Options& options, const Session& session) {
  const std::initializer_list<std::string_view> choices = {"uncompressed", "none", "snappy",   "deflate",
                                                           "bzip2",        "xz",   "zstandard"};
  const size_t choice = OptionOrKey(&Options::Choice, options, kCompression, session, kDefaultCompression, choices);
  return *FindAvroCodec(choice < 2 ? "null" : choices.begin()[choice]);
}

class AvroEncoder final : public FileEncoder {
 public:
  AvroEncoder(const Type& schema, const AvroSettings& settings, const AvroCodec& codec)
      : schema_(schema), writer_(schema, AvroSchemaFor(schema, {.itself = true}, settings), settings) {
    header_.metadata = {{"avro.schema", writer_.schema().text()}, {"avro.codec", std::string(codec.name)}};
    header_.codec = codec.codec;
    // Readers look for it among the records, so no row may be able to foresee it.
    std::random_device random;
    while (header_.sync.size() < AvroHeader::kSyncBytes) header_.sync += static_cast<char>(random());
  }

  std::string extension() const override { return ".avro"; }
  void WriteHeader(Buffer& out) const override { header_.Write(out); }
  std::unique_ptr<BlockBuilder> NewBuilder() const override { return std::make_unique<Builder>(*this); }

 private:
  // What it gives may be several of Avro's blocks.
  class Builder final : public BlockBuilder {
   public:
    explicit Builder(const AvroEncoder& encoder) : encoder_(encoder) {}

    void Add(const Chunk& rows) override {
      const ColumnPtr records = Column::MakeStruct(encoder_.schema_, rows.columns, rows.rows);
      for (size_t row = 0; row < rows.rows; ++row) {
        if (records_.size() >= 2 * kBlockBytes) Seal();
        encoder_.writer_.Write(*records, row, records_);
        ++count_;
      }
    }
    size_t held_bytes() const override { return records_.capacity() + sealed_.capacity(); }
    bool full() const override { return !sealed_.empty() || records_.size() >= kBlockBytes; }
    EncodedBlock Take() override {
      Seal();
      return {.bytes = std::move(sealed_)};
    }

   private:
    void Seal() {
      WriteAvroBlock(encoder_.header_, std::exchange(count_, 0), records_.view(), sealed_);
      records_.Clear();
    }

    const AvroEncoder& encoder_;
    Buffer records_;
    size_t count_ = 0;
    Buffer sealed_;
  };

  Type schema_;
  AvroValueWriter writer_;
  AvroHeader header_;
};

}  // namespace

std::span<const OptionSpec> AvroFileWriteOptions() {
  static const std::vector<OptionSpec> kOptions = [] {
    std::vector<OptionSpec> options = AvroWriteOptions();
    options.push_back(kCompression);
    return options;
  }();
  return kOptions;
}

std::unique_ptr<FileEncoder> MakeAvroEncoder(const Type& schema, const Options& options, const Session& session) {
  return std::make_unique<AvroEncoder>(schema, AvroSettings(options, session), CodecOption(options, session));
}

}  // namespace weir
