#pragma once

#include <string>

#include "state/record_table.h"

namespace rocksdb {
class Env;
}

namespace weir {

// Some key groups of one table.
struct KeyRange {
  size_t table = 0;
  size_t first_group = 0;
  size_t groups = 0;
};

// Changes to one KeyRange, at most one for each key.
class ColdWrites {
 public:
  ColdWrites() = default;
  explicit ColdWrites(KeyRange range) : range_(range) {}

  void Put(const Key& key, std::string_view value, int64_t deadline);
  void Erase(const Key& key);
  void ForgetDeadlinesUpTo(int64_t time) { expired_to_ = time; }

 private:
  friend class ColdStore;

  struct Write {
    std::string_view key;
    std::string_view value;
    bool erase = false;
  };

  KeyRange range_;
  int64_t expired_to_ = INT64_MIN;
  Arena bytes_;
  std::vector<Write> writes_;
};

// The RocksDB behind a query's state tables, in a local folder that no recovery relies on. Thread-safe.
class ColdStore {
 public:
  ColdStore(const std::string& folder, rocksdb::Env* env);  // Opens the database that is there, or makes one.
  ~ColdStore();

  // Calls `found` for each of the keys that is there.
  void Get(size_t table, std::span<const Key> keys,
           const std::function<void(size_t index, std::string_view value)>& found) const;
  void Scan(const KeyRange& range,
            const std::function<void(std::string_view key, std::string_view value)>& visit) const;
  // The keys that were ever put with a deadline after `after` and up to `time`, some at a time.
  void ScanDue(const KeyRange& range, int64_t after, int64_t time,
               const std::function<void(std::span<const std::string>)>& visit) const;

  // `writes` are in the order of their ranges.
  void Write(std::span<ColdWrites> writes);
  // Makes a new folder of hard links to the files of the database as it is now.
  void Checkpoint(const std::string& folder);

 private:
  struct Database;

  std::string folder_;
  std::unique_ptr<Database> database_;
};

}  // namespace weir
