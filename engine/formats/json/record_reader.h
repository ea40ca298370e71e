#pragma once

#include <algorithm>

#include "engine/core/text.h"
#include "engine/formats/json/value_reader.h"

namespace weir {

// Reads the records of files and messages: an object, an array of them, or nothing but white space.
// `Objects` has Read(rows), which takes an object and says how it fits.
template <class Objects>
class JsonRecordReader {
 public:
  template <class... Args>
  explicit JsonRecordReader(const JsonReadSettings& settings, Args&... args)
      : json_(settings.syntax), objects_(json_, settings, args...) {}

  const JsonTokenizer& json() const { return json_; }

  // `start` is as JsonTokenizer::StartInPlace takes it. The tokenizer stops at whatever follows the record.
  Fit Read(const char* start, RowBuilder& rows) {
    json_.StartInPlace(start);
    objects_.StartRecord();
    if (*json_.position() != '{' && json_.AtEnd()) return Fit::kWhole;
    Fit fit = Fit::kWhole;
    const auto read_object = [&] {
      json_.SkipSpace();
      fit = std::max(fit, *json_.position() == '{' ? objects_.Read(rows) : json_.Skip() ? Fit::kMisfit : Fit::kBroken);
      return fit != Fit::kBroken;
    };
    if (!(*json_.position() == '[' ? json_.ForEachElement(read_object) : read_object())) return Fit::kBroken;
    if (*json_.position() != '\0' && (*json_.position() != '\n' || !json_.syntax().one_line)) json_.SkipSpace();
    return fit;
  }

  // Of the last record, which did not fit wholly.
  Flaw DescribeFlaw(Fit fit, std::string_view record) const {
    if (fit == Fit::kPartial) return objects_.DescribeMisfit();
    return {fit == Fit::kMisfit ? fmt::format("the record {} is not a JSON object, or an array of them", Quoted(record))
                                : DescribeSyntaxError(json_, record)};
  }

  void Finish(RowBuilder& rows) { objects_.Finish(rows); }

 private:
  JsonTokenizer json_;
  Objects objects_;
};

class ObjectsAsRows {
 public:
  ObjectsAsRows(JsonTokenizer& json, const JsonReadSettings& settings, const RowLayout& layout)
      : reader_(layout.parsed, settings, json, nullptr, layout.use) {}

  void StartRecord() { reader_.ForgetMisfit(); }
  Fit Read(RowBuilder& rows) { return reader_.ReadObject(rows.fields(), rows.AddRow()); }
  Flaw DescribeMisfit() const { return reader_.DescribeMisfit(); }
  void Finish(RowBuilder& rows) { reader_.Finish(rows.fields()); }

 private:
  JsonValueReader reader_;
};

}  // namespace weir
