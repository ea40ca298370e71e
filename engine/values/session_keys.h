#pragma once

#include "engine/core/options.h"

// The keys of a query's `config` that functions, formats and files read from the session.
namespace weir::session_key {

inline constexpr OptionSpec kMapKeyDedupPolicy{"spark.sql.mapKeyDedupPolicy", "EXCEPTION"};
inline constexpr OptionSpec kIgnoreNullFields{"spark.sql.jsonGenerator.ignoreNullFields", "true"};
inline constexpr OptionSpec kCorruptRecordColumn{"spark.sql.columnNameOfCorruptRecord", "_corrupt_record"};
inline constexpr OptionSpec kIgnoreCorruptFiles{"spark.sql.files.ignoreCorruptFiles", "false"};
inline constexpr OptionSpec kIgnoreMissingFiles{"spark.sql.files.ignoreMissingFiles", "false"};
inline constexpr OptionSpec kMaxRecordsPerFile{"spark.sql.files.maxRecordsPerFile", "0"};

}  // namespace weir::session_key
