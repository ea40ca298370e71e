#pragma once

#include "engine/core/compare.h"
#include "engine/functions/aggregator.h"

namespace weir {

// The order of rows whose sort keys have been evaluated.
class RowOrder {
 public:
  // `columns` has the values of `keys`, of which only the directions are read.
  RowOrder(std::span<const SortKey> keys, std::span<const ColumnPtr> columns);

  // Negative, zero or positive.
  int Compare(size_t a, size_t b) const;
  // The first `limit` of `rows` rows, in order. Equal rows keep their order.
  Selection Sorted(size_t rows, size_t limit = SIZE_MAX) const;

 private:
  struct Term {
    ColumnPtr column;
    Comparator compare;
    bool descending;
    bool nulls_first;
  };

  // Most comparisons are settled by a prefix of one term, which lies beside the row's number.
  struct Entry {
    uint64_t prefix;
    RowIndex row;
  };

  void AddTerms(const ColumnPtr& column, bool descending, bool nulls_first);
  static bool SetPrefixes(std::span<Entry> entries, const Term& term);
  bool Before(const Entry& a, const Entry& b) const;
  void Sort(std::span<Entry> entries, size_t term) const;

  std::vector<Term> terms_;
};

}  // namespace weir
