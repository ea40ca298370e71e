#include <absl/container/flat_hash_set.h>

#include "engine/clients/child/spelling.h"
#include "engine/clients/child/user_function.h"
#include "engine/core/row_codec.h"
#include "engine/functions/aggregates/boxed_aggregator.h"

namespace weir::child {
namespace {

// One group. Rows wait until they outweigh the buffer, so that sending it back and forth costs no more than they do.
struct Group {
  static constexpr size_t kLeastWorthSending = 256;

  bool is_due() const { return waiting.size() >= std::max(kLeastWorthSending, buffer.size()); }

  void Save(Buffer& out) const {
    out.AppendSized(buffer);
    out.AppendSized(waiting);
  }
  void Load(ByteReader& in) {
    buffer = in.ReadSized();
    waiting = in.ReadSized();
  }
  size_t OwnedBytes() const { return buffer.size() + waiting.size(); }

  std::string buffer;   // The program's JSON, or several with commas between, to be merged. Empty for its zero.
  std::string waiting;  // The encodings of the rows that follow, each after its size.
};

using Groups = std::span<Group* const>;

// Cuts `groups` into the parts that go in one message.
void ForEachMessage(Groups groups, const std::function<void(Groups)>& send) {
  constexpr size_t kMessageBytes = size_t{4} << 20;
  while (!groups.empty()) {
    size_t count = 0;
    for (size_t bytes = 0; count < groups.size() && bytes < kMessageBytes;) bytes += groups[count++]->OwnedBytes();
    send(groups.first(count));
    groups = groups.subspan(count);
  }
}

// It takes its rows in order, so that a replay gives the same result whatever the program does with them.
class UserAggregator final : public BoxOwner<Group> {
 public:
  explicit UserAggregator(std::shared_ptr<UserFunction> function)
      : BoxOwner(/*order_sensitive=*/true), function_(std::move(function)) {}

  void Update(States states, std::span<const ColumnPtr> args) const override {
    EncodedRows rows;
    rows.Encode(args, states.size(), Encoding::kExact);
    std::vector<Group*> due;
    for (size_t i = 0; i < states.size(); ++i) {
      Group& group = Open(states, i);
      char size[kMaxVarintBytes];
      group.waiting.append(size, WriteVarint(size, rows[i].size())).append(rows[i]);
      if (group.is_due()) due.push_back(&group);
    }
    absl::flat_hash_set<Group*> seen;
    std::erase_if(due, [&](Group* group) { return !seen.insert(group).second; });
    Reduce(due);
  }

  void Merge(States targets, States sources) const override {
    for (size_t i = 0; i < targets.size(); ++i) {
      if (const Group* later = sources.at<Group*>(i)) MergeGroup(Open(targets, i), *later);
    }
  }

  ColumnPtr Finish(States states, const Type& type) const override {
    Group empty;
    std::vector<Group*> groups;
    for (size_t i = 0; i < states.size(); ++i) {
      Group* group = states.at<Group*>(i);
      groups.push_back(group != nullptr ? group : &empty);
    }
    std::vector<ColumnPtr> parts;
    ForEachMessage(groups, [&](Groups some) {
      function_->program.Talk([&](Child& child) {
        Send(child, "finish", some);
        parts.push_back(Detach(*function_->ReceiveResult(child, some.size())));
      });
    });
    return Concatenate(type, parts);
  }

 private:
  void MergeGroup(Group& target, const Group& later) const {
    Group* const targets[] = {&target};
    if (!later.buffer.empty()) {
      if (!target.waiting.empty()) Reduce(targets);
      if (!target.buffer.empty()) target.buffer += ',';
      target.buffer += later.buffer;
    }
    target.waiting += later.waiting;
    if (target.is_due()) Reduce(targets);
  }

  void Reduce(Groups groups) const {
    ForEachMessage(groups, [&](Groups some) {
      function_->program.Talk([&](Child& child) {
        Send(child, "reduce", some);
        Answer answer(child.Receive());
        answer.RequireKind("buffers");
        answer.ForEachOf(some.size(), [&](size_t i) { *some[i] = {.buffer = std::string(answer.AnyValue())}; });
      });
    });
  }

  void Send(Child& child, std::string_view kind, Groups groups) const {
    Buffer request;
    request.Append(R"({"buffers":)");
    AppendJsonArray(groups.size(), request, [&](size_t i) {
      request.Append('[');
      request.Append(groups[i]->buffer);
      request.Append(']');
    });
    std::vector<std::string_view> rows;
    request.Append(R"(,"counts":)");
    AppendJsonArray(groups.size(), request, [&](size_t i) {
      const size_t before = rows.size();
      for (ByteReader in(groups[i]->waiting); !in.AtEnd();) rows.push_back(in.ReadSized());
      request.Append(std::to_string(rows.size() - before));
    });
    request.Append(R"(,"args":)");
    function_->arguments.Write(DecodeRows(function_->spec.parameters, rows), child.takes_packed(), request);
    request.Append('}');
    child.Send(kind, request);
  }

  std::shared_ptr<UserFunction> function_;
};

}  // namespace

std::shared_ptr<const Aggregator> MakeUserAggregator(std::shared_ptr<UserFunction> function) {
  return std::make_shared<UserAggregator>(std::move(function));
}

}  // namespace weir::child
