#include "engine/clients/child/program.h"

#include "engine/clients/child/spelling.h"

namespace weir::child {
namespace {

constexpr size_t kMaxAnswerBytes = size_t{128} << 20;
constexpr size_t kMaxErrorBytes = 2000;

[[noreturn]] void ThrowUsersError(Answer& answer) {
  Error::Details details{.code = "USER_CODE_FAILED"};
  SourceText source;
  answer.ForEachMember([&](std::string_view key) {
    std::string* text = key == "message" ? &details.cause
                        : key == "file"  ? &source.file
                        : key == "text"  ? &source.text
                                         : nullptr;
    if (text != nullptr) {
      *text = answer.String().substr(0, kMaxErrorBytes);
    } else if (key == "line") {
      source.first_line = answer.Integer();
    } else {
      answer.AnyValue();
    }
  });
  if (const size_t indent = source.text.find_first_not_of(" \t\r\n"); indent != std::string::npos) {
    details.location = {std::make_shared<const SourceText>(source), indent, source.text.size() - indent};
  } else if (!source.file.empty()) {
    details.place = fmt::format("{}:{}", source.file, source.first_line);
  }
  throw Error(std::move(details));
}

}  // namespace

Child::Child(const Command& command, int64_t patience, const std::atomic<bool>* cancelled)
    : channel_(command, patience, cancelled, kMaxAnswerBytes) {}

void Child::Start(std::string_view role, std::string_view members) {
  channel_.Start(role, members);
  Answer answer(Receive());
  answer.RequireKind("ready");
  answer.ForEachMember([&](std::string_view key) {
    const bool is_packed = key == "packed";
    const bool is_true = answer.AnyValue() == "true";
    if (is_packed) takes_packed_ = is_true;
  });
}

Message Child::Receive() {
  Message message = channel_.Receive("its answer");
  if (message.kind != "error") return message;
  Answer answer(std::move(message));
  ThrowUsersError(answer);
}

Program::Program(const ProgramSpec& spec, std::string role, std::string_view members, const Session& session)
    : command_(spec.command, session, spec.location),
      timeout_(spec.timeout),
      location_(spec.location),
      role_(std::move(role)),
      members_(fmt::format(R"("name":{},{})", JsonString(spec.name), members)) {
  command_.AdaptPythonScript();
}

void Program::Talk(const std::function<void(Child&)>& talk) {
  std::unique_ptr<Child> child = TakeIdle();
  try {
    if (!child) {
      child = std::make_unique<Child>(command_, timeout_, cancelled_);
      child->Start(role_, members_);
    }
    talk(*child);
  } catch (Error& error) {
    if (child) child->Abandon();
    if (error.code() == "COMMAND_FAILED" || error.code() == "USER_CODE_FAILED") error.Locate(location_);
    throw;
  }
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(child));
}

std::unique_ptr<Child> Program::TakeIdle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Child> child = std::move(idle_.back());
  idle_.pop_back();
  return child;
}

void Program::Close() {
  cancelled_ = nullptr;
  idle_.clear();
}

}  // namespace weir::child
