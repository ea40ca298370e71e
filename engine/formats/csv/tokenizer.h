#pragma once

#include "engine/formats/csv/csv_options.h"
#include "engine/formats/records/block_reader.h"
#include "engine/formats/records/byte_search.h"

namespace weir {

// Splits CSV records into values.
class CsvTokenizer {
 public:
  enum class Found : uint8_t {
    kRecord,
    kNothing,     // A blank line or a comment.
    kCutShort,    // A quoted value goes on in the next block.
    kOpenQuote,   // A record whose last value is never closed.
    kStrayQuote,  // A record with a quote that the settings forbid.
  };

  explicit CsvTokenizer(const CsvReadSettings& settings);

  // Takes the next line or record of a block, and moves `at` past it unless it is cut short.
  Found Next(const Block& block, const char*& at);
  // Takes text that a NUL and padding follow as one record, line breaks and all.
  Found SplitWhole(std::string_view text);

  // These last until the next record. A value that is absent, as between two separators, has no data().
  std::string_view record() const { return record_; }
  std::span<const std::string_view> values() const { return {values_.data(), count_}; }
  // Whether a value points into the input, as all do that had no escapes.
  bool IsInInput(std::string_view value) const { return value.data() >= record_.data() && value.data() < end_; }

 private:
  void Split(const char* at);
  void Add(std::string_view value) {
    if (count_ == values_.size()) values_.resize(2 * count_ + 16);
    values_[count_++] = value;
  }
  const char* AddPlainValues(const char* at);
  void AddCopy(std::string_view value);
  bool AtSeparator(const char* at) const;
  bool AtRecordEnd(const char* at) const;
  bool AtValueEnd(const char* at) const { return AtSeparator(at) || AtRecordEnd(at); }
  const char* FindValueEnd(const char* at) const;
  const char* SkipSpace(const char* at) const;
  const char* ReadQuoted(const char* at);
  const char* ReadEscaped(const char* at);
  const char* ReadAtBareQuote(const char*& at);
  const char* AddUnescaped(const char* end);
  void SplitUnescaped();

  const CsvReadSettings& settings_;
  std::array<char, 2> line_starts_{};  // What a line end may start with.
  std::array<ByteVector, 5> marks_{};  // Where AddPlainValues must look closer.
  bool whole_ = false;
  bool plain_ = false;  // Whether values are kept as they are, between single characters.
  const char* end_ = nullptr;
  Found found_ = Found::kRecord;
  std::string_view record_;
  std::vector<std::string_view> values_;
  size_t count_ = 0;
  Buffer unescaped_;     // The value being read.
  size_t searched_ = 0;  // How much of it is known to hold no separator.
  Arena kept_;           // The values before it.
  size_t kept_bytes_ = 0;
};

}  // namespace weir
