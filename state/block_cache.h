#pragma once

#include <cstdint>
#include <memory>

namespace rocksdb {
class Cache;
}

namespace weir {

// One database's part in the cache of blocks that all in the process share. RocksDB 7.8 leaves the blocks of merged
// files and closed databases in a cache until it is full, so this one is no larger than the open files can fill.
class BlockCacheShare {
 public:
  // The whole cache keeps within the `most_bytes` that was last asked for.
  explicit BlockCacheShare(uint64_t most_bytes);
  BlockCacheShare(const BlockCacheShare&) = delete;
  BlockCacheShare& operator=(const BlockCacheShare&) = delete;
  ~BlockCacheShare();

  static std::shared_ptr<rocksdb::Cache> cache();

  void FitFiles(uint64_t file_bytes);

 private:
  void Resize(uint64_t bytes);

  uint64_t bytes_ = 0;
};

}  // namespace weir
