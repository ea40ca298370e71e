#include "server/cli/command_context.h"

#include <cstring>

#include "engine/core/machine.h"

namespace weir {

CommandContext::CommandContext(size_t threads) : pool_(threads > 0 ? threads : UsableCores()) {}

void CommandContext::Print(std::string_view result) {
  std::FILE* out = terminal_.results();
  if (std::fwrite(result.data(), 1, result.size(), out) != result.size() || std::fflush(out) != 0) {
    Fail("IO_ERROR", fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

bool CommandContext::Attempt(const std::function<void()>& work, std::string_view subject) {
  std::string message;
  try {
    work();
    return true;
  } catch (const std::bad_alloc&) {
    message = "[OUT_OF_MEMORY] there is not enough memory\nhelp: lower --state-memory, or make the batches smaller";
  } catch (const std::exception& error) {
    message = variables_.Conceal(error.what());
  }
  terminal_.Say(fmt::format("error: {}{}{}", subject, subject.empty() ? "" : ": ", message));
  return false;
}

}  // namespace weir
