#include "server/cli/line_editor.h"

#include <editline/readline.h>

#include <atomic>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <memory>

namespace weir {
namespace {

constexpr int kHistoryLength = 1000;

std::atomic<bool> got_interrupt = false;

}  // namespace

LineEditor::LineEditor() {
  std::setlocale(LC_CTYPE, "");
  // Without SA_RESTART, so that Ctrl-C ends the read.
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { got_interrupt = true; };
  sigaction(SIGINT, &action, nullptr);

  rl_outstream = stderr;
  using_history();
  stifle_history(kHistoryLength);
  if (const char* home = std::getenv("HOME")) {
    history_file_ = std::string(home) + "/.weir_history";
    read_history(history_file_.c_str());
  }
}

std::optional<std::string> LineEditor::ReadLine(const char* prompt) {
  got_interrupt = false;
  const std::unique_ptr<char, void (*)(void*)> line(readline(prompt), std::free);
  return line ? std::optional<std::string>(line.get()) : std::nullopt;
}

bool LineEditor::interrupted() const { return got_interrupt; }

void LineEditor::Remember(std::string statement) {
  statement.erase(statement.find_last_not_of(" \n") + 1);
  if (statement.empty()) return;
  add_history(statement.c_str());
  if (!history_file_.empty()) write_history(history_file_.c_str());
}

}  // namespace weir
