#pragma once

#include <absl/container/flat_hash_set.h>

#include "state/changelog.h"
#include "state/cold_store.h"
#include "state/hash_filter.h"
#include "state/payload.h"

namespace weir {

// Where the shards of a store put what they change, and what does not fit in memory. Thread-safe.
class ShardBacking {
 public:
  virtual ChangelogWriter* changelog() = 0;  // Of the batch under way; nullptr during recovery.
  virtual ColdStore& ColdStoreToWrite() = 0;
  // Notes a shard's new size, and returns whether it should empty its cache.
  virtual bool MustSpill(uint64_t bytes_before, uint64_t bytes) = 0;
  virtual bool HasRoomForShardsOf(uint64_t bytes) = 0;

 protected:
  ~ShardBacking() = default;
};

// The keys of some key groups, cached in memory over the ColdStore. One thread at a time.
// A record's address holds until the next Settle, which Work, VisitChanged and Expire also do between their calls.
class StateShard {
 public:
  using KeyLists = std::span<const std::span<const Key>>;

  StateShard(const Payload& payload, KeyRange range, ShardBacking* backing);
  ~StateShard();

  // For operators.

  // Runs `work`, which may fetch only these keys. Those that are not cached are first read all at once.
  void Work(KeyLists keys, const std::function<void()>& work);
  // Counts what the records have grown by, and spills them if there is no room.
  void Settle();
  bool can_spill() const { return backing_ != nullptr; }
  // While set, nothing is spilled, so addresses hold until the batch ends.
  void Pin(bool pinned) { pinned_ = pinned; }

  // The record of each key, made if need be, and counted as changed.
  void Fetch(std::span<const Key> keys, std::vector<char*>& records);
  // The same, but only new records count as changed. `added` gets the index of the first key of each.
  void FetchNew(std::span<const Key> keys, std::vector<char*>& records, Selection& added);
  void MarkChanged(char* record);  // Before changing one that a visitor is shown.
  void SetDeadline(char* record, int64_t deadline) { table_.SetDeadline(record, deadline); }
  Key KeyOf(char* record) const { return table_.KeyOf(record); }
  // Those changed in this batch. Call it before Expire.
  void VisitChanged(const RecordVisitor& visit);
  void VisitAll(const RecordVisitor& visit);  // Only to read them.
  // Erases the records whose deadline is at most `time`. `last_look`, if set, sees them first, and may keep one by
  // marking it changed and moving its deadline past `time`.
  void Expire(int64_t time, const RecordVisitor& last_look) { Expire(range_, time, last_look); }

  // Shows the records with these keys, or all if there are none, until `visit` returns false. It changes nothing, and
  // leaves what is not cached where it is.
  void Peek(std::span<const Key> keys, const std::function<bool(std::span<char* const>)>& visit);

  // For the store.

  const KeyRange& range() const { return range_; }
  int64_t rows() const { return rows_; }  // After Restore, only the sum over a table's shards is exact.
  uint64_t rows_changed() const { return rows_logged_ + changed_.size(); }  // In this batch, as is the next.
  uint64_t rows_erased() const { return rows_erased_; }
  uint64_t memory_bytes() const {
    return table_.memory_bytes() + owned_bytes_ + tombstone_bytes_ + spilled_keys_.memory_bytes();
  }
  uint64_t BytesIfAllCached() const;
  bool reads_cold_store() const { return cold_ != nullptr; }

  // Ends the batch, adding to the changelog what it has changed.
  void EndBatch();
  // Applies the changes of a block that concern this shard.
  void Replay(const ChangeBlock& block, Buffer& scratch);
  // Starts from a snapshot in `cold` that holds about `rows` of this shard's keys.
  void Restore(const ColdStore& cold, int64_t rows, uint64_t bytes_per_row);
  // Hands over what the ColdStore lacks, which from now on counts as being there. Between batches.
  void TakeUnsaved(const ColdStore::WritesTaker& take);
  // Moves the cached records to the ColdStore.
  void Spill();

 private:
  enum Flag : uint8_t {
    kCounted = 2,   // Not made by the lookup under way.
    kChanged = 4,   // And not yet in the changelog.
    kLogged = 8,    // A recovery would bring it back.
    kUnsaved = 16,  // The ColdStore lacks this value.
    kStored = 32,   // The ColdStore has some value for the key.
    kOpen = 64,     // The memory that it owns may be changing, and is left out of `owned_bytes_`.
  };

  // One key group's part of the ColdStore's index of deadlines.
  struct Deadlines {
    int64_t earliest = kNever;      // All before it are dealt with.
    int64_t forgotten_to = kNever;  // There are none before it.
    int64_t earliest_added = kNever;
  };

  struct SpilledBlock {
    size_t group;
    ChangelogWriter::Place place;
  };

  static bool Has(char* record, uint8_t flags) { return (HeaderOf(record).flags & flags) != 0; }

  void Lookup(std::span<const Key> keys, std::vector<char*>& records);
  void Open(char* record);
  void CloseOpenRecords();
  void Expire(const KeyRange& range, int64_t time, const RecordVisitor& last_look);
  void ExpireRecords(std::span<char* const> due, int64_t time, const RecordVisitor& last_look);
  void Erase(std::span<char* const> records);
  void DestroyPayloads();
  void WriteValue(char* record, Buffer& out) const;
  void ReadValue(char* record, std::string_view value);

  // In shard_changes.cpp.
  void LogErasure(char* record);
  void LogChanges(bool by_group);
  void LogRecords(const KeyRange& range, std::span<char* const> records, bool remember);
  void MarkLogged(char* record);
  void VisitSpilledChanges(const RecordVisitor& visit);

  // In shard_spill.cpp.
  void LoadMissing(KeyLists keys);
  bool LoadAllIfRoom();
  char* LoadStored(const Key& key, std::string_view value);
  void ExpireStored(size_t group, int64_t time, const RecordVisitor& last_look);
  std::vector<std::vector<char*>> TakeUnsavedByGroup();
  void PeekStored(const RecordVisitor& show, const bool& wanted);

  const Payload& payload_;
  KeyRange range_;
  ShardBacking* backing_;
  RecordTable table_;
  uint8_t fetched_flag_;  // That a record has if Fetch has nothing to note about it.
  bool pinned_ = false;
  int64_t rows_ = 0;
  uint64_t owned_bytes_ = 0;
  uint64_t reported_bytes_ = 0;
  std::vector<char*> open_;

  // Of this batch.
  std::vector<char*> changed_;
  uint64_t rows_logged_ = 0;
  uint64_t rows_erased_ = 0;
  Buffer erased_;  // Changelog entries for the erasures that `expired_to_` does not imply.
  int64_t expired_to_ = INT64_MIN;
  std::vector<SpilledBlock> spilled_;

  const ColdStore* cold_ = nullptr;  // Set while it has records that are not cached.
  HashFilter spilled_keys_;          // Spares a new key the search of each file there. A restored shard has none.
  bool has_loaded_keys_ = false;     // In Work.
  uint64_t cold_lookups_ = 0;        // Since the cache was last emptied.
  uint64_t bytes_per_row_ = 0;       // When it was.
  std::vector<Deadlines> deadlines_;
  absl::flat_hash_set<std::string> tombstones_;  // Erased here, but still in the ColdStore.
  uint64_t tombstone_bytes_ = 0;
  // The keys of the unsaved records, while they are few, so that a snapshot need not read the others.
  std::optional<Buffer> unsaved_keys_{std::in_place};
};

}  // namespace weir
