#pragma once

#include "engine/stream/user_programs.h"
#include "server/query_file/query_file.h"

namespace weir {

namespace child {
class Program;
}

// Makes a query's own functions and handlers, and keeps track of their programs. It starts none.
class UserCode final : public UserPrograms {
 public:
  void DefineFunction(const CommandFunction& spec, FunctionRegistry& functions, const Session& session);
  // What the handler makes of `input`.
  PlanPtr Transformed(const PlanPtr& input, const TransformSpec& spec, const Session& session);

  void Open(const std::atomic<bool>* cancelled) override;
  void Close() override;

 private:
  std::vector<std::shared_ptr<child::Program>> programs_;
};

}  // namespace weir
