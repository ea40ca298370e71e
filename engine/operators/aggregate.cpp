#include "engine/operators/aggregate.h"

#include "engine/operators/grouping.h"
#include "engine/operators/relay.h"

namespace weir {
namespace {

class Aggregate final : public Operator {
 public:
  Aggregate(const Plan& plan, const ExecutionOptions& options, OperatorPtr input)
      : mode_(plan.streaming ? options.mode : OutputMode::kComplete),
        closes_(ClosesStateByWatermark(plan, mode_)),
        key_(plan, closes_),
        layout_(std::make_shared<AggregateLayout>(plan.As<plan::Aggregate>()->calls,
                                                  plan.streaming ? InputOrigins(plan) : ColumnTexts())),
        state_(plan, options, {Describe(plan), layout_, "aggregate"}, closes_),
        grouping_(plan, key_, *layout_, closes_),
        input_(std::move(input)) {
    state_.Show({.type = AggregateStateType(plan),
                 .key_columns = plan.As<plan::Aggregate>()->keys.size(),
                 .stores_plain_key = !key_.lateness(),
                 .rows = std::bind_front(&Aggregate::Results, this)});
  }

  void Run(Batch& batch, Consumer& out) override {
    state_.Begin(batch);
    touched_.assign(state_.streaming() && batch.step != Batch::Step::kWhole ? state_.table().shard_count() : 0, {});
    Exchange exchange(state_.table(), batch.pool.size());
    PerWorker<PartialGroups> partials(batch.pool.size(), layout_.get());
    Gather(
        *input_, batch,
        [&](const Chunk& chunk, const Lane& lane) {
          const auto [keys, inputs] = grouping_.Split(chunk, state_, batch, lane);
          if (keys.rows == 0) return;
          PartialGroups& partial = partials[lane.worker];
          const bool by_row = layout_->order_sensitive() || (!key_.slides() && !partial.pays());
          by_row ? exchange.Add(keys, inputs, lane) : partial.Add(keys, inputs.columns);
        },
        [&] {
          AddRows(exchange, batch);
          AddPartials(partials, PartialGroups::kMost, batch);
        });
    AddPartials(partials, 0, batch);
    touched_.empty() ? Emit(batch, out) : EmitTouched(batch, out);
    state_.End();
  }

 private:
  std::string Describe(const Plan& plan) const {
    return fmt::format("aggregate [{}] by [{}]{}", layout_->Describe(),
                       DescribeColumns(plan, plan.As<plan::Aggregate>()->keys),
                       key_.grid() ? ", window first"
                       : closes_   ? ", event time first"
                                   : "");
  }

  void Fetch(StateShard& shard, std::span<const Key> keys, std::vector<char*>& records) {
    shard.Fetch(keys, records);
    if (!touched_.empty()) std::ranges::copy(records, std::back_inserter(touched_[state_.table().ShardOf(keys[0])]));
    if (!closes_ && state_.ttl_deadline() == kNever) return;
    for (size_t i = 0; i < keys.size(); ++i)
      shard.SetDeadline(records[i], closes_ ? GroupKey::TimeIn(keys[i]) : state_.ttl_deadline());
  }

  void AddRows(Exchange& exchange, Batch& batch) {
    exchange.Drain(batch, Nowhere(), [&](StateShard& shard, std::span<const Exchange::Piece> pieces, Lane& /*lane*/) {
      std::vector<char*> records;
      for (const Exchange::Piece& piece : pieces) {
        Fetch(shard, piece.keys, records);
        layout_->Update(records, piece.rows.columns);
      }
    });
  }

  // Does nothing unless some worker has more than `tolerated` groups.
  void AddPartials(PerWorker<PartialGroups>& partials, size_t tolerated, Batch& batch) {
    size_t most = 0;
    for (size_t i = 0; i < partials.size(); ++i) most = std::max(most, partials[i].size());
    if (most <= tolerated) return;
    StateTable& table = state_.table();
    const int64_t closed_to = closes_ ? state_.late_watermark() : kNoWatermark;
    batch.pool.ParallelFor(partials.size(),
                           [&](size_t i, size_t /*worker*/) { partials[i].Divide(table, key_, closed_to); });
    batch.pool.ParallelFor(table.shard_count(), [&](size_t shard, size_t /*worker*/) {
      std::vector<char*> records;
      for (size_t i = 0; i < partials.size(); ++i) {
        const PartialGroups::Share& share = partials[i].share(shard);
        for (size_t first = 0; first < share.keys.size(); first += kChunkRows) {
          const size_t count = std::min(kChunkRows, share.keys.size() - first);
          Fetch(table.shard(shard), std::span(share.keys).subspan(first, count), records);
          layout_->Merge(records, std::span(share.records).subspan(first, count));
        }
      }
    });
    for (size_t i = 0; i < partials.size(); ++i) partials[i].Clear();
  }

  void Emit(Batch& batch, Consumer& out) {
    if (key_.exprs().empty()) {  // A global aggregate has its row even without input.
      const Key key = Key::Of("");
      std::vector<char*> records;
      state_.table().shard(state_.table().ShardOf(key)).Fetch({&key, 1}, records);
    }
    state_.ForEachShard(batch, out, [&](StateShard& shard, Lane& lane) {
      const RecordVisitor emit = [&](std::span<char* const> records) { out.Push(Results(shard, records), lane); };
      if (mode_ == OutputMode::kComplete) shard.VisitAll(emit);
      if (mode_ == OutputMode::kUpdate) shard.VisitChanged(emit);
      state_.Close(shard, mode_ == OutputMode::kAppend ? emit : nullptr);
    });
  }

  void EmitTouched(Batch& batch, Consumer& out) {
    batch.RunTasks(touched_.size(), out, [&](size_t index, Lane& lane) {
      StateShard& shard = state_.table().shard(index);
      std::vector<char*>& records = touched_[index];
      std::ranges::sort(records);
      records.erase(std::unique(records.begin(), records.end()), records.end());
      for (size_t first = 0; first < records.size(); first += kChunkRows) {
        out.Push(Results(shard, std::span(records).subspan(first, std::min(kChunkRows, records.size() - first))), lane);
      }
      state_.Close(shard, nullptr);
    });
  }

  Chunk Results(const StateShard& shard, std::span<char* const> records) const {
    Chunk result{key_.Decode(shard, records), records.size()};
    std::ranges::move(layout_->Finish(records), std::back_inserter(result.columns));
    return result;
  }

  OutputMode mode_;
  bool closes_;  // Whether the watermark closes groups.
  GroupKey key_;
  std::shared_ptr<const AggregateLayout> layout_;
  KeyedState state_;
  Grouping grouping_;
  OperatorPtr input_;
  std::vector<std::vector<char*>> touched_;  // By shard, in this step. Empty unless the batch runs in steps.
};

}  // namespace

bool AssignsWindows(const Plan& aggregate) {
  if (!FindWindowKey(aggregate)) return false;
  const ColumnId window = aggregate.input().output.back().id;
  plan::Operation operation = aggregate.operation;
  size_t readers = 0;
  ForEachExpr(operation, [&](ExprPtr& expr) { readers += std::ranges::count(ColumnsOf(*expr), window); });
  const bool keeps_order = AggregateLayout(aggregate.As<plan::Aggregate>()->calls).order_sensitive();
  return readers == 1 && !(keeps_order && WindowGrid(aggregate.input()).slides());
}

Type AggregateStateType(const Plan& plan) {
  const plan::Aggregate& aggregate = *plan.As<plan::Aggregate>();
  std::vector<Field> fields = NamedFields(aggregate.keys);
  for (const AggregateCall& call : aggregate.calls)
    fields.push_back({AggregateText(call), plan.output[fields.size()].type});
  return Type::Struct(std::move(fields));
}

OperatorPtr MakeAggregate(const Plan& plan, const ExecutionOptions& options, OperatorPtr input) {
  return std::make_unique<Aggregate>(plan, options, std::move(input));
}

}  // namespace weir
