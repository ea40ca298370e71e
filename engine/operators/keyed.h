#pragma once

#include "engine/operators/execution.h"
#include "engine/operators/ordered_chunks.h"
#include "state/state_table.h"

// What the operators that keep state by key have in common.
namespace weir {

// A struct with a nameless field for each expression.
Type TypesOf(std::span<const ExprPtr> exprs);
// The same, with each field named by its expression.
std::vector<Field> NamedFields(std::span<const ExprPtr> exprs);
// The keys of some records, which are encodings of the struct `key_type`.
Chunk DecodeKeys(const Type& key_type, const StateShard& shard, std::span<char* const> records);
// "origin: type, ...", for a table's description. The expressions are over the inputs of `plan`.
std::string DescribeColumns(const Plan& plan, std::span<const ExprPtr> exprs);
// Appends, to an array of structs, the rows with these encodings.
void AppendEncodedRows(std::span<const std::string_view> rows, Column& array);
// Some adjacent columns of a chunk.
Chunk ColumnsOf(const Chunk& chunk, size_t first, size_t count);

// One operator's table, with the clock by which its records expire. For a stream it is in the query's StateStore;
// otherwise it lasts for one Run.
class KeyedState {
 public:
  KeyedState(const Plan& plan, const ExecutionOptions& options, TableSpec spec, bool by_watermark);

  // Says how people see the state. Its name and table are filled in here.
  void Show(StateView view);
  // For a table keyed by just `keys`. `append` adds one record's value to the column of each field of `held`.
  void ShowKeys(std::span<const ExprPtr> keys, const std::vector<Field>& held = {},
                const std::function<void(char* record, size_t field, Column& out)>& append = {});

  // Call first in each Run. It drops what has outlived `state_ttl`.
  void Begin(Batch& batch);
  // Call last in each Run.
  void End();

  bool streaming() const { return streaming_; }
  StateTable& table() { return *table_; }
  // This operator's watermarks, which trail the query's after a range join.
  int64_t watermark() const { return watermark_; }
  int64_t late_watermark() const { return late_watermark_; }
  // For state that the watermark does not bound: the deadline of a record used in this batch.
  int64_t ttl_deadline() const { return ttl_deadline_; }

  // The rows of a chunk whose `times` are not late, or nullopt if that is all of them. The late rows are counted, and
  // those rows of `input` go to the `late_rows` sink.
  std::optional<Selection> OnTimeRows(const Column& times, const Chunk& input, const Type& input_type, Batch& batch,
                                      const Lane& lane) const;

  // Runs a task for each shard, which may push to `out`.
  void ForEachShard(Batch& batch, Consumer& out, const std::function<void(StateShard&, Lane&)>& task);
  // Expires `shard` by the watermark, if that is what bounds it, and this Run ends the batch.
  void Close(StateShard& shard, const RecordVisitor& last_look) const;

 private:
  int64_t Lagged(int64_t watermark) const;

  TableSpec spec_;
  bool streaming_;
  bool by_watermark_;
  int64_t lag_;
  std::optional<int64_t> ttl_;
  LateRowHandler on_late_rows_;
  std::vector<StateView>* views_;
  std::unique_ptr<StateTable> temporary_;
  StateTable* table_ = nullptr;
  int64_t watermark_ = kNoWatermark;
  int64_t late_watermark_ = kNoWatermark;
  int64_t ttl_deadline_ = kNever;
  bool closing_ = true;  // Whether this Run ends the batch.
};

// Brings rows to the shard of their key. Workers add chunks; at a barrier each shard takes its rows, in input order.
class Exchange {
 public:
  struct Piece {
    std::vector<Key> keys;
    Buffer key_bytes;
    Chunk rows;
  };
  using Handler = std::function<void(StateShard&, std::span<const Piece>, Lane&)>;

  Exchange(StateTable& table, size_t workers);

  void Add(const Chunk& keys, const Chunk& rows, const Lane& lane);
  // `handle` may push to `out`, and fetch the keys of its pieces.
  void Drain(Batch& batch, Consumer& out, const Handler& handle);

 private:
  struct Scratch {
    EncodedRows encoded;
    std::vector<Key> keys;
    Selection order;
    bool used = false;
  };

  StateTable& table_;
  PerWorker<Scratch> scratch_;
  std::vector<Ordered<Piece>> pieces_;  // By shard.
};

// StateShard::Work, within the batch's limit on memory.
void WorkOn(StateShard& shard, StateShard::KeyLists keys, Batch& batch, const std::function<void()>& work);

// For tasks that push nothing.
Consumer& Nowhere();

}  // namespace weir
