#pragma once

#include "engine/core/error.h"

// Bounds on one statement, far above real use, that keep the stack shallow and planning quick.
namespace weir::sql {

struct Limit {
  size_t most;
  std::string_view what;

  void Check(size_t count, const Location& location) const {
    if (count <= most) return;
    FailAt(location, "LIMIT_EXCEEDED", fmt::format("a query may have at most {} {}", most, what), "simplify it");
  }
};

inline constexpr Limit kNesting{200, "levels of brackets, calls and subqueries"};
inline constexpr Limit kSyntaxHeight{600, "operators or joins applied one to the result of another"};
inline constexpr Limit kExpressionHeight{1500, "levels in an expression, once aliases and functions are written out"};
inline constexpr Limit kExpressionSize{500'000, "terms in an expression, once aliases and functions are written out"};
inline constexpr Limit kBindingDepth{1000, "levels of operators, joins, subqueries and functions together"};
inline constexpr Limit kBoundTerms{2'000'000, "terms, once its functions are written out"};
inline constexpr Limit kPlanHeight{1500, "steps that each read the one before"};
inline constexpr Limit kPlanSize{100'000, "steps, once its views and WITH tables are written out"};
inline constexpr Limit kPlanColumns{5'000'000, "columns in all its steps together"};
inline constexpr Limit kNameComparisons{500'000'000,
                                        "uses of a column, each multiplied by the columns that it is among"};
inline constexpr Limit kGroupingSets{4096, "grouping sets"};
inline constexpr Limit kGroupingColumns{64, "columns in its grouping sets"};

// Counts one level of recursion for as long as it lives.
class Descent {
 public:
  Descent(size_t& depth, const Limit& limit, const Location& location) : depth_(depth) {
    limit.Check(depth + 1, location);
    ++depth_;
  }
  Descent(const Descent&) = delete;
  ~Descent() { --depth_; }

 private:
  size_t& depth_;
};

}  // namespace weir::sql
