#pragma once

#include "engine/core/chunk.h"
#include "engine/plan/field_use.h"
#include "engine/values/session.h"

namespace weir {

// What a malformed record does. kStrict is weir's own, and the others are Spark's.
enum class ParseMode : uint8_t { kStrict, kPermissive, kDropMalformed, kFailFast };

struct MalformedPolicy {
  MalformedPolicy(const Options& options, const Session& session, ParseMode by_default);

  ParseMode mode;
  std::string corrupt_column;
};

// Why a record is malformed.
struct Flaw {
  std::string cause;
  std::string remedy;  // The option that would have it read, if one is likely to.
};

// What parsers do with each column of a schema.
struct RowLayout {
  // Every column of the schema.
  RowLayout(const Type& schema, const MalformedPolicy& policy);
  // Strictly, the other columns are checked too; otherwise they are not even parsed, as in Spark.
  RowLayout(const Type& schema, std::vector<size_t> wanted, const MalformedPolicy& policy,
            const FieldUse* wanted_use = nullptr);

  Type schema;
  Type parsed;  // The schema, with VOID for each column that parsers pass over.
  std::vector<size_t> wanted;
  FieldUse use;  // Of the wanted columns. Their other fields are checked in every mode.
  std::optional<size_t> corrupt_column;
  ParseMode mode;
};

// The columns that a parser fills, a row at a time. A new row holds zeros, and no nulls.
class RowBuilder {
 public:
  explicit RowBuilder(const RowLayout& layout);

  size_t size() const { return size_; }
  bool full() const { return size_ >= kChunkRows; }
  // A struct column of the layout's parsed type.
  Column& fields() { return *fields_; }
  size_t AddRow() {
    if (size_ == fields_->size()) fields_->Resize(2 * size_);
    return size_++;
  }
  // Keeps alive the text that strings point into, until the chunk is done with.
  void Retain(std::shared_ptr<const void> text) { texts_.push_back(std::move(text)); }

  // These three act on the rows that one record gave, which are those from `first_row` on.
  void Drop(size_t first_row);
  void ReplaceWithNulls(size_t first_row);  // Leaves one row.
  void KeepCorruptRecord(size_t first_row, std::string_view record);

  bool IsDropped(size_t row) const { return row < dropped_.size() && dropped_[row]; }

  // The wanted columns of the rows so far. The builder then starts afresh.
  Chunk Finish();

 private:
  ColumnPtr FinishColumn(size_t index);

  const RowLayout& layout_;
  MutableColumnPtr fields_;
  MutableColumnPtr corrupt_records_;  // As far as the last one.
  size_t size_ = 0;
  std::vector<bool> dropped_;  // As far as the last one.
  std::vector<std::shared_ptr<const void>> texts_;
};

}  // namespace weir
