#pragma once

#include <mutex>

#include "engine/formats/parquet/bit_packing.h"
#include "engine/formats/parquet/conversions.h"
#include "engine/formats/parquet/pages.h"
#include "engine/formats/parquet/value_decoders.h"

namespace weir::parquet {

// How to read one of a file's primitive columns.
struct LeafPlan {
  size_t index = 0;  // Among a row group's columns.
  Physical physical = Physical::kBoolean;
  size_t fixed_bytes = 0;
  Logical logical;
  Levels levels;                // Of a value that is not null.
  uint8_t slot_definition = 0;  // From this level on, the innermost list has an element, if only a null one.
  Type type;
  Conversion convert;
};

// Where the pages of a column chunk start, as far as any reader has come. Shared by the morsels of a row group, so
// that each starts near its first row.
class PageDirectory {
 public:
  struct Entry {
    uint64_t offset = 0;
    uint64_t rows_before = 0;  // That have started; the last may go on in this page.
    uint64_t values_before = 0;
  };

  void Add(const Entry& entry);
  std::optional<Entry> LastStartingBy(uint64_t row);

 private:
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

// Some rows of a leaf. The levels are the reader's, and last until its next call.
struct LeafBatch {
  ColumnPtr values;                      // One for each row, or for each element of the innermost list.
  std::span<const uint8_t> definitions;  // Empty if the greatest level is 0.
  std::span<const uint8_t> repetitions;  // The same.
};

// Decodes one column chunk, a page at a time. What it is given must outlive it.
class LeafReader {
 public:
  LeafReader(const LeafPlan& plan, const ReadableFile& file, const ColumnMetadata& chunk, Window window,
             PageDirectory& directory);

  // `first` must not be before the end of the last call's rows. Pages in between are skipped.
  LeafBatch Read(uint64_t first, size_t rows);

 private:
  void SkipTo(uint64_t row);
  void SkipPages(uint64_t row);
  void SkipInPage(size_t count);
  uint64_t RowAfterPage();

  const PageHeader& NextDataPage();
  void LoadDictionary(const PageHeader& header);
  void LoadDataPage(const PageHeader& header);
  HybridDecoder<uint8_t> LevelsOfFirstVersion(ByteReader& page, Encoding encoding, uint8_t greatest,
                                              Buffer& scratch) const;

  void StartBatch();
  void ReadFlat(size_t rows);
  void ReadRepeated(size_t rows);
  void ReadEntries(size_t count);
  void Decode(ValueDecoder& decoder, size_t count, Column& into, size_t first);
  void InsertNulls();

  const LeafPlan& plan_;
  PageReader pages_;
  PageDirectory& directory_;
  uint64_t total_values_;
  uint64_t values_started_ = 0;  // In the pages up to and including this one.
  uint64_t rows_started_ = 0;
  MutableColumnPtr dictionary_;

  PageBytes page_;
  size_t left_in_page_ = 0;
  std::optional<uint64_t> row_after_page_;
  HybridDecoder<uint8_t> definition_runs_;
  HybridDecoder<uint8_t> repetition_runs_;
  Buffer repacked_definitions_;
  Buffer repacked_repetitions_;
  std::unique_ptr<ValueDecoder> values_;
  bool uses_dictionary_ = false;
  Buffer ahead_;  // Repetition levels are decoded early, to find where rows end.
  size_t ahead_used_ = 0;

  MutableColumnPtr column_;
  size_t decoded_ = 0;     // Of its values. The rest are those of an earlier batch.
  bool reusable_ = false;  // Whether it keeps nothing alive but the dictionary.
  bool retains_dictionary_ = false;
  Buffer definitions_;
  Buffer repetitions_;
  Buffer unconverted_;
};

}  // namespace weir::parquet
