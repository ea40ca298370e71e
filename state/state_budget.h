#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace weir {

// The memory that some queries' state may take together: its caches, RocksDB's, and its changelogs. Thread-safe.
class StateBudget {
 public:
  static constexpr uint64_t kDefaultBytes = uint64_t{2} << 30;

  explicit StateBudget(uint64_t bytes = kDefaultBytes)
      : bytes_(bytes), limit_(bytes / 2 - std::min(bytes / 8, kProgramBytes)) {}

  // Half, less the program's own, is for the caches of records. These have their shares, and the rest is slack for the
  // allocator.
  uint64_t rocksdb_bytes() const { return bytes_ / 8; }
  uint64_t changelog_bytes() const { return bytes_ / 16; }
  uint64_t wave_bytes() const { return bytes_ / 16; }  // Of input whose rows are on their way to the state.

  // Notes that one query's use has changed, and returns how much that query may hold: what the others leave, and at
  // least an equal share. So when the sum is too large, it is those above their share that give way.
  uint64_t Update(uint64_t before, uint64_t now) {
    const uint64_t others = (used_ += now - before) - now;
    const int64_t holders = holders_ += (now > 0 ? 1 : 0) - (before > 0 ? 1 : 0);
    return std::max(limit_ - std::min(limit_, others), limit_ / std::max<int64_t>(holders, 1));
  }

 private:
  static constexpr uint64_t kProgramBytes = uint64_t{32} << 20;

  uint64_t bytes_;
  uint64_t limit_;  // Of the caches.
  std::atomic<uint64_t> used_ = 0;
  std::atomic<int64_t> holders_ = 0;
};

}  // namespace weir
