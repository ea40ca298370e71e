#include "state/state_shard.h"

#include <algorithm>

namespace weir {

StateShard::StateShard(const Payload& payload, KeyRange range, ShardBacking* backing)
    : payload_(payload),
      range_(range),
      backing_(backing),
      table_(payload.bytes()),
      fetched_flag_(payload.owns_memory() ? kOpen : kChanged),
      deadlines_(range.groups) {}

StateShard::~StateShard() { DestroyPayloads(); }

void StateShard::DestroyPayloads() {
  if (!payload_.owns_memory()) return;
  table_.VisitAll([this](std::span<char* const> records) {
    for (char* record : records) payload_.Destroy(record);
  });
}

void StateShard::Work(KeyLists keys, const std::function<void()>& work) {
  LoadMissing(keys);
  has_loaded_keys_ = true;
  work();
  has_loaded_keys_ = false;
  Settle();
}

void StateShard::Settle() {
  CloseOpenRecords();
  if (backing_ == nullptr) return;
  const uint64_t before = std::exchange(reported_bytes_, memory_bytes());
  if (backing_->MustSpill(before, reported_bytes_) && !pinned_) Spill();
}

void StateShard::CloseOpenRecords() {
  for (char* record : open_) {
    HeaderOf(record).flags &= ~kOpen;
    if (!Has(record, RecordHeader::kErased)) owned_bytes_ += payload_.OwnedBytes(record);
  }
  open_.clear();
}

void StateShard::Lookup(std::span<const Key> keys, std::vector<char*>& records) {
  if (!has_loaded_keys_) LoadMissing({&keys, 1});
  records.resize(keys.size());
  const size_t before = table_.size();
  table_.FindOrInsert(keys, records.data());
  rows_ += static_cast<int64_t>(table_.size() - before);
}

inline void StateShard::Open(char* record) {
  if (payload_.owns_memory()) {
    if (Has(record, kCounted)) owned_bytes_ -= std::min(owned_bytes_, payload_.OwnedBytes(record));
    open_.push_back(record);
  }
  if (backing_ != nullptr && !Has(record, kChanged)) changed_.push_back(record);
  HeaderOf(record).flags |= kCounted | kChanged | fetched_flag_;
}

void StateShard::MarkChanged(char* record) {
  if (!Has(record, fetched_flag_)) Open(record);
}

void StateShard::Fetch(std::span<const Key> keys, std::vector<char*>& records) {
  Lookup(keys, records);
  for (char* record : records) {
    if (!Has(record, fetched_flag_)) Open(record);
  }
}

void StateShard::FetchNew(std::span<const Key> keys, std::vector<char*>& records, Selection& added) {
  Lookup(keys, records);
  added.clear();
  added.reserve(keys.size());
  for (size_t i = 0; i < records.size(); ++i) {
    if (Has(records[i], kCounted)) continue;
    Open(records[i]);
    added.push_back(i);
  }
}

void StateShard::VisitChanged(const RecordVisitor& visit) {
  if (!spilled_.empty()) return VisitSpilledChanges(visit);
  for (size_t first = 0; first < changed_.size(); first += kChunkRows) {
    visit(std::span(changed_).subspan(first, std::min(kChunkRows, changed_.size() - first)));
  }
}

void StateShard::VisitAll(const RecordVisitor& visit) {
  LoadAllIfRoom();
  Peek({}, [&](std::span<char* const> records) {
    visit(records);
    return true;
  });
}

void StateShard::Peek(std::span<const Key> keys, const std::function<bool(std::span<char* const>)>& visit) {
  if (!keys.empty()) {
    LoadMissing({&keys, 1});
    std::vector<char*> records(keys.size());
    table_.Find(keys, records.data());
    std::erase(records, nullptr);
    if (!records.empty()) visit(records);
    return;
  }
  bool wanted = true;
  const RecordVisitor show = [&](std::span<char* const> records) { wanted = wanted && visit(records); };
  table_.VisitAll(show);
  if (cold_ != nullptr && wanted) PeekStored(show, wanted);
}

void StateShard::Expire(const KeyRange& range, int64_t time, const RecordVisitor& last_look) {
  std::vector<char*> own;
  table_.VisitDue(time, [&](std::span<char* const> due) {
    if (range.groups == range_.groups) return ExpireRecords(due, time, last_look);
    own.assign(due.begin(), due.end());
    std::erase_if(own, [&](char* record) { return !range.Holds(KeyOf(record)); });
    ExpireRecords(own, time, last_look);
  });
  for (size_t group = range.first_group; group < range.end_group(); ++group) ExpireStored(group, time, last_look);
}

void StateShard::ExpireRecords(std::span<char* const> due, int64_t time, const RecordVisitor& last_look) {
  if (due.empty()) return;
  if (last_look) last_look(due);
  std::vector<char*> gone(due.begin(), due.end());
  std::erase_if(gone, [time](char* record) { return HeaderOf(record).deadline > time; });
  for (char* record : gone) {
    // The logged deadline of a changed record may be later than `time`.
    if (Has(record, kChanged) && Has(record, kLogged)) LogErasure(record);
  }
  expired_to_ = std::max(expired_to_, time);
  Erase(gone);
}

void StateShard::Erase(std::span<char* const> records) {
  for (char* record : records) {
    if (Has(record, kStored)) {
      tombstones_.emplace(KeyOf(record).bytes());
      tombstone_bytes_ += 2 * sizeof(std::string) + KeyOf(record).size;
    }
    if (!payload_.owns_memory()) continue;
    if (!Has(record, kOpen)) owned_bytes_ -= std::min(owned_bytes_, payload_.OwnedBytes(record));
    payload_.Destroy(record);
  }
  table_.Erase(records);
  rows_ -= std::ssize(records);
  rows_erased_ += records.size();
}

void StateShard::WriteValue(char* record, Buffer& out) const {
  const int64_t deadline = HeaderOf(record).deadline;
  out.Append(deadline == kNever ? '\0' : '\1');
  if (deadline != kNever) out.AppendFixed(deadline);
  if (payload_.bytes() > 0 || payload_.parts() != nullptr) payload_.Save(record, out);
}

void StateShard::ReadValue(char* record, std::string_view value) {
  ByteReader in(value);
  table_.SetDeadline(record, in.ReadFixed<char>() == 0 ? kNever : in.ReadFixed<int64_t>());
  if (payload_.owns_memory()) {
    owned_bytes_ -= std::min(owned_bytes_, payload_.OwnedBytes(record));
    payload_.Destroy(record);
  }
  std::memset(record, 0, payload_.bytes());
  payload_.Load(record, in);
  if (payload_.owns_memory()) owned_bytes_ += payload_.OwnedBytes(record);
}

}  // namespace weir
