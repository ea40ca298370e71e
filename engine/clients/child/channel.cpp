#include "engine/clients/child/channel.h"

#include <poll.h>

#include <array>
#include <chrono>

#include "engine/core/clock.h"
#include "engine/core/text.h"
#include "engine/formats/json/tokenizer.h"

namespace weir::child {
namespace {

constexpr int kPollMillis = 50;
// Between two answers, standard error may have this much, and a multiple of what the child was sent.
constexpr int64_t kErrorBytes = int64_t{16} << 20;
constexpr int64_t kErrorBytesPerByteSent = 16;
// For a child that has closed a pipe, and is presumably on its way out.
constexpr int64_t kDyingTime = 3 * kMicrosPerSecond;

constexpr std::string_view kPrintElsewhere = "keep standard output for answers, and print to standard error";

int64_t SteadyMicros() { return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1); }

std::optional<Message> ParseMessage(std::string_view line) {
  JsonTokenizer json({.non_numeric_numbers = true});
  json.Start(line);
  std::optional<Message> message;
  const auto read_member = [&](std::string_view key) {
    if (message) return false;
    message = Message{.kind = std::string(key)};
    json.SkipSpace();
    const char* start = json.position();
    if (!json.Skip()) return false;
    message->value.assign(start, json.position());
    return true;
  };
  if (json.Peek() != JsonKind::kObject || !json.ForEachMember(read_member) || !json.AtEnd()) return std::nullopt;
  return message;
}

}  // namespace

Channel::Channel(const Command& command, int64_t patience, const std::atomic<bool>* cancelled, size_t max_unread)
    : program_(command.words[0]),
      patience_(patience),
      cancelled_(cancelled),
      max_unread_(max_unread),
      process_(command) {
  process_.SetErrorAllowance(kErrorBytes);
}

void Channel::Start(std::string_view role, std::string_view members) {
  Send("start", fmt::format(R"({{"protocol":{},"role":"{}",{}}})", kProtocolVersion, role, members));
}

void Channel::Send(std::string_view kind, std::string_view value) {
  SendLines(fmt::format("{{\"{}\":{}}}\n", kind, value));
}

void Channel::SendLines(std::string_view messages) {
  constexpr std::string_view kAwaited = "it to read its input";
  if (failure_) throw Error(*failure_);
  process_.AddErrorAllowance(kErrorBytesPerByteSent * std::ssize(messages));
  for (int64_t since = SteadyMicros(); !messages.empty();) {
    const ssize_t written = ::write(process_.input(), messages.data(), messages.size());
    if (written > 0) {
      messages.remove_prefix(written);
      since = SteadyMicros();
    } else if (errno == EPIPE) {
      FailClosed("input", kAwaited);
    } else {
      Await(/*to_write=*/true, since, kAwaited);
    }
  }
}

Message Channel::Receive(std::string_view awaited) {
  if (failure_) throw Error(*failure_);
  const int64_t since = SteadyMicros();
  size_t end = unread_.find('\n', taken_);
  while (end == std::string::npos) {
    unread_.erase(0, std::exchange(taken_, 0));
    const size_t searched = unread_.size();
    Await(/*to_write=*/false, since, awaited);
    end = unread_.find('\n', searched);
  }
  const std::string_view line = std::string_view(unread_).substr(taken_, end - taken_);
  taken_ = end + 1;
  std::optional<Message> message = ParseMessage(line);
  if (!message) RejectLine(line, awaited);
  process_.SetErrorAllowance(kErrorBytes);
  return std::move(*message);
}

void Channel::Reject(const Message& message, std::string_view awaited) {
  RejectLine(fmt::format("{{\"{}\":{}}}", message.kind, message.value), awaited);
}

void Channel::Abandon() {
  if (!failure_) process_.End(0);
}

// Reads even while it waits to write, so that a child which answers early is not stuck.
void Channel::Await(bool to_write, int64_t since, std::string_view awaited) {
  std::array<pollfd, 2> watched{
      {{.fd = process_.output(), .events = POLLIN}, {.fd = to_write ? process_.input() : -1, .events = POLLOUT}}};
  // Its own children may keep the pipes open.
  const bool had_ended = process_.HasEnded();
  const int ready = ::poll(watched.data(), watched.size(), had_ended ? 0 : kPollMillis);
  if ((ready == 0 && had_ended) || (watched[0].revents != 0 && !ReadSome())) FailClosed("output", awaited);
  if (unread_.size() - taken_ > max_unread_) {
    Kill(fmt::format("flooded its standard output with over {} MiB", max_unread_ >> 20), kPrintElsewhere);
  }
  if (process_.is_flooding()) Kill("flooded its standard error", "make it log less");
  if (SteadyMicros() - since > patience_) {
    Kill(fmt::format("hung: weir waited {} s for {}", static_cast<double>(patience_) / kMicrosPerSecond, awaited),
         "see that it flushes its answers, or raise the option `timeout`");
  }
  if (cancelled_ != nullptr && *cancelled_) {
    process_.End(0);
    throw Error(failure_.emplace(Error::Details{.code = "QUERY_CANCELLED", .cause = "the query was cancelled"}));
  }
}

// Returns false at the end of the output.
bool Channel::ReadSome() {
  char bytes[size_t{64} << 10];
  const ssize_t size = ::read(process_.output(), bytes, sizeof(bytes));
  if (size > 0) unread_.append(bytes, size);
  return size != 0;
}

void Channel::RejectLine(std::string_view line, std::string_view awaited) {
  Kill(fmt::format("wrote {} while weir was waiting for {}", Quoted(line), awaited), kPrintElsewhere);
}

void Channel::FailClosed(std::string_view stream, std::string_view awaited) {
  const Process::Ending ending = process_.End(kDyingTime);
  const std::string how = ending.by_itself ? ending.how : fmt::format("closed its standard {}", stream);
  Report(ending, fmt::format("{} while weir was waiting for {}", how, awaited),
         ending.last_lines.empty() ? "it must go on until its input ends; a Python script does so in weir.run()" : "");
}

void Channel::Kill(std::string_view what, std::string_view remedy) { Report(process_.End(0), what, remedy); }

void Channel::Report(const Process::Ending& ending, std::string_view what, std::string_view remedy) {
  std::string cause = fmt::format("the command {} {}", Quoted(program_), what);
  if (!ending.last_lines.empty()) cause += "; its standard error ends:\n" + ending.last_lines;
  throw Error(failure_.emplace(
      Error::Details{.code = "COMMAND_FAILED", .cause = std::move(cause), .remedy = std::string(remedy)}));
}

}  // namespace weir::child
