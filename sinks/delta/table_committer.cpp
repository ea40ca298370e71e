#include "sinks/delta/table_committer.h"

#include <algorithm>

#include "engine/core/clock.h"
#include "engine/values/number_text.h"

namespace weir::delta {
namespace {

// A checkpoint costs a pass over all files and the log, so a large table has them further apart.
int64_t UsualCheckpointInterval(const Snapshot& snapshot) {
  constexpr int64_t kEntriesPerCommit = 50;
  return std::clamp<int64_t>(std::max<int64_t>(snapshot.checkpoint_rows, snapshot.version) / kEntriesPerCommit, 10,
                             1000);
}

// The protocol wants six digits of a second, and an instant in UTC, in which the text already is.
std::string TimestampText(std::string text, const Type& type) {
  if (const size_t point = text.find('.'); point != std::string::npos) text.resize(point + 7, '0');
  if (type.Is(TypeId::kTimestampNtz)) return text;
  std::ranges::replace(text, ' ', 'T');
  return text + 'Z';
}

}  // namespace

TableCommitter::TableCommitter(FileSystem& files, const TableRequest& request, const SinkContext& context,
                               bool allow_missing_batches)
    : request_(request),
      log_(files, request.place),
      snapshot_(log_.Load(Snapshot::Detail::kNoFiles)),
      layout_(request, snapshot_) {
  if (context.query_id.empty()) return;
  application_ = WriterId(context);
  origin_ = "weir-origin-" + WriterOrigin(context);
  newest_at_start_ = snapshot_.TransactionVersion(application_).value_or(-1);
  CheckTablePosition({request.place, newest_at_start_, snapshot_.transactions.contains(origin_)}, context,
                     allow_missing_batches);
  if (newest_at_start_ == context.next_batch) log_.Sync();  // Its replay writes nothing.
}

// A lost race means that another writer has got on, so the attempts need no limit.
void TableCommitter::Commit(BatchId id, std::span<const StagedFile> files) {
  const int64_t millis = SystemClock().NowMicros() / kMicrosPerMilli;
  const std::string additions = AddActions(files, millis);
  do {
    log_.Update(snapshot_);
  } while (!log_.TryCommit(snapshot_.version + 1, LeadingActions(id, millis) + additions));
  CheckpointIfDue(snapshot_.version + 1);
}

// Throws if what others have committed since the start conflicts with this batch.
std::string TableCommitter::LeadingActions(BatchId id, int64_t millis) const {
  const TableLayout now(request_, snapshot_);
  if (!now.Matches(layout_)) {
    throw Error({.code = "DELTA_METADATA_CHANGED",
                 .place = request_.place,
                 .cause = "another writer changed the table's columns while the query ran",
                 .remedy = "start the query again",
                 .transient = true});
  }
  std::string actions = CommitInfoAction(!application_.empty(), id, millis) + now.actions;
  if (application_.empty()) return actions;
  if (snapshot_.TransactionVersion(application_) >= id) {
    throw Error({.code = "CONCURRENT_STREAM_LOG_UPDATE",
                 .place = request_.place,
                 .cause = fmt::format("another run of this query has written batch {}", id),
                 .remedy = "run one at a time, and give a different query a checkpoint of its own rather than a copy"});
  }
  actions += TransactionAction(application_, id, millis);
  return snapshot_.transactions.contains(origin_) ? actions : actions + TransactionAction(origin_, 0, millis);
}

std::string TableCommitter::AddActions(std::span<const StagedFile> files, int64_t millis) const {
  std::string actions;
  for (const StagedFile& staged : files) {
    DataFile file{.path = staged.final_path, .size = staged.size, .millis = millis};
    for (const std::string& column : layout_.partition_columns) {
      std::optional<std::string> text = staged.partition_values[file.partition_values.size()];
      const Type& type = layout_.schema.fields()[*layout_.schema.FindField(column)].type;
      if (text && type.IsTimestamp()) text = TimestampText(*text, type);
      file.partition_values.push_back({column, std::move(text)});
    }
    actions += AddAction(file, staged.rows);
  }
  return actions;
}

void TableCommitter::CheckpointIfDue(int64_t version) {
  const Metadata& metadata = snapshot_.metadata;
  // Such a table wants statistics in its checkpoints in a form that only its other writers make.
  if (metadata.Property("delta.checkpoint.writeStatsAsStruct") == "true" ||
      metadata.Property("delta.checkpoint.writeStatsAsJson") == "false") {
    return;
  }
  const int64_t interval =
      ParseInteger(metadata.Property("delta.checkpointInterval")).value_or(UsualCheckpointInterval(snapshot_));
  if (version - snapshot_.checkpoint_version < interval) return;
  snapshot_.checkpoint_rows = log_.WriteCheckpoint(version);
  snapshot_.checkpoint_version = version;
}

}  // namespace weir::delta
