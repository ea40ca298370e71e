#pragma once

#include <unordered_map>

#include "engine/sql/syntax.h"

// The names that Spark gives to columns without an alias.
//
// Most are the expression written out in a standard way. A function or operator that is not written as `name(args)`
// has a spelling: a pattern in which $0 to $9 stand for the arguments, $* for all, $+ for all but the first, $f for the
// name, $F for that in upper case and $v for a lambda's parameter.
namespace weir::sql {

// What the binder learnt about a node.
struct NodeFacts {
  Type type;
  std::string spelling;  // Of a name or a star: without the table, and with fields written out.
  bool plain_column = false;
  const WindowSpec* window = nullptr;  // Of a call with OVER, once its name is looked up.
};

using FactsByNode = std::unordered_map<const Node*, NodeFacts>;

std::string DefaultColumnName(const Node& node, const FactsByNode& facts);
// The name that an argument gives to a field of a struct: its alias, or its column's name. May be empty.
std::string FieldNameOf(const Node& node);

// The spelling of a call with that many arguments.
std::string_view SpellingOf(std::string_view function, size_t arguments);

}  // namespace weir::sql
