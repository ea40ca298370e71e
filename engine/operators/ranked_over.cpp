#include "engine/operators/relay.h"
#include "engine/operators/stream_over.h"

namespace weir {
namespace {

// Computes over whole partitions: when their window closes or, for the top rows in update mode, whenever they change.
// A row's mark is the place at which it was last emitted.
class RankedOver final : public PartitionedOver {
 public:
  RankedOver(const Plan& plan, const StreamOver& rule, const ExecutionOptions& options, OperatorPtr input)
      : PartitionedOver(plan, rule, options, {}, std::move(input)),
        top_(plan.As<plan::Over>()->top),
        updates_(rule.kind == StreamOver::Kind::kUpdatedTop),
        closes_(rule.time != nullptr) {}

 private:
  // A row that is not among the top of its chunk is not among the top of its partition.
  std::optional<Selection> WorthKeeping(const Chunk& rows, const Batch& batch, const Lane& lane) const override {
    constexpr uint64_t kChunksBetweenTries = 32;
    if (!top_ || rows.rows == 0 || (!thinning_pays_ && ++chunks_ % kChunksBetweenTries != 0)) return std::nullopt;
    const SortedRows sorted =
        functions().Sort({.rows = rows.rows}, functions().Keys(rows, batch.Context(lane)), AllRows(rows.rows));
    const ColumnPtr places = functions().Compute(sorted, batch, lane).columns[top_->call];
    Selection kept;
    for (size_t i = 0; i < rows.rows; ++i) {
      if (places->Get<int32_t>(i) <= top_->places) kept.push_back(sorted.order[i]);
    }
    thinning_pays_ = 4 * kept.size() < 3 * rows.rows;
    std::ranges::sort(kept);
    return kept;
  }

  void OnRow(StateShard& shard, char* record, int64_t time) const override {
    shard.SetDeadline(record, !closes_ ? state().ttl_deadline() : time == INT64_MIN ? kNever : time);
  }

  // Pruning a list each time it has doubled keeps both its size and the work for each row constant.
  void OnRows(std::span<char* const> records, const Batch& batch, const Lane& lane) const override {
    constexpr int64_t kSlack = 16;
    std::vector<char*> grown;
    for (size_t i = 0; top_ && i < records.size(); ++i) {
      Partition& partition = Partition::In(records[i]);
      if (partition.held <= 2 * partition.held_when_pruned + kSlack) continue;
      partition.held_when_pruned = partition.held;
      grown.push_back(records[i]);
    }
    if (!grown.empty()) KeepTop(grown, batch, nullptr, lane);
  }

  void EndBatch(StateShard& shard, const Batch& batch, Consumer& out, const Lane& lane) const override {
    if (top_)
      shard.VisitChanged([&](std::span<char* const> records) {
        for (char* record : records) shard.MarkChanged(record);
        KeepTop(records, batch, updates_ ? &out : nullptr, lane);
      });
    state().Close(shard, [&](std::span<char* const> records) {
      if (!updates_) out.Push(functions().Compute(SortAll(RowsOf(records), batch, lane), batch, lane), lane);
    });
  }

  SortedRows SortAll(std::span<const HeldRow> held, const Batch& batch, const Lane& lane) const {
    const Chunk rows = Decode(held);
    return functions().Sort(rows, functions().Keys(rows, batch.Context(lane)), AllRows(rows.rows));
  }

  // Drops the rows that can never be among the top again, and emits to `out`, if set, those whose place has changed.
  void KeepTop(std::span<char* const> records, const Batch& batch, Consumer* out, const Lane& lane) const {
    const std::vector<HeldRow> held = RowsOf(records);
    const SortedRows sorted = SortAll(held, batch, lane);
    const Chunk results = functions().Compute(sorted, batch, lane);
    const Column& places = *results.columns[sorted.columns.columns.size() + top_->call];
    std::vector<HeldRow> kept;
    Selection moved;
    for (size_t i = 0; i < results.rows; ++i) {
      const auto place = static_cast<uint32_t>(places.Get<int32_t>(i));
      if (place > top_->places) continue;
      HeldRow& row = kept.emplace_back(held[sorted.order[i]]);
      if (out != nullptr && std::exchange(row.mark, place) != place) moved.push_back(i);
    }
    Replace(records, kept);
    for (char* record : records) Partition::In(record).held_when_pruned = Partition::In(record).held;
    if (out != nullptr) PushIfAny(*out, Take(results, moved), lane);
  }

  std::optional<plan::TopPlaces> top_;
  bool updates_;
  bool closes_;
  mutable std::atomic<bool> thinning_pays_ = true;
  mutable std::atomic<uint64_t> chunks_ = 0;
};

}  // namespace

OperatorPtr MakeRankedOver(const Plan& plan, const StreamOver& rule, const ExecutionOptions& options,
                           OperatorPtr input) {
  return std::make_unique<RankedOver>(plan, rule, options, std::move(input));
}

}  // namespace weir
