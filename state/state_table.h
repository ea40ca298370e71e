#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>

#include "state/cold_store.h"
#include "state/record_table.h"

namespace weir {

// What an operator keeps under each key. The default is plain bytes, stored as a varint for every eight.
class Payload {
 public:
  Payload(size_t bytes, bool owns_memory) : bytes_(bytes), owns_memory_(owns_memory) {}
  virtual ~Payload() = default;

  size_t bytes() const { return bytes_; }  // A multiple of 8.
  bool owns_memory() const { return owns_memory_; }

  virtual void Save(const char* payload, Buffer& out) const { SaveWords(payload, bytes_, out); }
  virtual void Load(char* payload, ByteReader& in) const { LoadWords(payload, bytes_, in); }  // Into zeros.
  // Only for one that owns memory.
  virtual void Destroy(char* /*payload*/) const {}
  virtual size_t OwnedBytes(const char* /*payload*/) const { return 0; }

 protected:
  static void SaveWords(const char* from, size_t bytes, Buffer& out);
  static void LoadWords(char* to, size_t bytes, ByteReader& in);

 private:
  size_t bytes_;
  bool owns_memory_;
};

struct TableSpec {
  // What the keys and payloads mean. Stored state is only ever loaded into a table with the same description.
  std::string description;
  std::shared_ptr<const Payload> payload;
  std::string name;  // For reports.
};

// How many shards the key groups are divided among.
size_t ShardCount(size_t workers);

// The keys of some key groups, cached in memory over the ColdStore. One thread at a time.
// A record's address holds until the batch ends.
class StateShard {
 public:
  StateShard(const Payload& payload, KeyRange range, bool durable);
  ~StateShard();

  // For operators.

  // The record of each key, made if need be, and counted as changed.
  void Fetch(std::span<const Key> keys, std::vector<char*>& records);
  // The same, but only new records count as changed. `added` gets the index of the first key of each.
  void FetchNew(std::span<const Key> keys, std::vector<char*>& records, Selection& added);
  void MarkChanged(char* record);
  void SetDeadline(char* record, int64_t deadline) { table_.SetDeadline(record, deadline); }
  Key KeyOf(char* record) const { return table_.KeyOf(record); }
  // Those changed in this batch. Call it before Expire.
  void VisitChanged(const RecordVisitor& visit) const;
  void VisitAll(const RecordVisitor& visit);
  // Erases the records whose deadline is at most `time`. `last_look`, if set, sees them first, and may keep one by
  // marking it changed and moving its deadline past `time`.
  void Expire(int64_t time, const RecordVisitor& last_look);

  // Shows the records with these keys, or all if there are none, until `visit` returns false. It changes nothing, and
  // leaves what is not cached where it is.
  void Peek(std::span<const Key> keys, const std::function<bool(std::span<char* const>)>& visit);

  // For the store.

  const KeyRange& range() const { return range_; }
  uint64_t rows() const { return rows_; }
  uint64_t rows_changed() const { return changed_.size(); }  // In this batch, as is the next.
  uint64_t rows_erased() const { return rows_erased_; }
  uint64_t memory_bytes() const { return table_.memory_bytes() + owned_bytes_; }
  int64_t expired_to() const { return expired_to_; }
  // Ends the batch, appending what it changed, if anything, as a block of the changelog.
  void EndBatch(Buffer* changes);
  // Applies one batch's blocks, skipping the keys of other shards.
  void Replay(std::span<const Buffer> blocks);
  // Starts from a snapshot in `cold` that holds `rows` of this shard's keys, and reads them all in if `warm`.
  void Restore(const ColdStore& cold, uint64_t rows, int64_t expired_to, bool warm);
  // What the ColdStore lacks, which from now on counts as being there. Between batches.
  ColdWrites TakeUnsaved();
  // Forgets the cached records, once `cold` has all that TakeUnsaved gave.
  void DropCache(const ColdStore& cold);
  bool reads_cold_store() const { return cold_ != nullptr; }

 private:
  void Lookup(std::span<const Key> keys, std::vector<char*>& records);
  void MarkChangedOnce(char* record);
  void LoadMissing(std::span<const Key> keys);
  void LoadStored(const Key& key, std::string_view value);
  void WriteValue(char* record, Buffer& out) const;
  void WriteSizedValue(char* record, Buffer& out) const;
  void ReadValue(char* record, std::string_view value);
  void ReplayEntries(ByteReader in);
  void Erase(std::span<char* const> records);
  void DestroyPayloads();
  bool Owns(const Key& key) const { return key.group() - range_.first_group < range_.groups; }

  const Payload& payload_;
  KeyRange range_;
  bool durable_;
  RecordTable table_;
  uint64_t rows_ = 0;
  uint64_t rows_erased_ = 0;
  uint64_t owned_bytes_ = 0;  // Of the records that are not in `changed_`.
  std::vector<char*> changed_;
  Buffer erased_;  // Changelog entries for this batch's erasures that its expiry time does not imply.
  int64_t expired_to_ = INT64_MIN;
  bool expired_any_ = false;
  const ColdStore* cold_ = nullptr;              // Set while it has records that are not cached.
  absl::flat_hash_set<std::string> tombstones_;  // Erased here, but still in the ColdStore.
};

// One operator's keyed state.
class StateTable {
 public:
  // One that is not `durable` serves a batch query, and keeps no account of changes.
  StateTable(TableSpec spec, size_t number, size_t shards, bool durable);

  const std::string& description() const { return spec_.description; }
  const std::string& name() const { return spec_.name; }
  const Payload& payload() const { return *spec_.payload; }
  size_t shard_count() const { return shards_.size(); }
  size_t ShardOf(const Key& key) const { return key.group() >> shift_; }
  StateShard& shard(size_t index) { return shards_[index]; }

 private:
  TableSpec spec_;
  int shift_;
  std::deque<StateShard> shards_;
};

}  // namespace weir
