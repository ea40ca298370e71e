#pragma once

#include <cstdint>
#include <vector>

namespace weir {

// A Bloom filter of keys' hashes, which sets three bits of one word for each. One of no size may hold any key.
class HashFilter {
 public:
  explicit HashFilter(size_t bytes = 0) : words_(bytes / sizeof(uint64_t)) {}

  size_t memory_bytes() const { return words_.size() * sizeof(uint64_t); }
  void Add(uint32_t hash) {
    if (!words_.empty()) words_[WordOf(hash)] |= BitsOf(hash);
  }
  bool MayHold(uint32_t hash) const { return words_.empty() || (~words_[WordOf(hash)] & BitsOf(hash)) == 0; }

 private:
  // A shard's hashes all start alike, so they are mixed again.
  static uint64_t Mixed(uint32_t hash) { return hash * uint64_t{0x9E3779B97F4A7C15}; }
  size_t WordOf(uint32_t hash) const { return (Mixed(hash) >> 32) * words_.size() >> 32; }
  static uint64_t BitsOf(uint32_t hash) {
    return uint64_t{1} << (hash & 63) | uint64_t{1} << (hash >> 6 & 63) | uint64_t{1} << (hash >> 12 & 63);
  }

  std::vector<uint64_t> words_;
};

}  // namespace weir
