#include "engine/functions/evaluator.h"
#include "engine/operators/aggregate.h"
#include "engine/operators/aggregate_layout.h"
#include "engine/operators/keyed.h"
#include "engine/operators/relay.h"
#include "engine/plan/event_time.h"
#include "engine/plan/late_rows.h"

namespace weir {
namespace {

// The aggregates' record follows it.
struct OpenSession {
  int64_t start;
  int64_t end;
  int64_t last_batch;  // That changed it, plus one.

  char* record() { return reinterpret_cast<char*>(this + 1); }
};

// A key's sessions, in order and apart from one another, in a Buffer that is the key's payload.
class SessionList {
 public:
  SessionList(char* payload, const AggregateLayout& layout)
      : bytes_(*reinterpret_cast<Buffer*>(payload)), layout_(layout), stride_(sizeof(OpenSession) + layout.bytes()) {}

  size_t size() const { return bytes_.size() / stride_; }
  OpenSession& operator[](size_t index) { return *reinterpret_cast<OpenSession*>(bytes_.data() + index * stride_); }

  // The first session that ends at or after `time`.
  size_t Seek(int64_t time) {
    size_t low = 0;
    for (size_t high = size(); low < high;) {
      const size_t middle = (low + high) / 2;
      (*this)[middle].end < time ? low = middle + 1 : high = middle;
    }
    return low;
  }

  // Makes one session cover `start` to `end`, merging all that touch it.
  OpenSession& Cover(int64_t start, int64_t end) {
    const size_t index = Seek(start);
    if (index == size() || (*this)[index].start > end) return Insert(index, start, end);
    OpenSession& session = (*this)[index];
    session.start = std::min(session.start, start);
    session.end = std::max(session.end, end);
    size_t next = index + 1;
    for (char* target = session.record(); next < size() && (*this)[next].start <= session.end; ++next) {
      char* source = (*this)[next].record();
      layout_.Merge({&target, 1}, {&source, 1});
      session.end = std::max(session.end, (*this)[next].end);
    }
    if (next > index + 1) Remove(index + 1, next);
    return session;
  }

  OpenSession& Insert(size_t index, int64_t start, int64_t end) {
    const size_t after = bytes_.size() - index * stride_;
    char* at = bytes_.Extend(stride_) - after;
    std::memmove(at + stride_, at, after);
    std::memset(at, 0, stride_);
    return (*this)[index] = {start, end};
  }

  // Empties the list. The sessions stay where they are, in the result.
  Buffer Release() { return std::move(bytes_); }

  void Remove(size_t first, size_t end) {
    if (first == end) return;
    for (size_t i = first; i < end; ++i) layout_.Destroy((*this)[i].record());
    std::memmove(bytes_.data() + first * stride_, bytes_.data() + end * stride_, bytes_.size() - end * stride_);
    bytes_.Truncate(bytes_.size() - (end - first) * stride_);
  }

 private:
  Buffer& bytes_;
  const AggregateLayout& layout_;
  size_t stride_;
};

class SessionPayload final : public Payload {
 public:
  explicit SessionPayload(AggregateLayout layout) : Payload(sizeof(Buffer), true), layout_(std::move(layout)) {}

  const AggregateLayout& layout() const { return layout_; }
  SessionList ListIn(const char* payload) const { return {const_cast<char*>(payload), layout_}; }

  void Save(const char* payload, Buffer& out) const override {
    SessionList sessions = ListIn(payload);
    out.AppendVarint(sessions.size());
    for (size_t i = 0; i < sessions.size(); ++i) {
      out.AppendFixed(sessions[i].start);
      out.AppendFixed(sessions[i].end);
      out.AppendVarint(sessions[i].last_batch);  // It may be spilled before that batch has emitted it.
      layout_.Save(sessions[i].record(), out);
    }
  }

  void Load(char* payload, ByteReader& in) const override {
    for (size_t i = 0, count = in.ReadVarint(); i < count; ++i) {
      const auto start = in.ReadFixed<int64_t>();
      OpenSession& session = ListIn(payload).Insert(i, start, in.ReadFixed<int64_t>());
      session.last_batch = static_cast<int64_t>(in.ReadVarint());
      layout_.Load(session.record(), in);
    }
  }

  ValueParts* parts() const override { return layout_.parts(); }

  void Destroy(char* payload) const override {
    SessionList sessions = ListIn(payload);
    sessions.Remove(0, sessions.size());
    std::destroy_at(reinterpret_cast<Buffer*>(payload));
  }

  size_t OwnedBytes(const char* payload) const override {
    SessionList sessions = ListIn(payload);
    size_t total = reinterpret_cast<const Buffer*>(payload)->capacity();
    for (size_t i = 0; layout_.owns_memory() && i < sessions.size(); ++i)
      total += layout_.OwnedBytes(sessions[i].record());
    return total;
  }

 private:
  AggregateLayout layout_;
};

class SessionAggregate final : public Operator {
 public:
  SessionAggregate(const Plan& plan, const ExecutionOptions& options, OperatorPtr input)
      : mode_(plan.streaming ? options.mode : OutputMode::kComplete),
        position_(*FindSessionKey(plan)),
        keys_(plan.As<plan::Aggregate>()->keys),
        session_(keys_[position_]),
        drops_late_rows_(DropsLateRows(plan, mode_)),
        closes_(drops_late_rows_ && mode_ != OutputMode::kComplete),
        payload_(std::make_shared<SessionPayload>(
            AggregateLayout(plan.As<plan::Aggregate>()->calls, plan.streaming ? InputOrigins(plan) : ColumnTexts()))),
        state_(plan, options, {fmt::format("sessions by [{}]", DescribeColumns(plan, keys_)), payload_, "sessions"},
               closes_),
        input_type_(plan.input().row_type()),
        input_(std::move(input)) {
    keys_.erase(keys_.begin() + position_);
    key_type_ = TypesOf(keys_);
    std::vector<ExprPtr> exprs = keys_;
    exprs.insert(exprs.end(), {MakeField(session_, 0), MakeField(session_, 1)});
    exprs.insert(exprs.end(), payload_->layout().inputs().begin(), payload_->layout().inputs().end());
    columns_.emplace(exprs, plan.input().ids());
    state_.Show({.type = AggregateStateType(plan),
                 .key_columns = keys_.size() + 1,
                 .rows = [this](const StateShard& shard, std::span<char* const> records) {
                   return Results(shard, records, [](const OpenSession&) { return true; });
                 }});
  }

  void Run(Batch& batch, Consumer& out) override {
    state_.Begin(batch);
    Exchange exchange(state_.table(), batch.pool.size());
    Gather(
        *input_, batch,
        [&](const Chunk& chunk, const Lane& lane) {
          Chunk columns = columns_->Evaluate(chunk, batch.Context(lane));
          const Column& ends = *columns.columns[keys_.size() + 1];
          if (const auto rows =
                  drops_late_rows_ ? state_.OnTimeRows(ends, chunk, input_type_, batch, lane) : std::nullopt)
            columns = Take(columns, *rows);
          exchange.Add(ColumnsOf(columns, 0, keys_.size()),
                       ColumnsOf(columns, keys_.size(), columns.columns.size() - keys_.size()), lane);
        },
        [&] {
          exchange.Drain(batch, Nowhere(),
                         [&](StateShard& shard, std::span<const Exchange::Piece> pieces, Lane& /*lane*/) {
                           if (payload_->layout().order_sensitive()) return AddInTimeOrder(shard, pieces, batch.id);
                           for (const Exchange::Piece& piece : pieces) Add(shard, piece.keys, piece.rows, batch.id);
                         });
        });
    state_.ForEachShard(batch, out, [&](StateShard& shard, Lane& lane) { Emit(shard, batch.id, out, lane); });
    state_.End();
  }

 private:
  // A stored session, or one row's.
  struct Part {
    char* record;
    OpenSession session;
    char* state;
  };

  // `rows` are the start, the end and the aggregates' inputs.
  void Add(StateShard& shard, std::span<const Key> keys, const Chunk& rows, int64_t batch_id) const {
    std::vector<char*> records;
    shard.Fetch(keys, records);
    const Column& starts = *rows.columns[0];
    for (size_t row = 0; row < rows.rows; ++row) {
      Cover(shard, records[row], {starts.Get<int64_t>(row), rows.columns[1]->Get<int64_t>(row), batch_id + 1});
    }
    // Only now do the sessions stay where they are.
    for (size_t row = 0; row < rows.rows; ++row) {
      SessionList sessions = payload_->ListIn(records[row]);
      records[row] = sessions[sessions.Seek(starts.Get<int64_t>(row))].record();
    }
    payload_->layout().Update(records, std::span(rows.columns).subspan(2));
  }

  // In a session, `first` and `collect_list` go by event time, as they do in Spark. So each row gets a state of its
  // own, and the key's sessions are made again from those and the stored ones, earliest first.
  void AddInTimeOrder(StateShard& shard, std::span<const Exchange::Piece> pieces, int64_t batch_id) const {
    const AggregateLayout& layout = payload_->layout();
    std::vector<Part> parts;
    std::vector<Buffer> states;
    std::vector<char*> records;
    for (const Exchange::Piece& piece : pieces) {
      shard.Fetch(piece.keys, records);
      const size_t bytes = records.size() * layout.bytes();
      char* state = static_cast<char*>(std::memset(states.emplace_back().Extend(bytes), 0, bytes));
      for (size_t row = 0; row < records.size(); ++row, state += layout.bytes()) {
        SessionList stored = payload_->ListIn(records[row]);
        for (size_t i = 0; i < stored.size(); ++i) parts.push_back({records[row], stored[i], stored[i].record()});
        if (stored.size() > 0) states.push_back(stored.Release());
        const OpenSession own{piece.rows.columns[0]->Get<int64_t>(row), piece.rows.columns[1]->Get<int64_t>(row),
                              batch_id + 1};
        parts.push_back({std::exchange(records[row], state), own, state});
      }
      layout.Update(records, std::span(piece.rows.columns).subspan(2));
    }
    std::ranges::stable_sort(parts, {}, [](const Part& part) { return part.session.start; });
    for (Part& part : parts) {
      char* target = Cover(shard, part.record, part.session).record();
      layout.Merge({&target, 1}, {&part.state, 1});
      layout.Destroy(part.state);
    }
  }

  OpenSession& Cover(StateShard& shard, char* record, const OpenSession& part) const {
    SessionList sessions = payload_->ListIn(record);
    OpenSession& session = sessions.Cover(part.start, part.end);
    session.last_batch = std::max(session.last_batch, part.last_batch);
    shard.SetDeadline(record, closes_ ? sessions[0].end : state_.ttl_deadline());
    return session;
  }

  void Emit(StateShard& shard, int64_t batch_id, Consumer& out, const Lane& lane) const {
    const auto emit = [&](std::span<char* const> records, auto wanted) {
      PushIfAny(out, Results(shard, records, wanted), lane);
    };
    const auto is_closed = [&](const OpenSession& session) { return session.end <= state_.watermark(); };
    if (mode_ == OutputMode::kComplete) {
      shard.VisitAll([&](std::span<char* const> records) { emit(records, [](const OpenSession&) { return true; }); });
    } else if (mode_ == OutputMode::kUpdate) {
      const auto changed = [&](const OpenSession& session) { return session.last_batch == batch_id + 1; };
      shard.VisitChanged([&](std::span<char* const> records) { emit(records, changed); });
    }
    state_.Close(shard, [&](std::span<char* const> records) {
      if (mode_ == OutputMode::kAppend) emit(records, is_closed);
      for (char* record : records) {
        SessionList sessions = payload_->ListIn(record);
        if (is_closed(sessions[sessions.size() - 1])) continue;
        shard.MarkChanged(record);
        sessions.Remove(0, sessions.Seek(state_.watermark() + 1));
        shard.SetDeadline(record, sessions[0].end);
      }
    });
  }

  Chunk Results(const StateShard& shard, std::span<char* const> records,
                const std::function<bool(const OpenSession&)>& wanted) const {
    std::vector<std::string_view> keys;
    std::vector<char*> states;
    const MutableColumnPtr windows = Column::Make(session_->type);
    for (char* record : records) {
      SessionList sessions = payload_->ListIn(record);
      for (size_t i = 0; i < sessions.size(); ++i) {
        if (!wanted(sessions[i])) continue;
        keys.push_back(shard.KeyOf(record).bytes());
        states.push_back(sessions[i].record());
        windows->mutable_child(0).Append(sessions[i].start);
        windows->mutable_child(1).Append(sessions[i].end);
        windows->AppendStruct();
      }
    }
    Chunk result = DecodeRows(key_type_, keys);
    result.columns.insert(result.columns.begin() + position_, windows);
    std::ranges::move(payload_->layout().Finish(states), std::back_inserter(result.columns));
    return result;
  }

  OutputMode mode_;
  size_t position_;            // Of the session among the plan's keys.
  std::vector<ExprPtr> keys_;  // The others.
  ExprPtr session_;
  bool drops_late_rows_;
  bool closes_;
  std::shared_ptr<const SessionPayload> payload_;
  KeyedState state_;
  Type input_type_;
  Type key_type_;
  std::optional<Evaluator> columns_;
  OperatorPtr input_;
};

}  // namespace

OperatorPtr MakeSessionAggregate(const Plan& plan, const ExecutionOptions& options, OperatorPtr input) {
  return std::make_unique<SessionAggregate>(plan, options, std::move(input));
}

}  // namespace weir
