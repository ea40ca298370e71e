#pragma once

#include "engine/formats/parquet/leaf_reader.h"
#include "engine/plan/field_use.h"

namespace weir::parquet {

// How to make a value of a wanted type from the leaves of a file.
struct FieldPlan {
  enum class Kind : uint8_t { kAbsent, kLeaf, kStruct, kList, kVariant };

  Kind kind = Kind::kAbsent;
  Type type;
  Levels slot;      // Where the innermost list around it has an element.
  Levels levels;    // Where it is not null.
  size_t leaf = 0;  // One at or under it, in ColumnPlan::leaves, whose levels give its shape.
  std::vector<FieldPlan> children;
};

struct ColumnPlan {
  std::string name;
  FieldPlan root;
  std::vector<LeafPlan> leaves;
};

// Matches by name at every depth; what the file lacks, or `use` leaves out, is null. Throws if a type does not fit.
ColumnPlan PlanColumn(const Node& root, const Field& wanted, const FieldUse& use, const ReadOptions& options,
                      const Calendars& calendars);

// `leaves` has a batch of the same `rows` rows for each of the plan's.
ColumnPtr Assemble(const ColumnPlan& plan, std::span<const LeafBatch> leaves, size_t rows);

}  // namespace weir::parquet
