#include "checkpoint/checkpoint.h"

#include "checkpoint/sealed_file.h"
#include "engine/core/error.h"
#include "engine/core/text.h"
#include "engine/core/uuid.h"

namespace weir {
namespace {

constexpr FileKind kMetadata{"metadata", 1};
constexpr FileKind kOffsets{"offsets", 1};
constexpr FileKind kCommits{"commits", 1};

std::string EntryPath(const std::string& log, int64_t batch) { return fmt::format("{}/{}", log, batch); }

template <class Entry>
Entry ReadEntry(FileSystem& files, const std::string& path, const FileKind& kind) {
  return DecodeEntry<Entry>(ReadSealedFile(files, path, kind), path);
}

[[noreturn]] void FailDamaged(const std::string& path, std::string cause) {
  throw Error({.code = "CHECKPOINT_DAMAGED",
               .place = path,
               .cause = std::move(cause),
               .remedy = "restore the checkpoint from a copy, or start a new one with a new output"});
}

std::string DescribeSources(const std::map<std::string, std::string>& formats) {
  std::vector<std::string> parts;
  for (const auto& [name, format] : formats) parts.push_back(fmt::format("`{}` ({})", name, format));
  return JoinText(parts, ", ");
}

void RequireShape(const OffsetEntry& logged, const QueryShape& shape, const std::string& folder) {
  const auto refuse = [&](std::string cause) {
    throw Error({.code = "CHECKPOINT_MISMATCH",
                 .place = folder,
                 .cause = std::move(cause),
                 .remedy = "change the query back, or start it afresh with a new checkpoint and a new output"});
  };
  std::map<std::string, std::string> formats;
  for (const auto& [name, range] : logged.sources) formats[name] = range.format;
  if (formats != shape.source_formats) {
    refuse(fmt::format("the checkpoint is of a query that reads {}, but this one reads {}", DescribeSources(formats),
                       DescribeSources(shape.source_formats)));
  }
  if (logged.output_mode != shape.output_mode) {
    refuse(fmt::format("the checkpoint is of a query in {} mode, but this one is in {} mode", logged.output_mode,
                       shape.output_mode));
  }
}

}  // namespace

Checkpoint::Checkpoint(FileSystem& files, std::string folder, const QueryShape& shape, int64_t batches_to_retain)
    : files_(files),
      folder_(std::move(folder)),
      offsets_(folder_ + "/offsets"),
      commits_(folder_ + "/commits"),
      batches_to_retain_(batches_to_retain) {
  files_.MakeFolders(folder_);
  lock_ = files_.TryLock(folder_ + "/lock");
  if (!lock_) {
    throw Error({.code = "CHECKPOINT_IN_USE",
                 .place = folder_,
                 .cause = "another running query holds this checkpoint",
                 .remedy = "stop that query, or give this one a checkpoint of its own"});
  }

  const std::vector<int64_t> logged = ListNumberedFiles(files_, offsets_);
  const std::vector<int64_t> committed = ListNumberedFiles(files_, commits_);
  if (!committed.empty() && (logged.empty() || committed.back() > logged.back())) {
    FailDamaged(EntryPath(offsets_, committed.back()), "the file is missing, though its batch is committed");
  }
  LoadIdentity(!logged.empty());
  if (!logged.empty()) {
    oldest_batch_ = logged.front();
    LoadNewestBatch(logged.back(), !committed.empty() && committed.back() == logged.back());
    RequireShape(*newest_batch_, shape, folder_);
  }
  // The last run may have died before it had synced an entry, which the batch's output must never outlast. Or it
  // withdrew one, which must not come back once the sources have forgotten its batch.
  if (files_.Stat(offsets_)) files_.SyncFolder(offsets_);
  files_.MakeFolders(offsets_);
  files_.MakeFolders(commits_);
  for (const std::string& written : {folder_, offsets_, commits_}) RemoveUnsealedFiles(files_, written);
  // A loss of power may bring back the old entries of one log alone.
  for (const int64_t batch : committed) {
    if (batch < oldest_batch_) files_.Remove(EntryPath(commits_, batch));
  }
}

void Checkpoint::LoadIdentity(bool has_batches) {
  const std::string path = folder_ + "/metadata";
  if (files_.Stat(path)) {
    query_id_ = ReadEntry<QueryMetadata>(files_, path, kMetadata).id;
    return;
  }
  if (has_batches) FailDamaged(path, "the file is missing, though batches are logged");
  query_id_ = RandomUuid();
  WriteSealedFile(files_, path, kMetadata, EncodeEntry(QueryMetadata{query_id_}), IfExists::kFail);
}

void Checkpoint::LoadNewestBatch(int64_t batch, bool has_commit) {
  const std::string path = EntryPath(offsets_, batch);
  newest_batch_ = ReadEntry<OffsetEntry>(files_, path, kOffsets);
  if (newest_batch_->batch != batch) FailDamaged(path, fmt::format("the file is of batch {}", newest_batch_->batch));
  last_commit_ = newest_batch_->previous_commit;
  has_open_batch_ = true;
  if (!has_commit) return;
  try {
    last_commit_ = ReadEntry<CommitEntry>(files_, EntryPath(commits_, batch), kCommits);
    has_open_batch_ = false;
  } catch (const Error& error) {
    if (error.code() != "CHECKPOINT_DAMAGED") throw;
    files_.Remove(EntryPath(commits_, batch));  // Running the batch again writes it again.
  }
}

bool Checkpoint::RequireFit(FileSystem& files, const std::string& folder, const QueryShape& shape) {
  const std::vector<int64_t> committed = ListNumberedFiles(files, folder + "/commits");
  if (committed.empty()) return false;
  RequireShape(ReadEntry<OffsetEntry>(files, EntryPath(folder + "/offsets", committed.back()), kOffsets), shape,
               folder);
  return true;
}

void Checkpoint::LogBatch(OffsetEntry entry) {
  Require(!has_open_batch_ && entry.batch == next_batch(), "batches are logged in order");
  entry.previous_commit = last_commit_;
  WriteSealedFile(files_, EntryPath(offsets_, entry.batch), kOffsets, EncodeEntry(entry), IfExists::kFail);
  newest_batch_ = std::move(entry);
  has_open_batch_ = true;
}

std::function<void()> Checkpoint::CommitBatch(CommitEntry entry) {
  Require(has_open_batch_, "only a logged batch is committed");
  last_commit_ = std::move(entry);
  has_open_batch_ = false;
  return [this, batch = newest_batch_->batch, text = EncodeEntry(last_commit_)] {
    WriteSealedFile(files_, EntryPath(commits_, batch), kCommits, text, IfExists::kFail);
    RemoveEntriesLongBefore(batch);
  };
}

void Checkpoint::WithdrawBatch() {
  Require(has_open_batch_, "only an open batch is withdrawn");
  files_.Remove(EntryPath(offsets_, newest_batch_->batch));
}

void Checkpoint::RemoveEntriesLongBefore(int64_t batch) {
  for (; batch - oldest_batch_ >= batches_to_retain_; ++oldest_batch_) {
    files_.Remove(EntryPath(commits_, oldest_batch_));
    files_.Remove(EntryPath(offsets_, oldest_batch_));
  }
}

}  // namespace weir
