#pragma once

#include "engine/io/file_system.h"
#include "engine/plan/plan.h"

// What it takes to read a query's state without the query: types and names, but no expression, option or path.
// docs/operating.md gives the format.
namespace weir {

struct StoredCall {
  uint64_t part = 0;   // The hash of its text in the table's description.
  std::string recipe;  // For BindRecipe.
};

struct StateLayout {
  enum class Kind : uint8_t { kAggregate, kSessions, kDeduplicate, kJoin, kOver, kHandler, kLimit };

  Kind kind = Kind::kLimit;
  Type key = Type::Struct({});
  bool time_first = false;       // Whether the stored key starts with a time.
  std::optional<size_t> window;  // A field of `key` that is not stored there: a session, or a window with that end.
  int64_t window_size = 0;
  std::vector<Type> rows;  // Of the lists of rows that a record holds.
  std::vector<StoredCall> calls;
};

// Writes that of each of the plan's tables into its state folder, unless it is there already.
void SaveStateLayouts(FileSystem& files, const std::string& folder, const Plan& plan, OutputMode mode);
// Empty for a query without state.
std::vector<StateLayout> ReadStateLayouts(FileSystem& files, const std::string& folder);

// The same functions, whose aggregates remember how they were bound. Only such calls are in a layout.
FunctionRegistry WithRecipes(FunctionRegistry functions);
// A call that stores and gives the same as the one that the recipe was made from. Its name is its function's.
AggregateCall BindRecipe(std::string_view recipe, const Session& session);

}  // namespace weir
