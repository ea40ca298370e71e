#include "engine/formats/json/key_order.h"

#include <bit>

namespace weir {
namespace {

// Objects that are used as maps have no end of keys.
constexpr size_t kMaxOtherGaps = 1024;
constexpr size_t kMaxGapsPerField = 8;
constexpr size_t kMaxGapBytes = 256;
constexpr size_t kMaxProbes = 8;  // A gap that finds no slot so soon is left to the slow way.
constexpr size_t kHeadBytes = KeyOrder::Gap::kHeadBytes;

// Of padded text. It takes no branch on the length of a short gap, which could not be predicted.
[[gnu::always_inline]] inline uint64_t HashOf(std::string_view text) {
  static constexpr std::array<int64_t, 8> kMasks = {-1, -1, -1, -1};
  const char* masks = reinterpret_cast<const char*>(kMasks.data()) + kHeadBytes - std::min(text.size(), kHeadBytes);
  const auto word = [&](size_t offset) {
    return LoadUnaligned<uint64_t>(text.data() + offset) & LoadUnaligned<uint64_t>(masks + offset);
  };
  uint64_t hash = word(0) * 0x9E3779B97F4A7C15 + word(8) * 0xC2B2AE3D27D4EB4F + word(16) * 0x165667B19E3779F9 +
                  word(24) * 0x85EBCA77C2B2AE63;
  for (size_t offset = kHeadBytes; offset < text.size(); offset += 8) {
    const auto more = LoadUnaligned<uint64_t>(text.data() + std::min(offset, text.size() - 8));
    hash = (std::rotl(hash, 29) + more) * 0x27D4EB2F165667C5;
  }
  return hash;
}

}  // namespace

KeyOrder::KeyOrder(const Type& type, std::vector<bool> kept, bool ignore_case)
    : type_(type), kept_(std::move(kept)), ignore_case_(ignore_case) {
  start_.next = unlisted_.next = &unlisted_;
  GrowSlots();
  fields_.reserve(type.fields().size());
  for (uint32_t i = 0; i < type.fields().size(); ++i) fields_[type.fields()[i].name] = i;
}

[[gnu::always_inline]] inline KeyOrder::Gap* KeyOrder::FindKnown(const char* at, const char* end) const {
  for (Gap* gap : std::span(&slots_[HashOf({at, end}) >> shift_], kMaxProbes)) {
    if (gap == nullptr || (gap->length == end - at && gap->IsAt(at))) return gap;
  }
  return nullptr;
}

void KeyOrder::List(Gap& gap) {
  const std::span near(&slots_[gap.hash >> shift_], kMaxProbes);
  if (const auto free = std::ranges::find(near, nullptr); free != near.end()) *free = &gap;
}

void KeyOrder::GrowSlots() {
  const size_t size = std::bit_ceil(16 * gaps_.size() + 16);
  slots_.assign(size + kMaxProbes, nullptr);
  shift_ = 64 - std::countr_zero(size);
  for (Gap& gap : gaps_) List(gap);
}

KeyOrder::Gap* KeyOrder::Find(Gap& previous, const char* at, JsonTokenizer& json) {
  const bool first = &previous == &start_;
  const char* end = first ? EndOfPlainKey(at) : *at == ',' ? EndOfPlainKey(AfterMark(at)) : nullptr;
  if (Gap* known = end != nullptr ? FindKnown(at, end) : nullptr) {
    json.Seek(end);
    return previous.next = known;
  }
  std::string_view key;
  json.Seek(at);
  if (!json.NextMember(first, key)) return nullptr;
  Gap* known = FindKnown(at, json.position());
  return previous.next = known != nullptr ? known : &Add({at, json.position()}, key);
}

KeyOrder::Gap& KeyOrder::Add(std::string_view text, std::string_view key) {
  const auto exact = fields_.find(key);
  size_t field = exact != fields_.end() ? exact->second : kNoField;
  if (field == kNoField && ignore_case_) field = type_.FindField(key).value_or(kNoField);
  const bool kept = field != kNoField && kept_[field];
  const bool has_room =
      kept ? gaps_.size() - other_gaps_ < kMaxGapsPerField * kept_.size() : other_gaps_ < kMaxOtherGaps + kept_.size();
  Gap& gap = has_room && text.size() <= kMaxGapBytes ? gaps_.emplace_back() : unlisted_;
  gap.field = kept ? static_cast<uint32_t>(field) : kNoField;
  gap.exact = kept && exact != fields_.end();
  if (&gap == &unlisted_) return gap;
  if (!kept) ++other_gaps_;
  const size_t head_bytes = std::min(text.size(), kHeadBytes);
  std::memcpy(gap.head.data(), text.data(), head_bytes);
  gap.head_bits = (uint64_t{1} << head_bytes) - 1;
  gap.tail = text.substr(head_bytes);
  gap.length = static_cast<uint32_t>(text.size());
  gap.next = &unlisted_;
  gap.hash = HashOf(text);
  8 * gaps_.size() > slots_.size() ? GrowSlots() : List(gap);
  return gap;
}

}  // namespace weir
