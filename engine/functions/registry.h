#pragma once

#include <map>

#include "engine/functions/aggregator.h"
#include "engine/functions/call.h"

namespace weir {

// A bound generator, such as explode: a list for each input row, and a row for each of its elements.
struct GeneratorCall {
  ExprPtr list;                    // An array or a map.
  bool with_position = false;      // An INT column, from 0, comes first.
  bool spread = false;             // The elements are structs (a map's are), and each field is a column.
  bool outer = false;              // An empty or null list gives one row of nulls.
  std::vector<std::string> names;  // The default name of each column.
};

using ScalarBinder = std::function<ExprPtr(Call&)>;
using AggregateBinder = std::function<AggregateCall(Call&, const AggregateModifiers&)>;
using GeneratorBinder = std::function<GeneratorCall(Call&)>;

// How a function is called, and its line in the reference.
struct FunctionDoc {
  // "substring|substr(str, pos[, len])": its names, then its parameters under Spark's names for them. It also sets how
  // many arguments are accepted: those in brackets may be left out, and "..." allows any number more.
  std::string_view usage;
  std::string_view summary;  // One sentence.
};

struct Function {
  FunctionDoc doc;
  std::string_view family;
  size_t least_args = 0;
  size_t most_args = 0;
  // One is set, or none for a function that the SQL binder handles itself, such as `window` or `rank`.
  ScalarBinder scalar;
  AggregateBinder aggregate;
  GeneratorBinder generator;

  // Throws WRONG_NUM_ARGS unless it takes as many arguments as `call` has.
  void CheckArity(const Call& call) const;
};

// Functions by lower-case name. Operators are functions too, under their symbols; "||" is `concat`.
class FunctionRegistry {
 public:
  // The heading in the reference for the functions added next. All texts must be literals.
  void StartFamily(std::string_view family) { family_ = family; }
  void Add(FunctionDoc doc, ScalarBinder bind);
  void AddAggregate(FunctionDoc doc, AggregateBinder bind);
  void AddGenerator(FunctionDoc doc, GeneratorBinder bind);
  void AddSpecialForm(FunctionDoc doc);
  // For a query's own function, which hides any other of its name. The texts of `function.doc` must outlast binding.
  void Define(std::string name, Function function) { functions_[std::move(name)] = std::move(function); }

  const Function* Find(std::string_view name) const;
  const std::map<std::string, Function, std::less<>>& all() const { return functions_; }

 private:
  void Insert(Function function);

  std::string_view family_;
  std::map<std::string, Function, std::less<>> functions_;
};

// Every function of this library. Those that need a file format, such as from_json, are added to a copy of it.
const FunctionRegistry& Builtins();

// Binds a built-in scalar function or operator that is known to exist.
ExprPtr BindScalar(std::string_view name, std::vector<ExprPtr> args, const Session& session,
                   const Location& location = {});

}  // namespace weir
