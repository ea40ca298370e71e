#include "state/record_table.h"

#include <algorithm>
#include <bit>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/core/error.h"

namespace weir {
namespace {

constexpr uint64_t kEmptySlot = 0;
constexpr uint64_t kErasedSlot = 1;
constexpr uint64_t kAddressBits = (uint64_t{1} << 48) - 1;
constexpr size_t kLeastSlots = 16;
constexpr size_t kLeastPageBytes = 512;
constexpr size_t kMostPageBytes = size_t{64} << 10;
// How many keys ahead memory is fetched.
constexpr size_t kLookAhead = 16;

uint64_t TagOf(uint32_t hash) { return uint64_t{hash >> 16} << 48; }
uint64_t SlotFor(char* record) { return TagOf(HeaderOf(record).hash) | reinterpret_cast<uint64_t>(record); }
char* RecordIn(uint64_t slot) { return std::bit_cast<char*>(slot & kAddressBits); }

[[gnu::always_inline]] inline Key MakeKey(std::string_view bytes) {
  if (bytes.size() > Key::kMaxBytes) [[unlikely]] {
    Fail("KEY_TOO_LARGE", "a key to group, join or deduplicate by is over the limit of 16 MiB",
         "use a hash of the value");
  }
  return {bytes.data(), static_cast<uint32_t>(bytes.size()),
          static_cast<uint32_t>(XXH3_64bits(bytes.data(), bytes.size()))};
}

}  // namespace

Key Key::Of(std::string_view bytes) { return MakeKey(bytes); }

[[gnu::flatten]] void HashKeys(const EncodedRows& rows, std::vector<Key>& keys) {
  keys.resize(rows.size());
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = MakeKey(rows[i]);
}

RecordTable::RecordTable(size_t payload_bytes) : payload_bytes_(payload_bytes), slots_(kLeastSlots) {}

// Calls `on_missing(key, index of a free slot)` for a record where the key has none.
template <class OnMissing>
void RecordTable::Probe(std::span<const Key> keys, char** records, OnMissing on_missing) const {
  const uint64_t* slots = slots_.data();
  const size_t mask = slots_.size() - 1;
  const size_t payload_bytes = payload_bytes_;
  for (size_t i = 0; i < std::min(keys.size(), 2 * kLookAhead); ++i) __builtin_prefetch(slots + (keys[i].hash & mask));
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i + 2 * kLookAhead < keys.size()) __builtin_prefetch(slots + (keys[i + 2 * kLookAhead].hash & mask));
    if (i + kLookAhead < keys.size()) {
      if (const uint64_t slot = slots[keys[i + kLookAhead].hash & mask]; slot > kErasedSlot) {
        const char* likely = RecordIn(slot);
        __builtin_prefetch(likely - sizeof(RecordHeader));
        __builtin_prefetch(likely + payload_bytes + sizeof(uint64_t));
      }
    }
    const Key key = keys[i];
    for (size_t at = key.hash & mask;; at = (at + 1) & mask) {
      const uint64_t slot = slots[at];
      if (slot == kEmptySlot) {
        records[i] = on_missing(key, at);
        break;
      }
      if ((slot & ~kAddressBits) != TagOf(key.hash) || slot == kErasedSlot) continue;
      char* record = RecordIn(slot);
      if (SameBytes({record + payload_bytes, HeaderOf(record).key_size}, key.bytes())) {
        records[i] = record;
        break;
      }
    }
  }
}

void RecordTable::Find(std::span<const Key> keys, char** records) const {
  Probe(keys, records, [](const Key&, size_t) -> char* { return nullptr; });
}

void RecordTable::FindOrInsert(std::span<const Key> keys, char** records) {
  if (2 * (used_slots_ + keys.size()) > slots_.size()) Reindex(live_ + keys.size());
  Probe(keys, records, [this](const Key& key, size_t slot) {
    char* record = Allocate(RecordBytes(key.size));
    HeaderOf(record) = {.deadline = kNever, .hash = key.hash, .key_size = key.size & 0xFFFFFF};
    CopyBytes(record + payload_bytes_, key.bytes());
    slots_[slot] = SlotFor(record);
    ++used_slots_;
    return record;
  });
}

inline char* RecordTable::Allocate(size_t bytes) {
  if (pages_.empty() || pages_.back()->bytes.capacity() - pages_.back()->bytes.size() < bytes) AddPage(bytes);
  Page& page = *pages_.back();
  ++page.live;
  ++live_;
  live_bytes_ += bytes;
  return page.bytes.Extend(bytes) + sizeof(RecordHeader);
}

void RecordTable::AddPage(size_t at_least) {
  Page& page = *pages_.emplace_back(std::make_unique<Page>());
  char* start = page.bytes.Room(std::max(at_least, std::clamp(page_bytes_, kLeastPageBytes, kMostPageBytes)));
  std::memset(start, 0, page.bytes.capacity());
  page_bytes_ += page.bytes.capacity();
  pages_by_address_[start] = &page;
}

RecordTable::Page& RecordTable::PageOf(const char* record) {
  const char* header = record - sizeof(RecordHeader);
  const auto holds = [&](const Page& page) {
    return header >= page.bytes.data() && header < page.bytes.data() + page.bytes.size();
  };
  if (recent_page_ == nullptr || !holds(*recent_page_))
    recent_page_ = std::prev(pages_by_address_.upper_bound(header))->second;
  return *recent_page_;
}

void RecordTable::LowerPageDeadline(const char* record, int64_t deadline) {
  Page& page = PageOf(record);
  page.earliest = std::min(page.earliest, deadline);
}

void RecordTable::Reindex(size_t records) {
  // Room for half as many again, so that steady inserting and erasing does not reindex every time.
  slots_.assign(std::max(kLeastSlots, std::bit_ceil(3 * records)), kEmptySlot);
  used_slots_ = live_;
  uint64_t* slots = slots_.data();
  const size_t mask = slots_.size() - 1;
  VisitAll([slots, mask](std::span<char* const> some) {
    for (size_t i = 0; i < some.size(); ++i) {
      if (i + kLookAhead < some.size()) __builtin_prefetch(slots + (HeaderOf(some[i + kLookAhead]).hash & mask));
      size_t at = HeaderOf(some[i]).hash & mask;
      while (slots[at] != kEmptySlot) at = (at + 1) & mask;
      slots[at] = SlotFor(some[i]);
    }
  });
}

void RecordTable::Erase(std::span<char* const> records) {
  const size_t mask = slots_.size() - 1;
  for (size_t i = 0; i < records.size(); ++i) {
    if (i + kLookAhead < records.size()) __builtin_prefetch(&slots_[HeaderOf(records[i + kLookAhead]).hash & mask]);
    RecordHeader& header = HeaderOf(records[i]);
    const uint64_t slot = SlotFor(records[i]);
    size_t at = header.hash & mask;
    while (slots_[at] != slot) at = (at + 1) & mask;
    // No probe runs on through a slot that an empty one follows.
    const bool ends_run = slots_[(at + 1) & mask] == kEmptySlot;
    slots_[at] = ends_run ? kEmptySlot : kErasedSlot;
    used_slots_ -= ends_run ? 1 : 0;
    header.flags |= RecordHeader::kErased;
    --PageOf(records[i]).live;
    --live_;
    live_bytes_ -= RecordBytes(header.key_size);
  }
}

void RecordTable::VisitDue(int64_t time, const RecordVisitor& visit) {
  std::vector<char*> due;
  for (const std::unique_ptr<Page>& page : pages_) {
    if (page->earliest > time || page->live == 0) continue;
    // Those that are due count too, since `visit` need not erase them.
    page->earliest = kNever;
    for (size_t at = 0; at < page->bytes.size();) {
      char* record = page->bytes.data() + at + sizeof(RecordHeader);
      const RecordHeader& header = HeaderOf(record);
      at += RecordBytes(header.key_size);
      if ((header.flags & RecordHeader::kErased) != 0) continue;
      page->earliest = std::min(page->earliest, header.deadline);
      if (header.deadline > time) continue;
      due.push_back(record);
      if (due.size() < kChunkRows) continue;
      visit(due);
      due.clear();
    }
  }
  if (!due.empty()) visit(due);
}

void RecordTable::Sweep() {
  if (page_bytes_ - live_bytes_ <= 2 * kMostPageBytes) return;
  recent_page_ = nullptr;
  std::erase_if(pages_, [this](const std::unique_ptr<Page>& page) {
    if (page->live > 0) return false;
    page_bytes_ -= page->bytes.capacity();
    pages_by_address_.erase(page->bytes.data());
    return true;
  });
  if (page_bytes_ > 3 * live_bytes_ + 2 * kMostPageBytes) Compact();
}

void RecordTable::Compact() {
  RecordTable packed(payload_bytes_);
  VisitAll([&](std::span<char* const> records) {
    for (char* record : records) {
      const size_t bytes = RecordBytes(HeaderOf(record).key_size);
      char* moved = packed.Allocate(bytes);
      std::memcpy(&HeaderOf(moved), &HeaderOf(record), bytes);
      packed.LowerPageDeadline(moved, HeaderOf(moved).deadline);
    }
  });
  packed.Reindex(live_);
  *this = std::move(packed);
}

void RecordTable::Clear() {
  // The index keeps its size, as the table is likely to fill again.
  std::ranges::fill(slots_, kEmptySlot);
  pages_.clear();
  pages_by_address_.clear();
  recent_page_ = nullptr;
  used_slots_ = live_ = live_bytes_ = page_bytes_ = 0;
}

}  // namespace weir
