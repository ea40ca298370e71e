#include "engine/formats/parquet/options.h"

#include <array>

#include "engine/values/session_keys.h"

namespace weir::parquet {
namespace {

constexpr OptionSpec kMergeSchema{"mergeSchema", "false", "Whether the schema is that of all files, not of the first"};
constexpr OptionSpec kDatetimeRebase{"datetimeRebaseMode", "CORRECTED",
                                     "The calendar of old dates in files that name none: CORRECTED, LEGACY, EXCEPTION"};
constexpr OptionSpec kInt96Rebase{"int96RebaseMode", "CORRECTED", "The same for INT96 timestamps"};

constexpr OptionSpec kCompression{"compression", "snappy", "none, snappy, gzip, zstd, lz4 or lz4_raw",
                                  "parquet.compression"};
constexpr OptionSpec kBlockSize{"parquet.block.size", "32m", "The size at which a row group ends"};
constexpr OptionSpec kPageSize{"parquet.page.size", "1m", "The size, before compression, at which a page ends"};
constexpr OptionSpec kPageRows{"parquet.page.row.count.limit", "20000", "The number of rows at which a page ends"};
constexpr OptionSpec kDictionary{"parquet.enable.dictionary", "true", "Whether to use dictionaries where they pay"};
constexpr OptionSpec kDictionarySize{"parquet.dictionary.page.size", "1m", "The size at which a dictionary is full"};

constexpr OptionSpec kMergeSchemaKey{"spark.sql.parquet.mergeSchema", "false"};
constexpr OptionSpec kDatetimeRebaseKey{"spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED"};
constexpr OptionSpec kInt96RebaseKey{"spark.sql.parquet.int96RebaseModeInRead", "CORRECTED"};
constexpr OptionSpec kBinaryAsStringKey{"spark.sql.parquet.binaryAsString", "false"};
constexpr OptionSpec kInferNtzKey{"spark.sql.parquet.inferTimestampNTZ.enabled", "true"};
constexpr OptionSpec kNanosAsLongKey{"spark.sql.legacy.parquet.nanosAsLong", "false"};
constexpr OptionSpec kCompressionKey{"spark.sql.parquet.compression.codec", "snappy"};
constexpr OptionSpec kTimestampsKey{"spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"};

constexpr int64_t kMaxPageBytes = int64_t{128} << 20;
constexpr int64_t kMaxRowGroupBytes = int64_t{1} << 30;

RebaseMode RebaseModeOf(const Options& options, const OptionSpec& option) {
  return static_cast<RebaseMode>(options.Choice(option, {"CORRECTED", "LEGACY", "EXCEPTION"}));
}

Codec CodecOf(const Options& options, const OptionSpec& option) {
  using enum Codec;
  constexpr std::array kCodecs = {kNone, kNone, kSnappy, kGzip, kZstd, kLz4Hadoop, kLz4Raw};
  return kCodecs[options.Choice(option, {"none", "uncompressed", "snappy", "gzip", "zstd", "lz4", "lz4_raw"})];
}

size_t SizeOf(const Options& options, const OptionSpec& option, int64_t most) {
  const int64_t bytes = *options.Bytes(option);
  if (bytes < 1 || bytes > most) options.Reject(option, fmt::format("from 1 byte to {}m", most >> 20));
  return bytes;
}

}  // namespace

ReadOptions::ReadOptions(const Options& options, const Session& session)
    : merge_schema(OptionOrKey(&Options::Boolean, options, kMergeSchema, session, kMergeSchemaKey)),
      datetime_rebase(OptionOrKey(RebaseModeOf, options, kDatetimeRebase, session, kDatetimeRebaseKey)),
      int96_rebase(OptionOrKey(RebaseModeOf, options, kInt96Rebase, session, kInt96RebaseKey)),
      binary_as_string(session.config.Boolean(kBinaryAsStringKey)),
      infer_ntz(session.config.Boolean(kInferNtzKey)),
      nanos_as_long(session.config.Boolean(kNanosAsLongKey)),
      case_sensitive(session.case_sensitive),
      zone(session.zone) {}

std::span<const OptionSpec> ReadOptions::Specs() {
  static constexpr std::array kSpecs = {kMergeSchema, kDatetimeRebase, kInt96Rebase};
  return kSpecs;
}

WriteOptions::WriteOptions(const Options& options, const Session& session)
    : codec(OptionOrKey(CodecOf, options, kCompression, session, kCompressionKey)),
      timestamps(static_cast<Timestamps>(
          session.config.Choice(kTimestampsKey, {"TIMESTAMP_MICROS", "TIMESTAMP_MILLIS", "INT96"}))),
      row_group_bytes(SizeOf(options, kBlockSize, kMaxRowGroupBytes)),
      page_bytes(SizeOf(options, kPageSize, kMaxPageBytes)),
      page_rows(*options.Integer(kPageRows, 1)),
      dictionary_bytes(options.Boolean(kDictionary) ? SizeOf(options, kDictionarySize, kMaxPageBytes) : 0) {}

std::span<const OptionSpec> WriteOptions::Specs() {
  static constexpr std::array kSpecs = {kCompression, kBlockSize, kPageSize, kPageRows, kDictionary, kDictionarySize};
  return kSpecs;
}

std::span<const OptionSpec> ConfigKeys() {
  static constexpr auto kKeys = std::to_array<OptionSpec>({
      kMergeSchemaKey,
      kDatetimeRebaseKey,
      kInt96RebaseKey,
      kBinaryAsStringKey,
      kInferNtzKey,
      kNanosAsLongKey,
      kCompressionKey,
      kTimestampsKey,
      // These change no result.
      {"spark.sql.parquet.enableVectorizedReader"},
      {"spark.sql.parquet.filterPushdown"},
      {"spark.sql.parquet.int96AsTimestamp"},
      {"spark.sql.parquet.datetimeRebaseModeInWrite"},
      {"spark.sql.parquet.int96RebaseModeInWrite"},
  });
  return kKeys;
}

}  // namespace weir::parquet
