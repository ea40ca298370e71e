#include "server/checkpoints/stored_checkpoint.h"

#include <algorithm>
#include <array>

#include "checkpoint/sealed_file.h"
#include "cluster/fenced_files.h"
#include "cluster/journal.h"
#include "engine/core/text.h"
#include "engine/formats/format.h"
#include "engine/io/path.h"
#include "engine/stream/other_stages.h"
#include "engine/values/time_text.h"
#include "sources/file/range_log.h"
#include "sources/offsets.h"
#include "sources/statestore/stored_state.h"
#include "state/changelog.h"
#include "state/description.h"
#include "state/snapshot.h"

namespace weir {
namespace {

constexpr FileKind kMetadata{"metadata"};
constexpr FileKind kOffsets{"offsets"};
constexpr FileKind kCommits{"commits"};
constexpr FileKind kSocketEntry{"socket-source"};
// All that a checkpoint may hold.
constexpr auto kKinds = std::to_array<FileKind>({kMetadata,
                                                 kOffsets,
                                                 kCommits,
                                                 kSocketEntry,
                                                 {"changelog"},
                                                 {"snapshot"},
                                                 {"state-layout"},
                                                 {"file-source"},
                                                 {"file-source-snapshot"},
                                                 {"model"},
                                                 {"rate-source"},
                                                 {"delta-start"},
                                                 {"kafka-start"},
                                                 {"kafka-landmarks"},
                                                 {"kafka-witness"},
                                                 {"cluster-layout"},
                                                 {"cluster-journal"}});

[[noreturn]] void FailDamaged(const std::string& path, std::string cause) {
  throw Error({.code = "CHECKPOINT_DAMAGED", .place = path, .cause = std::move(cause)});
}

std::string TimeText(int64_t micros) {
  if (micros == INT64_MIN) return "none";
  if (micros == INT64_MAX) return "drained";
  std::array<char, kMaxTimeChars> text{};
  return {text.data(), WriteIsoTimestamp(text.data(), micros, TimeZone())};
}

void ListFolder(FileSystem& files, const std::string& root, const std::string& folder, std::vector<std::string>& out) {
  for (const FileInfo& entry : files.List(JoinPath(root, folder))) {
    const std::string path = JoinPath(folder, entry.name);
    const bool is_lock = path == "lock" || path == "lock.leases" || path.starts_with("cluster/leader");
    if (is_lock || entry.name.starts_with('.') || path == "state/work") continue;
    entry.is_folder ? ListFolder(files, root, path, out) : out.push_back(path);
  }
}

std::string FirstBytes(FileSystem& files, const std::string& path) {
  std::string start(64, '\0');
  const std::unique_ptr<ReadableFile> file = files.OpenToRead(path);
  start.resize(file->ReadAt(0, start.data(), std::min<uint64_t>(start.size(), file->size())));
  return start;
}

void VerifySealed(FileSystem& files, const std::string& path) {
  const std::string start = FirstBytes(files, path);
  for (const FileKind& kind : kKinds) {
    if (!start.starts_with(fmt::format("weir {} ", kind.name))) continue;
    ReadSealedFile(files, path, kind);
    return;
  }
  FailDamaged(path, start.empty() ? "the file is empty" : "the file does not start with a header that weir knows");
}

class Verifier {
 public:
  Verifier(FileSystem& files, const std::string& folder) : files_(files), checkpoint_(files_, folder) {
    for (const std::string& name : ListCheckpointFiles(files_, folder)) {
      ++file_count;
      // RocksDB's files have their checksums in the snapshots that name them.
      if (LastName(ParentFolder(name)) == "files" && !name.starts_with("sources/")) continue;
      const std::string path = JoinPath(folder, name);
      Check([&] {
        if (files_.Stat(path)) VerifySealed(files_, path);
      });
    }
    Check([&] { CheckLogs(); });
    Check([&] { checkpoint_.IsClusters() ? CheckTasks() : CheckState(files_, Checkpoint::StateFolder(folder)); });
  }

  const StoredCheckpoint& checkpoint() const { return checkpoint_; }

  size_t file_count = 0;
  std::map<std::string, Error::Details> faults;  // By path.

 private:
  void Check(const std::function<void()>& check) {
    try {
      check();
    } catch (const Error& error) {
      if (!error.code().starts_with("CHECKPOINT_") && error.code() != "PATH_NOT_FOUND") throw;
      faults.emplace(error.details().place, error.details());
    }
  }

  void CheckLogs() {
    const std::vector<int64_t> committed = ListNumberedFiles(files_, checkpoint_.folder + "/commits");
    if (!committed.empty() && !files_.Stat(checkpoint_.OffsetsPath(committed.back()))) {
      FailDamaged(checkpoint_.OffsetsPath(committed.back()), "the file is missing, though its batch is committed");
    }
    checkpoint_.Id();
    if (checkpoint_.logged.empty()) return;
    const OffsetEntry newest = checkpoint_.Offsets(checkpoint_.logged.back());
    RequireSourceLogs(checkpoint_, newest);
    for (const auto& [name, range] : newest.sources) {
      if (range.format != "socket" || checkpoint_.IsCommitted(newest.batch)) continue;
      for (int64_t entry = LogNumber(range.start) + 1; entry <= LogNumber(range.end); ++entry)
        ReadSealedFile(files_, fmt::format("{}/sources/{}/{}", checkpoint_.folder, name, entry), kSocketEntry);
    }
  }

  void CheckTasks() {
    const cluster::Layout layout = cluster::ReadLayout(files_, checkpoint_.folder).value();
    for (size_t task = 0; task < layout.tasks; ++task) {
      const std::string folder = cluster::TaskFolder(checkpoint_.folder, layout, task);
      const auto newest =
          cluster::MakeTaskFiles(std::make_shared<DryFiles>(files_), folder, INT64_MAX, [] { return false; });
      for (const FileInfo& stage : files_.List(folder)) {
        if (stage.name.starts_with("stage-")) Check([&] { CheckState(*newest, JoinPath(folder, stage.name)); });
      }
    }
  }

  void CheckState(FileSystem& files, const std::string& folder) {
    const std::vector<FileInfo> entries = files.List(folder);
    for (const FileInfo& entry : entries) {
      if (!entry.name.ends_with(".snapshot")) continue;
      Check([&] {
        SnapshotFiles(files, folder + "/files", files_).Restore(ReadSnapshot(files, JoinPath(folder, entry.name)), "");
      });
    }
    if (!entries.empty() && checkpoint_.next_batch() > 0) StoredState(files, folder, checkpoint_.next_batch());
  }

  DryFiles files_;
  StoredCheckpoint checkpoint_;
};

}  // namespace

StoredCheckpoint::StoredCheckpoint(FileSystem& files, std::string folder_path)
    : files(files),
      folder(std::move(folder_path)),
      logged(ListNumberedFiles(files, folder + "/offsets")),
      committed(ListNumberedFiles(files, folder + "/commits")) {
  const bool has_metadata = files.Stat(folder + "/metadata").has_value();
  if (!has_metadata && logged.empty() && committed.empty()) {
    throw Error({.code = "PATH_NOT_FOUND",
                 .place = folder,
                 .cause = "there is no checkpoint here",
                 .remedy = "name a query's `checkpoint`; with `outputs`, each has its own in a folder below that"});
  }
  if (has_metadata && FirstBytes(files, folder + "/metadata").starts_with("{\"id\"")) {
    throw Error({.code = "CHECKPOINT_MISMATCH",
                 .place = folder,
                 .cause = "this checkpoint is Spark's",
                 .remedy = "take it over with `weir checkpoint import-spark`"});
  }
  std::erase_if(committed, [&](int64_t batch) { return logged.empty() || batch > logged.back(); });
}

std::string StoredCheckpoint::OffsetsPath(int64_t batch) const { return fmt::format("{}/offsets/{}", folder, batch); }
std::string StoredCheckpoint::CommitPath(int64_t batch) const { return fmt::format("{}/commits/{}", folder, batch); }

std::string StoredCheckpoint::Id() const {
  const std::string path = folder + "/metadata";
  return DecodeEntry<QueryMetadata>(ReadSealedFile(files, path, kMetadata), path).id;
}

OffsetEntry StoredCheckpoint::Offsets(int64_t batch) const {
  const std::string path = OffsetsPath(batch);
  auto entry = DecodeEntry<OffsetEntry>(ReadSealedFile(files, path, kOffsets), path);
  if (entry.batch != batch) FailDamaged(path, fmt::format("the file is of batch {}", entry.batch));
  return entry;
}

CommitEntry StoredCheckpoint::Commit(int64_t batch) const {
  return DecodeEntry<CommitEntry>(ReadSealedFile(files, CommitPath(batch), kCommits), CommitPath(batch));
}

void StoredCheckpoint::ReplaceOffsets(const OffsetEntry& entry) const {
  WriteSealedFile(files, OffsetsPath(entry.batch), kOffsets, EncodeEntry(entry), IfExists::kReplace);
}

bool StoredCheckpoint::IsCommitted(int64_t batch) const { return std::ranges::binary_search(committed, batch); }
bool StoredCheckpoint::IsClusters() const { return files.Stat(ClusterLayoutPath(folder)).has_value(); }
bool StoredCheckpoint::HasState() const { return !files.List(Checkpoint::StateFolder(folder)).empty(); }

std::string InspectCheckpoint(const StoredCheckpoint& checkpoint) {
  constexpr std::string_view kRow = "{:>7}  {:<9}  {:<24}  {:<24}  {}\n";
  std::string mode = "none yet";
  std::string rows;
  for (const int64_t batch : checkpoint.logged) {
    const std::string_view status = checkpoint.IsCommitted(batch) ? "committed" : "open";
    try {
      const OffsetEntry entry = checkpoint.Offsets(batch);
      std::vector<std::string> read;
      for (const auto& [name, range] : entry.sources) {
        read.push_back(fmt::format("{} ({}): {} to {}", name, range.format, range.start, range.end));
      }
      mode = entry.output_mode;
      rows += fmt::format(kRow, batch, status, TimeText(entry.clock), TimeText(entry.watermark), JoinText(read, "; "));
    } catch (const Error& error) {
      if (error.code() == "PATH_NOT_FOUND") continue;  // A running query has removed it.
      if (error.code() != "CHECKPOINT_DAMAGED") throw;
      rows += fmt::format(kRow, batch, "damaged", "", "", error.details().cause);
    }
  }
  std::string state = checkpoint.IsClusters() ? "  divided among the tasks of a cluster\n" : "  no state\n";
  const std::string changelog = ChangelogPath(Checkpoint::StateFolder(checkpoint.folder), checkpoint.next_batch());
  if (checkpoint.next_batch() > 0 && checkpoint.HasState()) {
    state = DescriptionText(ReadChangelogDescription(checkpoint.files, changelog));
  }
  return fmt::format("query id: {}\noutput mode: {}\nnext batch: {}\nstate, a line for each operator:\n{}\n{}{}",
                     checkpoint.Id(), mode, checkpoint.next_batch(), state,
                     fmt::format(kRow, "batch", "status", "clock", "watermark", "input"), rows);
}

std::vector<std::string> ListCheckpointFiles(FileSystem& files, const std::string& folder) {
  std::vector<std::string> paths;
  ListFolder(files, folder, "", paths);
  std::ranges::sort(paths);
  return paths;
}

void RequireSourceLogs(const StoredCheckpoint& checkpoint, const OffsetEntry& batch) {
  DryFiles files(checkpoint.files);
  for (const auto& [name, range] : batch.sources) {
    if (FindFileFormat(range.format) == nullptr) continue;
    const RangeLog opened(files, fmt::format("{}/sources/{}", checkpoint.folder, name), LogNumber(range.end));
  }
}

std::string VerifyCheckpoint(FileSystem& files, const std::string& folder) {
  constexpr int kAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    const Verifier verifier(files, folder);
    if (verifier.faults.empty()) {
      return fmt::format("{}: {} files are sound, and the query can go on with batch {}\n", folder, verifier.file_count,
                         verifier.checkpoint().next_batch());
    }
    // A running query may have removed what was about to be read.
    const bool has_moved = StoredCheckpoint(files, folder).logged != verifier.checkpoint().logged;
    if (has_moved && attempt < kAttempts) continue;
    Error::Details all{.code = "CHECKPOINT_TOO_NEW", .place = folder, .cause = "these files are at fault:"};
    for (const auto& [path, fault] : verifier.faults) {
      all.cause += fmt::format("\n  {}: {}", path, fault.cause);
      if (fault.code != "CHECKPOINT_TOO_NEW") all.code = "CHECKPOINT_DAMAGED";
    }
    all.remedy = has_moved ? "the query is running, and may have removed them: stop it, and verify again"
                 : all.code == "CHECKPOINT_TOO_NEW" ? "use the newer weir that wrote them"
                                                    : "restore them from a copy";
    throw Error(all);
  }
}

}  // namespace weir
