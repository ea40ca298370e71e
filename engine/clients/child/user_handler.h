#pragma once

#include "engine/clients/child/columns.h"
#include "engine/clients/child/program.h"
#include "engine/plan/state_handler.h"

namespace weir::child {

// A state handler that is a user's program. docs/user-code.md gives its messages.
class UserHandler final : public StateHandler {
 public:
  // Each a struct.
  struct Types {
    Type key;
    Type input;
    Type output;
  };

  UserHandler(const ProgramSpec& spec, const Types& types, std::string_view time_mode, const Session& session);

  Program& program() { return program_; }
  void Handle(const Work& work, const std::function<void(const Chunk&)>& emit) const override;

 private:
  Buffer Request(const Work& work, bool packed) const;
  Chunk ReadRows(Answer& answer) const;

  ColumnWriter keys_;
  ColumnWriter rows_;
  std::vector<std::unique_ptr<const ColumnReader>> output_;
  mutable Program program_;
};

}  // namespace weir::child
