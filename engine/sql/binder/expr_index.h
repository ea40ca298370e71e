#pragma once

#include <unordered_map>

#include "engine/functions/expr.h"

namespace weir::sql {

// Finds an expression among thousands, as a wide PIVOT or GROUP BY has, without comparing it with each.
class ExprIndex {
 public:
  void Add(std::span<const ExprPtr> exprs, size_t number) { numbers_[Hash(exprs)].push_back(number); }
  // The numbers of those that may be the same, in the order in which they were added. `a + b` may be `b + a`.
  std::span<const size_t> Candidates(std::span<const ExprPtr> exprs) const;

 private:
  static uint64_t Hash(std::span<const ExprPtr> exprs);

  std::unordered_map<uint64_t, std::vector<size_t>> numbers_;
};

}  // namespace weir::sql
