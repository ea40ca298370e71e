#include <algorithm>

#include "state/state_shard.h"

// How a shard moves records to the ColdStore, and reads them back.
namespace weir {

uint64_t StateShard::BytesIfAllCached() const {
  return cold_ == nullptr ? memory_bytes() : std::max<int64_t>(rows_, 0) * bytes_per_row_;
}

void StateShard::Restore(const ColdStore& cold, int64_t rows, uint64_t bytes_per_row) {
  cold_ = &cold;
  rows_ = rows;
  bytes_per_row_ = bytes_per_row;
  std::ranges::fill(deadlines_, Deadlines{.earliest = INT64_MIN, .forgotten_to = INT64_MIN});
}

void StateShard::LoadMissing(KeyLists keys) {
  // Once lookups have cost what reading every record would, that is done instead.
  constexpr int64_t kScannedForOneLookup = 8;
  if (cold_ == nullptr) return;
  std::vector<Key> missing;
  std::vector<char*> cached;
  for (const std::span<const Key> some : keys) {
    cached.resize(some.size());
    table_.Find(some, cached.data());
    for (size_t i = 0; i < some.size(); ++i) {
      if (cached[i] == nullptr && spilled_keys_.MayHold(some[i].hash)) missing.push_back(some[i]);
    }
  }
  cold_lookups_ += missing.size();
  if (std::cmp_greater(cold_lookups_, rows_ / kScannedForOneLookup) && LoadAllIfRoom()) return;
  cold_->Get(range_.table, missing, [this](const Key& key, std::string_view value) { LoadStored(key, value); });
}

bool StateShard::LoadAllIfRoom() {
  if (cold_ == nullptr || !backing_->HasRoomForShardsOf(BytesIfAllCached())) return false;
  cold_->Scan(range_, [this](const Key& key, std::string_view value) { LoadStored(key, value); });
  cold_ = nullptr;
  spilled_keys_ = HashFilter();
  return true;
}

// Returns nullptr, and does nothing, if the cache knows better.
char* StateShard::LoadStored(const Key& key, std::string_view value) {
  if (!tombstones_.empty() && tombstones_.contains(absl::string_view(key.data, key.size))) return nullptr;
  char* record = nullptr;
  table_.FindOrInsert({&key, 1}, &record);
  if (Has(record, kCounted)) return nullptr;
  HeaderOf(record).flags = kCounted | kLogged | kStored;
  ReadValue(record, value);
  return record;
}

void StateShard::PeekStored(const RecordVisitor& show, const bool& wanted) {
  std::optional<StateShard> uncached(std::in_place, payload_, range_, nullptr);
  cold_->Scan(range_, [&](const Key& key, std::string_view value) {
    char* cached = nullptr;
    table_.Find({&key, 1}, &cached);
    if (!wanted || cached != nullptr || tombstones_.contains(absl::string_view(key.data, key.size))) return;
    uncached->LoadStored(key, value);
    if (uncached->table_.size() < kChunkRows) return;
    uncached->table_.VisitAll(show);
    uncached.emplace(payload_, range_, nullptr);
  });
  uncached->table_.VisitAll(show);
}

// The cached records that were due are gone already.
void StateShard::ExpireStored(size_t group, int64_t time, const RecordVisitor& last_look) {
  Deadlines& deadlines = deadlines_[group - range_.first_group];
  if (time < deadlines.earliest) return;
  if (cold_ == nullptr) {
    deadlines.earliest = std::min(time, kNever - 1) + 1;
    return;
  }
  const ColdStore& cold = *cold_;
  deadlines.earliest_added = kNever;
  std::vector<char*> due;
  const int64_t next = cold.ScanDue(range_.table, group, deadlines.earliest, time, [&](std::span<const Key> keys) {
    cold.Get(range_.table, keys, [&](const Key& key, std::string_view value) {
      char* record = LoadStored(key, value);
      if (record != nullptr && HeaderOf(record).deadline <= time) due.push_back(record);
    });
    ExpireRecords(std::exchange(due, {}), time, last_look);
    Settle();
  });
  deadlines.earliest = std::min(next, deadlines.earliest_added);
}

std::vector<std::vector<char*>> StateShard::TakeUnsavedByGroup() {
  std::vector<std::vector<char*>> groups(range_.groups);
  const auto take = [&](std::span<char* const> records) {
    for (char* record : records) {
      if (record == nullptr || !Has(record, kUnsaved)) continue;
      HeaderOf(record).flags = (HeaderOf(record).flags & ~kUnsaved) | kStored;
      groups[KeyOf(record).group() - range_.first_group].push_back(record);
    }
  };
  if (unsaved_keys_) {
    std::vector<Key> keys;
    for (ByteReader in(unsaved_keys_->view()); !in.AtEnd();) keys.push_back(Key::Of(in.ReadSized()));
    std::vector<char*> records(keys.size());
    table_.Find(keys, records.data());
    take(records);
  } else {
    table_.VisitAll(take);
  }
  unsaved_keys_.emplace();
  return groups;
}

void StateShard::TakeUnsaved(const ColdStore::WritesTaker& take) {
  constexpr size_t kLookAhead = 12;
  const std::vector<std::vector<char*>> unsaved = TakeUnsavedByGroup();
  std::vector<std::vector<Key>> erased(range_.groups);
  for (const std::string& bytes : tombstones_) {
    const Key key = Key::Of(bytes);
    char* made_again = nullptr;
    table_.Find({&key, 1}, &made_again);
    if (made_again == nullptr) erased[key.group() - range_.first_group].push_back(key);
  }
  Buffer value;
  for (size_t i = 0; i < range_.groups; ++i) {
    ColdWrites writes(range_.table, range_.first_group + i);
    Deadlines& deadlines = deadlines_[i];
    int64_t earliest = kNever;
    for (size_t at = 0; at < unsaved[i].size(); ++at) {
      if (at + kLookAhead < unsaved[i].size()) __builtin_prefetch(unsaved[i][at + kLookAhead]);
      char* record = unsaved[i][at];
      value.Clear();
      WriteValue(record, value);
      writes.Put(KeyOf(record), value.view(), HeaderOf(record).deadline);
      earliest = std::min(earliest, HeaderOf(record).deadline);
    }
    for (const Key& key : erased[i]) writes.Erase(key);
    deadlines.earliest_added = std::min(deadlines.earliest_added, earliest);
    deadlines.earliest = std::min(deadlines.earliest, earliest);
    writes.ForgetDeadlines(std::exchange(deadlines.forgotten_to, deadlines.earliest), deadlines.earliest);
    take(std::move(writes));
  }
  tombstones_ = {};
  tombstone_bytes_ = 0;
}

void StateShard::Spill() {
  LogChanges(/*by_group=*/true);
  if (table_.size() > 0) bytes_per_row_ = (memory_bytes() - spilled_keys_.memory_bytes()) / table_.size();
  constexpr size_t kCachedBytesToAFilterByte = 12;
  if (cold_ == nullptr) spilled_keys_ = HashFilter(memory_bytes() / kCachedBytesToAFilterByte);
  if (spilled_keys_.memory_bytes() > 0) {
    table_.VisitAll([this](std::span<char* const> records) {
      for (char* record : records) spilled_keys_.Add(HeaderOf(record).hash);
    });
  }
  ColdStore& cold = backing_->ColdStoreToWrite();
  cold.AllowForSpills();
  cold.Write([this](const ColdStore::WritesTaker& take) { TakeUnsaved(take); });
  DestroyPayloads();
  table_ = RecordTable(payload_.bytes());
  changed_ = {};
  owned_bytes_ = 0;
  cold_ = &cold;
  cold_lookups_ = 0;
  backing_->MustSpill(std::exchange(reported_bytes_, memory_bytes()), memory_bytes());
}

}  // namespace weir
