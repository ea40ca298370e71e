#include "engine/operators/transform.h"

#include <array>
#include <numeric>

#include "engine/core/clock.h"
#include "engine/functions/evaluator.h"
#include "engine/operators/relay.h"
#include "engine/operators/rows_by_key.h"
#include "engine/plan/event_time.h"
#include "engine/plan/state_handler.h"

namespace weir {
namespace {

using TimeMode = plan::Transform::TimeMode;

// A record points to its KeyState, once it has one.
class KeyStatePayload final : public Payload {
 public:
  KeyStatePayload() : Payload(sizeof(void*), /*owns_memory=*/true) {}

  static KeyState& Open(char* record) {
    KeyState*& state = *reinterpret_cast<KeyState**>(record);
    if (state == nullptr) state = new KeyState();
    return *state;
  }
  static const KeyState& View(const char* record) {
    static const KeyState empty;
    return Find(record) != nullptr ? *Find(record) : empty;
  }

  void Save(const char* record, Buffer& out) const override {
    const KeyState& state = View(record);
    out.AppendSized(state.values);
    out.AppendVarint(state.timers.size());
    for (const int64_t timer : state.timers) out.AppendVarint(timer);
    out.Append(state.expires ? '\1' : '\0');
    if (state.expires) out.AppendVarint(*state.expires);
  }
  void Load(char* record, ByteReader& in) const override {
    KeyState& state = Open(record);
    state.values = in.ReadSized();
    for (uint64_t left = in.ReadVarint(); left > 0; --left)
      state.timers.push_back(static_cast<int64_t>(in.ReadVarint()));
    if (in.ReadFixed<char>() != 0) state.expires = static_cast<int64_t>(in.ReadVarint());
  }
  void Destroy(char* record) const override { delete Find(record); }
  size_t OwnedBytes(const char* record) const override {
    const KeyState& state = View(record);
    return sizeof(KeyState) + state.values.size() + state.timers.size() * sizeof(int64_t);
  }

 private:
  static const KeyState* Find(const char* record) { return *reinterpret_cast<KeyState* const*>(record); }
};

int64_t MillisToMicros(int64_t millis) {
  constexpr int64_t kMost = INT64_MAX / kMicrosPerMilli;
  return std::clamp(millis, -kMost, kMost) * kMicrosPerMilli;
}

// When the handler next has something to do for a key that gets no rows, in microseconds.
std::optional<int64_t> NextDuty(const KeyState& state) {
  if (state.timers.empty() && !state.expires) return std::nullopt;
  return MillisToMicros(std::min(state.timers.empty() ? kNever : state.timers[0], state.expires.value_or(kNever)));
}

void AppendShown(char* record, size_t field, Column& out) {
  const KeyState& state = KeyStatePayload::View(record);
  if (field == 0) return state.values.empty() ? out.AppendNull() : out.Append(out.arena().Copy(state.values));
  const size_t first = out.child(0).size();
  for (const int64_t timer : state.timers) out.mutable_child(0).Append(MillisToMicros(timer));
  out.AppendList(first);
}

// As in Spark, the handler is called once for each key in a batch. So the rows are held until all have come.
class Transform final : public Operator {
 public:
  Transform(const Plan& plan, const ExecutionOptions& options, OperatorPtr input)
      : transform_(*plan.As<plan::Transform>()),
        location_(plan.location),
        key_type_(TypesOf(transform_.keys)),
        row_type_(TypesOf(transform_.columns)),
        input_type_(plan.input().row_type()),
        state_(plan, options, {Describe(plan), std::make_shared<KeyStatePayload>(), "transformWithState"},
               /*by_watermark=*/transform_.time_mode != TimeMode::kNone),
        keys_(transform_.keys, plan.input().ids()),
        columns_(transform_.columns, plan.input().ids()),
        input_(std::move(input)) {
    if (const ExprPtr time = transform_.time_mode == TimeMode::kEventTime ? AnyEventTime(plan.input()) : nullptr) {
      event_time_.emplace(std::span(&time, 1), plan.input().ids());
    }
    state_.ShowKeys(transform_.keys, {{"state", TypeId::kString}, {"timers", Type::Array(TypeId::kTimestamp)}},
                    AppendShown);
  }

  void Run(Batch& batch, Consumer& out) override {
    state_.Begin(batch);
    time_ = event_time_ ? std::max(state_.watermark(), kNoWatermark + 1) : batch.now;
    std::vector<RowsByKey> held(state_.table().shard_count());
    Hold(batch, held);
    std::vector<OverdueKeys> overdue(held.size());
    while (!std::ranges::all_of(held, &RowsByKey::empty)) {
      batch.RunTasks(held.size(), out, [&](size_t i, Lane& lane) {
        if (!held[i].empty()) HandleRows(held[i].TakePart(), {batch, state_.table().shard(i), out, lane, overdue[i]});
      });
    }
    batch.RunTasks(state_.streaming() ? held.size() : 0, out, [&](size_t i, Lane& lane) {
      const Task task{batch, state_.table().shard(i), out, lane, overdue[i]};
      task.shard.Expire(time_, [&](std::span<char* const> due) { HandleDue(due, task); });
      MakeOverdueKeysDue(task);
    });
    state_.End();
  }

 private:
  using Counts = std::span<const uint32_t>;
  using Rows = std::span<const std::string_view>;
  // Those with a timer that another has set in the past. It fires in the next batch, even if time stands still.
  using OverdueKeys = std::vector<std::string>;

  struct Task {
    Batch& batch;
    StateShard& shard;
    Consumer& out;
    const Lane& lane;
    OverdueKeys& overdue;
  };

  std::string Describe(const Plan& plan) const {
    constexpr std::array kTimers = {"no timers", "timers in processing time", "timers in event time"};
    return fmt::format("a handler's state by [{}], with {}", DescribeColumns(plan, transform_.keys),
                       kTimers.at(static_cast<size_t>(transform_.time_mode)));
  }

  void Hold(Batch& batch, std::vector<RowsByKey>& held) {
    Exchange exchange(state_.table(), batch.pool.size());
    Gather(
        *input_, batch,
        [&](const Chunk& all, const Lane& lane) {
          const Chunk chunk = WithoutLateRows(all, batch, lane);
          if (chunk.rows == 0) return;
          exchange.Add(keys_.Evaluate(chunk, batch.Context(lane)), columns_.Evaluate(chunk, batch.Context(lane)), lane);
        },
        [&] {
          exchange.Drain(batch, Nowhere(), [&](StateShard&, std::span<const Exchange::Piece> pieces, Lane&) {
            held[state_.table().ShardOf(pieces[0].keys[0])].Add(pieces);
          });
        });
  }

  Chunk WithoutLateRows(const Chunk& chunk, Batch& batch, const Lane& lane) const {
    if (!event_time_) return chunk;
    const ColumnPtr times = event_time_->Evaluate(chunk, batch.Context(lane)).columns[0];
    const std::optional<Selection> on_time = state_.OnTimeRows(*times, chunk, input_type_, batch, lane);
    return on_time ? Take(chunk, *on_time) : chunk;
  }

  void HandleRows(const RowsByKey::Part& part, const Task& task) const {
    task.batch.Hold(part.bytes);
    Rows rows = part.rows;
    for (size_t first = 0; first < part.keys.size(); first += kChunkRows) {
      const std::span keys = std::span(part.keys).subspan(first, std::min(kChunkRows, part.keys.size() - first));
      const std::span counts = std::span(part.counts).subspan(first, keys.size());
      const size_t row_count = std::reduce(counts.begin(), counts.end(), size_t{0});
      state_.streaming() ? HandleStored(keys, counts, rows.first(row_count), task)
                         : HandleOnce(keys, counts, rows.first(row_count), task);
      rows = rows.subspan(row_count);
    }
    task.batch.Hold(-part.bytes);
  }

  void HandleStored(std::span<const Key> keys, Counts counts, Rows rows, const Task& task) const {
    WorkOn(task.shard, {&keys, 1}, task.batch, [&] {
      std::vector<char*> records;
      task.shard.Fetch(keys, records);
      HandleRecords(records, counts, rows, task);
    });
  }

  // A batch query never sees a key again.
  void HandleOnce(std::span<const Key> keys, Counts counts, Rows rows, const Task& task) const {
    std::vector<KeyState> fresh(keys.size());
    std::vector<KeyState*> states;
    for (KeyState& state : fresh) states.push_back(&state);
    CallInParts(keys, states, counts, rows, task);
  }

  // The others that are due have no state left, or the input has ended for good.
  void HandleDue(std::span<char* const> due, const Task& task) const {
    std::vector<char*> records;
    for (char* record : due) {
      if (!IsDue(KeyStatePayload::View(record))) continue;
      task.shard.MarkChanged(record);
      records.push_back(record);
    }
    HandleRecords(records, std::vector<uint32_t>(records.size()), {}, task);
  }

  void HandleRecords(std::span<char* const> records, Counts counts, Rows rows, const Task& task) const {
    std::vector<Key> keys;
    std::vector<KeyState*> states;
    for (char* record : records) {
      keys.push_back(task.shard.KeyOf(record));
      states.push_back(&KeyStatePayload::Open(record));
    }
    CallInParts(keys, states, counts, rows, task);
    for (size_t i = 0; i < records.size(); ++i) {
      task.shard.SetDeadline(records[i], Deadline(*states[i]));
      if (IsDue(*states[i])) task.overdue.emplace_back(keys[i].bytes());
    }
  }

  bool IsDue(const KeyState& state) const {
    const std::optional<int64_t> duty = NextDuty(state);
    return duty && *duty <= time_;
  }

  // After Expire, which their deadlines had to outlast.
  void MakeOverdueKeysDue(const Task& task) const {
    for (const std::string& bytes : task.overdue) {
      const Key key = Key::Of(bytes);
      const std::span<const Key> keys(&key, 1);
      WorkOn(task.shard, {&keys, 1}, task.batch, [&] {
        std::vector<char*> records;
        task.shard.Fetch(keys, records);
        task.shard.SetDeadline(records[0], time_);
      });
    }
  }

  // A call has a few thousand rows, and fewer if the states are large.
  void CallInParts(std::span<const Key> keys, std::span<KeyState* const> states, Counts counts, Rows rows,
                   const Task& task) const {
    constexpr size_t kCallRows = 4 * kChunkRows;
    constexpr size_t kCallStateBytes = size_t{4} << 20;
    for (size_t first = 0, end = 0; first < keys.size(); first = end) {
      std::vector<std::string_view> key_bytes;
      size_t row_count = 0;
      for (size_t bytes = 0; end < keys.size() && row_count < kCallRows && bytes < kCallStateBytes; ++end) {
        key_bytes.push_back(keys[end].bytes());
        row_count += counts[end];
        bytes += states[end]->values.size();
      }
      Call({.keys = DecodeRows(key_type_, key_bytes),
            .states = states.subspan(first, end - first),
            .counts = counts.subspan(first, end - first),
            .rows = DecodeRows(row_type_, rows.first(row_count))},
           task);
      rows = rows.subspan(row_count);
    }
  }

  void Call(StateHandler::Work work, const Task& task) const {
    task.batch.ThrowIfCancelled();
    work.batch_id = task.batch.id;
    work.processing_time = FloorDiv(task.batch.now, kMicrosPerMilli);
    if (state_.watermark() != kNoWatermark) work.watermark = FloorDiv(state_.watermark(), kMicrosPerMilli);
    if (transform_.time_mode == TimeMode::kNone) work.watermark = -1;  // As in Spark.
    if (event_time_ || transform_.time_mode == TimeMode::kProcessingTime) {
      work.fire_until = FloorDiv(time_, kMicrosPerMilli);
    }
    transform_.handler->Handle(work, [&](const Chunk& output) {
      task.batch.ThrowIfCancelled();
      if (transform_.event_time) RequireOnTime(*output.columns[*transform_.event_time]);
      task.out.Push(output, task.lane);
    });
  }

  // A deadline of `time_` has the record erased when this batch ends.
  int64_t Deadline(KeyState& state) const {
    if (transform_.time_mode == TimeMode::kNone) state.timers.clear();
    if (transform_.time_mode != TimeMode::kProcessingTime) state.expires.reset();
    if (time_ == kNever) state = {};
    const std::optional<int64_t> duty = NextDuty(state);
    if (duty) return std::max(*duty, time_ + 1);
    return state.values.empty() ? time_ : state_.ttl_deadline();
  }

  // The next stateful operator would drop such a row without a word.
  void RequireOnTime(const Column& times) const {
    if (state_.late_watermark() == kNoWatermark) return;
    for (size_t row = 0; row < times.size(); ++row) {
      if (times.IsNull(row) || times.Get<int64_t>(row) > state_.late_watermark()) continue;
      FailAt(location_, "EMITTING_ROWS_OLDER_THAN_WATERMARK_NOT_ALLOWED",
             fmt::format("the handler gave a row with the event time {} ms, which the watermark, {} ms, has passed",
                         FloorDiv(times.Get<int64_t>(row), kMicrosPerMilli),
                         FloorDiv(state_.late_watermark(), kMicrosPerMilli)),
             "give it the time of an input row, or of the timer that fired");
    }
  }

  plan::Transform transform_;
  Location location_;
  Type key_type_;
  Type row_type_;
  Type input_type_;
  KeyedState state_;
  Evaluator keys_;
  Evaluator columns_;
  std::optional<Evaluator> event_time_;
  OperatorPtr input_;
  int64_t time_ = 0;  // By which the records expire in this batch: the watermark, or else the clock.
};

}  // namespace

OperatorPtr MakeTransform(const Plan& plan, const ExecutionOptions& options, OperatorPtr input) {
  return std::make_unique<Transform>(plan, options, std::move(input));
}

}  // namespace weir
