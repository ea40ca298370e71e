#include <algorithm>
#include <charconv>
#include <set>

#include "checkpoint/checkpoint.h"
#include "cluster/journal.h"
#include "engine/io/path.h"
#include "server/checkpoints/stored_checkpoint.h"
#include "sources/statestore/stored_state.h"
#include "state/changelog.h"

namespace weir {
namespace {

[[noreturn]] void Refuse(std::string code, const std::string& folder, std::string cause, std::string remedy) {
  throw Error({.code = std::move(code), .place = folder, .cause = std::move(cause), .remedy = std::move(remedy)});
}

// Every sink refuses a checkpoint that is behind it, so batches are never numbered again. Instead the next batch is
// logged as an empty one that stands where the target ended, and the versions of state up to it change nothing.
class Rewind {
 public:
  Rewind(FileSystem& files, const std::string& folder, int64_t target)
      : checkpoint_(files, folder), target_(target), next_(checkpoint_.next_batch()) {
    if (checkpoint_.IsClusters()) {
      Refuse("UNSUPPORTED_IN_CLUSTER", folder, "this checkpoint is a cluster's",
             "stop the workers, and carry it back by running the query once without `cluster`");
    }
    if (!checkpoint_.IsCommitted(target)) {
      RefuseTarget("it is not committed, or no longer kept", "`weir checkpoint inspect` lists the batches");
    }
    newest_ = checkpoint_.Offsets(checkpoint_.logged.back());
    entry_ = checkpoint_.Offsets(target);
    entry_.previous_commit = checkpoint_.Commit(target);
    entry_.previous_commit.side_outputs =
        (is_open() ? newest_.previous_commit : checkpoint_.Commit(newest_.batch)).side_outputs;
    entry_.batch = next_;
    entry_.models.clear();  // The copies of those versions may be gone.
    entry_.late_watermark = entry_.watermark;
    for (auto& [name, range] : entry_.sources) range.start = range.end;
    RequireInput();
    if (checkpoint_.HasState()) description_ = StoredState(files, state_folder(), target + 1).description();
  }

  bool changes_nothing() const { return newest_.batch == target_; }

  std::string Consequences() const {
    std::string text = fmt::format("The next run starts from what batch {} left, and reads again:\n", target_);
    for (const auto& [name, range] : entry_.sources) {
      const std::string& end = newest_.sources.at(name).end;
      text += fmt::format("  {}: {}\n", name, end == range.end ? "nothing" : fmt::format("{} to {}", range.end, end));
    }
    if (target_ + 1 < next_) {
      text += fmt::format("The sink keeps what it has, so it will see the output of {} twice.\n",
                          target_ + 2 == next_ ? fmt::format("batch {}", target_ + 1)
                                               : fmt::format("batches {} to {}", target_ + 1, next_ - 1));
    }
    if (is_open())
      text += fmt::format("If batch {} reached the sink before the query ended, it will see that twice.\n", next_);
    return text + fmt::format("Batches go on from number {}, which is empty.\n", next_);
  }

  // While the first changelog is missing, the query refuses to start, and the rewind can be done again.
  void Apply() const {
    FileSystem& files = checkpoint_.files;
    const bool changes_state = !description_.empty() && target_ + 1 < next_;
    if (changes_state) {
      RemoveLaterState(".snapshot");
      files.Remove(ChangelogPath(state_folder(), target_ + 2));
      files.SyncFolder(state_folder());
      RemoveLaterState("");
    }
    checkpoint_.ReplaceOffsets(entry_);
    for (int64_t batch = next_ - 1; batch > target_; --batch) files.Remove(checkpoint_.CommitPath(batch));
    files.SyncFolder(ParentFolder(checkpoint_.CommitPath(target_)));
    for (int64_t batch = next_ - 1; batch > target_; --batch) files.Remove(checkpoint_.OffsetsPath(batch));
    for (int64_t version = next_; changes_state && version > target_ + 1; --version) {
      ChangelogWriter(files, "", description_, SIZE_MAX).Store(ChangelogPath(state_folder(), version));
    }
  }

 private:
  bool is_open() const { return newest_.batch == next_; }
  std::string state_folder() const { return Checkpoint::StateFolder(checkpoint_.folder); }

  [[noreturn]] void RefuseTarget(std::string_view why, std::string remedy) const {
    Refuse("CANNOT_REWIND", checkpoint_.folder, fmt::format("cannot go back to batch {}: {}", target_, why),
           std::move(remedy));
  }

  void RequireInput() const {
    for (const auto& [name, range] : newest_.sources) {
      if (range.format == "socket" && range.start != entry_.sources.at(name).end) {
        RefuseTarget(fmt::format("the socket `{}` will not send its lines again", name), "");
      }
      // Those sinks number their own batches, and only they know whether they hold one more.
      if (is_open() && !range.empty() && !entry_.previous_commit.side_outputs.empty()) {
        RefuseTarget(fmt::format("batch {} is open, and may have written late rows or bad records", next_),
                     "run the query until it has committed that batch, and stop it");
      }
    }
    try {
      RequireSourceLogs(checkpoint_, entry_);
    } catch (const Error& error) {
      if (error.code() != "CHECKPOINT_DAMAGED") throw;
      RefuseTarget(fmt::format("a source's log does not go back so far, at {}", error.details().place),
                   "choose a later batch");
    }
  }

  void RemoveLaterState(std::string_view ending) const {
    for (const FileInfo& file : checkpoint_.files.List(state_folder())) {
      int64_t version = 0;
      std::from_chars(file.name.data(), file.name.data() + file.name.size(), version);
      if (version > target_ + 1 && file.name.ends_with(ending))
        checkpoint_.files.Remove(JoinPath(state_folder(), file.name));
    }
    checkpoint_.files.SyncFolder(state_folder());
  }

  StoredCheckpoint checkpoint_;
  int64_t target_;
  int64_t next_;
  OffsetEntry newest_;
  OffsetEntry entry_;
  std::string description_;  // Of the state, if there is any.
};

// Beside a running query, the logs are copied first: all that they rely on is there by then, and what comes later is
// discarded by a recovery. What the query removes meanwhile shows when the copy is verified.
class Copy {
 public:
  Copy(FileSystem& files, const std::string& folder, const std::string& destination)
      : source_(files, folder), destination_(destination) {}

  // Returns false if the query has overtaken it.
  bool Run() {
    for (auto batch = source_.logged.rbegin(); batch != source_.logged.rend(); ++batch) {
      if (!CopyFile(fmt::format("offsets/{}", *batch))) {
        if (batch == source_.logged.rbegin()) return false;
        break;
      }
      if (source_.IsCommitted(*batch)) CopyFile(fmt::format("commits/{}", *batch));
    }
    for (const std::string& path : ListCheckpointFiles(source_.files, source_.folder)) {
      if (path != "metadata" && !path.starts_with("offsets/") && !path.starts_with("commits/")) CopyFile(path);
    }
    for (const std::string& folder : folders_) source_.files.SyncFolder(folder);
    CopyFile("metadata");  // Without it, a query refuses a copy that was cut short.
    source_.files.SyncFolder(destination_);
    return true;
  }

  bool SourceHasMoved() const { return StoredCheckpoint(source_.files, source_.folder).logged != source_.logged; }

 private:
  bool CopyFile(const std::string& path) {
    constexpr size_t kBlockBytes = size_t{1} << 20;
    FileSystem& files = source_.files;
    const std::string to = JoinPath(destination_, path);
    try {
      const std::unique_ptr<ReadableFile> from = files.OpenToRead(JoinPath(source_.folder, path));
      if (folders_.insert(ParentFolder(to)).second) files.MakeFolders(ParentFolder(to));
      const std::unique_ptr<WritableFile> out = files.Create(to);
      char* bytes = block_.Room(kBlockBytes);
      for (uint64_t at = 0; const size_t read = from->ReadAt(at, bytes, kBlockBytes); at += read)
        out->Append({bytes, read});
      out->Close();
      return true;
    } catch (const Error& error) {
      if (error.code() != "PATH_NOT_FOUND") throw;
      return false;
    }
  }

  StoredCheckpoint source_;
  std::string destination_;
  std::set<std::string> folders_;
  Buffer block_;
};

}  // namespace

std::string RewindCheckpoint(FileSystem& files, const std::string& folder, int64_t batch, bool dry_run) {
  StoredCheckpoint(files, folder).Id();  // Before a lock is made in what may be any folder.
  const std::unique_ptr<FileLock> lock = dry_run ? nullptr : files.TryLock(folder + "/lock");
  if (!lock && !dry_run) Refuse("CHECKPOINT_IN_USE", folder, "a running query holds this checkpoint", "stop it first");
  const Rewind rewind(files, folder, batch);
  if (rewind.changes_nothing()) return fmt::format("Batch {} is the newest, so there is nothing to do.\n", batch);
  if (dry_run) return rewind.Consequences() + "Nothing was changed, as this is a dry run.\n";
  rewind.Apply();
  return rewind.Consequences();
}

std::string CopyCheckpoint(FileSystem& files, const std::string& folder, const std::string& destination) {
  constexpr int kAttempts = 5;
  const std::optional<FileInfo> existing = files.Stat(destination);
  if ((destination + "/").starts_with(folder + "/") || (existing && !existing->is_folder) ||
      !files.List(destination).empty()) {
    Refuse("PATH_ALREADY_EXISTS", destination, "a copy needs a new or empty folder, outside the checkpoint", "");
  }
  Leases leases(cluster::kLeaderLease);
  std::unique_ptr<FileLock> leader;
  if (StoredCheckpoint(files, folder).IsClusters()) {
    leader = leases.TryLock(files, files, cluster::LeaderLockPath(folder));
    if (!leader)
      Refuse("CHECKPOINT_IN_USE", folder, "a running cluster holds this checkpoint", "stop its workers first");
  }
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Copy copy(files, folder, destination);
    try {
      if (copy.Run()) {
        leases.Confirm();
        return VerifyCheckpoint(files, destination);
      }
    } catch (const Error& error) {
      files.Remove(destination);
      if (!error.code().starts_with("CHECKPOINT_")) throw;
      if (copy.SourceHasMoved()) continue;
      VerifyCheckpoint(files, folder);  // So that the files at fault are named where they are.
      throw;
    }
  }
  Refuse("CHECKPOINT_IN_USE", folder, "no copy could be verified, as the running query changes the checkpoint too fast",
         "stop the query, or raise `spark.sql.streaming.minBatchesToRetain`");
}

}  // namespace weir
