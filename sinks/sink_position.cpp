#include "sinks/sink_position.h"

#include "engine/core/row_codec.h"
#include "engine/io/path.h"

namespace weir {

std::string WriterId(const SinkContext& context) { return JoinPath(context.query_id, context.role); }

std::string WriterOrigin(const SinkContext& context) {
  return fmt::format("{:016x}", HashBytes(context.run.query_name + '\n' + context.folder));
}

void RequireLoggedIfHeld(const std::string& place, BatchId newest, const SinkContext& context) {
  if (newest != context.next_batch || context.replays) return;
  // A side output numbers its batches itself.
  const std::string entry = context.role.empty() ? fmt::format("`offsets/{}`", newest) : "in `offsets`";
  throw Error(
      {.code = "SINK_CHECKPOINT_MISMATCH",
       .place = place,
       .cause = fmt::format("the sink holds output up to batch {}, but the checkpoint lacks that batch's entry {}",
                            newest, entry),
       .remedy = "restore it or the newer checkpoint, or remove both the checkpoint and the output to start again"});
}

void CheckTablePosition(const TablePosition& table, const SinkContext& context, bool allow_missing_batches) {
  const auto refuse = [&](std::string cause, std::string remedy) {
    throw Error({.code = "SINK_CHECKPOINT_MISMATCH",
                 .place = table.place,
                 .cause = std::move(cause),
                 .remedy = std::move(remedy)});
  };
  if (table.newest < 0 && table.has_predecessor) {
    refuse("the table holds rows that this query wrote from a checkpoint which is gone, so they would be repeated",
           "restore the checkpoint; or remove the table, to write everything again; or give `checkpoint` a new path, "
           "to add to the rows that are there");
  }
  RequireLoggedIfHeld(table.place, table.newest, context);
  if (table.newest > context.next_batch) {
    refuse(fmt::format("the table holds output up to batch {}, but the checkpoint would go on with batch {}",
                       table.newest, context.next_batch),
           "restore the newer checkpoint, or remove both the checkpoint and the table to start again");
  }
  if (table.newest < context.next_batch - 1 && !allow_missing_batches) {
    refuse(fmt::format("the checkpoint has done the batches up to {}, but the table holds {}", context.next_batch - 1,
                       table.newest < 0 ? "none of them" : fmt::format("only those up to {}", table.newest)),
           "restore the table; or remove the checkpoint too, to write everything again; or set the sink's option "
           "`allowMissingBatches: true` to go on without the earlier rows");
  }
}

}  // namespace weir
