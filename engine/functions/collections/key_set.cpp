#include "engine/functions/collections/key_set.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/core/error.h"

namespace weir {
namespace {

constexpr size_t kMaxKeysWithoutTable = 8;

}  // namespace

uint32_t KeySet::Hash(std::string_view key) { return static_cast<uint32_t>(XXH3_64bits(key.data(), key.size())); }

KeySet::Place KeySet::Insert(std::string_view key) {
  return Insert(key, size() < kMaxKeysWithoutTable ? 0 : Hash(key));
}

KeySet::Place KeySet::Insert(std::string_view key, uint32_t hash) {
  if (size() < kMaxKeysWithoutTable) {
    const std::optional<uint32_t> found = Find(key);
    return found ? Place{*found, false} : Place{Append(key), true};
  }
  if (size() * 2 >= slots_.size()) Grow();
  Slot& slot = slots_[Probe(key, hash)];
  const bool is_new = slot.index_plus_one == 0;
  if (is_new) slot = {hash, Append(key) + 1};
  return {slot.index_plus_one - 1, is_new};
}

std::optional<uint32_t> KeySet::Find(std::string_view key) const {
  if (!slots_.empty()) {
    const Slot slot = slots_[Probe(key, Hash(key))];
    return slot.index_plus_one != 0 ? std::optional(slot.index_plus_one - 1) : std::nullopt;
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
    if (slot.index_plus_one == 0 || (slot.hash == hash && SameBytes((*this)[slot.index_plus_one - 1], key))) return at;
  }
}

uint32_t KeySet::Append(std::string_view key) {
  if (bytes_.size() + key.size() > UINT32_MAX) {
    Fail("COLLECTION_SIZE_LIMIT_EXCEEDED", "the different values of one group are over the limit of 4 GB",
         "group by more columns, or use an approximate aggregate");
  }
  bytes_.insert(bytes_.end(), key.begin(), key.end());
  ends_.push_back(bytes_.size());
  return size() - 1;
}

void KeySet::Grow() {
  std::vector<Slot> old =
      std::exchange(slots_, std::vector<Slot>(std::max(slots_.size() * 2, kMaxKeysWithoutTable * 4)));
  if (old.empty()) {
    for (uint32_t i = 0; i < size(); ++i) old.push_back({Hash((*this)[i]), i + 1});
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
