#include "sources/file/range_log.h"

#include <algorithm>

#include "engine/core/error.h"
#include "engine/io/path.h"

namespace weir {
namespace {

constexpr FileKind kEntryKind{"file-source", 1};
constexpr FileKind kSnapshotKind{"file-source-snapshot", 1};

// Released entries that stay out of the snapshot, so that a checkpoint can be wound back that far.
constexpr int64_t kEntriesKept = 100;
// A snapshot takes in at least this many entries, and one for each so many files, which bounds its cost a batch.
constexpr int64_t kLeastEntriesPerSnapshot = 100;
constexpr int64_t kFilesPerEntry = 100;

void WriteRange(const MarkedRange& range, Buffer& out) {
  out.AppendSized(range.path);
  out.AppendVarint(range.begin);
  out.AppendVarint(range.mark.end);
  out.AppendFixed(range.mark.modified);
  out.AppendFixed(range.mark.fingerprint);
  out.AppendFixed(range.mark.identity);
  out.AppendVarint(range.renamed ? 1 : 0);
}

RangeLog::Entry ReadRanges(ByteReader in) {
  RangeLog::Entry ranges;
  while (!in.AtEnd()) {
    ranges.push_back({.path = std::string(in.ReadSized()),
                      .begin = in.ReadVarint(),
                      .mark = {.end = in.ReadVarint(),
                               .modified = in.ReadFixed<int64_t>(),
                               .fingerprint = in.ReadFixed<uint64_t>(),
                               .identity = in.ReadFixed<uint64_t>()},
                      .renamed = in.ReadVarint() != 0});
  }
  return ranges;
}

}  // namespace

void RangeLog::Summary::Add(const Entry& entry) {
  for (const MarkedRange& range : entry) {
    const std::string* old_path = range.renamed ? PathOf(range.mark.identity) : nullptr;
    if (old_path != nullptr) Forget(std::string(*old_path));
    // The file that had this name may yet turn up under another.
    if (const auto old = marks.find(range.path); old != marks.end() && old->second.identity != range.mark.identity) {
      const FileMark displaced = old->second;
      const std::string* known_as = PathOf(displaced.identity);
      if (known_as != nullptr && *known_as == range.path) Set(fmt::format("/{:016x}", displaced.identity), displaced);
    }
    Set(range.path, range.mark);
    latest_modified = std::max(latest_modified, range.mark.modified);
  }
}

void RangeLog::Summary::Set(const std::string& path, const FileMark& mark) {
  marks[path] = mark;
  if (mark.identity != 0) paths[mark.identity] = path;
}

void RangeLog::Summary::Forget(const std::string& path) {
  const auto found = marks.find(path);
  if (found == marks.end()) return;
  const std::string* known_as = PathOf(found->second.identity);
  if (known_as != nullptr && *known_as == path) paths.erase(found->second.identity);
  marks.erase(found);
}

const std::string* RangeLog::Summary::PathOf(uint64_t identity) const {
  const auto found = paths.find(identity);
  return found == paths.end() ? nullptr : &found->second;
}

RangeLog::RangeLog(FileSystem& files, const std::string& folder, int64_t logged_end)
    : files_(files), snapshot_path_(JoinPath(folder, "snapshot")), entries_(files, folder, kEntryKind) {
  summary_ = ReadSnapshot();
  snapshot_through_ = summary_.through;
  if (snapshot_through_ < 0 && entries_.oldest() >= kLeastEntriesPerSnapshot) {
    throw Error({.code = "CHECKPOINT_DAMAGED",
                 .place = snapshot_path_,
                 .cause = "this list of the files that were read is missing",
                 .remedy = "restore it from a backup, or start again with a new checkpoint and output folder"});
  }
  if (snapshot_through_ > logged_end) {
    throw Error({.code = "CHECKPOINT_DAMAGED",
                 .place = snapshot_path_,
                 .cause = "this list of the files that were read is newer than the checkpoint's offset log",
                 .remedy = "restore the offset log from a backup, or start again with a new checkpoint and output"});
  }
  CatchUp(summary_, logged_end);
  entries_.RemoveAfter(logged_end);
}

const FileMark* RangeLog::MarkOf(const std::string& path) const {
  const auto found = summary_.marks.find(path);
  return found == summary_.marks.end() ? nullptr : &found->second;
}

const RangeLog::Marks::value_type* RangeLog::FindIdentity(uint64_t identity) const {
  const std::string* path = summary_.PathOf(identity);
  return path == nullptr ? nullptr : &*summary_.marks.find(*path);
}

void RangeLog::Append(const Entry& entry) {
  Buffer payload;
  for (const MarkedRange& range : entry) WriteRange(range, payload);
  entries_.Append(payload.view());
  summary_.Add(entry);
  summary_.through = newest();
  appended_ = entry;
}

RangeLog::Entry RangeLog::Read(int64_t number) const {
  return appended_ && number == newest() ? *appended_ : ReadRanges(ByteReader(entries_.Read(number)));
}

void RangeLog::Release(int64_t number, const std::function<void()>& forget_gone_files) {
  const int64_t through = number - kEntriesKept;
  const auto files = static_cast<int64_t>(summary_.marks.size());
  if (through - snapshot_through_ < std::max(kLeastEntriesPerSnapshot, files / kFilesPerEntry)) return;

  forget_gone_files();
  Summary snapshot = ReadSnapshot();
  CatchUp(snapshot, through);
  absl::erase_if(snapshot.marks, [&](const auto& file) {
    return !summary_.marks.contains(file.first) && !summary_.paths.contains(file.second.identity);
  });
  WriteSnapshot(snapshot);
  snapshot_through_ = through;
  entries_.RemoveThrough(through);
}

RangeLog::Summary RangeLog::ReadSnapshot() const {
  if (!files_.Stat(snapshot_path_)) return {};
  const std::string payload = ReadSealedFile(files_, snapshot_path_, kSnapshotKind);
  ByteReader in(payload);
  Summary summary{.through = in.ReadFixed<int64_t>(), .latest_modified = in.ReadFixed<int64_t>()};
  summary.Add(ReadRanges(in));
  return summary;
}

void RangeLog::WriteSnapshot(const Summary& summary) const {
  Buffer payload;
  payload.AppendFixed(summary.through);
  payload.AppendFixed(summary.latest_modified);
  for (const auto& [path, mark] : summary.marks) WriteRange({.path = path, .mark = mark}, payload);
  WriteSealedFile(files_, snapshot_path_, kSnapshotKind, payload.view(), IfExists::kReplace);
}

void RangeLog::CatchUp(Summary& summary, int64_t through) const {
  while (summary.through < through) summary.Add(Read(++summary.through));
}

}  // namespace weir
