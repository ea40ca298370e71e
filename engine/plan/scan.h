#pragma once

#include <functional>

#include "engine/core/chunk.h"

// What a plan asks of the tables and streams that it reads.
namespace weir {

struct FieldUse;

// A test of a column against a constant of its type, which is not null.
struct ColumnTest {
  enum class Op : uint8_t { kEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual };

  size_t column = 0;  // In the relation's schema.
  Op op = Op::kEqual;
  ColumnPtr value;
};

struct ScanRequest {
  std::vector<size_t> columns;  // Those of the schema that chunks must hold, ascending.
  // A hint: rows that fail any may be left out. The plan tests the rows again.
  std::vector<ColumnTest> tests;
  // A hint, over the whole schema: nested fields that it leaves out may hold anything. Null if all are read.
  std::shared_ptr<const FieldUse> use;
};

// One morsel of input: a megabyte or so, where it can be cut. Used by one thread at a time.
// It is cheap to make, as it opens nothing until it is first asked for rows, and lets go once it has none left.
class ChunkReader {
 public:
  virtual ~ChunkReader() = default;
  virtual std::optional<Chunk> Next() = 0;                   // nullopt at the end. A chunk may be empty.
  virtual std::string_view file() const { return {}; }       // For input_file_name().
  virtual std::string_view partition() const { return {}; }  // Of the last chunk, as in Source::Partitions.
  virtual uint64_t rows_left_out() const { return 0; }       // So far, by the request's tests.
};

// Cut the same way however many threads there are, so that a replay numbers its rows alike.
using Morsels = std::vector<std::unique_ptr<ChunkReader>>;

// A named input of a query.
struct Relation {
  std::string name;
  Type schema;  // A struct.
  bool streaming = false;
  // Gives a static table's rows, or a stream's rows of the current batch. Called from the query's thread, perhaps
  // several times a batch.
  std::function<Morsels(const ScanRequest&)> read;
  uint64_t estimated_bytes = 0;  // Of a static table, to choose the side of a join to hold in memory.
  // Of a static table that is refreshed: what was read is stale once this changes. Asked at the start of each batch.
  // Unset for a table that is read once.
  std::function<uint64_t()> generation;
};

}  // namespace weir
