#include "state/block_cache.h"

#include <rocksdb/cache.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace weir {
namespace {

// A block takes more room in memory than in its file, and the cache's shards fill unevenly.
constexpr uint64_t kBytesPerFileByte = 2;
constexpr uint64_t kLeastShare = 64 << 10;

struct SharedCache {
  // It holds the indexes and filters too, ahead of the data, so that memory does not grow with the state.
  const std::shared_ptr<rocksdb::Cache> blocks = rocksdb::NewLRUCache(
      /*capacity=*/0, /*num_shard_bits=*/4, /*strict_capacity_limit=*/false, /*high_pri_pool_ratio=*/0.9);
  std::mutex mutex;
  uint64_t most_bytes = 0;
  uint64_t sum_of_shares = 0;
};

SharedCache& Shared() {
  static SharedCache shared;
  return shared;
}

}  // namespace

BlockCacheShare::BlockCacheShare(uint64_t most_bytes) {
  {
    const std::lock_guard lock(Shared().mutex);
    Shared().most_bytes = most_bytes;
  }
  FitFiles(0);
}

BlockCacheShare::~BlockCacheShare() { Resize(0); }

std::shared_ptr<rocksdb::Cache> BlockCacheShare::cache() { return Shared().blocks; }

void BlockCacheShare::FitFiles(uint64_t file_bytes) { Resize(kLeastShare + kBytesPerFileByte * file_bytes); }

void BlockCacheShare::Resize(uint64_t bytes) {
  SharedCache& shared = Shared();
  const std::lock_guard lock(shared.mutex);
  shared.sum_of_shares += bytes - std::exchange(bytes_, bytes);
  shared.blocks->SetCapacity(std::min(shared.most_bytes, shared.sum_of_shares));
}

}  // namespace weir
