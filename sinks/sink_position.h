#pragma once

#include "engine/core/options.h"
#include "engine/stream/sink.h"

// For sinks whose table records the newest batch of each of the queries that write to it.
namespace weir {

inline constexpr OptionSpec kAllowMissingTableBatches{
    "allowMissingBatches", "false", "Whether to go on in a table that lacks batches which the checkpoint has done."};

// The same for every run on one checkpoint.
std::string WriterId(const SinkContext& context);
// The same for a query whose checkpoint was deleted, and made again in the same place.
std::string WriterOrigin(const SinkContext& context);

struct TablePosition {
  std::string place;
  BatchId newest = -1;           // Of this WriterId.
  bool has_predecessor = false;  // Whether it holds rows from another with the same WriterOrigin.
};

// Throws SINK_CHECKPOINT_MISMATCH if the sink holds the next batch though the checkpoint would plan it anew, perhaps
// with other rows, which would then be taken for a replay and dropped.
void RequireLoggedIfHeld(const std::string& place, BatchId newest, const SinkContext& context);
// Throws SINK_CHECKPOINT_MISMATCH where going on would repeat or skip rows.
void CheckTablePosition(const TablePosition& table, const SinkContext& context, bool allow_missing_batches);

}  // namespace weir
