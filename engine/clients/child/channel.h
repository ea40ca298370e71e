#pragma once

#include "engine/clients/child/process.h"

namespace weir::child {

// A line of JSON that is an object of one member: {"ack":7}.
struct Message {
  std::string kind;
  std::string value;  // JSON.
};

// Talks to a child in messages. The `role` in the first says which follow: docs/foreach.md gives those of a sink, and
// docs/user-code.md the others. One thread at a time.
//
// If the child dies, stalls, floods or says something else, it is killed and COMMAND_FAILED is thrown, with the end of
// its standard error. Every later call throws the same.
class Channel {
 public:
  static constexpr int kProtocolVersion = 1;

  // `patience` is how many microseconds the child may go without reading or answering, while it is waited for.
  // Waiting ends with QUERY_CANCELLED once `cancelled` is true; it may be null.
  // `max_unread` is the most bytes that it may have written and we have not taken, and so the longest message.
  Channel(const Command& command, int64_t patience, const std::atomic<bool>* cancelled, size_t max_unread);

  // The first message. `members` are JSON, without the braces.
  void Start(std::string_view role, std::string_view members);
  void Send(std::string_view kind, std::string_view value);
  void SendLines(std::string_view messages);
  // `awaited` completes "weir was waiting for", here and for Reject.
  Message Receive(std::string_view awaited);
  // For a message that is not the one that was due.
  [[noreturn]] void Reject(const Message& message, std::string_view awaited);
  // Kills the child, which is in the middle of something. No call may follow.
  void Abandon();

 private:
  void Await(bool to_write, int64_t since, std::string_view awaited);
  bool ReadSome();
  [[noreturn]] void RejectLine(std::string_view line, std::string_view awaited);
  [[noreturn]] void FailClosed(std::string_view stream, std::string_view awaited);
  [[noreturn]] void Kill(std::string_view what, std::string_view remedy);
  [[noreturn]] void Report(const Process::Ending& ending, std::string_view what, std::string_view remedy);

  std::string program_;
  int64_t patience_;
  const std::atomic<bool>* cancelled_;
  size_t max_unread_;
  Process process_;
  std::string unread_;
  size_t taken_ = 0;  // Of `unread_`.
  std::optional<Error> failure_;
};

}  // namespace weir::child
