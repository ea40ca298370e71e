#include "state/cold_store.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rocksdb/cache.h>

#include <map>

#include "state/block_cache.h"
#include "tests/support/test_files.h"

namespace weir {
namespace {

constexpr size_t kAmple = size_t{1} << 30;
constexpr size_t kRecords = 2000;
constexpr size_t kValueBytes = 500;
constexpr size_t kStateBytes = kRecords * kValueBytes;

size_t CachedBytes() { return BlockCacheShare::cache()->GetUsage(); }

// Writes every record anew, and reads it back.
void RewriteAndRead(ColdStore& store) {
  std::vector<std::string> names(kRecords);
  std::vector<Key> keys;
  std::map<size_t, ColdWrites> groups;
  for (std::string& name : names) {
    name = std::to_string(keys.size());
    const Key& key = keys.emplace_back(Key::Of(name));
    groups.try_emplace(key.group(), 0, key.group()).first->second.Put(key, std::string(kValueBytes, 'v'), kNever);
  }
  store.Write([&](const ColdStore::WritesTaker& take) {
    for (auto& [group, writes] : groups) take(std::move(writes));
  });
  size_t found = 0;
  store.Get(0, keys, [&](const Key&, std::string_view value) { found += value.size(); });
  EXPECT_EQ(found, kStateBytes);
}

TEST(ColdStore, ClosedStoresDoNotFillTheCache) {
  const ScratchFolder folder;
  ColdStore lasting(folder / "lasting", nullptr, kAmple);
  RewriteAndRead(lasting);
  EXPECT_GE(CachedBytes(), kStateBytes);
  for (int run = 0; run < 10; ++run) {
    ColdStore passing(folder / fmt::format("passing-{}", run), nullptr, kAmple);
    RewriteAndRead(passing);
  }
  EXPECT_LE(CachedBytes(), 3 * kStateBytes);
}

TEST(ColdStore, TheCacheKeepsWithinItsLimit) {
  const ScratchFolder folder;
  ColdStore store(folder / "store", nullptr, kStateBytes / 2);
  RewriteAndRead(store);
  EXPECT_GT(CachedBytes(), 0);
  EXPECT_LE(CachedBytes(), kStateBytes / 2);
}

}  // namespace
}  // namespace weir
