#pragma once

#include <optional>
#include <vector>

#include "engine/core/row_codec.h"

namespace weir {

// A set of byte strings, numbered in the order in which they came. A small one has no hash table.
class KeySet {
 public:
  struct Place {
    uint32_t index;
    bool is_new;
  };

  size_t size() const { return ends_.size(); }
  std::string_view operator[](size_t index) const {
    const size_t start = index == 0 ? 0 : ends_[index - 1];
    return {bytes_.data() + start, ends_[index] - start};
  }

  Place Insert(std::string_view key);
  // Puts each key in the set at its position, and returns the positions of those that were new.
  static Selection InsertEach(const EncodedRows& keys, std::span<KeySet* const> sets);
  std::optional<uint32_t> Find(std::string_view key) const;
  void Clear();

  void Save(Buffer& out) const;
  void Load(ByteReader& in);
  size_t OwnedBytes() const {
    return bytes_.capacity() + ends_.capacity() * sizeof(uint32_t) + slots_.capacity() * sizeof(Slot);
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t index_plus_one : 30 = 0;
    uint32_t short_form : 2 = 0;  // Unless this is 0, the hash tells the key, which then need not be read.
  };

  Place Insert(std::string_view key, uint32_t hash);
  // The slot that holds `key`, or the free one where it belongs.
  size_t Probe(std::string_view key, uint32_t hash) const;
  uint32_t Append(std::string_view key);
  void Grow();

  std::vector<char> bytes_;
  std::vector<uint32_t> ends_;
  std::vector<Slot> slots_;  // A power of two, at most half full.
};

}  // namespace weir
