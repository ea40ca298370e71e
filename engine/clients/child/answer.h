#pragma once

#include <functional>

#include "engine/clients/child/channel.h"
#include "engine/formats/json/tokenizer.h"

namespace weir::child {

// Reads the value of a child's message from its start to its end. A value of another shape than the one that is asked
// for throws COMMAND_FAILED.
class Answer {
 public:
  explicit Answer(Message message);
  Answer(const Answer&) = delete;

  const std::string& kind() const { return kind_; }
  JsonTokenizer& json() { return json_; }
  // What the strings that are read may point into.
  const std::shared_ptr<const std::string>& text() const { return text_; }

  // Each of these reads the next value.
  bool TakeNull();  // Leaves anything else where it is.
  int64_t Integer();
  std::string_view String();  // It lasts until the next string is read.
  std::string_view AnyValue();
  void ForEachItem(const std::function<void()>& read);
  void ForEachOf(size_t count, const std::function<void(size_t index)>& read);  // An array of just so many.
  void ForEachMember(const std::function<void(std::string_view key)>& read);

  // The next value should be `wanted`.
  [[noreturn]] void Reject(std::string_view wanted) const;
  void RequireCount(size_t found, size_t wanted) const;
  void RequireKind(std::string_view wanted) const;

 private:
  [[noreturn]] void Refuse(std::string_view fault) const;

  std::string kind_;
  std::shared_ptr<const std::string> text_;
  JsonTokenizer json_{{.non_numeric_numbers = true}};
};

}  // namespace weir::child
