#include "engine/clients/child/answer.h"

#include "engine/core/text.h"
#include "engine/values/number_text.h"

// The Channel has checked the syntax, so only the shape can be wrong.
namespace weir::child {

Answer::Answer(Message message)
    : kind_(std::move(message.kind)),
      text_(std::make_shared<const std::string>(std::move(message.value.append(1 + kTextPadding, '\0')))) {
  json_.StartInPlace(text_->data());
}

bool Answer::TakeNull() { return json_.Peek() == JsonKind::kNull && json_.Skip(); }

int64_t Answer::Integer() {
  JsonNumber number;
  const char* start = json_.position();
  if (json_.Peek() == JsonKind::kNumber && json_.ReadNumber(number)) {
    if (const std::optional<int64_t> value = ParseInteger(number.text)) return *value;
  }
  json_.Seek(start);
  Reject("an integer of 64 bits");
}

std::string_view Answer::String() {
  std::string_view text;
  if (json_.Peek() != JsonKind::kString || !json_.ReadString(text)) Reject("a string");
  return text;
}

std::string_view Answer::AnyValue() {
  json_.SkipSpace();
  const char* start = json_.position();
  json_.Skip();
  return {start, json_.position()};
}

void Answer::ForEachItem(const std::function<void()>& read) {
  if (json_.Peek() != JsonKind::kArray) Reject("an array");
  json_.ForEachElement([&] {
    read();
    return true;
  });
}

void Answer::ForEachOf(size_t count, const std::function<void(size_t)>& read) {
  size_t found = 0;
  ForEachItem([&] {
    if (found < count) {
      read(found);
    } else {
      AnyValue();
    }
    ++found;
  });
  RequireCount(found, count);
}

void Answer::ForEachMember(const std::function<void(std::string_view)>& read) {
  if (json_.Peek() != JsonKind::kObject) Reject("an object");
  json_.ForEachMember([&](std::string_view key) {
    read(key);
    return true;
  });
}

void Answer::Reject(std::string_view wanted) const {
  Refuse(fmt::format("has {} where {} is due", Quoted(json_.position()), wanted));
}

void Answer::RequireCount(size_t found, size_t wanted) const {
  if (found != wanted) Refuse(fmt::format("has {} values where it should have {}", found, wanted));
}

void Answer::RequireKind(std::string_view wanted) const {
  if (kind_ != wanted) Refuse(fmt::format("came while weir was waiting for '{}'", wanted));
}

void Answer::Refuse(std::string_view fault) const {
  Fail("COMMAND_FAILED", fmt::format("the command's answer {} {}", Quoted(kind_), fault));
}

}  // namespace weir::child
