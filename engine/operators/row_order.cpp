#include "engine/operators/row_order.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weir {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;

// A number that never orders two values the wrong way round, though it may tie them.
template <class T>
uint64_t Prefix(T value) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    char bytes[sizeof(uint64_t)] = {};
    CopyBytes(bytes, value.substr(0, sizeof(bytes)));
    return __builtin_bswap64(LoadUnaligned<uint64_t>(bytes));
  } else if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<uint64_t>(static_cast<double>(value) + 0.0);
    return std::isnan(value) ? UINT64_MAX : (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
  } else if constexpr (std::is_same_v<T, CalendarInterval>) {
    return 0;
  } else {
    return static_cast<uint64_t>(std::clamp<Int128>(value, INT64_MIN, INT64_MAX)) ^ kSignBit;
  }
}

}  // namespace

RowOrder::RowOrder(std::span<const SortKey> keys, std::span<const ColumnPtr> columns) {
  for (size_t i = 0; i < keys.size(); ++i) AddTerms(columns[i], keys[i].descending, keys[i].nulls_first);
}

// A struct without nulls, such as a window, sorts as its fields do.
void RowOrder::AddTerms(const ColumnPtr& column, bool descending, bool nulls_first) {
  if (!column->type().Is(TypeId::kStruct) || column->nulls() != nullptr) {
    terms_.push_back({column, ComparatorFor(column->type()), descending, nulls_first});
    return;
  }
  for (size_t i = 0; i < column->children().size(); ++i) AddTerms(StructField(column, i), descending, !descending);
}

int RowOrder::Compare(size_t a, size_t b) const {
  for (const Term& term : terms_) {
    const int order = term.compare(*term.column, a, *term.column, b);
    if (order == 0) continue;
    const bool reversed = term.column->IsNull(a) || term.column->IsNull(b) ? !term.nulls_first : term.descending;
    return (order < 0) != reversed ? -1 : 1;
  }
  return 0;
}

// Returns whether equal prefixes, but for the least and the greatest, mean equal values.
bool RowOrder::SetPrefixes(std::span<Entry> entries, const Term& term) {
  if (term.column->type().IsNested()) {
    for (Entry& entry : entries) entry.prefix = 0;
    return false;
  }
  return VisitStorage(term.column->type(), [&]<class T>(std::type_identity<T>) {
    for (Entry& entry : entries) {
      const uint64_t prefix = Prefix(term.column->Get<T>(entry.row)) ^ (term.descending ? UINT64_MAX : 0);
      entry.prefix = !term.column->IsNull(entry.row) ? prefix : term.nulls_first ? 0 : UINT64_MAX;
    }
    return !std::is_same_v<T, std::string_view>;
  });
}

bool RowOrder::Before(const Entry& a, const Entry& b) const {
  if (a.prefix != b.prefix) return a.prefix < b.prefix;
  const int order = Compare(a.row, b.row);
  return order != 0 ? order < 0 : a.row < b.row;
}

// Sorts entries that agree in the terms before `term`, and are in the order of their rows, a term at a time.
void RowOrder::Sort(std::span<Entry> entries, size_t term) const {
  if (term == terms_.size()) return;
  const bool exact = SetPrefixes(entries, terms_[term]);
  const auto by_prefix = [](const Entry& a, const Entry& b) {
    return a.prefix != b.prefix ? a.prefix < b.prefix : a.row < b.row;
  };
  if (!std::ranges::is_sorted(entries, by_prefix)) std::ranges::sort(entries, by_prefix);
  for (size_t first = 0, end = 0; first < entries.size(); first = end) {
    const uint64_t prefix = entries[first].prefix;
    while (end < entries.size() && entries[end].prefix == prefix) ++end;
    const std::span<Entry> tied = entries.subspan(first, end - first);
    if (tied.size() == 1) continue;
    if (exact && prefix != 0 && prefix != UINT64_MAX) {
      Sort(tied, term + 1);
    } else {
      std::ranges::sort(tied, [this](const Entry& a, const Entry& b) { return Before(a, b); });
    }
  }
}

Selection RowOrder::Sorted(size_t rows, size_t limit) const {
  std::vector<Entry> entries(rows);
  for (size_t row = 0; row < rows; ++row) entries[row].row = row;
  if (limit < rows) {
    if (!terms_.empty()) SetPrefixes(entries, terms_[0]);
    std::nth_element(entries.begin(), entries.begin() + static_cast<ptrdiff_t>(limit), entries.end(),
                     [this](const Entry& a, const Entry& b) { return Before(a, b); });
    entries.resize(limit);
    std::ranges::sort(entries, {}, &Entry::row);
  }
  Sort(entries, 0);
  Selection sorted(entries.size());
  for (size_t i = 0; i < sorted.size(); ++i) sorted[i] = entries[i].row;
  return sorted;
}

}  // namespace weir
