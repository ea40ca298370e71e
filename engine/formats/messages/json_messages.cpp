#include "engine/formats/json/record_reader.h"
#include "engine/formats/json/value_writer.h"
#include "engine/formats/messages/text_messages.h"

namespace weir {
namespace {

class JsonMessageParser final : public MessageParser {
 public:
  JsonMessageParser(const JsonReadSettings& settings, const RowLayout& layout)
      : strict_(layout.mode == ParseMode::kStrict), reader_(settings, layout) {}

  bool Parse(std::string_view message, RowBuilder& rows) override {
    const size_t first_row = rows.size();
    fit_ = reader_.Read(message.data(), rows);
    // Spark ignores what follows the first value. A message that starts with a NUL has none.
    if (reader_.json().position() != message.end() && (strict_ || message[0] == '\0')) fit_ = Fit::kBroken;
    if (fit_ > Fit::kPartial) rows.ReplaceWithNulls(first_row);
    return fit_ == Fit::kWhole;
  }

  Flaw DescribeFlaw(std::string_view message) const override {
    if (message.starts_with('\0')) {
      return {"the message starts with a zero byte, as those written through a schema registry do",
              "if it is Avro or Protobuf, use that format"};
    }
    return reader_.DescribeFlaw(fit_, message);
  }

  void FinishRows(RowBuilder& rows) override { reader_.Finish(rows); }

 private:
  bool strict_;
  JsonRecordReader<ObjectsAsRows> reader_;
  Fit fit_ = Fit::kWhole;
};

class JsonMessages final : public MessageFormat {
 public:
  JsonMessages(const MessageSpec& spec, const Session& session)
      : schema_(RequiredSchema(spec)), settings_(JsonReadSettings::OfSource(spec.options, session)) {
    CheckJsonSchema(schema_);
  }

  const Type& schema() const override { return schema_; }
  bool is_text() const override { return true; }
  std::unique_ptr<MessageParser> MakeParser(const RowLayout& layout) const override {
    return std::make_unique<JsonMessageParser>(settings_, layout);
  }

 private:
  Type schema_;
  JsonReadSettings settings_;
};

class JsonMessageEncoder final : public MessageEncoder {
 public:
  JsonMessageEncoder(const Type& schema, const Options& options, const Session& session)
      : schema_(schema), writer_(schema, JsonWriteSettings(options, session)) {}

  ColumnPtr Encode(const Chunk& rows) const override {
    const ColumnPtr objects = Column::MakeStruct(schema_, rows.columns, rows.rows);
    return WriteMessages(rows.rows, [&](size_t row, Buffer& out) { writer_.Write(*objects, row, out); });
  }

 private:
  Type schema_;
  JsonValueWriter writer_;
};

}  // namespace

std::unique_ptr<MessageFormat> ReadJsonMessages(const MessageSpec& spec, const MessageContext& context) {
  spec.options.RejectUnknown(WithoutFileOptions(JsonReadOptions()));
  return std::make_unique<JsonMessages>(spec, context.session);
}

std::unique_ptr<MessageEncoder> WriteJsonMessages(const MessageSpec& spec, const Type& schema,
                                                  const MessageContext& context) {
  spec.options.RejectUnknown(WithoutFileOptions(JsonWriteOptions()));
  return std::make_unique<JsonMessageEncoder>(schema, spec.options, context.session);
}

}  // namespace weir
