#include "cluster/journal.h"

#include "checkpoint/sealed_file.h"
#include "engine/io/path.h"
#include "engine/stream/other_stages.h"

namespace weir::cluster {
namespace {

constexpr FileKind kLayoutFile{"cluster-layout"};
constexpr FileKind kJournalFile{"cluster-journal"};

template <class Entry>
Entry ReadEntry(FileSystem& files, const std::string& path, const FileKind& kind) {
  if (std::optional<Entry> entry = Decode<Entry>(ReadSealedFile(files, path, kind))) return std::move(*entry);
  throw Error({.code = "CHECKPOINT_DAMAGED",
               .place = path,
               .cause = "the entry cannot be understood",
               .remedy = "restore the checkpoint from a copy, or start a new one"});
}

}  // namespace

std::string LeaderLockPath(const std::string& checkpoint) { return JoinPath(checkpoint, "cluster/leader"); }

std::string LayoutFolder(const std::string& checkpoint, const Layout& layout) {
  return JoinPath(checkpoint, "cluster/" + layout.id);
}

std::string TaskFolder(const std::string& checkpoint, const Layout& layout, size_t task) {
  return fmt::format("{}/tasks/{}", LayoutFolder(checkpoint, layout), task);
}

std::optional<Layout> ReadLayout(FileSystem& files, const std::string& checkpoint) {
  const std::string path = ClusterLayoutPath(checkpoint);
  return files.Stat(path) ? std::optional(ReadEntry<Layout>(files, path, kLayoutFile)) : std::nullopt;
}

void WriteLayout(FileSystem& files, const std::string& checkpoint, const Layout& layout) {
  files.MakeFolders(JoinPath(LayoutFolder(checkpoint, layout), "journal"));
  WriteSealedFile(files, ClusterLayoutPath(checkpoint), kLayoutFile, Encode(layout).view(), IfExists::kFail);
}

Journal::Journal(FileSystem& files, const std::string& checkpoint, const Layout& layout)
    : files_(files),
      folder_(JoinPath(LayoutFolder(checkpoint, layout), "journal")),
      newest_{.holders = std::vector<Holder>(layout.tasks)} {
  const std::vector<int64_t> numbers = ListNumberedFiles(files_, folder_);
  if (numbers.empty()) return;
  number_ = numbers.back();
  newest_ = ReadEntry<JournalEntry>(files_, JoinPath(folder_, std::to_string(number_)), kJournalFile);
  // Its writer may have died before it was durable, as it must be before anything is done on its word.
  files_.SyncFolder(folder_);
}

void Journal::Append(JournalEntry entry) {
  WriteSealedFile(files_, JoinPath(folder_, std::to_string(next_number())), kJournalFile, Encode(entry).view(),
                  IfExists::kFail);
  ++number_;
  newest_ = std::move(entry);
}

void Journal::Trim() const {
  constexpr size_t kKept = 16;  // So that a reader finds the one that it has just listed.
  const std::vector<int64_t> numbers = ListNumberedFiles(files_, folder_);
  for (size_t i = 0; i + kKept < numbers.size(); ++i) files_.Remove(JoinPath(folder_, std::to_string(numbers[i])));
}

}  // namespace weir::cluster
