#include "engine/operators/aggregate.h"

#include "engine/operators/grouping.h"
#include "engine/operators/relay.h"

namespace weir {
namespace {

// The partial groups of a batch: a table for each worker or, if the aggregates must see their rows in order, for each
// task.
class Partials {
 public:
  Partials(const AggregateLayout& layout, size_t workers) : layout_(layout), workers_(workers) {}

  // nullptr if the rows are better sent to their shards one by one, which a sliding window's never are.
  PartialGroups* For(const Lane& lane, bool slides) {
    if (sends_rows_) return nullptr;
    Worker& worker = workers_[lane.worker];
    if (worker.used == 0 || (layout_.order_sensitive() && worker.tables[worker.used - 1].task != lane.task)) {
      if (worker.used == worker.tables.size()) worker.tables.emplace_back(&layout_);
      worker.tables[worker.used++].task = lane.task;
    }
    PartialGroups& groups = worker.tables[worker.used - 1].groups;
    return slides || layout_.order_sensitive() || groups.pays() ? &groups : nullptr;
  }

  // At a barrier: the tables that must now be added to the state, in order, and then cleared.
  std::vector<PartialGroups*> TakeDue(bool is_last) {
    constexpr size_t kBarriersToOwnMemory = 8;  // What they own counts against no limit.
    std::vector<Table*> tables;
    for (size_t i = 0; i < workers_.size(); ++i) {
      for (size_t used = 0; used < workers_[i].used; ++used) tables.push_back(&workers_[i].tables[used]);
    }
    const bool due =
        is_last || layout_.order_sensitive() || (layout_.owns_memory() && ++barriers_ % kBarriersToOwnMemory == 0) ||
        std::ranges::any_of(tables, [](Table* table) { return table->groups.size() > PartialGroups::kMost; });
    if (!due) return {};
    for (size_t i = 0; i < workers_.size(); ++i) workers_[i].used = 0;
    std::ranges::sort(tables, {}, &Table::task);
    std::vector<PartialGroups*> groups;
    for (Table* table : tables) groups.push_back(&table->groups);
    sends_rows_ |= layout_.order_sensitive() && !std::ranges::all_of(groups, &PartialGroups::pays);
    return groups;
  }

 private:
  struct Table {
    explicit Table(const AggregateLayout* layout) : groups(layout) {}
    PartialGroups groups;
    uint64_t task = 0;
  };
  struct Worker {
    std::deque<Table> tables;
    size_t used = 0;
  };

  const AggregateLayout& layout_;
  PerWorker<Worker> workers_;
  size_t barriers_ = 0;
  bool sends_rows_ = false;  // Changed only at a barrier, so that rows and groups keep their order.
};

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
    Partials partials(*layout_, batch.pool.size());
    Gather(
        *input_, batch,
        [&](const Chunk& chunk, const Lane& lane) {
          const auto [keys, inputs] = grouping_.Split(chunk, state_, batch, lane);
          if (keys.rows == 0) return;
          PartialGroups* partial = partials.For(lane, key_.slides());
          partial != nullptr ? partial->Add(keys, inputs.columns) : exchange.Add(keys, inputs, lane);
        },
        [&] {
          AddRows(exchange, batch);
          AddPartials(partials.TakeDue(/*is_last=*/false), batch);
        });
    AddPartials(partials.TakeDue(/*is_last=*/true), batch);
    touched_.empty() ? Emit(batch, out) : EmitTouched(batch, out);
    state_.End();
  }

 private:
  std::string Describe(const Plan& plan) const {
    return fmt::format("aggregate by [{}]{}", DescribeColumns(plan, plan.As<plan::Aggregate>()->keys),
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

  void AddPartials(std::span<PartialGroups* const> partials, Batch& batch) {
    if (partials.empty()) return;
    StateTable& table = state_.table();
    const int64_t closed_to = closes_ ? state_.late_watermark() : kNoWatermark;
    batch.pool.ParallelFor(partials.size(),
                           [&](size_t i, size_t /*worker*/) { partials[i]->Divide(table, key_, closed_to); });
    batch.pool.ParallelFor(table.shard_count(), [&](size_t shard, size_t /*worker*/) {
      std::vector<std::span<const Key>> keys;
      for (const PartialGroups* partial : partials) keys.emplace_back(partial->share(shard).keys);
      WorkOn(table.shard(shard), keys, batch, [&] {
        for (const PartialGroups* partial : partials) Merge(partial->share(shard), table.shard(shard));
      });
    });
    batch.pool.ParallelFor(partials.size(), [&](size_t i, size_t /*worker*/) { partials[i]->Clear(); });
  }

  void Merge(const PartialGroups::Share& share, StateShard& shard) {
    std::vector<char*> records;
    for (size_t first = 0; first < share.keys.size(); first += kChunkRows) {
      const size_t count = std::min(kChunkRows, share.keys.size() - first);
      Fetch(shard, std::span(share.keys).subspan(first, count), records);
      layout_->Merge(records, std::span(share.records).subspan(first, count));
    }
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
