#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <set>

#include "engine/io/file_system.h"

namespace weir {

// A file system in memory that fails on request, and that can forget whatever was never synced. Paths are absolute.
//
//   files.FailAfter(n, Failure::kForGood);  // Run the code under test until it throws, and destroy its objects.
//   files.Restart(Loss::kSome);             // Then recover.
class CrashingFileSystem final : public FileSystem {
 public:
  enum class Failure : uint8_t {
    kOnce,     // As a full disk does.
    kForGood,  // As if the process had died: nothing changes any more until Restart.
  };
  // Of unsynced bytes and folder entries. kNothing is a killed process; the others are a loss of power.
  enum class Loss : uint8_t { kNothing, kSome, kAll };

  enum class Operation : uint8_t {
    kStat,
    kList,
    kRead,
    kCreate,  // The first of those that write.
    kAppend,
    kSyncFile,
    kRename,
    kRemove,
    kMakeFolder,
    kSyncFolder,
  };
  enum class Fate : uint8_t {
    kDone,
    kIgnored,      // A sync, removal or rename returns, having done nothing.
    kRefused,      // IO_ERROR, with no effect.
    kUnconfirmed,  // IO_ERROR, though it took effect. An append writes only some of its bytes.
    kNoSpace,      // DISK_FULL, with no effect but for some bytes of an append.
  };
  // Asked before each operation, with no lock held. A rename's path is its target.
  using Judge = std::function<Fate(Operation, const std::string& path)>;

  explicit CrashingFileSystem(uint64_t seed = 0);

  // Lets so many more operations that write succeed. The next one throws IO_ERROR, and has no effect.
  void FailAfter(size_t operations, Failure failure);
  void SetJudge(Judge judge) { judge_ = std::move(judge); }
  void Restart(Loss loss);
  void CopyFrom(const CrashingFileSystem& other);  // All of it durable.

  size_t syncs() const { return syncs_; }
  size_t listings() const { return listings_; }
  size_t most_open_files() const { return most_open_files_; }  // For writing.

  std::optional<FileInfo> Stat(const std::string& path) override;
  std::vector<FileInfo> List(const std::string& folder) override;
  std::unique_ptr<ReadableFile> OpenToRead(const std::string& path) override;
  std::unique_ptr<WritableFile> Create(const std::string& path) override;
  bool RenameIfAbsent(const std::string& from, const std::string& to) override;
  void Rename(const std::string& from, const std::string& to) override;  // Of a folder too, though not atomically.
  void Remove(const std::string& path) override;
  void MakeFolders(const std::string& path) override;
  void SyncFolder(const std::string& folder) override;
  std::unique_ptr<FileLock> TryLock(const std::string& path) override;

  // What RocksDB needs besides.
  void Link(const std::string& from, const std::string& to);
  void SyncFile(const std::string& path);

 private:
  class Reader;
  class Writer;
  class Lock;

  struct Node {
    int64_t born = 0;  // Stands in for the name wherever chance decides, since names may be random.
    bool is_folder = false;
    std::string bytes;
    size_t synced_bytes = 0;
    int64_t modified = born;  // Counts the writes, so all files are very old.
  };
  using Tree = std::map<std::string, std::shared_ptr<Node>>;

  // A creation has no `from`, and a removal no `to`.
  struct Change {
    std::string from;
    std::string to;
    std::shared_ptr<Node> node;

    void ApplyTo(Tree& tree) const;
  };

  // `action` runs under the lock, and is told whether to do all of its work.
  template <class Action>
  void Perform(Operation operation, const std::string& path, Action action);
  Fate CountWrite();
  void Make(Change change);
  void Move(const std::string& from, const std::string& to);
  void Sync(Node& file);
  std::vector<const Tree::value_type*> Children(const std::string& folder) const;  // Oldest first.
  const std::shared_ptr<Node>& Find(const std::string& path) const;

  Judge judge_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  Tree live_;
  Tree durable_;
  std::vector<Change> unsynced_;
  std::set<std::string> locked_;
  std::optional<size_t> writes_left_;
  Failure failure_ = Failure::kOnce;
  int64_t writes_ = 0;
  size_t syncs_ = 0;
  size_t listings_ = 0;
  size_t open_files_ = 0;
  size_t most_open_files_ = 0;
};

}  // namespace weir
