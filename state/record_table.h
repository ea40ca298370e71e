#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "engine/core/row_codec.h"

namespace weir {

// Keys fall into this many groups, by the top byte of their hash, whatever the number of threads or machines.
inline constexpr size_t kKeyGroups = 256;
inline constexpr int64_t kNever = INT64_MAX;

// Encoded key bytes, which it does not own, and their hash.
struct Key {
  static constexpr size_t kMaxBytes = (size_t{1} << 24) - 1;

  const char* data;
  uint32_t size;
  uint32_t hash;

  static Key Of(std::string_view bytes);
  std::string_view bytes() const { return {data, size}; }
  size_t group() const { return hash >> 24; }
};

// Some key groups of one table.
struct KeyRange {
  size_t table = 0;
  size_t first_group = 0;
  size_t groups = 0;

  size_t end_group() const { return first_group + groups; }
  bool Holds(const Key& key) const { return key.group() - first_group < groups; }
};

void HashKeys(const EncodedRows& rows, std::vector<Key>& keys);

// A record is known by the address of its payload, which this header precedes and its key follows.
struct RecordHeader {
  int64_t deadline;  // When it expires, by the watermark or the clock.
  uint32_t hash;
  uint32_t key_size : 24;
  uint32_t flags : 8;  // kErased, and the rest for the table's user. Zero in a new record.

  static constexpr uint8_t kErased = 1;
};

inline RecordHeader& HeaderOf(char* record) { return *reinterpret_cast<RecordHeader*>(record - sizeof(RecordHeader)); }

// Takes some records, up to a chunk's worth.
using RecordVisitor = std::function<void(std::span<char* const>)>;

// A hash table from key bytes to records with a payload of fixed size, which starts as zeros.
//
// Records lie in pages in the order of their arrival, and each page knows its earliest deadline. As that order is
// roughly the order of event time, expiry reads little besides what expires. Records stay in place until Sweep.
class RecordTable {
 public:
  explicit RecordTable(size_t payload_bytes);

  size_t size() const { return live_; }
  size_t memory_bytes() const { return page_bytes_ + slots_.size() * sizeof(uint64_t); }
  Key KeyOf(char* record) const { return {record + payload_bytes_, HeaderOf(record).key_size, HeaderOf(record).hash}; }

  // Each writes a record, or for Find perhaps nullptr, for each key.
  void Find(std::span<const Key> keys, char** records) const;
  void FindOrInsert(std::span<const Key> keys, char** records);

  void SetDeadline(char* record, int64_t deadline) {
    if (deadline < HeaderOf(record).deadline) LowerPageDeadline(record, deadline);
    HeaderOf(record).deadline = deadline;
  }
  void Erase(std::span<char* const> records);
  // Visits the records whose deadline is at most `time`, oldest first. `visit` may erase them, or set deadlines.
  void VisitDue(int64_t time, const RecordVisitor& visit);
  void VisitAll(const RecordVisitor& visit) { VisitDue(kNever, visit); }

  // Gives back the memory of erased records, which may move the others.
  void Sweep();
  void Clear();

 private:
  struct Page {
    Buffer bytes;
    int64_t earliest = kNever;
    size_t live = 0;
  };

  template <class OnMissing>
  void Probe(std::span<const Key> keys, char** records, OnMissing on_missing) const;
  size_t RecordBytes(size_t key_size) const {
    return (sizeof(RecordHeader) + payload_bytes_ + key_size + 7) & ~size_t{7};
  }
  char* Allocate(size_t bytes);
  void AddPage(size_t at_least);
  Page& PageOf(const char* record);
  void LowerPageDeadline(const char* record, int64_t deadline);
  void Reindex(size_t records);
  void Compact();

  size_t payload_bytes_;
  std::vector<uint64_t> slots_;  // 16 bits of the hash, then a record's address.
  size_t used_slots_ = 0;        // Counting those of erased records.
  size_t live_ = 0;
  size_t live_bytes_ = 0;
  size_t page_bytes_ = 0;
  std::vector<std::unique_ptr<Page>> pages_;
  std::map<const char*, Page*> pages_by_address_;
  Page* recent_page_ = nullptr;
};

}  // namespace weir
