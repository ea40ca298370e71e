#pragma once

#include "engine/values/session.h"

namespace weir::child {

// A program that a query may run.
struct Command {
  // Throws, at `location`, if there are no words or the session may not start programs.
  Command(std::vector<std::string> given, const Session& session, const Location& location);

  // Has the adapter run the script of a command such as `python3 locate.py`, which then need only define its functions.
  void AdaptPythonScript();

  // As NAME=value. They let Python find the adapter.
  std::vector<std::string> Variables() const;

  std::vector<std::string> words;
  std::string folder;
  bool inherits_variables;
};

}  // namespace weir::child
