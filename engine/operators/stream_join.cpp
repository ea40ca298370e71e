#include <array>

#include "engine/operators/join.h"
#include "engine/operators/keyed.h"
#include "engine/operators/relay.h"
#include "engine/plan/event_time.h"

// A symmetric hash join. In each batch the left's new rows meet the stored right rows and are stored; then the right's
// new rows meet all the left rows.
namespace weir {
namespace {

using plan::JoinKind;

// A view of one row in a key's list: its deadline, whether it has matched, its size, and its encoded columns.
class StoredRow {
 public:
  static void Append(int64_t deadline, bool matched, std::string_view columns, Buffer& list) {
    char* at = StoreUnaligned(list.Extend(kHeaderBytes + columns.size()), deadline);
    CopyBytes(StoreUnaligned(StoreUnaligned(at, matched), static_cast<uint32_t>(columns.size())), columns);
  }

  // `visit` may overwrite the rows up to its own.
  template <class Visitor>
  static void ForEach(Buffer& list, Visitor visit) {
    for (size_t at = 0; at < list.size();) {
      const StoredRow row(list.data() + at);
      at += row.bytes().size();
      visit(row);
    }
  }

  int64_t deadline() const { return LoadUnaligned<int64_t>(start_); }
  bool matched() const { return start_[kMatchedAt] != 0; }
  void MarkMatched() const { start_[kMatchedAt] = 1; }
  std::string_view columns() const { return {start_ + kHeaderBytes, LoadUnaligned<uint32_t>(start_ + kMatchedAt + 1)}; }
  std::string_view bytes() const { return {start_, kHeaderBytes + columns().size()}; }

 private:
  static constexpr size_t kMatchedAt = sizeof(int64_t);
  static constexpr size_t kHeaderBytes = kMatchedAt + 1 + sizeof(uint32_t);

  explicit StoredRow(char* start) : start_(start) {}

  char* start_;
};

// A key's payload is a list of rows for each side.
Buffer& ListOf(const char* payload, size_t side) { return reinterpret_cast<Buffer*>(const_cast<char*>(payload))[side]; }

class RowLists final : public Payload {
 public:
  RowLists() : Payload(2 * sizeof(Buffer), true) {}

  void Save(const char* payload, Buffer& out) const override {
    for (const size_t side : {0, 1}) out.AppendSized(ListOf(payload, side).view());
  }
  void Load(char* payload, ByteReader& in) const override {
    for (const size_t side : {0, 1}) ListOf(payload, side).Append(in.ReadSized());
  }
  void Destroy(char* payload) const override { std::destroy_n(&ListOf(payload, 0), 2); }
  size_t OwnedBytes(const char* payload) const override {
    return ListOf(payload, 0).capacity() + ListOf(payload, 1).capacity();
  }
};

std::vector<ExprPtr> OwnTerms(const JoinCondition& condition, const Plan& input) {
  std::vector<ExprPtr> terms = condition.rest;
  std::erase_if(terms, [&](const ExprPtr& term) { return !ReadsOnly(*term, input); });
  return terms;
}

// One input, and what is computed from its rows alone.
struct Side {
  Side(const Plan& join, const JoinCondition& condition, size_t index, OperatorPtr rows)
      : index(index),
        plan(*join.inputs[index]),
        type(plan.row_type()),
        pads(PadsSide(join.As<plan::Join>()->kind, index)),
        expiry(FindJoinExpiry(join, condition, index)),
        event_time(EventTimeOf(condition.KeysOf(index))),
        event_times({&event_time, event_time ? 1U : 0U}, plan.ids()),
        own_terms(OwnTerms(condition, plan), plan.ids()),
        keys_then_expiry(WithExpiry(condition.KeysOf(index)), plan.ids()),
        input(std::move(rows)) {}

  ExprPtr EventTimeOf(const std::vector<ExprPtr>& keys) const {
    const std::optional<size_t> key = FindEventTime(keys, plan);
    return key ? TimeOf(keys[*key]) : AnyEventTime(plan);
  }
  std::vector<ExprPtr> WithExpiry(std::vector<ExprPtr> keys) const {
    if (expiry) keys.push_back(expiry->time);
    return keys;
  }

  size_t index;
  Plan plan;
  Type type;
  bool pads;
  std::optional<JoinExpiry> expiry;
  ExprPtr event_time;  // May be nullptr.
  Evaluator event_times;
  Evaluator own_terms;
  Evaluator keys_then_expiry;
  OperatorPtr input;
};

std::string Describe(const Plan& plan, const JoinCondition& condition) {
  std::string text = fmt::format("join of kind {}", static_cast<int>(plan.As<plan::Join>()->kind));
  for (const size_t side : {0, 1}) {
    const std::optional<JoinExpiry> expiry = FindJoinExpiry(plan, condition, side);
    text += fmt::format(", rows [{}] by [{}]", DescribeColumns(plan, plan.inputs[side]->refs()),
                        DescribeColumns(plan, condition.KeysOf(side)));
    if (expiry)
      text += fmt::format(" kept until {} microseconds after [{}]", expiry->lead,
                          DescribeColumns(plan, {&expiry->time, 1}));
  }
  return text;
}

class StreamJoin final : public Operator {
 public:
  StreamJoin(const Plan& plan, const ExecutionOptions& options, OperatorPtr left, OperatorPtr right)
      : semi_(plan.As<plan::Join>()->kind == JoinKind::kSemi),
        condition_(plan),
        sides_{Side(plan, condition_, 0, std::move(left)), Side(plan, condition_, 1, std::move(right))},
        rest_(condition_.rest, PairIds(plan)),
        by_watermark_(ClosesStateByWatermark(plan, options.mode)),
        state_(plan, options, {Describe(plan, condition_), std::make_shared<RowLists>(), "join"}, by_watermark_) {
    state_.ShowKeys(
        condition_.KeysOf(0), {{"left", Type::Array(sides_[0].type)}, {"right", Type::Array(sides_[1].type)}},
        [](char* record, size_t side, Column& out) {
          std::vector<std::string_view> rows;
          StoredRow::ForEach(ListOf(record, side), [&](const StoredRow& row) { rows.push_back(row.columns()); });
          AppendEncodedRows(rows, out);
        });
  }

  void Run(Batch& batch, Consumer& out) override {
    state_.Begin(batch);
    Exchange exchange(state_.table(), batch.pool.size());
    for (const Side& side : sides_) {
      Gather(
          *side.input, batch,
          [&](const Chunk& chunk, const Lane& lane) { Send(side, chunk, exchange, batch, out, lane); },
          [&] {
            exchange.Drain(batch, out, [&](StateShard& shard, std::span<const Exchange::Piece> pieces, Lane& lane) {
              Arrival arrival(*this, side, shard, batch.Context(lane), out);
              for (const Exchange::Piece& piece : pieces) arrival.Add(piece);
            });
          });
    }
    state_.ForEachShard(batch, out, [&](StateShard& shard, Lane& lane) {
      state_.Close(shard, [&](std::span<char* const> records) { Evict(shard, records, out, lane); });
    });
    state_.End();
  }

 private:
  // New rows of one side reaching one shard. A piece holds the side's columns, each row's deadline, and whether its
  // key has a null that matches nothing.
  class Arrival {
   public:
    Arrival(const StreamJoin& join, const Side& side, StateShard& shard, const EvalContext& context, Consumer& out)
        : join_(join), side_(side), other_(join.sides_[1 - side.index]), shard_(shard), context_(context), out_(out) {}

    void Add(const Exchange::Piece& piece) {
      const size_t width = side_.type.fields().size();
      rows_ = ColumnsOf(piece.rows, 0, width);
      shard_.Fetch(piece.keys, records_);
      matched_.assign(rows_.rows, false);
      const bool* unmatchable = piece.rows.columns[width + 1]->values<bool>();
      for (size_t row = 0; row < rows_.rows; ++row) {
        if (!unmatchable[row]) Meet(row);
      }
      MatchCandidates();
      Store(*piece.rows.columns[width]);
    }

   private:
    void Meet(RowIndex row) {
      StoredRow::ForEach(ListOf(records_[row], other_.index), [&](StoredRow stored) {
        if (join_.semi_ && (side_.index == 0 ? matched_[row] : stored.matched())) return;
        candidate_rows_.push_back(row);
        candidates_.push_back(stored);
        if (candidates_.size() == kChunkRows) MatchCandidates();
      });
    }

    // A stored row often meets many new ones, and is then mostly decoded once.
    Chunk DecodeCandidates() const {
      std::array<RowIndex, 256> recent{};
      std::vector<std::string_view> distinct;
      distinct.reserve(candidates_.size());
      Selection rows(candidates_.size());
      for (size_t i = 0; i < rows.size(); ++i) {
        const std::string_view columns = candidates_[i].columns();
        RowIndex& seen = recent[std::bit_cast<uintptr_t>(columns.data()) * 0x9E3779B97F4A7C15 >> 56];
        if (distinct.empty() || distinct[seen].data() != columns.data()) {
          seen = distinct.size();
          distinct.push_back(columns);
        }
        rows[i] = seen;
      }
      const Chunk decoded = DecodeRows(other_.type, distinct);
      return distinct.size() == rows.size() ? decoded : Take(decoded, rows);
    }

    void MatchCandidates() {
      if (candidates_.empty()) return;
      const Chunk pairs = Pair(side_.index, Take(rows_, candidate_rows_), DecodeCandidates());
      Selection passed = join_.rest_.Select(pairs, context_);
      std::erase_if(passed, [&](RowIndex pair) {
        const bool left_had_matched = side_.index == 0 ? matched_[candidate_rows_[pair]] : candidates_[pair].matched();
        matched_[candidate_rows_[pair]] = true;
        candidates_[pair].MarkMatched();
        return join_.semi_ && left_had_matched;
      });
      const size_t width = join_.semi_ ? join_.sides_[0].type.fields().size() : pairs.columns.size();
      PushIfAny(out_, Take(ColumnsOf(pairs, 0, width), passed), context_.lane);
      candidate_rows_.clear();
      candidates_.clear();
    }

    void Store(const Column& deadlines) {
      encoded_.Encode(rows_.columns, rows_.rows, Encoding::kExact);
      for (size_t row = 0; row < rows_.rows; ++row) {
        if (join_.semi_ && side_.index == 0 && matched_[row]) continue;
        char* record = records_[row];
        const auto deadline = deadlines.Get<int64_t>(row);
        StoredRow::Append(deadline, matched_[row], encoded_[row], ListOf(record, side_.index));
        shard_.SetDeadline(
            record, join_.by_watermark_ ? std::min(HeaderOf(record).deadline, deadline) : join_.state_.ttl_deadline());
      }
    }

    const StreamJoin& join_;
    const Side& side_;
    const Side& other_;
    StateShard& shard_;
    EvalContext context_;
    Consumer& out_;
    Chunk rows_;
    std::vector<char*> records_;
    std::vector<bool> matched_;
    Selection candidate_rows_;
    std::vector<StoredRow> candidates_;
    EncodedRows encoded_;
  };

  void Pad(const Side& side, const Chunk& rows, Consumer& out, const Lane& lane) const {
    PushIfAny(out, Pair(side.index, rows, NullRows(sides_[1 - side.index].type, rows.rows)), lane);
  }

  // Keeps the given rows. The others can never match, so an outer join pads them at once.
  Chunk Keep(const Side& side, const Chunk& chunk, const Selection& kept, Consumer& out, const Lane& lane) const {
    if (kept.size() == chunk.rows) return chunk;
    Selection others;
    if (side.pads) std::ranges::set_difference(AllRows(chunk.rows), kept, std::back_inserter(others));
    Pad(side, Take(chunk, others), out, lane);
    return Take(chunk, kept);
  }

  void Send(const Side& side, Chunk chunk, Exchange& exchange, Batch& batch, Consumer& out, const Lane& lane) const {
    const EvalContext context = batch.Context(lane);
    if (side.event_time) {
      const ColumnPtr times = side.event_times.Evaluate(chunk, context).columns[0];
      if (const auto on_time = state_.OnTimeRows(*times, chunk, side.type, batch, lane)) chunk = Take(chunk, *on_time);
    }
    chunk = Keep(side, chunk, side.own_terms.Select(chunk, context), out, lane);
    const Chunk evaluated = side.keys_then_expiry.Evaluate(chunk, context);
    const Chunk keys = ColumnsOf(evaluated, 0, condition_.keys.size());
    const std::vector<bool> null_keys = NullKeyRows(condition_, keys);
    const MutableColumnPtr deadlines = Column::Make(TypeId::kBigInt, chunk.rows);
    const MutableColumnPtr unmatchable = Column::Make(TypeId::kBoolean, chunk.rows);
    Selection kept;
    kept.reserve(chunk.rows);
    for (size_t row = 0; row < chunk.rows; ++row) {
      const bool null_key = !null_keys.empty() && null_keys[row];
      const int64_t deadline = Deadline(side, *evaluated.columns.back(), row);
      deadlines->Set(row, deadline);
      unmatchable->Set(row, null_key);
      // A null key or a null time matches nothing. As in Spark, the former waits for its deadline to be padded.
      const bool null_time = side.expiry && side.expiry->from_range && evaluated.columns.back()->IsNull(row);
      if (!null_time && (!null_key || (side.pads && deadline != kNever))) kept.push_back(row);
    }
    const Chunk extra{{deadlines, unmatchable}, chunk.rows};
    const bool all = kept.size() == chunk.rows;
    exchange.Add(all ? keys : Take(keys, kept),
                 Pair(0, Keep(side, chunk, kept, out, lane), all ? extra : Take(extra, kept)), lane);
  }

  static int64_t Deadline(const Side& side, const Column& times, size_t row) {
    int64_t deadline = 0;
    const bool never = !side.expiry || times.IsNull(row) ||
                       __builtin_add_overflow(times.Get<int64_t>(row), side.expiry->lead, &deadline);
    return never ? kNever : deadline;
  }

  void Evict(StateShard& shard, std::span<char* const> records, Consumer& out, const Lane& lane) const {
    const int64_t watermark = state_.watermark();
    for (const Side& side : sides_) {
      std::vector<std::string_view> unmatched;
      for (size_t i = 0; side.pads && i < records.size(); ++i) {
        StoredRow::ForEach(ListOf(records[i], side.index), [&](StoredRow row) {
          if (row.deadline() <= watermark && !row.matched()) unmatched.push_back(row.columns());
        });
      }
      Pad(side, DecodeRows(side.type, unmatched), out, lane);
    }
    for (char* record : records) {
      std::optional<int64_t> soonest;
      for (const size_t side : {0, 1}) {
        Buffer& list = ListOf(record, side);
        size_t kept = 0;
        StoredRow::ForEach(list, [&](StoredRow row) {
          if (row.deadline() <= watermark) return;
          soonest = std::min(soonest.value_or(kNever), row.deadline());
          const std::string_view bytes = row.bytes();
          if (bytes.data() != list.data() + kept) std::memmove(list.data() + kept, bytes.data(), bytes.size());
          kept += bytes.size();
        });
        list.Truncate(kept);
      }
      if (!soonest) continue;
      shard.MarkChanged(record);
      shard.SetDeadline(record, *soonest);
    }
  }

  bool semi_;
  JoinCondition condition_;
  Side sides_[2];
  Evaluator rest_;
  bool by_watermark_;
  KeyedState state_;
};

}  // namespace

OperatorPtr MakeStreamJoin(const Plan& plan, const ExecutionOptions& options, OperatorPtr left, OperatorPtr right) {
  return std::make_unique<StreamJoin>(plan, options, std::move(left), std::move(right));
}

}  // namespace weir
