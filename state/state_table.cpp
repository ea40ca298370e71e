#include "state/state_table.h"

#include <algorithm>
#include <bit>

namespace weir {

size_t ShardCount(size_t workers) { return std::clamp<size_t>(std::bit_ceil(4 * workers), 8, kKeyGroups); }

StateTable::StateTable(TableSpec spec, size_t number, size_t shards, ShardBacking* backing)
    : spec_(std::move(spec)), shift_(std::countr_zero(kKeyGroups / shards)) {
  const size_t groups = kKeyGroups / shards;
  for (size_t i = 0; i < shards; ++i)
    shards_.emplace_back(*spec_.payload, KeyRange{number, i * groups, groups}, backing);
}

uint64_t StateTable::memory_bytes() const {
  uint64_t bytes = 0;
  for (const StateShard& shard : shards_) bytes += shard.memory_bytes();
  return bytes;
}

void StateTable::CopyFrom(StateTable& source, const std::function<bool(const Key&)>& wanted) {
  const Payload& form = *source.spec_.payload;
  Buffer saved;
  std::vector<char*> copy;
  for (StateShard& from : source.shards_) {
    from.VisitAll([&](std::span<char* const> records) {
      for (char* record : records) {
        const Key key = from.KeyOf(record);
        if (!wanted(key)) continue;
        StateShard& to = shard(ShardOf(key));
        to.Fetch({&key, 1}, copy);
        to.SetDeadline(copy[0], HeaderOf(record).deadline);
        saved.Clear();
        form.Save(record, saved);
        ByteReader in(saved.view());
        form.Load(copy[0], in);
      }
      for (StateShard& to : shards_) to.Settle();
    });
  }
}

}  // namespace weir
