#include "sinks/foreach/foreach_sink.h"

#include <array>

#include "engine/clients/child/channel.h"
#include "engine/clients/child/spelling.h"
#include "engine/formats/column_names.h"
#include "engine/io/path.h"
#include "engine/stream/query.h"
#include "engine/values/duration_option.h"
#include "engine/values/type_json.h"
#include "sinks/json_spool.h"
#include "sinks/sink_position.h"

namespace weir {
namespace {

constexpr OptionSpec kTimeout{"timeout", "5m", "How long the child may go without reading or answering."};
constexpr std::array kOptions{kTimeout};

constexpr size_t kMaxAnswerBytes = size_t{16} << 20;

class ForeachBatch final : public SinkBatch {
 public:
  ForeachBatch(BatchId id, const JsonSpool::Style& style, child::Channel& channel)
      : id_(std::to_string(id)), rows_(style), channel_(channel) {}

  void Append(const Chunk& rows, const Lane& lane) override { rows_.Add(rows, lane); }

  void Flush() override {
    if (!std::exchange(has_begun_, true)) channel_.Send("begin", id_);
    rows_.Drain([this](std::string_view lines) { channel_.SendLines(lines); });
  }

  void Commit() override {
    Flush();
    channel_.Send("commit", id_);
    const std::string awaited = fmt::format(R"({{"ack":{}}})", id_);
    const child::Message answer = channel_.Receive(awaited);
    if (answer.kind != "ack" || answer.value != id_) channel_.Reject(answer, awaited);
  }

 private:
  std::string id_;
  JsonSpool rows_;
  child::Channel& channel_;
  bool has_begun_ = false;
};

class ForeachSink final : public Sink {
 public:
  ForeachSink(const SinkSpec& spec, const SinkInput& input, const Session& session)
      : command_(spec.command, session, spec.format_location),
        timeout_(*DurationOption(spec.options, kTimeout, kMicrosPerSecond)),
        mode_(input.mode),
        style_(input.schema, child::LosslessSpelling(), session, R"({"row":)", "}") {
    if (timeout_ == 0) spec.options.Reject(kTimeout, "more than 0");
    RejectRepeatedColumns(input.schema, session);
  }

  void Open(const SinkContext& context) override {
    channel_.emplace(command_, timeout_, context.run.stop == nullptr ? nullptr : &context.run.stop->cancelled(),
                     kMaxAnswerBytes);
    channel_->Start("foreach",
                    fmt::format(R"("query_name":{},"query_id":{},"output_mode":"{}","schema":{})",
                                child::JsonString(context.run.query_name),
                                child::JsonString(context.query_id.empty() ? UniqueName() : WriterId(context)),
                                OutputModeName(mode_), TypeToJson(style_.row_type)));
  }

  std::unique_ptr<SinkBatch> Begin(BatchId id) override {
    return std::make_unique<ForeachBatch>(id, style_, *channel_);
  }

 private:
  child::Command command_;
  int64_t timeout_;
  OutputMode mode_;
  JsonSpool::Style style_;
  std::optional<child::Channel> channel_;
};

}  // namespace

std::unique_ptr<Sink> MakeForeachSink(const SinkSpec& spec, const SinkInput& input, const SinkServices& services) {
  spec.options.RejectUnknown(kOptions);
  return std::make_unique<ForeachSink>(spec, input, services.session);
}

}  // namespace weir
