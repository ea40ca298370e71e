#include "engine/clients/child/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <future>

#include "engine/core/clock.h"
#include "engine/core/text.h"

namespace weir::child {
namespace {

constexpr size_t kShownErrorBytes = 2048;
constexpr size_t kErrorPieceBytes = size_t{64} << 10;
constexpr int kShownErrorLines = 12;
constexpr int kPipeBytes = 256 << 10;
constexpr int64_t kUsualGrace = 10 * kMicrosPerSecond;

[[noreturn]] void FailToStart(const Command& command, int number) {
  const bool is_one_line = command.words.size() == 1 && command.words[0].find(' ') != std::string::npos;
  Fail("COMMAND_FAILED", fmt::format("cannot start {}: {}", Quoted(command.words[0]), std::strerror(number)),
       is_one_line ? "no shell is used, so list the words, as in `command: [python3, write.py]`"
                   : "name a program on the PATH, or give its path from the query file's folder");
}

// Returns the child's end.
Descriptor MakePipe(Descriptor& ours, bool we_write, const Command& command) {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) FailToStart(command, errno);
  ours = Descriptor(ends[we_write ? 1 : 0]);
  ::fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  return Descriptor(ends[we_write ? 0 : 1]);
}

std::vector<char*> PointersTo(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const std::string& each : strings) pointers.push_back(const_cast<char*>(each.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

struct Launch {
  std::array<Descriptor, 3> streams;
  const char* folder;
  std::vector<char*> words;
  std::vector<char*> variables;
  pid_t parent = ::getpid();
  volatile int failure = 0;  // An errno.
};

// Runs in the child, on the parent's memory, so it makes system calls only.
[[noreturn]] void BecomeProgram(Launch& launch) {
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGPIPE, SIG_DFL);
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int stream = 0; stream < 3; ++stream) ::dup2(launch.streams[stream].get(), stream);
  ::closefrom(3);
  if (::getppid() == launch.parent && ::chdir(launch.folder) == 0) {
    ::execvpe(launch.words[0], launch.words.data(), launch.variables.data());
  }
  launch.failure = errno;
  ::_exit(EXIT_FAILURE);
}

// posix_spawn cannot ask for the signal, and fork would copy the page tables of all the state.
pid_t Spawn(Launch& launch) {
  const pid_t id = ::vfork();
  if (id == 0) BecomeProgram(launch);
  if (id < 0) launch.failure = errno;
  return id;
}

std::string LastLines(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  size_t start = text.size();
  for (int lines = 0; start > 0 && (text[start - 1] != '\n' || ++lines < kShownErrorLines);) --start;
  while (start < text.size() && IsContinuationByte(text[start])) ++start;
  return std::string(text.substr(start));
}

}  // namespace

Process::Process(const Command& command) : ended_(::eventfd(0, EFD_CLOEXEC)) {
  if (!ended_) FailToStart(command, errno);
  const std::vector<std::string> variables = command.Variables();
  Launch launch{.streams = {MakePipe(input_, true, command), MakePipe(output_, false, command),
                            MakePipe(errors_, false, command)},
                .folder = command.folder.empty() ? "." : command.folder.c_str(),
                .words = PointersTo(command.words),
                .variables = PointersTo(variables)};
  // So that a chunk crosses in one go. If this is refused, it takes several.
  for (const int pipe : {input_.get(), output_.get()}) ::fcntl(pipe, F_SETPIPE_SZ, kPipeBytes);
  last_errors_.reserve(kShownErrorBytes + kErrorPieceBytes);  // The keeper must not run out of memory.
  std::promise<pid_t> spawned;
  std::future<pid_t> id = spawned.get_future();
  keeper_ = std::thread([this, &launch, spawned = std::move(spawned)]() mutable {
    spawned.set_value(Spawn(launch));
    PassErrorsOn();
  });
  id_ = id.get();
  if (launch.failure == 0) return;
  End(0);
  FailToStart(command, launch.failure);
}

Process::~Process() {
  if (keeper_.joinable()) End(kUsualGrace);
}

// It is not reaped, so that its id stays ours to kill.
bool Process::HasEnded() const {
  siginfo_t info{};
  return ::waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

Process::Ending Process::End(int64_t grace) {
  constexpr int64_t kPause = 2 * kMicrosPerMilli;
  input_ = Descriptor();
  Ending ending;
  if (id_ > 0) {
    for (; grace > 0 && !HasEnded(); grace -= kPause) SystemClock().Sleep(kPause);
    ending.by_itself = HasEnded();
    ::kill(-id_, SIGKILL);
    int status = 0;
    RetryInterrupted([&] { return ::waitpid(id_, &status, 0); });
    ending.how = WIFSIGNALED(status)
                     ? fmt::format("was killed by signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)))
                     : fmt::format("ended with status {}", WEXITSTATUS(status));
  }
  ::eventfd_write(ended_.get(), 1);
  keeper_.join();
  ending.last_lines = LastLines(last_errors_);
  return ending;
}

void Process::PassErrorsOn() {
  std::array<pollfd, 2> watched{{{.fd = ended_.get(), .events = POLLIN}, {.fd = errors_.get(), .events = POLLIN}}};
  // A pipe is emptied by one read, so the turn that sees the end also gets the last words.
  while (watched[0].revents == 0) {
    RetryInterrupted([&] { return ::poll(watched.data(), watched.size(), -1); });
    if (watched[1].fd >= 0 && !PassSomeErrorsOn()) watched[1].fd = -1;
  }
}

// Returns whether to go on reading.
bool Process::PassSomeErrorsOn() {
  char bytes[kErrorPieceBytes];
  const ssize_t size = ::read(errors_.get(), bytes, sizeof(bytes));
  if (size <= 0) return size < 0;
  std::fwrite(bytes, 1, size, stderr);
  last_errors_.append(bytes, size);
  last_errors_.erase(0, last_errors_.size() - std::min(last_errors_.size(), kShownErrorBytes));
  is_flooding_ = (error_allowance_ -= size) < 0;
  return !is_flooding_;
}

}  // namespace weir::child
