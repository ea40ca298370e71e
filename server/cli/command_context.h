#pragma once

#include "server/assembly/assemble.h"
#include "server/cli/terminal.h"

namespace weir {

enum class ExitStatus : uint8_t { kDone = 0, kFailed = 1, kInvalid = 2 };

// What every command works with.
class CommandContext {
 public:
  // 0 threads means one for each core that the process may use.
  explicit CommandContext(size_t threads);

  Terminal& terminal() { return terminal_; }
  Variables& variables() { return variables_; }
  AssemblyServices services() { return {{pool_, LocalFileSystem(), SystemClock()}, terminal_.results()}; }

  void Print(std::string_view result);  // Throws if standard output refuses it.
  void Note(std::string_view note) { terminal_.Say(variables_.Conceal(fmt::format("note: {}", note))); }
  // Runs `work`, and returns whether it succeeded. If not, its error is printed, after `subject` if there is one.
  bool Attempt(const std::function<void()>& work, std::string_view subject = {});

 private:
  Terminal terminal_;
  Variables variables_;
  ThreadPool pool_;
};

}  // namespace weir
