#pragma once

#include <functional>

#include "engine/values/session.h"

// The keys of a query's `config` that functions, formats and files read from the session.
namespace weir::session_key {

inline constexpr OptionSpec kMapKeyDedupPolicy{"spark.sql.mapKeyDedupPolicy", "EXCEPTION"};
inline constexpr OptionSpec kIgnoreNullFields{"spark.sql.jsonGenerator.ignoreNullFields", "true"};
inline constexpr OptionSpec kCorruptRecordColumn{"spark.sql.columnNameOfCorruptRecord", "_corrupt_record"};
inline constexpr OptionSpec kIgnoreCorruptFiles{"spark.sql.files.ignoreCorruptFiles", "false"};
inline constexpr OptionSpec kIgnoreMissingFiles{"spark.sql.files.ignoreMissingFiles", "false"};
inline constexpr OptionSpec kMaxRecordsPerFile{"spark.sql.files.maxRecordsPerFile", "0"};

}  // namespace weir::session_key

namespace weir {

// `read`s an option of a format or connector. One that is not given has the value of the session's `key`.
template <typename Read, typename... Bounds>
auto OptionOrKey(Read read, const Options& options, const OptionSpec& option, const Session& session,
                 const OptionSpec& key, Bounds... bounds) {
  return options.Has(option) ? std::invoke(read, options, option, bounds...)
                             : std::invoke(read, session.config, key, bounds...);
}

}  // namespace weir
