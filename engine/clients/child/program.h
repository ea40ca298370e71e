#pragma once

#include <mutex>

#include "engine/clients/child/answer.h"
#include "engine/clients/child/program_spec.h"

namespace weir::child {

// One child of a Program.
class Child {
 public:
  Child(const Command& command, int64_t patience, const std::atomic<bool>* cancelled);

  void Start(std::string_view role, std::string_view members);
  bool takes_packed() const { return takes_packed_; }
  void Send(std::string_view kind, const Buffer& value) { channel_.Send(kind, value.view()); }
  // Throws USER_CODE_FAILED if the message is an `error`.
  Message Receive();
  void Abandon() { channel_.Abandon(); }

 private:
  Channel channel_;
  bool takes_packed_ = false;
};

// A user's function or handler. It starts a child whenever all that it has are busy, so each worker comes to have one.
// Children keep nothing between two requests, so any can take any. Thread-safe.
class Program {
 public:
  // Starts nothing. `members` are those of the `start` message besides the name, as JSON without the braces.
  Program(const ProgramSpec& spec, std::string role, std::string_view members, const Session& session);

  // Lends a child for one request and its answers. If `talk` throws, the child is killed.
  void Talk(const std::function<void(Child&)>& talk);

  // These two while nobody talks. Children that start after Open give up once `cancelled`, which may be null, is true.
  void Open(const std::atomic<bool>* cancelled) { cancelled_ = cancelled; }
  void Close();

 private:
  std::unique_ptr<Child> TakeIdle();

  Command command_;
  int64_t timeout_;
  Location location_;
  std::string role_;
  std::string members_;
  const std::atomic<bool>* cancelled_ = nullptr;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Child>> idle_;
};

}  // namespace weir::child
