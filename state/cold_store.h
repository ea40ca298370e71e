#pragma once

#include <string>

#include "state/record_table.h"

namespace rocksdb {
class Env;
}

namespace weir {

// Changes to one key group of one table, at most one for each key.
class ColdWrites {
 public:
  ColdWrites(size_t table, size_t group) : table_(table), group_(group) {}

  void Put(const Key& key, std::string_view value, int64_t deadline);
  void Erase(const Key& key);
  // Removes the index's deadlines from `first` up to but not including `end`, which no Put may have.
  void ForgetDeadlines(int64_t first, int64_t end) { forgotten_ = {first, end}; }

 private:
  friend class ColdStore;

  struct Write {
    uint64_t order;
    std::string_view key;
    std::string_view value;  // Empty in the index, and for an erasure.
  };

  size_t table_;
  size_t group_;
  std::pair<int64_t, int64_t> forgotten_{0, 0};
  Arena bytes_;
  std::vector<Write> deadlines_;
  std::vector<Write> records_;
};

// The RocksDB behind a query's state tables, in a local folder that no recovery relies on. Thread-safe.
class ColdStore {
 public:
  using Visitor = std::function<void(const Key& key, std::string_view value)>;
  using WritesTaker = std::function<void(ColdWrites)>;

  // Opens the database that is there, or makes one. `cache_bytes` is as for BlockCacheShare.
  ColdStore(const std::string& folder, rocksdb::Env* env, size_t cache_bytes);
  ~ColdStore();

  // Calls `found` once for each of the keys that is there. The more at once, the cheaper each is.
  void Get(size_t table, std::span<const Key> keys, const Visitor& found) const;
  void Scan(const KeyRange& range, const Visitor& visit) const;
  // Shows, some at a time, the keys that were ever put with a deadline from `first` to `last`. Returns the next
  // deadline after those. It does not see what is written meanwhile.
  int64_t ScanDue(size_t table, size_t group, int64_t first, int64_t last,
                  const std::function<void(std::span<const Key>)>& visit) const;

  // Adds, as one sorted file, all that `produce` hands over, which must be in the order of tables and groups.
  void Write(const std::function<void(const WritesTaker&)>& produce);
  // Says that files will come which each hold one shard's keys.
  void AllowForSpills();
  // Makes a new folder of hard links to the files of the database as it is now.
  void Checkpoint(const std::string& folder);

 private:
  struct Database;

  std::string folder_;
  std::unique_ptr<Database> database_;
};

}  // namespace weir
