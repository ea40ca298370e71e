#pragma once

#include "engine/clients/child/columns.h"
#include "engine/clients/child/command_function.h"
#include "engine/clients/child/program.h"
#include "engine/functions/registry.h"

namespace weir::child {

// A CommandFunction, ready to be called. docs/user-code.md gives its messages.
struct UserFunction {
  UserFunction(const CommandFunction& given, const Session& session);

  // Reads the answer `result`, which must have `rows` rows.
  ColumnPtr ReceiveResult(Child& child, size_t rows) const;

  CommandFunction spec;
  std::string usage;
  Type result_type;  // For a table function, an array of its rows.
  ColumnWriter arguments;
  ColumnReader result;
  Program program;
};

// What SQL calls. It keeps `function` alive, as does each call that it binds.
Function MakeSqlFunction(const std::shared_ptr<UserFunction>& function);

// Its states are plain data, which is sent along with each request.
std::shared_ptr<const Aggregator> MakeUserAggregator(std::shared_ptr<UserFunction> function);

}  // namespace weir::child
