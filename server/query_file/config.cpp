#include "server/query_file/config.h"

#include <algorithm>
#include <array>

#include "engine/core/text.h"
#include "engine/formats/parquet/options.h"
#include "engine/io/remote/storage_settings.h"
#include "engine/operators/memory_limit.h"
#include "engine/sql/options.h"
#include "engine/values/session_keys.h"

namespace weir {
namespace {

constexpr OptionSpec kTimeZone{"spark.sql.session.timeZone", "UTC"};
constexpr OptionSpec kCaseSensitive{"spark.sql.caseSensitive", "false"};
constexpr OptionSpec kAnsi{"spark.sql.ansi.enabled", "true"};
constexpr OptionSpec kWatermarkPolicy{"spark.sql.streaming.multipleWatermarkPolicy", "min"};
constexpr OptionSpec kBatchesToRetain{"spark.sql.streaming.minBatchesToRetain", "100"};
constexpr OptionSpec kNoDataBatches{"spark.sql.streaming.noDataMicroBatches.enabled", "true"};

constexpr std::array kKnown = {kTimeZone,
                               kCaseSensitive,
                               kAnsi,
                               kWatermarkPolicy,
                               kBatchesToRetain,
                               kNoDataBatches,
                               session_key::kIgnoreNullFields,
                               session_key::kCorruptRecordColumn,
                               session_key::kMapKeyDedupPolicy,
                               session_key::kIgnoreCorruptFiles,
                               session_key::kIgnoreMissingFiles,
                               session_key::kMaxRecordsPerFile,
                               kRecursionLevelLimit,
                               kRecursionRowLimit,
                               kMaxQueryMemory};

// The starts of keys that size and tune a Spark cluster, and change no result.
constexpr auto kIgnored = std::to_array<std::string_view>({
    "spark.app.",
    "spark.cleaner.",
    "spark.cores.",
    "spark.default.parallelism",
    "spark.delta.logstore.",
    "spark.driver.",
    "spark.dynamicallocation.",
    "spark.eventlog.",
    "spark.executor.",
    "spark.jars",
    "spark.kryo",
    "spark.kubernetes.",
    "spark.local.dir",
    "spark.locality.",
    "spark.log.",
    "spark.master",
    "spark.memory.",
    "spark.metrics.",
    "spark.network.",
    "spark.rpc.",
    "spark.scheduler.",
    "spark.serializer",
    "spark.shuffle.",
    "spark.speculation",
    "spark.sql.adaptive.",
    "spark.sql.autobroadcastjointhreshold",
    "spark.sql.broadcasttimeout",
    "spark.sql.cbo.",
    "spark.sql.codegen.",
    "spark.sql.execution.",
    "spark.sql.files.maxpartitionbytes",
    "spark.sql.parquet.output.committer.class",
    "spark.sql.shuffle.partitions",
    "spark.sql.sources.commitprotocolclass",
    "spark.sql.streaming.checkpointfilemanagerclass",
    "spark.sql.streaming.forcedeletetempcheckpointlocation",
    "spark.sql.streaming.metricsenabled",
    "spark.sql.streaming.pollingdelay",
    "spark.sql.streaming.statestore.",
    "spark.sql.streaming.ui.",
    "spark.sql.warehouse.dir",
    "spark.streaming.",
    "spark.submit.",
    "spark.task.",
    "spark.ui.",
    "spark.yarn.",
});

bool IsIgnored(std::string_view key) {
  const std::string folded = AsciiLower(key);
  return std::ranges::any_of(kIgnored, [&](std::string_view start) { return folded.starts_with(start); });
}

TimeZone ReadZone(const Options& config) {
  try {
    return TimeZone::Named(config.Text(kTimeZone));
  } catch (Error& error) {
    error.Locate(config.Find(kTimeZone)->value_location);
    throw;
  }
}

}  // namespace

void ApplyConfig(Options config, QueryFile& file) {
  Options meant;
  for (const Options::Entry& entry : config.entries()) {
    const StorageKey storage = ClassifyStorageKey(entry);
    if (storage == StorageKey::kIgnored || IsIgnored(entry.name)) {
      file.notes.push_back(fmt::format("`{}` means nothing to weir, and is ignored", entry.name));
    } else if (storage == StorageKey::kNone) {
      meant.Add(entry);
    }
  }
  std::vector<OptionSpec> known(kKnown.begin(), kKnown.end());
  std::ranges::copy(parquet::ConfigKeys(), std::back_inserter(known));
  meant.RejectUnknown(known);
  if (!config.Boolean(kAnsi)) config.Reject(kAnsi, "true; try_cast, try_divide and the like give null for an error");

  QueryMemoryLimit(config);  // For its refusal of a bad value.
  file.stream.watermark_policy = static_cast<WatermarkPolicy>(config.Choice(kWatermarkPolicy, {"min", "max"}));
  file.stream.batches_to_retain = *config.Integer(kBatchesToRetain, 1);
  file.stream.no_data_batches = config.Boolean(kNoDataBatches);
  if (config.Has(kTimeZone)) file.session.zone = ReadZone(config);
  file.session.case_sensitive = config.Boolean(kCaseSensitive);
  file.session.config = std::move(config);
}

}  // namespace weir
