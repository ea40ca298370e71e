#pragma once

#include "engine/formats/csv/csv_options.h"
#include "engine/formats/records/byte_search.h"

namespace weir {

// Writes records as Spark's CSV sink and to_csv do, without line ends. Thread-safe.
class CsvRowWriter {
 public:
  CsvRowWriter(const Options& options, const Session& session);

  bool has_header() const { return settings_.header; }
  void WriteNames(const Type& schema, Buffer& out) const;
  void WriteRow(std::span<const ColumnPtr> columns, size_t row, Buffer& out) const;

 private:
  void WriteString(std::string_view text, bool first, Buffer& out) const;
  bool WriteBareValue(const Column& column, size_t row, Buffer& out) const;
  void WriteAnyValue(const Column& column, size_t row, bool first, Buffer& out) const;
  bool HasSpecialCharacter(std::string_view text) const;
  void WriteCarefully(std::string_view text, bool first, Buffer& out) const;
  void WriteText(const Column& column, size_t row, Buffer& out) const;
  void WriteNestedText(const Column& column, size_t row, Buffer& out) const;

  CsvWriteSettings settings_;
  char line_start_;
  std::array<ByteVector, 3> special_;  // The first byte of a separator, the quote and `line_start_`.
  bool bare_numbers_;                  // Whether numbers, booleans and times never need quotes.
};

}  // namespace weir
