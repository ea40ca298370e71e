#include "engine/operators/sort_limit.h"

#include "engine/functions/evaluator.h"
#include "engine/operators/keyed.h"
#include "engine/operators/relay.h"
#include "engine/operators/row_order.h"
#include "state/state_store.h"

namespace weir {
namespace {

std::vector<ExprPtr> KeysThenColumns(const Plan& plan) {
  std::vector<ExprPtr> exprs;
  for (const SortKey& key : plan.As<plan::Sort>()->keys) exprs.push_back(key.value);
  for (const Attribute& attribute : plan.output) exprs.push_back(attribute.Ref());
  return exprs;
}

class Sort final : public Operator {
 public:
  Sort(const Plan& plan, size_t limit, OperatorPtr input)
      : keys_(plan.As<plan::Sort>()->keys),
        limit_(limit),
        type_(TypesOf(KeysThenColumns(plan))),
        evaluator_(KeysThenColumns(plan), plan.ids()),
        input_(std::move(input)) {}

  void Run(Batch& batch, Consumer& out) override {
    OrderedChunks arrived(batch.pool.size());
    std::vector<Chunk> held;
    size_t held_rows = 0;
    Gather(
        *input_, batch,
        [&](const Chunk& chunk, const Lane& lane) {
          const Chunk rows = evaluator_.Evaluate(chunk, batch.Context(lane));
          if (held_rows < limit_ && limit_ > kChunkRows)
            batch.Hold(rows);  // After that, it grows no more than twofold.
          arrived.Add(rows.rows / 2 > limit_ ? First(rows) : rows, lane);
        },
        [&] {
          for (Chunk& chunk : arrived.Take()) held_rows += held.emplace_back(std::move(chunk)).rows;
          if (held_rows / 2 <= limit_) return;
          held = {First(Concatenate(type_, held))};
          held_rows = limit_;
        });
    const Chunk all = Concatenate(type_, std::exchange(held, {}));
    const Selection order = RowOrder(keys_, all.columns).Sorted(all.rows, limit_);
    const Chunk columns = ColumnsOf(all, keys_.size(), all.columns.size() - keys_.size());
    batch.RunTasks(1, out, [&](size_t /*index*/, Lane& lane) {
      for (size_t first = 0; first < order.size(); first += kChunkRows) {
        out.Push(Take(columns, std::span(order).subspan(first, std::min(kChunkRows, order.size() - first))), lane);
      }
    });
  }

 private:
  Chunk First(const Chunk& rows) const {
    return Detach(Take(rows, RowOrder(keys_, rows.columns).Sorted(rows.rows, limit_)));
  }

  std::vector<SortKey> keys_;
  size_t limit_;
  Type type_;
  Evaluator evaluator_;
  OperatorPtr input_;
};

// One batch's rows through a limit.
class Limiter final : public Consumer {
 public:
  Limiter(plan::Limit left, bool stops_input, Batch& batch, Consumer& out)
      : left_(left), stops_input_(stops_input), batch_(batch), out_(out), arrived_(batch.pool.size()) {}

  int64_t rows_left() const { return left_.count; }

  void Push(const Chunk& chunk, const Lane& lane) override {
    if (left_.count > 0) arrived_.Add(chunk, lane);
  }

  void Barrier() override {
    batch_.RunTasks(1, out_, [this](size_t /*index*/, Lane& lane) {
      for (const Chunk& chunk : arrived_.Take()) {
        const int64_t skipped = std::min<int64_t>(left_.offset, chunk.rows);
        const int64_t taken = std::min<int64_t>(left_.count, chunk.rows - skipped);
        left_.offset -= skipped;
        left_.count -= taken;
        PushIfAny(out_, Slice(chunk, skipped, taken), lane);
      }
    });
  }

  bool Satisfied() const override { return stops_input_ && (left_.count == 0 || out_.Satisfied()); }

 private:
  plan::Limit left_;
  bool stops_input_;
  Batch& batch_;
  Consumer& out_;
  OrderedChunks arrived_;
};

class Limit final : public Operator {
 public:
  Limit(const Plan& plan, StateTable* count, OperatorPtr input)
      : limit_(*plan.As<plan::Limit>()), streaming_(plan.streaming), count_(count), input_(std::move(input)) {}

  void Run(Batch& batch, Consumer& out) override {
    int64_t earlier = 0;
    int64_t& emitted = count_ != nullptr ? StoredCount() : earlier;
    const int64_t allowed = std::max<int64_t>(0, limit_.count - emitted);
    // A stream is read to the end of its batch all the same, for the state and the watermarks below.
    Limiter limiter({limit_.offset, allowed}, /*stops_input=*/!streaming_, batch, out);
    input_->Run(batch, limiter);
    emitted += allowed - limiter.rows_left();
  }

 private:
  int64_t& StoredCount() const {
    const Key key = Key::Of("");
    std::vector<char*> records;
    count_->shard(count_->ShardOf(key)).Fetch({&key, 1}, records);
    return *reinterpret_cast<int64_t*>(records[0]);
  }

  plan::Limit limit_;
  bool streaming_;
  StateTable* count_;
  OperatorPtr input_;
};

}  // namespace

OperatorPtr MakeSort(const Plan& plan, size_t limit, OperatorPtr input) {
  return std::make_unique<Sort>(plan, limit, std::move(input));
}

OperatorPtr MakeLimit(const Plan& plan, const ExecutionOptions& options, bool across_batches, OperatorPtr input) {
  const TableSpec count{"rows through LIMIT", std::make_shared<Payload>(sizeof(int64_t), false), "limit"};
  return std::make_unique<Limit>(plan, across_batches ? &options.state->Declare(count) : nullptr, std::move(input));
}

}  // namespace weir
