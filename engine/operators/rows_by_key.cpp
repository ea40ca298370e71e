#include "engine/operators/rows_by_key.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <numeric>

namespace weir {

void RowsByKey::Add(std::span<const Exchange::Piece> pieces) {
  std::array<Buffer, kKeyGroups> groups;
  EncodedRows encoded;
  for (const Exchange::Piece& piece : pieces) {
    encoded.Encode(piece.rows.columns, piece.rows.rows, Encoding::kExact);
    for (size_t row = 0; row < piece.keys.size(); ++row) {
      Buffer& group = groups[piece.keys[row].group()];
      group.AppendSized(piece.keys[row].bytes());
      group.AppendSized(encoded[row]);
    }
  }
  for (size_t group = 0; group < kKeyGroups; ++group) {
    if (groups[group].empty()) continue;
    stretches_[group].push_back({bytes_.size(), groups[group].size()});
    bytes_.Append(groups[group].view());
  }
}

RowsByKey::Part RowsByKey::TakePart() {
  constexpr int64_t kPartBytes = int64_t{2} << 20;
  if (!finished_) finished_ = bytes_.Finish();
  Part part;
  absl::flat_hash_map<std::string_view, uint32_t> numbers;
  std::vector<std::pair<uint32_t, std::string_view>> rows;
  for (; part.bytes < kPartBytes && !empty(); stretches_.erase(stretches_.begin())) {
    for (const Stretch& stretch : stretches_.begin()->second) {
      part.bytes += static_cast<int64_t>(stretch.size);
      for (ByteReader in(finished_->substr(stretch.offset, stretch.size)); !in.AtEnd();) {
        const auto [entry, is_new] = numbers.try_emplace(in.ReadSized(), static_cast<uint32_t>(part.keys.size()));
        if (is_new) {
          part.keys.push_back(Key::Of(entry->first));
          part.counts.push_back(0);
        }
        ++part.counts[entry->second];
        rows.emplace_back(entry->second, in.ReadSized());
      }
    }
  }
  std::vector<size_t> next(part.counts.size());
  std::exclusive_scan(part.counts.begin(), part.counts.end(), next.begin(), size_t{0});
  part.rows.resize(rows.size());
  for (const auto& [key, row] : rows) part.rows[next[key]++] = row;
  return part;
}

}  // namespace weir
