#pragma once

#include <unordered_map>

#include "engine/sql/limits.h"
#include "engine/sql/parser/parse.h"
#include "engine/sql/sql.h"

namespace weir::sql {

// What the binders of one statement share: its catalog, and the counts that hold it within the limits.
class Statement {
 public:
  explicit Statement(const Catalog& catalog);

  const Catalog& catalog() const { return catalog_; }
  const Session& session() const { return catalog_.session; }
  const ParseContext& parse_context() const { return parse_context_; }
  // Whether two names of columns or fields are the same.
  bool SameName(std::string_view a, std::string_view b) const;
  // A built-in scalar function or operator.
  ExprPtr Invoke(std::string_view function, std::vector<ExprPtr> args, const Location& location = {}) const;

  // Parts are shared, so a short text can stand for a huge tree. These refuse one before anything walks it.
  void CheckSize(const ExprPtr& expr, const Location& location);
  void CheckSize(const PlanPtr& plan, const Location& location);
  // Before making so many columns, or comparing a name with so many.
  void CountColumns(size_t columns, const Location& location) { kPlanColumns.Check(columns_ += columns, location); }
  void CountComparisons(size_t names, const Location& location) const {
    kNameComparisons.Check(comparisons_ += names, location);
  }
  // For each step of the binders' recursion.
  Descent Descend(const Location& location);

 private:
  struct Extent {
    size_t height = 1;
    size_t size = 1;
    std::shared_ptr<const void> owner;  // Keeps the address from being used again.
  };

  template <class T>
  const Extent& Measure(const std::shared_ptr<const T>& tree, std::vector<std::shared_ptr<const T>> T::*children);

  const Catalog& catalog_;
  ParseContext parse_context_;
  std::unordered_map<const void*, Extent> extents_;
  size_t depth_ = 0;
  size_t steps_ = 0;
  size_t columns_ = 0;
  mutable size_t comparisons_ = 0;
};

}  // namespace weir::sql
