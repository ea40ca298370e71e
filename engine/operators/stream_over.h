#pragma once

#include "engine/operators/keyed.h"
#include "engine/operators/over_functions.h"
#include "engine/plan/stream_over.h"

namespace weir {

// Window functions on a stream, by a rule of StreamOver::Kind. These are its two operators.
OperatorPtr MakeRankedOver(const Plan& plan, const StreamOver& rule, const ExecutionOptions& options,
                           OperatorPtr input);
OperatorPtr MakeOrderedOver(const Plan& plan, const StreamOver& rule, const ExecutionOptions& options,
                            OperatorPtr input);

// A partition's payload. The records of some aggregates follow it.
struct Partition {
  Buffer rows;  // Each a HeldRow: eight bytes of time, a varint of its mark, and its sized columns.
  int64_t held = 0;
  int64_t held_when_pruned = 0;
  int64_t rows_emitted = 0;
  int64_t peer_runs_emitted = 0;

  static Partition& In(const char* record) { return *reinterpret_cast<Partition*>(const_cast<char*>(record)); }
};

struct HeldRow {
  char* record;
  int64_t time;   // Its event time; the least there is for null.
  uint64_t mark;  // 0 until it is emitted.
  std::string_view columns;
};

// Keeps a stream's rows in a list for each partition, for a subclass to compute on.
class PartitionedOver : public Operator {
 public:
  void Run(Batch& batch, Consumer& out) final;

 protected:
  // `carried` are the aggregates that each partition keeps a record of.
  PartitionedOver(const Plan& plan, const StreamOver& rule, const ExecutionOptions& options,
                  const std::vector<AggregateCall>& carried, OperatorPtr input);

  // Those of some new rows that can matter, if that is not all. From any worker.
  virtual std::optional<Selection> WorthKeeping(const Chunk& /*rows*/, const Batch& /*batch*/,
                                                const Lane& /*lane*/) const {
    return std::nullopt;
  }
  // After a row was added to its partition.
  virtual void OnRow(StateShard& shard, char* record, int64_t time) const = 0;
  // After some rows were, for each record.
  virtual void OnRows(std::span<char* const> /*records*/, const Batch& /*batch*/, const Lane& /*lane*/) const {}
  virtual void EndBatch(StateShard& shard, const Batch& batch, Consumer& out, const Lane& lane) const = 0;

  static char* CarriedState(char* record, size_t offset) { return record + sizeof(Partition) + offset; }
  static std::vector<HeldRow> RowsOf(std::span<char* const> records);
  Chunk Decode(std::span<const HeldRow> rows) const;
  // Makes `rows`, which may point into the present lists, all that `records` hold.
  static void Replace(std::span<char* const> records, std::span<const HeldRow> rows);

  const OverFunctions& functions() const { return functions_; }
  const KeyedState& state() const { return state_; }

 private:
  void Send(Chunk chunk, Exchange& exchange, Batch& batch, const Lane& lane) const;
  void Store(StateShard& shard, const Exchange::Piece& piece, const Batch& batch, const Lane& lane) const;

  OverFunctions functions_;
  Type input_type_;
  Evaluator keys_;
  std::optional<Evaluator> time_;
  KeyedState state_;
  OperatorPtr input_;
};

}  // namespace weir
