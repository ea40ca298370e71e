#include "sinks/http/http_sink.h"

#include <algorithm>
#include <array>

#include "engine/core/row_codec.h"
#include "engine/formats/column_names.h"
#include "engine/io/path.h"
#include "sinks/http/endpoint.h"
#include "sinks/json_spool.h"
#include "sinks/sink_position.h"

namespace weir {
namespace {

constexpr OptionSpec kStyle{"style", "jsonl", "`jsonl` for an object a line, or `array` for one JSON array."};
constexpr OptionSpec kMaxRequestBytes{"maxRequestBytes", "16m", "A larger batch is sent in several requests."};
constexpr std::array kOptions{kStyle, kMaxRequestBytes,
                              // These are the JSON sink's.
                              OptionSpec{"ignoreNullFields"}, OptionSpec{"timeZone"}, OptionSpec{"dateFormat"},
                              OptionSpec{"timestampFormat"}, OptionSpec{"timestampNTZFormat"}};

std::string ArrayOf(std::string_view lines) {
  std::string array = fmt::format("[{}]", lines.substr(0, lines.size() - 1));
  std::ranges::replace(array, '\n', ',');
  return array;
}

class HttpSink final : public Sink {
 public:
  HttpSink(const Options& options, const SinkInput& input, const Session& session)
      : endpoint_(options, kOptions, session),
        style_(input.schema, options, session),
        as_array_(options.Choice(kStyle, {"jsonl", "array"}) == 1),
        max_part_bytes_(*options.Bytes(kMaxRequestBytes) - (as_array_ ? 1 : 0)),
        sends_empty_batches_(input.mode == OutputMode::kComplete) {
    RejectRepeatedColumns(input.schema, session);
  }

  void Open(const SinkContext& context) override {
    query_id_ = PercentEncode(context.query_id.empty() ? UniqueName() : WriterId(context));
    run_ = context.run;
  }

  std::unique_ptr<SinkBatch> Begin(BatchId id) override { return std::make_unique<Requests>(*this, id); }

 private:
  class Requests final : public SinkBatch {
   public:
    Requests(const HttpSink& sink, BatchId id) : sink_(sink), id_(id), rows_(sink.style_) {}

    void Append(const Chunk& rows, const Lane& lane) override { rows_.Add(rows, lane); }

    void Flush() override {
      SendFullParts();
      if (!unsent_.empty()) SendPart(std::exchange(unsent_, {}), /*is_last=*/false);
    }

    void Commit() override {
      SendFullParts();
      if (!unsent_.empty() || sink_.sends_empty_batches_) SendPart(unsent_, /*is_last=*/true);
    }

   private:
    // The cuts depend on the lines alone, so a replay makes the same ones. It leaves the last line unsent.
    void SendFullParts() {
      rows_.Drain([this](std::string_view lines) {
        unsent_ += lines;
        std::string_view rest = unsent_;
        while (rest.size() > sink_.max_part_bytes_) {
          const size_t end = std::max(rest.substr(0, sink_.max_part_bytes_).rfind('\n') + 1, rest.find('\n') + 1);
          if (end == rest.size()) break;
          SendPart(rest.substr(0, end), /*is_last=*/false);
          rest.remove_prefix(end);
        }
        unsent_.erase(0, unsent_.size() - rest.size());
      });
    }

    void SendPart(std::string_view lines, bool is_last) {
      std::string key = fmt::format("{}-{}", sink_.query_id_, id_);
      // A replay that gave its rows in another order must not be taken for parts that the server already has.
      if (part_ > 0 || !is_last) key += fmt::format("-{}-{:016x}", part_, HashBytes(lines));
      const HttpHeaders headers{{"Content-Type", sink_.as_array_ ? "application/json" : "application/x-ndjson"},
                                {"Idempotency-Key", key},
                                {"Weir-Query-Id", sink_.query_id_},
                                {"Weir-Batch-Id", std::to_string(id_)},
                                {"Weir-Part", std::to_string(part_++)},
                                {"Weir-Last-Part", is_last ? "true" : "false"}};
      const std::string array = sink_.as_array_ ? ArrayOf(lines) : "";
      sink_.endpoint_.Send(sink_.as_array_ ? array : lines, headers, sink_.run_);
    }

    const HttpSink& sink_;
    BatchId id_;
    JsonSpool rows_;
    std::string unsent_;
    size_t part_ = 0;
  };

  Endpoint endpoint_;
  JsonSpool::Style style_;
  bool as_array_;
  size_t max_part_bytes_;  // Of its lines, to which an array adds one.
  bool sends_empty_batches_;
  std::string query_id_;
  ConnectorContext run_;
};

}  // namespace

std::unique_ptr<Sink> MakeHttpSink(const SinkSpec& spec, const SinkInput& input, const SinkServices& services) {
  return std::make_unique<HttpSink>(spec.options, input, services.session);
}

}  // namespace weir
