#include "sinks/console/console_sink.h"

#include <array>
#include <system_error>

#include "engine/formats/format.h"
#include "sinks/console/text_table.h"
#include "sinks/input_order.h"

namespace weir {
namespace {

constexpr OptionSpec kStyle{"style", "table", "`table`, or `jsonl` for one JSON object a row."};
constexpr OptionSpec kNumRows{"numRows", "20", "How many rows of a batch the table shows."};
constexpr OptionSpec kTruncate{"truncate", "true", "Whether the table cuts values to 20 characters."};
constexpr std::array kOptions{kStyle, kNumRows, kTruncate};

// The parts go out together, even when several queries share the console.
void Print(std::FILE* console, std::span<const Buffer> parts) {
  ::flockfile(console);
  for (const Buffer& part : parts) std::fwrite(part.data(), 1, part.size(), console);
  const bool failed = std::fflush(console) != 0 || std::ferror(console) != 0;
  const int number = errno;
  ::funlockfile(console);
  if (failed) Fail("IO_ERROR", fmt::format("cannot print the batch: {}", std::generic_category().message(number)));
}

class JsonLinesBatch final : public SinkBatch {
 public:
  JsonLinesBatch(BatchId id, const FileEncoder& encoder, std::FILE* console)
      : line_start_(fmt::format(R"({{"batch":{},"row":)", id)), encoder_(encoder), console_(console) {}

  void Append(const Chunk& rows, const Lane& lane) override {
    if (rows.rows == 0) return;
    Buffer objects;
    encoder_.Encode(rows, objects);
    Buffer lines;
    lines.Room(objects.size() + rows.rows * (line_start_.size() + 1));
    for (std::string_view rest = objects.view(); !rest.empty();) {
      const size_t end = rest.find('\n');
      Require(end != std::string_view::npos, "the JSON encoder ends each row with a line feed");
      lines.Append(line_start_);
      lines.Append(rest.substr(0, end));
      lines.Append("}\n");
      rest.remove_prefix(end + 1);
    }
    lines_.Add(lane, rows.rows, std::move(lines));
  }

  void Commit() override { Print(console_, lines_.Take()); }

 private:
  std::string line_start_;
  const FileEncoder& encoder_;
  std::FILE* console_;
  InputOrder<Buffer> lines_;
};

class TableBatch final : public SinkBatch {
 public:
  // One row more than is shown tells whether any are left out.
  TableBatch(std::string banner, const TableLayout& layout, std::FILE* console)
      : banner_(std::move(banner)), layout_(layout), console_(console), chunks_(layout.max_rows + 1) {}

  void Append(const Chunk& rows, const Lane& lane) override {
    if (rows.rows == 0 || !chunks_.Wants(lane)) return;
    const size_t kept = std::min(rows.rows, layout_.max_rows + 1);
    chunks_.Add(lane, kept, Detach(Slice(rows, 0, kept)));
  }

  void Commit() override {
    Buffer text;
    text.Append(banner_);
    WriteTable(layout_, chunks_.Take(), text);
    Print(console_, {&text, 1});
  }

 private:
  std::string banner_;
  const TableLayout& layout_;
  std::FILE* console_;
  InputOrder<Chunk> chunks_;
};

class ConsoleSink final : public Sink {
 public:
  ConsoleSink(const Options& options, const SinkInput& input, const SinkServices& services)
      : layout_{.schema = input.schema,
                .zone = services.session.zone,
                .max_rows = static_cast<size_t>(*options.Integer(kNumRows, 0, INT32_MAX)),
                .truncate = options.Boolean(kTruncate)},
        streaming_(input.streaming),
        console_(services.console) {
    if (options.Choice(kStyle, {"table", "jsonl"}) == 1) {
      json_ = FindFileFormat("json")->make_encoder(input.schema, {}, services.session);
    }
  }

  void Open(const SinkContext& /*context*/) override {}

  std::unique_ptr<SinkBatch> Begin(BatchId id) override {
    if (json_ != nullptr) return std::make_unique<JsonLinesBatch>(id, *json_, console_);
    const std::string rule(43, '-');
    return std::make_unique<TableBatch>(streaming_ ? fmt::format("{0}\nBatch: {1}\n{0}\n", rule, id) : "", layout_,
                                        console_);
  }

 private:
  TableLayout layout_;
  std::unique_ptr<FileEncoder> json_;  // Null for the table.
  bool streaming_;
  std::FILE* console_;
};

}  // namespace

std::unique_ptr<Sink> MakeConsoleSink(const SinkSpec& spec, const SinkInput& input, const SinkServices& services) {
  spec.options.RejectUnknown(kOptions);
  return std::make_unique<ConsoleSink>(spec.options, input, services);
}

}  // namespace weir
