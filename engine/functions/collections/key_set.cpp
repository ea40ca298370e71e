#include "engine/functions/collections/key_set.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/core/error.h"

namespace weir {
namespace {

constexpr size_t kMaxKeysWithoutTable = 8;
constexpr size_t kMaxKeys = (size_t{1} << 30) - 1;

// 1 for the encoding of a value of four bytes, 2 for that of a BIGINT which fits in as many, and 0 for any other key.
inline uint32_t ShortFormOf(std::string_view key) {
  if (key.size() == 1 + sizeof(uint32_t)) return key[0] == 1 ? 1 : 0;
  return key.size() == 1 + sizeof(uint64_t) && key[0] == 1 && LoadUnaligned<uint32_t>(key.data() + 5) == 0 ? 2 : 0;
}

inline uint32_t Hash(std::string_view key) {
  if (ShortFormOf(key) == 0) return static_cast<uint32_t>(XXH3_64bits(key.data(), key.size()));
  // Each step can be undone, so no two keys of a form have one hash.
  uint32_t hash = LoadUnaligned<uint32_t>(key.data() + 1) * 0x9E3779B1U;
  hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
  return hash ^ hash >> 16;
}

}  // namespace

KeySet::Place KeySet::Insert(std::string_view key) {
  return Insert(key, size() < kMaxKeysWithoutTable ? 0 : Hash(key));
}

[[gnu::flatten]] Selection KeySet::InsertEach(const EncodedRows& keys, std::span<KeySet* const> sets) {
  constexpr size_t kLookAhead = 16;
  std::vector<uint32_t> hashes(sets.size());
  for (size_t i = 0; i < sets.size(); ++i) hashes[i] = Hash(keys[i]);
  Selection added;
  for (RowIndex i = 0; i < sets.size(); ++i) {
    if (const size_t later = i + kLookAhead; later < sets.size() && !sets[later]->slots_.empty())
      __builtin_prefetch(&sets[later]->slots_[hashes[later] & (sets[later]->slots_.size() - 1)]);
    if (sets[i]->Insert(keys[i], hashes[i]).is_new) added.push_back(i);
  }
  return added;
}

KeySet::Place KeySet::Insert(std::string_view key, uint32_t hash) {
  if (size() < kMaxKeysWithoutTable) {
    const std::optional<uint32_t> found = Find(key);
    return found ? Place{*found, false} : Place{Append(key), true};
  }
  if (size() * 2 >= slots_.size()) Grow();
  Slot& slot = slots_[Probe(key, hash)];
  const bool is_new = slot.index_plus_one == 0;
  if (is_new) slot = {hash, Append(key) + 1, ShortFormOf(key)};
  return {slot.index_plus_one - 1U, is_new};
}

std::optional<uint32_t> KeySet::Find(std::string_view key) const {
  if (!slots_.empty()) {
    const Slot slot = slots_[Probe(key, Hash(key))];
    return slot.index_plus_one != 0 ? std::optional(slot.index_plus_one - 1U) : std::nullopt;
  }
  for (uint32_t i = 0; i < size(); ++i) {
    if (SameBytes((*this)[i], key)) return i;
  }
  return std::nullopt;
}

void KeySet::Clear() {
  bytes_.clear();
  ends_.clear();
  slots_.clear();
}

void KeySet::Save(Buffer& out) const {
  out.AppendVarint(size());
  char* to = out.Room(bytes_.size() + size() * kMaxVarintBytes);
  const char* bytes = bytes_.data();
  uint32_t start = 0;
  for (const uint32_t end : ends_) {
    to = CopyBytes(WriteVarint(to, end - start), {bytes + start, end - start});
    start = end;
  }
  out.AdvanceTo(to);
}

void KeySet::Load(ByteReader& in) {
  for (uint64_t left = in.ReadVarint(); left > 0; --left) Insert(in.ReadSized());
}

inline size_t KeySet::Probe(std::string_view key, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  // Most keys that are not in their own slot are in the next. Stepping there without a branch spares a misprediction.
  const Slot own = slots_[hash & mask];
  const size_t taken = static_cast<size_t>(own.hash != hash) & static_cast<size_t>(own.index_plus_one != 0);
  for (size_t at = (hash + taken) & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.index_plus_one == 0) return at;
    if (slot.hash != hash) continue;
    if (slot.short_form != 0 ? slot.short_form == ShortFormOf(key) : SameBytes((*this)[slot.index_plus_one - 1], key))
      return at;
  }
}

[[gnu::noinline]] uint32_t KeySet::Append(std::string_view key) {
  if (bytes_.size() + key.size() > UINT32_MAX || size() == kMaxKeys) {
    Fail("COLLECTION_SIZE_LIMIT_EXCEEDED", "the different values of one group are over the limit of 4 GB",
         "group by more columns, or use an approximate aggregate");
  }
  bytes_.insert(bytes_.end(), key.begin(), key.end());
  ends_.push_back(bytes_.size());
  return size() - 1;
}

[[gnu::noinline]] void KeySet::Grow() {
  std::vector<Slot> old =
      std::exchange(slots_, std::vector<Slot>(std::max(slots_.size() * 2, kMaxKeysWithoutTable * 4)));
  if (old.empty()) {
    for (uint32_t i = 0; i < size(); ++i) old.push_back({Hash((*this)[i]), i + 1, ShortFormOf((*this)[i])});
  }
  const size_t mask = slots_.size() - 1;
  for (const Slot slot : old) {
    if (slot.index_plus_one == 0) continue;
    size_t at = slot.hash & mask;
    while (slots_[at].index_plus_one != 0) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace weir
