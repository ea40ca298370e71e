#include "engine/clients/child/command.h"

#include <unistd.h>

#include <algorithm>

#include "engine/clients/child/python_adapter.h"

namespace weir::child {

Command::Command(std::vector<std::string> given, const Session& session, const Location& location)
    : words(std::move(given)), folder(session.folder), inherits_variables(session.permissions.environment) {
  if (!session.permissions.commands) {
    FailAt(location, "PERMISSION_DENIED", "this query may not start programs", "remove `command`");
  }
  const auto has_zero = [](const std::string& word) { return word.find('\0') != std::string::npos; };
  if (words.empty() || words[0].empty() || std::ranges::any_of(words, has_zero)) {
    FailAt(location, "INVALID_VALUE", "a `command` must name a program, and hold no zero byte",
           "list the program and its arguments, as in `command: [python3, write.py]`");
  }
}

void Command::AdaptPythonScript() {
  if (!words[0].substr(words[0].rfind('/') + 1).starts_with("python")) return;
  // Past options without a value, other than those that make Python ignore PYTHONPATH.
  const auto script = std::find_if(words.begin() + 1, words.end(), [](const std::string& word) {
    return !word.starts_with('-') || word.find_first_not_of("BOSbqsu", 1) != std::string::npos;
  });
  if (script != words.end() && script->ends_with(".py")) words.insert(script, {"-m", "weir", "--as-main"});
}

std::vector<std::string> Command::Variables() const {
  constexpr std::string_view kPythonPath = "PYTHONPATH=";
  std::vector<std::string> variables{std::string(kPythonPath) + PythonAdapterPath(), "WEIR_CHILD=1"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!inherits_variables && !variable.starts_with("PATH=")) continue;
    if (!variable.starts_with(kPythonPath)) {
      variables.emplace_back(variable);
    } else if (variable != kPythonPath) {
      variables[0] += fmt::format(":{}", variable.substr(kPythonPath.size()));
    }
  }
  return variables;
}

}  // namespace weir::child
