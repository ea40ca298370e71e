#pragma once

#include "engine/formats/csv/tokenizer.h"
#include "engine/formats/records/plain_values.h"

namespace weir {

// Where a file keeps the columns of a schema.
struct CsvColumns {
  // In the schema's order.
  explicit CsvColumns(const RowLayout& layout);

  std::vector<size_t> positions;  // For each column of the schema.
  size_t count = 0;               // Of the values in a record.
};

// Turns the values of records into rows.
class CsvRowReader {
 public:
  CsvRowReader(const CsvReadSettings& settings, const RowLayout& layout, const CsvColumns& columns);

  // Adds a row for the tokenizer's record. Returns false if that is malformed.
  bool Read(const CsvTokenizer& csv, CsvTokenizer::Found found, RowBuilder& rows);
  // Of the record that was just found malformed.
  Flaw DescribeFlaw(const CsvTokenizer& csv) const;

 private:
  struct Slot {
    TypeId plain_type;  // VOID if its values take no short cut.
    size_t column;
    size_t position;
    PlainTimes times;
  };

  bool StoreValue(std::string_view text, Column& column, size_t row) const;

  const CsvReadSettings& settings_;
  const RowLayout& layout_;
  std::vector<Slot> slots_;
  size_t value_count_;
  bool checks_count_;
  CsvTokenizer::Found found_ = CsvTokenizer::Found::kRecord;
  const Slot* misfit_ = nullptr;
};

// As Java reads it, or under one of the names that the settings give to NaN and the infinities.
std::optional<double> ParseCsvDouble(std::string_view text, const CsvReadSettings& settings);
std::optional<bool> ParseCsvBoolean(std::string_view text);

// How to set `sep`, if the record seems to have another separator than the settings'; otherwise empty.
std::string SuggestSeparator(std::string_view record, const CsvReadSettings& settings);

// Throws unless each column can be a CSV value.
void CheckCsvSchema(const Type& schema);

}  // namespace weir
