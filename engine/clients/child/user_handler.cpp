#include "engine/clients/child/user_handler.h"

#include <algorithm>

#include "engine/clients/child/spelling.h"
#include "engine/values/number_text.h"
#include "engine/values/type_json.h"

namespace weir::child {
namespace {

void AppendInteger(int64_t value, Buffer& out) { out.AdvanceTo(WriteInteger(out.Room(kMaxNumberChars), value)); }

void ReadTimers(Answer& answer, std::vector<int64_t>& timers) {
  timers.clear();
  answer.ForEachItem([&] { timers.push_back(answer.Integer()); });
  std::ranges::sort(timers);
  timers.erase(std::unique(timers.begin(), timers.end()), timers.end());
}

void ReadStates(Answer& answer, std::span<KeyState* const> states) {
  for (KeyState* state : states) state->expires.reset();
  answer.ForEachMember([&](std::string_view member) {
    if (member == "states") {
      answer.ForEachOf(states.size(), [&](size_t i) {
        states[i]->values = answer.TakeNull() ? std::string_view() : answer.AnyValue();
      });
    } else if (member == "timers") {
      answer.ForEachOf(states.size(), [&](size_t i) { ReadTimers(answer, states[i]->timers); });
    } else if (member == "expires") {
      answer.ForEachOf(states.size(), [&](size_t i) {
        if (!answer.TakeNull()) states[i]->expires = answer.Integer();
      });
    } else {
      answer.Reject("`states`, `timers` or `expires`");
    }
  });
}

}  // namespace

UserHandler::UserHandler(const ProgramSpec& spec, const Types& types, std::string_view time_mode,
                         const Session& session)
    : keys_(types.key, session),
      rows_(types.input, session),
      program_(spec, "handler",
               fmt::format(R"("time_mode":"{}","key":{},"schema":{},"returns":{})", time_mode, TypeToJson(types.key),
                           TypeToJson(types.input), TypeToJson(types.output)),
               session) {
  for (const Field& field : types.output.fields()) output_.push_back(std::make_unique<ColumnReader>(field, session));
}

void UserHandler::Handle(const Work& work, const std::function<void(const Chunk&)>& emit) const {
  program_.Talk([&](Child& child) {
    child.Send("handle", Request(work, child.takes_packed()));
    while (true) {
      Answer answer(child.Receive());
      if (answer.kind() != "rows") {
        answer.RequireKind("done");
        return ReadStates(answer, work.states);
      }
      if (const Chunk rows = ReadRows(answer); rows.rows > 0) emit(rows);
    }
  });
}

Buffer UserHandler::Request(const Work& work, bool packed) const {
  const std::span<KeyState* const> states = work.states;
  Buffer out;
  out.Append(fmt::format(R"({{"batch":{},"processing_time":{},"watermark":{},"fire_until":{},"keys":)", work.batch_id,
                         work.processing_time, work.watermark,
                         work.fire_until ? std::to_string(*work.fire_until) : "null"));
  keys_.Write(work.keys, packed, out);
  out.Append(R"(,"states":)");
  AppendJsonArray(states.size(), out, [&](size_t i) {
    out.Append(states[i]->values.empty() ? std::string_view("null") : std::string_view(states[i]->values));
  });
  out.Append(R"(,"timers":)");
  AppendJsonArray(states.size(), out, [&](size_t i) {
    const std::vector<int64_t>& timers = states[i]->timers;
    AppendJsonArray(timers.size(), out, [&](size_t timer) { AppendInteger(timers[timer], out); });
  });
  out.Append(R"(,"counts":)");
  AppendJsonArray(states.size(), out, [&](size_t i) { AppendInteger(work.counts[i], out); });
  out.Append(R"(,"rows":)");
  rows_.Write(work.rows, packed, out);
  out.Append('}');
  return out;
}

Chunk UserHandler::ReadRows(Answer& answer) const {
  Chunk rows;
  answer.ForEachOf(output_.size(), [&](size_t i) {
    rows.columns.push_back(output_[i]->Read(answer));
    rows.rows = rows.columns[0]->size();
    answer.RequireCount(rows.columns[i]->size(), rows.rows);
  });
  return rows;
}

}  // namespace weir::child
