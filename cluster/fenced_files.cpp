#include "cluster/fenced_files.h"

#include <charconv>
#include <map>
#include <mutex>
#include <set>

#include "engine/io/path.h"
#include "sinks/shared_sink.h"

namespace weir::cluster {
namespace {

// Passes each call on, with the path that its subclass gives.
class ForwardingFiles : public FileSystem {
 public:
  explicit ForwardingFiles(std::shared_ptr<FileSystem> files) : files_(std::move(files)) {}

  std::optional<FileInfo> Stat(const std::string& path) override { return files_->Stat(ToRead(path)); }
  std::vector<FileInfo> List(const std::string& folder) override { return files_->List(folder); }
  std::unique_ptr<ReadableFile> OpenToRead(const std::string& path) override {
    return files_->OpenToRead(ToRead(path));
  }
  std::unique_ptr<WritableFile> Create(const std::string& path) override { return files_->Create(ToChange(path)); }
  bool RenameIfAbsent(const std::string& from, const std::string& to) override {
    return files_->RenameIfAbsent(ToRead(from), ToChange(to));
  }
  void Rename(const std::string& from, const std::string& to) override { files_->Rename(ToRead(from), ToChange(to)); }
  void Remove(const std::string& path) override { files_->Remove(ToChange(path)); }
  void MakeFolders(const std::string& path) override { files_->MakeFolders(path); }
  void SyncFolder(const std::string& folder) override { files_->SyncFolder(folder); }
  std::unique_ptr<FileLock> TryLock(const std::string& /*path*/) override { return std::make_unique<LapsingLock>(); }
  bool WriteAtomically(const std::string& path, std::initializer_list<std::string_view> pieces,
                       IfExists if_exists) override {
    return files_->WriteAtomically(ToChange(path), pieces, if_exists);
  }
  std::unique_ptr<WritableFile> CreateStaged(const std::string& staged, const std::string& to) override {
    return files_->CreateStaged(ToChange(staged), ToChange(to));
  }
  void PublishStaged(const std::string& staged, const std::string& to) override {
    files_->PublishStaged(ToChange(staged), ToChange(to));
  }
  void DiscardStaged(const std::string& staged) override { files_->DiscardStaged(ToChange(staged)); }

 private:
  virtual std::string ToRead(const std::string& path) = 0;
  virtual std::string ToChange(const std::string& path) = 0;

 protected:
  std::shared_ptr<FileSystem> files_;
};

class LeaderFiles final : public ForwardingFiles {
 public:
  LeaderFiles(std::shared_ptr<FileSystem> files, Leases& leases) : ForwardingFiles(std::move(files)), leases_(leases) {}

  // A name that was free may have been taken and trimmed since the lease was confirmed, so success proves nothing.
  bool WriteAtomically(const std::string& path, std::initializer_list<std::string_view> pieces,
                       IfExists if_exists) override {
    const bool written = ForwardingFiles::WriteAtomically(path, pieces, if_exists);
    leases_.Confirm();
    return written;
  }

 private:
  std::string ToRead(const std::string& path) override { return path; }
  std::string ToChange(const std::string& path) override {
    leases_.Confirm();
    return path;
  }

  Leases& leases_;
};

class TaskFiles final : public ForwardingFiles {
 public:
  TaskFiles(std::shared_ptr<FileSystem> files, std::string folder, int64_t epoch, std::function<bool()> is_holder)
      : ForwardingFiles(std::move(files)),
        prefix_(std::move(folder) + "/"),
        epoch_(epoch),
        is_holder_(std::move(is_holder)) {}

  std::vector<FileInfo> List(const std::string& folder) override {
    std::vector<FileInfo> stored = files_->List(folder);
    if (!folder.starts_with(prefix_)) return stored;
    std::vector<FileInfo> shown;
    std::map<std::string, std::map<int64_t, FileInfo>> by_name;
    const std::lock_guard lock(mutex_);
    listed_.insert(folder);
    for (FileInfo& file : stored) {
      if (file.is_folder) shown.push_back(file);
      const auto [name, epoch] = Split(file.name);
      if (file.is_folder || epoch < 0 || epoch > epoch_) continue;
      copies_[JoinPath(folder, name)][epoch] = JoinPath(folder, std::exchange(file.name, name));
      by_name[name][epoch] = std::move(file);
    }
    for (auto& [name, copies] : by_name) shown.push_back(std::move(copies.rbegin()->second));
    return shown;
  }

  bool WriteAtomically(const std::string& path, std::initializer_list<std::string_view> pieces,
                       IfExists if_exists) override {
    const bool written = ForwardingFiles::WriteAtomically(path, pieces, if_exists);
    ++writes_;
    return written;
  }
  void SyncFolder(const std::string& folder) override {
    files_->SyncFolder(folder);
    ++writes_;
  }

  // A successor lists the folder after it has become the holder. So it sees all that makes this file needless.
  void Remove(const std::string& path) override {
    if (!path.starts_with(prefix_)) return files_->Remove(path);
    const std::map<int64_t, std::string> copies = CopiesOf(path);
    if (const uint64_t writes = writes_; confirmed_at_ != writes) {
      if (copies.empty() || !is_holder_()) return;
      confirmed_at_ = writes;
    }
    for (const auto& [epoch, copy] : copies) files_->Remove(copy);  // The one that counts goes last.
    const std::lock_guard lock(mutex_);
    copies_.erase(path);
  }

 private:
  // What a crash in WriteAtomically leaves has its epoch in the middle. It is -1 for a name without one.
  static std::pair<std::string, int64_t> Split(const std::string& stored) {
    const size_t mark = stored.rfind('@');
    int64_t epoch = -1;
    if (mark == std::string::npos) return {stored, epoch};
    const char* rest = std::from_chars(stored.data() + mark + 1, stored.data() + stored.size(), epoch).ptr;
    return {stored.substr(0, mark) + rest, epoch};
  }

  std::map<int64_t, std::string> CopiesOf(const std::string& path) {
    const std::string folder = ParentFolder(path);
    std::unique_lock lock(mutex_);
    if (!listed_.contains(folder)) {
      lock.unlock();
      List(folder);
      lock.lock();
    }
    const auto found = copies_.find(path);
    return found == copies_.end() ? std::map<int64_t, std::string>() : found->second;
  }

  std::string ToRead(const std::string& path) override {
    if (!path.starts_with(prefix_)) return path;
    const std::map<int64_t, std::string> copies = CopiesOf(path);
    return copies.empty() ? path : copies.rbegin()->second;
  }

  std::string ToChange(const std::string& path) override {
    if (!path.starts_with(prefix_)) return path;
    ++writes_;
    const std::lock_guard lock(mutex_);
    return copies_[path][epoch_] = fmt::format("{}@{}", path, epoch_);
  }

  const std::string prefix_;
  const int64_t epoch_;
  const std::function<bool()> is_holder_;
  std::atomic<uint64_t> writes_ = 1;
  std::atomic<uint64_t> confirmed_at_ = 0;
  std::mutex mutex_;
  std::set<std::string> listed_;
  std::map<std::string, std::map<int64_t, std::string>> copies_;  // The stored paths of each, by epoch.
};

}  // namespace

std::shared_ptr<FileSystem> MakeLeaderFiles(std::shared_ptr<FileSystem> files, Leases& leases) {
  return std::make_shared<LeaderFiles>(std::move(files), leases);
}

std::shared_ptr<FileSystem> MakeTaskFiles(std::shared_ptr<FileSystem> files, std::string folder, int64_t epoch,
                                          std::function<bool()> is_holder) {
  return std::make_shared<TaskFiles>(std::move(files), std::move(folder), epoch, std::move(is_holder));
}

}  // namespace weir::cluster
