#include <algorithm>
#include <ranges>

#include "state/state_shard.h"

// How a shard writes its changes to the changelog, and reads them back.
namespace weir {
namespace {

constexpr size_t kBlockBytes = size_t{128} << 10;

// An entry starts with its key's size, doubled, plus one if it is an erasure.
void WriteEntryKey(const Key& key, bool erased, Buffer& out) {
  char* at = WriteVarint(out.Room(kMaxVarintBytes + key.size), 2 * uint64_t{key.size} + (erased ? 1 : 0));
  out.AdvanceTo(CopyBytes(at, key.bytes()));
}

// Takes the next entries of a block that are of `range`: up to a chunk of them, all erasures or else all values.
class EntryReader {
 public:
  EntryReader(std::string_view changes, const KeyRange& range)
      : in_(changes), range_(range), expired_to_(in_.ReadFixed<int64_t>()) {}

  int64_t expired_to() const { return expired_to_; }
  const std::vector<Key>& keys() const { return keys_; }
  const std::vector<std::string_view>& values() const { return values_; }  // None for erasures.

  bool Next() {
    keys_.clear();
    values_.clear();
    while (!in_.AtEnd() && keys_.size() < kChunkRows) {
      const bool erasure = (in_.rest()[0] & 1) != 0;
      if (!keys_.empty() && erasure != values_.empty()) break;
      const Key key = Key::Of(in_.Read(in_.ReadVarint() / 2));
      const std::string_view value = erasure ? std::string_view() : in_.ReadSized();
      if (!range_.Holds(key)) continue;
      keys_.push_back(key);
      if (!erasure) values_.push_back(value);
    }
    return !keys_.empty();
  }

 private:
  ByteReader in_;
  KeyRange range_;
  int64_t expired_to_;
  std::vector<Key> keys_;
  std::vector<std::string_view> values_;
};

}  // namespace

void StateShard::LogErasure(char* record) { WriteEntryKey(KeyOf(record), true, erased_); }

inline void StateShard::MarkLogged(char* record) {
  if (unsaved_keys_ && !Has(record, kUnsaved)) {
    constexpr size_t kWorthListing = 64;
    unsaved_keys_->AppendSized(KeyOf(record).bytes());
    if (unsaved_keys_->size() > table_.memory_bytes() / kWorthListing) unsaved_keys_.reset();
  }
  HeaderOf(record).flags = (HeaderOf(record).flags & ~kChanged) | kCounted | kLogged | kUnsaved;
}

void StateShard::LogRecords(const KeyRange& range, std::span<char* const> records, bool remember) {
  constexpr size_t kLookAhead = 12;
  Buffer changes;
  for (size_t i = 0; i < records.size();) {
    changes.Clear();
    changes.AppendFixed(int64_t{INT64_MIN});
    for (; i < records.size() && changes.size() < kBlockBytes; ++i) {
      if (i + kLookAhead < records.size()) {
        __builtin_prefetch(records[i + kLookAhead] - sizeof(RecordHeader));
        __builtin_prefetch(records[i + kLookAhead] + payload_.bytes() + sizeof(uint64_t));
      }
      char* record = records[i];
      if (Has(record, RecordHeader::kErased)) continue;
      MarkLogged(record);
      WriteEntryKey(KeyOf(record), false, changes);
      WriteSized(changes, [&] { WriteValue(record, changes); });
    }
    if (changes.size() == sizeof(int64_t)) break;
    const ChangelogWriter::Place place = backing_->changelog()->Add(range, changes.view());
    if (remember) spilled_.push_back({range.first_group, place});
  }
}

void StateShard::LogChanges(bool by_group) {
  CloseOpenRecords();
  if (expired_to_ != INT64_MIN && backing_->changelog() != nullptr) {
    Buffer changes;
    changes.AppendFixed(expired_to_);
    changes.Append(erased_.view());
    backing_->changelog()->Add(range_, changes.view());
  }
  expired_to_ = INT64_MIN;
  erased_ = {};
  if (by_group) {
    std::vector<std::vector<char*>> groups(range_.groups);
    for (char* record : changed_) groups[KeyOf(record).group() - range_.first_group].push_back(record);
    for (size_t i = 0; i < groups.size(); ++i) LogRecords({range_.table, range_.first_group + i, 1}, groups[i], true);
  } else {
    LogRecords(range_, changed_, false);
  }
  rows_logged_ += changed_.size();
  changed_.clear();
}

void StateShard::EndBatch() {
  LogChanges(/*by_group=*/false);
  rows_logged_ = rows_erased_ = 0;
  spilled_.clear();
  table_.Sweep();
  pinned_ = false;
  backing_->MustSpill(std::exchange(reported_bytes_, memory_bytes()), memory_bytes());
}

// The changelog has them a key group at a time, which is quicker to read than the ColdStore.
void StateShard::VisitSpilledChanges(const RecordVisitor& visit) {
  Spill();
  const std::vector<SpilledBlock> blocks = spilled_;
  Buffer changes;
  std::vector<char*> records;
  for (size_t group = range_.first_group; group < range_.end_group(); ++group) {
    for (const SpilledBlock& block : std::views::reverse(blocks)) {
      if (block.group != group) continue;
      backing_->changelog()->ReadBack(block.place, changes);
      for (EntryReader entries(changes.view(), range_); entries.Next();) {
        records.clear();
        for (size_t i = 0; i < entries.values().size(); ++i) {
          if (char* record = LoadStored(entries.keys()[i], entries.values()[i])) records.push_back(record);
        }
        if (!records.empty()) visit(records);
      }
    }
    Settle();
  }
}

void StateShard::Replay(const ChangeBlock& block, Buffer& scratch) {
  const size_t first = std::max(block.range.first_group, range_.first_group);
  const size_t end = std::min(block.range.end_group(), range_.end_group());
  if (block.range.table != range_.table || first >= end) return;
  const KeyRange range{range_.table, first, end - first};
  block.Decompress(scratch);
  EntryReader entries(scratch.view(), range);
  if (entries.expired_to() != INT64_MIN) Expire(range, entries.expired_to(), nullptr);
  std::vector<char*> records;
  while (entries.Next()) {
    Lookup(entries.keys(), records);
    for (size_t i = 0; i < records.size(); ++i) {
      if (!entries.values().empty()) {
        ReadValue(records[i], entries.values()[i]);
        MarkLogged(records[i]);
      } else if (!Has(records[i], RecordHeader::kErased)) {
        Erase({&records[i], 1});
      }
    }
  }
  Settle();
}

}  // namespace weir
