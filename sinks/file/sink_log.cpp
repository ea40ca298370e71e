#include "sinks/file/sink_log.h"

#include <charconv>

#include "checkpoint/sealed_file.h"
#include "engine/core/error.h"
#include "engine/io/path.h"
#include "sinks/shared_sink.h"

namespace weir {
namespace {

constexpr FileKind kEntryKind{"file-sink", 1};
constexpr std::string_view kLockName = ".lock";

}  // namespace

SinkLog::SinkLog(FileSystem& files, ThreadPool& syncers, std::string output_folder, std::string query_id,
                 std::optional<int64_t> retention)
    : files_(files),
      syncers_(syncers),
      output_folder_(std::move(output_folder)),
      log_folder_(JoinPath(output_folder_, kFolderName)),
      query_id_(std::move(query_id)),
      spark_log_(files, syncers, output_folder_, retention) {
  files_.MakeFolders(log_folder_);
  lock_ = files_.TryLock(JoinPath(log_folder_, kLockName));
  if (lock_ == nullptr) {
    throw Error({.code = "CONCURRENT_STREAM_LOG_UPDATE",
                 .place = output_folder_,
                 .cause = "another running query writes to this folder",
                 .remedy = "stop it, or give this query another `path`"});
  }
  ReadNewestEntry();
  if (number_ < 0 && !ListSparkLog(files_, JoinPath(output_folder_, kSparkLogFolder)).empty()) {
    Refuse(fmt::format("the folder has a `{}` log from Spark or from another query", kSparkLogFolder),
           "choose another `path`, or remove the output folder to start again");
  }
}

void SinkLog::CheckPosition(BatchId next_batch, bool allow_missing_batches) const {
  const BatchId newest = newest_batch_;
  if (newest > next_batch) {
    Refuse(fmt::format("the folder holds output up to batch {}, but the checkpoint would go on with batch {}", newest,
                       next_batch),
           "restore the newer checkpoint, or remove both the checkpoint and the output folder to start again");
  }
  if (newest < next_batch - 1 && !allow_missing_batches) {
    Refuse(fmt::format("the checkpoint has done the batches up to {}, but the output folder holds {}", next_batch - 1,
                       newest < 0 ? "none of them" : fmt::format("only those up to {}", newest)),
           "restore the output folder; or remove the checkpoint too, to write everything again; or set the sink's "
           "option `allowMissingBatches: true` to go on without the earlier rows");
  }
}

void SinkLog::Recover(bool allow_missing_batches) {
  std::vector<StagedFile> staged = ReadNewestEntry();
  // Its writer may have died before the entry was durable, as it must be before anything is done on its word.
  if (number_ >= 0) files_.SyncFolder(log_folder_);
  spark_log_.Load();
  // Spark refuses a log with a gap, so the last file, which is its entry, goes only where it fits.
  if (!staged.empty() && spark_log_.entries() < spark_entries_ - 1) staged.pop_back();
  Publish(files_, syncers_, output_folder_, staged);
  spark_log_.Load();
  if (spark_log_.entries() < spark_entries_ && !allow_missing_batches) {
    Refuse(fmt::format("the folder's `{}` log has lost entries, so its readers would miss files", kSparkLogFolder),
           "restore it; or set the sink's option `allowMissingBatches: true` to go on with a log that lacks them");
  }
  FindLeftovers();
  // A dead writer's last request may still reach a remote store, until an entry of ours has taken that name. And the
  // tasks of a cluster may have staged the files of that entry already.
  if (!IsRemotePath(log_folder_) && dynamic_cast<LapsingLock*>(lock_.get()) == nullptr) RemoveLeftovers();
}

void SinkLog::CommitFiles(BatchId id, std::vector<StagedFile> files) {
  if (!files.empty()) StageSparkEntry(files);
  Commit(id, files, {next_piece(), next_piece()});
  if (!files.empty()) spark_log_.CountPublishedEntry();
}

void SinkLog::CommitHeld(BatchId id, uint64_t pieces_end) {
  Commit(id, {}, {held_.first == held_.end ? next_piece() : held_.first, pieces_end});
}

// Also makes the staged names durable, since recovery takes a missing one to have been published.
void SinkLog::StageSparkEntry(std::vector<StagedFile>& files) {
  const StagedFile entry = spark_log_.NextEntry(kFolderName);
  const std::unique_ptr<WritableFile> out =
      files_.CreateStaged(JoinPath(output_folder_, entry.staged_path), JoinPath(output_folder_, entry.final_path));
  spark_log_.WriteNextEntry(files, *out);
  syncers_.ParallelFor(2, [&](size_t step, size_t /*worker*/) {
    if (step == 0) out->Close();
    if (step == 1) files_.SyncFolder(log_folder_);
  });
  files.push_back(entry);
}

void SinkLog::Commit(BatchId id, std::span<const StagedFile> files, PieceRange held) {
  spark_entries_ = spark_log_.entries() + (files.empty() ? 0 : 1);
  Buffer entry;
  entry.AppendSized(query_id_);
  entry.AppendVarint(id);
  entry.AppendVarint(spark_entries_);
  entry.AppendVarint(held.first);
  entry.AppendVarint(held.end);
  for (const StagedFile& file : files) {
    entry.AppendSized(file.staged_path);
    entry.AppendSized(file.final_path);
  }
  WriteSealedFile(files_, EntryPath(number_ + 1), kEntryKind, entry.view(), IfExists::kFail);

  std::vector<std::string> outdated;
  if (number_ >= 0) outdated.push_back(EntryPath(number_));
  for (uint64_t piece = held_.first; piece < std::min(held_.end, held.first); ++piece) {
    outdated.push_back(PiecePath(log_folder_, piece));
  }
  // Side by side, as freeing a file's blocks can take as long as a sync.
  syncers_.ParallelFor(1 + outdated.size(), [&](size_t step, size_t /*worker*/) {
    if (step == 0) return Publish(files_, syncers_, output_folder_, files);
    files_.Remove(outdated[step - 1]);
  });
  ++number_;
  newest_batch_ = id;
  held_ = held;
  RemoveLeftovers();
}

std::string SinkLog::EntryPath(int64_t number) const { return JoinPath(log_folder_, std::to_string(number)); }

std::vector<StagedFile> SinkLog::ReadNewestEntry() {
  const std::vector<int64_t> numbers = ListNumberedFiles(files_, log_folder_);
  if (numbers.empty()) return {};
  number_ = numbers.back();
  const std::string payload = ReadSealedFile(files_, EntryPath(number_), kEntryKind);
  ByteReader entry(payload);
  if (entry.ReadSized() != query_id_) {
    Refuse("the folder holds the output of another checkpoint, or of one that has been deleted",
           "restore that checkpoint to go on from it; or remove the output folder, or choose another `path`, to start "
           "again");
  }
  newest_batch_ = static_cast<BatchId>(entry.ReadVarint());
  spark_entries_ = static_cast<int64_t>(entry.ReadVarint());
  held_ = {entry.ReadVarint(), entry.ReadVarint()};
  std::vector<StagedFile> staged;
  while (!entry.AtEnd()) staged.push_back({std::string(entry.ReadSized()), std::string(entry.ReadSized())});
  return staged;
}

void SinkLog::FindLeftovers() {
  leftovers_.clear();
  for (const FileInfo& file : files_.List(log_folder_)) {
    const std::string path = JoinPath(log_folder_, file.name);
    uint64_t number = 0;
    std::from_chars(file.name.data(), file.name.data() + file.name.size(), number);
    const bool is_piece = path == PiecePath(log_folder_, number);
    if (is_piece) first_free_piece_ = std::max(first_free_piece_, number + 1);
    const bool is_held = is_piece && number >= held_.first && number < held_.end;
    const bool is_new_entry = file.name == std::to_string(number) && std::cmp_greater_equal(number, number_);
    if (!is_held && !is_new_entry && !file.name.starts_with(kLockName)) leftovers_.push_back(path);
  }
}

void SinkLog::RemoveLeftovers() {
  for (const std::string& path : std::exchange(leftovers_, {})) {
    path.ends_with(kStagedSuffix) ? files_.DiscardStaged(path) : files_.Remove(path);
  }
}

void SinkLog::Refuse(std::string cause, std::string remedy) const {
  throw Error({.code = "SINK_CHECKPOINT_MISMATCH",
               .place = output_folder_,
               .cause = std::move(cause),
               .remedy = std::move(remedy)});
}

}  // namespace weir
