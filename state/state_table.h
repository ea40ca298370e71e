#pragma once

#include <deque>

#include "state/description.h"
#include "state/state_shard.h"

namespace weir {

// How many shards the key groups are divided among.
size_t ShardCount(size_t workers);

// One operator's keyed state.
class StateTable {
 public:
  // One without `backing` serves a batch query: it stays in memory, and keeps no account of changes.
  StateTable(TableSpec spec, size_t number, size_t shards, ShardBacking* backing);

  const std::string& description() const { return spec_.description; }
  const std::string& name() const { return spec_.name; }
  size_t shard_count() const { return shards_.size(); }
  size_t ShardOf(const Key& key) const { return key.group() >> shift_; }
  StateShard& shard(size_t index) { return shards_[index]; }
  uint64_t memory_bytes() const;

  // Adds the wanted records of the same operator's table in another store, as changes of this batch.
  void CopyFrom(StateTable& source, const std::function<bool(const Key&)>& wanted);

 private:
  TableSpec spec_;
  int shift_;
  std::deque<StateShard> shards_;
};

}  // namespace weir
