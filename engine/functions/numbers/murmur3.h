#pragma once

#include <bit>

#include "engine/core/buffer.h"

namespace weir {

// 32-bit MurmurHash3. Spark SQL's variant mixes each byte after the last whole block as a block of its own.
template <bool kSparkSqlTail = false>
uint32_t Murmur3(std::string_view bytes, uint32_t seed) {
  uint32_t hash = seed;
  const auto scramble = [](uint32_t block) { return std::rotl(block * 0xCC9E2D51, 15) * 0x1B873593; };
  const auto mix = [&](uint32_t block) { hash = std::rotl(hash ^ scramble(block), 13) * 5 + 0xE6546B64; };
  size_t next = 0;
  for (; next + sizeof(uint32_t) <= bytes.size(); next += sizeof(uint32_t)) mix(LoadUnaligned<uint32_t>(&bytes[next]));
  if constexpr (kSparkSqlTail) {
    for (; next < bytes.size(); ++next) mix(static_cast<int8_t>(bytes[next]));
  } else {
    uint32_t tail = 0;
    for (size_t end = bytes.size(); end > next; --end) tail = tail << 8 | static_cast<uint8_t>(bytes[end - 1]);
    hash ^= scramble(tail);
  }
  hash ^= static_cast<uint32_t>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85EBCA6B;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35;
  return hash ^ hash >> 16;
}

inline uint32_t SparkMurmur3(std::string_view bytes, uint32_t seed) { return Murmur3<true>(bytes, seed); }

template <class T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

}  // namespace weir
