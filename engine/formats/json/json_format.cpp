#include "engine/formats/json/json_format.h"

#include <algorithm>

#include "engine/formats/json/inference.h"
#include "engine/formats/json/record_reader.h"
#include "engine/formats/json/value_writer.h"
#include "engine/formats/records/common_options.h"
#include "engine/formats/records/record_decoder.h"
#include "engine/formats/records/record_encoder.h"

namespace weir {
namespace {

// Walks the records of a block. Ordinary lines are not looked for first: the tokenizer stops at their end.
template <class Objects>
class JsonRecordParser final : public RecordParser {
 public:
  template <class... Args>
  JsonRecordParser(const Framing& framing, const JsonReadSettings& settings, ParseMode mode, Args&... args)
      : framing_(framing), strict_(mode == ParseMode::kStrict), reader_(settings, args...) {}

  Progress Parse(const Block& block, const char* at, const char* stop, RowBuilder& rows) override {
    const JsonTokenizer& json = reader_.json();
    const bool one_line = json.syntax().one_line;
    while (at < stop && !rows.full()) {
      const char* start = at;
      const size_t first_row = rows.size();
      std::string_view record = one_line ? std::string_view() : CutRecord(block, at);
      Fit fit = reader_.Read(start, rows);
      if (one_line) {
        at = json.position();
        if (fit == Fit::kWhole && *at == '\n') [[likely]] {
          ++at;
          continue;
        }
        record = {start, framing_.line_ends.TakeLine(at, block.end).end()};
      }
      // Spark reads the first value of a record, and ignores the rest.
      if (strict_ && json.position() != record.end()) fit = Fit::kBroken;
      if (fit == Fit::kWhole) continue;
      if (fit != Fit::kPartial) rows.ReplaceWithNulls(first_row);
      fit_ = fit;
      return {.next = at, .malformed = record, .first_row = first_row};
    }
    return {.next = at};
  }

  Flaw DescribeFlaw(std::string_view record) const override {
    const JsonTokenizer& json = reader_.json();
    Flaw flaw = reader_.DescribeFlaw(fit_, record);
    if (fit_ == Fit::kBroken && json.position() == record.end() && framing_.unit == Framing::Unit::kLine) {
      flaw.remedy = "if the file is one JSON document over several lines, set the option `multiLine`";
    } else if (fit_ == Fit::kBroken && json.error().empty()) {
      flaw.remedy = "put each object on a line of its own, or all in one array";
    }
    return flaw;
  }

  void FinishRows(RowBuilder& rows) override { reader_.Finish(rows); }

 private:
  std::string_view CutRecord(const Block& block, const char*& at) const {
    if (framing_.unit == Framing::Unit::kFile) return {std::exchange(at, block.end), block.end};
    const std::string_view record = framing_.line_ends.TakeLine(at, block.end);
    block.memory->data()[record.end() - block.memory->data()] = '\0';
    return record;
  }

  const Framing& framing_;
  bool strict_;
  JsonRecordReader<Objects> reader_;
  Fit fit_ = Fit::kWhole;
};

class ObjectsAsSamples {
 public:
  ObjectsAsSamples(JsonTokenizer& json, const JsonReadSettings&, JsonInference& inference)
      : json_(json), inference_(inference) {}

  void StartRecord() {}
  // An object is checked first, so that a broken one adds no columns.
  Fit Read(RowBuilder&) {
    const char* start = json_.position();
    if (!json_.Skip()) return Fit::kBroken;
    json_.Seek(start);
    inference_.Add(json_);
    return Fit::kWhole;
  }
  Flaw DescribeMisfit() const { return {}; }
  void Finish(RowBuilder&) {}

 private:
  JsonTokenizer& json_;
  JsonInference& inference_;
};

class JsonDecoder final : public RecordDecoder {
 public:
  JsonDecoder(const Options& options, const Session& session)
      : RecordDecoder(options, session,
                      options.Boolean(kMultiLineOption) ? Framing::Unit::kFile : Framing::Unit::kLine),
        settings_(JsonReadSettings::OfSource(options, session)) {
    settings_.syntax.one_line = framing().unit == Framing::Unit::kLine && !framing().line_ends.is_custom();
  }

  Type InferSchema(FileSystem& files, std::span<const FileRange> ranges) const override {
    JsonInference inference(settings_);
    const ParserFactory parsers = [&](const TextFile&, const RowLayout&) {
      return std::make_unique<JsonRecordParser<ObjectsAsSamples>>(framing(), settings_, policy().mode, inference);
    };
    std::optional<BadRecord> first_malformed;
    for (const FileRange& range : ranges) {
      Survey(files, range, parsers, [&](BadRecord record) {
        if (!first_malformed) first_malformed = std::move(record);
      });
    }
    const Type found = inference.Result().value_or(Type::Struct({}));
    if (!first_malformed) return found;
    if (policy().mode == ParseMode::kPermissive) return WithCorruptColumn(found);
    if (found.fields().empty()) FailMalformed(std::move(*first_malformed));
    return found;
  }

  void CheckSchema(const Type& schema) const override { CheckJsonSchema(RowLayout(schema, policy()).parsed); }

 private:
  ParserFactory ParsersOfOneFile() const override {
    return [this](const TextFile&, const RowLayout& layout) {
      return std::make_unique<JsonRecordParser<ObjectsAsRows>>(framing(), settings_, layout.mode, layout);
    };
  }

  Type WithCorruptColumn(const Type& schema) const {
    std::vector<Field> fields = schema.fields();
    const std::string& name = policy().corrupt_column;
    const auto place = std::ranges::lower_bound(fields, name, {}, &Field::name);
    if (place == fields.end() || place->name != name) fields.insert(place, {name, TypeId::kString});
    return Type::Struct(std::move(fields));
  }

  JsonReadSettings settings_;
};

class JsonEncoder final : public RecordEncoder {
 public:
  JsonEncoder(const Type& schema, const Options& options, const Session& session)
      : RecordEncoder(".json", options), schema_(schema), writer_(schema, JsonWriteSettings(options, session)) {}

 private:
  void WriteLines(const Chunk& rows, Buffer& out) const override {
    const ColumnPtr objects = Column::MakeStruct(schema_, rows.columns, rows.rows);
    for (size_t row = 0; row < rows.rows; ++row) {
      writer_.Write(*objects, row, out);
      out.Append(line_end());
    }
  }

  Type schema_;
  JsonValueWriter writer_;
};

}  // namespace

FileFormat JsonFormat() { return FormatOf<JsonDecoder, JsonEncoder>("json", JsonReadOptions(), JsonWriteOptions()); }

}  // namespace weir
