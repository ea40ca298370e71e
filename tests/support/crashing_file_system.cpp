#include "tests/support/crashing_file_system.h"

#include <algorithm>

#include "engine/io/make_folders.h"

namespace weir {
namespace {

bool IsIn(std::string_view path, std::string_view folder) {
  return !path.empty() && path.substr(0, std::max<size_t>(path.rfind('/'), 1)) == folder;
}

// What a loss of power may leave of a file's unsynced end: some of it, of which the last part may be zeros.
void Tear(std::string& bytes, size_t synced, std::minstd_rand random) {
  const size_t size = synced + random() % (bytes.size() - synced + 1);
  bytes.resize(random() % 2 == 0 ? size : synced + random() % (size - synced + 1));
  bytes.resize(size);
}

}  // namespace

template <class Action>
void CrashingFileSystem::Perform(Operation operation, const std::string& path, Action action) {
  Fate fate = judge_ ? judge_(operation, path) : Fate::kDone;
  const std::lock_guard lock(mutex_);
  if (operation >= Operation::kCreate && CountWrite() == Fate::kRefused) fate = Fate::kRefused;
  if (fate == Fate::kDone) return action(true);
  if (fate == Fate::kIgnored) return;
  if (fate == Fate::kUnconfirmed || (fate == Fate::kNoSpace && operation == Operation::kAppend)) action(false);
  throw Error({.code = fate == Fate::kNoSpace ? "DISK_FULL" : "IO_ERROR",
               .place = path,
               .cause = "the test made this operation fail"});
}

class CrashingFileSystem::Reader final : public ReadableFile {
 public:
  Reader(CrashingFileSystem& owner, std::string path)
      : owner_(owner), path_(std::move(path)), node_(owner.Find(path_)), size_(node_->bytes.size()) {}

  uint64_t size() const override { return size_; }
  size_t ReadAt(uint64_t offset, char* to, size_t bytes) const override {
    size_t read = 0;
    owner_.Perform(Operation::kRead, path_, [&](bool /*whole*/) {
      if (offset < node_->bytes.size()) read = node_->bytes.copy(to, bytes, offset);
    });
    return read;
  }

 private:
  CrashingFileSystem& owner_;
  std::string path_;
  std::shared_ptr<Node> node_;
  size_t size_;
};

class CrashingFileSystem::Writer final : public WritableFile {
 public:
  Writer(CrashingFileSystem& owner, std::string path)
      : owner_(owner), path_(std::move(path)), node_(owner.Find(path_)) {
    owner_.most_open_files_ = std::max(owner_.most_open_files_, ++owner_.open_files_);
  }
  ~Writer() override {
    const std::lock_guard lock(owner_.mutex_);
    --owner_.open_files_;
  }

  void Append(std::string_view bytes) override {
    owner_.Perform(Operation::kAppend, path_, [&](bool whole) {
      node_->bytes += whole ? bytes : bytes.substr(0, owner_.random_() % (bytes.size() + 1));
      node_->modified = owner_.writes_;
    });
  }

  void Close() override {
    Require(!std::exchange(closed_, true), "a file is synced only once, even if that fails");
    owner_.Perform(Operation::kSyncFile, path_, [&](bool /*whole*/) { owner_.Sync(*node_); });
  }

 private:
  CrashingFileSystem& owner_;
  std::string path_;
  std::shared_ptr<Node> node_;
  bool closed_ = false;
};

class CrashingFileSystem::Lock final : public FileLock {
 public:
  Lock(CrashingFileSystem& owner, std::string path) : owner_(owner), path_(std::move(path)) {}
  ~Lock() override {
    const std::lock_guard lock(owner_.mutex_);
    owner_.locked_.erase(path_);
  }

 private:
  CrashingFileSystem& owner_;
  std::string path_;
};

void CrashingFileSystem::Change::ApplyTo(Tree& tree) const {
  tree.erase(from);
  if (!to.empty()) tree[to] = node;
}

CrashingFileSystem::CrashingFileSystem(uint64_t seed)
    : random_(seed), live_{{"/", std::make_shared<Node>(Node{.is_folder = true})}}, durable_(live_) {}

void CrashingFileSystem::FailAfter(size_t operations, Failure failure) {
  const std::lock_guard lock(mutex_);
  writes_left_ = operations;
  failure_ = failure;
}

void CrashingFileSystem::Restart(Loss loss) {
  const std::lock_guard lock(mutex_);
  writes_left_.reset();
  if (loss == Loss::kNothing) return;
  for (const Change& change : std::exchange(unsynced_, {})) {
    if (loss == Loss::kSome && random_() % 2 == 0) change.ApplyTo(durable_);
  }
  const uint64_t chance = random_();
  live_.clear();
  for (const auto& [path, node] : durable_) {
    if (path != "/" && !live_.contains(ParentFolder(path))) continue;
    if (loss == Loss::kSome) Tear(node->bytes, node->synced_bytes, std::minstd_rand(chance * (node->born + 1)));
    if (loss == Loss::kAll) node->bytes.resize(node->synced_bytes);
    node->synced_bytes = node->bytes.size();
    live_.emplace_hint(live_.end(), path, node);
  }
  durable_ = live_;
}

void CrashingFileSystem::CopyFrom(const CrashingFileSystem& other) {
  durable_ = live_ = other.live_;
  for (auto& [path, node] : live_) {
    durable_[path] = node = std::make_shared<Node>(*node);
    node->synced_bytes = node->bytes.size();
  }
  unsynced_.clear();
  writes_ = other.writes_;
}

std::optional<FileInfo> CrashingFileSystem::Stat(const std::string& path) {
  std::optional<FileInfo> info;
  Perform(Operation::kStat, path, [&](bool /*whole*/) {
    const auto found = live_.find(path);
    if (found == live_.end()) return;
    const Node& node = *found->second;
    info = {std::string(LastName(path)), node.is_folder, node.bytes.size(), node.modified};
  });
  return info;
}

std::vector<FileInfo> CrashingFileSystem::List(const std::string& folder) {
  std::vector<FileInfo> entries;
  Perform(Operation::kList, folder, [&](bool /*whole*/) {
    ++listings_;
    for (const auto* child : Children(folder)) {
      const Node& node = *child->second;
      entries.push_back({std::string(LastName(child->first)), node.is_folder, node.bytes.size(), node.modified});
    }
    std::ranges::shuffle(entries, random_);
  });
  return entries;
}

std::unique_ptr<ReadableFile> CrashingFileSystem::OpenToRead(const std::string& path) {
  std::unique_ptr<ReadableFile> file;
  Perform(Operation::kRead, path, [&](bool /*whole*/) { file = std::make_unique<Reader>(*this, path); });
  return file;
}

std::unique_ptr<WritableFile> CrashingFileSystem::Create(const std::string& path) {
  std::unique_ptr<WritableFile> file;
  Perform(Operation::kCreate, path, [&](bool whole) {
    Make({.to = path, .node = std::make_shared<Node>(Node{.born = writes_})});
    if (whole) file = std::make_unique<Writer>(*this, path);
  });
  return file;
}

bool CrashingFileSystem::RenameIfAbsent(const std::string& from, const std::string& to) {
  bool absent = true;
  Perform(Operation::kRename, to, [&](bool /*whole*/) {
    absent = !live_.contains(to);
    if (absent) Move(from, to);
  });
  return absent;
}

void CrashingFileSystem::Rename(const std::string& from, const std::string& to) {
  Perform(Operation::kRename, to, [&](bool /*whole*/) { Move(from, to); });
}

void CrashingFileSystem::Remove(const std::string& path) {
  std::vector<std::string> children;
  {
    const std::lock_guard lock(mutex_);
    if (!live_.contains(path)) return;
    for (const auto* child : Children(path)) children.push_back(child->first);
  }
  for (const std::string& child : children) Remove(child);
  Perform(Operation::kRemove, path, [&](bool /*whole*/) { Make({.from = path}); });
}

void CrashingFileSystem::MakeFolders(const std::string& path) {
  const auto is_empty = [this](const std::string& folder) {
    bool empty = false;
    Perform(Operation::kList, folder, [&](bool /*whole*/) {
      const auto next = live_.upper_bound(folder + '/');
      empty = folder != "/" && (next == live_.end() || !next->first.starts_with(folder + '/'));
    });
    return empty;
  };
  MakeFoldersOnDisk(*this, path, is_empty, [this](const std::string& folder) {
    Perform(Operation::kMakeFolder, folder, [&](bool /*whole*/) {
      if (live_.contains(folder)) return;
      Make({.to = folder, .node = std::make_shared<Node>(Node{.born = writes_, .is_folder = true})});
    });
  });
}

// A rename is atomic, so syncing either of its folders makes all of it durable.
void CrashingFileSystem::SyncFolder(const std::string& folder) {
  Perform(Operation::kSyncFolder, folder, [&](bool /*whole*/) {
    Find(folder);
    ++syncs_;
    std::erase_if(unsynced_, [&](const Change& change) {
      const bool is_here = IsIn(change.from, folder) || IsIn(change.to, folder);
      if (is_here) change.ApplyTo(durable_);
      return is_here;
    });
  });
}

std::unique_ptr<FileLock> CrashingFileSystem::TryLock(const std::string& path) {
  const std::lock_guard lock(mutex_);
  Find(ParentFolder(path));
  return locked_.insert(path).second ? std::make_unique<Lock>(*this, path) : nullptr;
}

void CrashingFileSystem::Link(const std::string& from, const std::string& to) {
  Perform(Operation::kCreate, to, [&](bool /*whole*/) {
    if (live_.contains(to)) throw Error({.code = "IO_ERROR", .place = to, .cause = "the name is taken"});
    Make({.to = to, .node = Find(from)});
  });
}

void CrashingFileSystem::SyncFile(const std::string& path) {
  Perform(Operation::kSyncFile, path, [&](bool /*whole*/) { Sync(*Find(path)); });
}

CrashingFileSystem::Fate CrashingFileSystem::CountWrite() {
  if (writes_left_ == 0) {
    if (failure_ == Failure::kOnce) writes_left_.reset();
    return Fate::kRefused;
  }
  if (writes_left_) --*writes_left_;
  ++writes_;
  return Fate::kDone;
}

void CrashingFileSystem::Make(Change change) {
  if (!change.to.empty()) Find(ParentFolder(change.to));
  change.ApplyTo(live_);
  unsynced_.push_back(std::move(change));
}

void CrashingFileSystem::Move(const std::string& from, const std::string& to) {
  const std::vector<const Tree::value_type*> children = Children(from);
  Make({.from = from, .to = to, .node = Find(from)});
  for (const auto* child : children) Move(std::string(child->first), JoinPath(to, LastName(child->first)));
}

void CrashingFileSystem::Sync(Node& file) {
  file.synced_bytes = file.bytes.size();
  ++syncs_;
}

std::vector<const CrashingFileSystem::Tree::value_type*> CrashingFileSystem::Children(const std::string& folder) const {
  const std::string prefix = folder == "/" ? folder : folder + '/';
  std::vector<const Tree::value_type*> children;
  for (auto entry = live_.upper_bound(prefix); entry != live_.end() && entry->first.starts_with(prefix); ++entry) {
    if (entry->first.find('/', prefix.size()) == std::string::npos) children.push_back(&*entry);
  }
  std::ranges::stable_sort(children, {}, [](const auto* child) { return child->second->born; });
  return children;
}

const std::shared_ptr<CrashingFileSystem::Node>& CrashingFileSystem::Find(const std::string& path) const {
  const auto found = live_.find(path);
  if (found == live_.end()) throw Error({.code = "PATH_NOT_FOUND", .place = path, .cause = "there is no such path"});
  return found->second;
}

}  // namespace weir
