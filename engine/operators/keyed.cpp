#include "engine/operators/keyed.h"

#include "engine/core/text.h"
#include "engine/plan/event_time.h"
#include "engine/plan/explain.h"
#include "state/state_store.h"

namespace weir {
namespace {

Exchange::Piece Joined(std::span<Exchange::Piece> pieces) {
  if (pieces.size() == 1) return std::move(pieces[0]);
  Exchange::Piece joined;
  size_t key_bytes = 0;
  for (const Exchange::Piece& piece : pieces) key_bytes += piece.key_bytes.size();
  char* to = joined.key_bytes.Extend(key_bytes);
  std::vector<Chunk> chunks;
  for (Exchange::Piece& piece : pieces) {
    for (const Key& key : piece.keys) {
      joined.keys.push_back({to, key.size, key.hash});
      to = CopyBytes(to, key.bytes());
    }
    chunks.push_back(std::move(piece.rows));
  }
  std::vector<Field> fields;
  for (const ColumnPtr& column : chunks[0].columns) fields.push_back({"", column->type()});
  joined.rows = Concatenate(Type::Struct(std::move(fields)), chunks);
  return joined;
}

// Each exchange divides its chunks again, so without this a chain of operators would soon work on a few rows at a time.
std::vector<Exchange::Piece> JoinSmallPieces(std::vector<Exchange::Piece> pieces) {
  constexpr size_t kSmallRows = kChunkRows / 10;
  constexpr size_t kEnoughRows = kChunkRows / 2;
  std::vector<Exchange::Piece> joined;
  for (size_t first = 0, end = 0; first < pieces.size(); first = end) {
    size_t rows = 0;
    while (end < pieces.size() && pieces[end].keys.size() < kSmallRows && rows < kEnoughRows)
      rows += pieces[end++].keys.size();
    end = std::max(end, first + 1);
    joined.push_back(Joined(std::span(pieces).subspan(first, end - first)));
  }
  return joined;
}

}  // namespace

Type TypesOf(std::span<const ExprPtr> exprs) {
  std::vector<Field> fields;
  for (const ExprPtr& expr : exprs) fields.push_back({"", expr->type});
  return Type::Struct(std::move(fields));
}

std::vector<Field> NamedFields(std::span<const ExprPtr> exprs) {
  std::vector<Field> fields;
  for (const ExprPtr& expr : exprs) fields.push_back({ExprText(*expr), expr->type});
  return fields;
}

Chunk DecodeKeys(const Type& key_type, const StateShard& shard, std::span<char* const> records) {
  std::vector<std::string_view> keys(records.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i] = shard.KeyOf(records[i]).bytes();
    __builtin_prefetch(keys[i].data() + keys[i].size());
  }
  return DecodeRows(key_type, keys);
}

std::string DescribeColumns(const Plan& plan, std::span<const ExprPtr> exprs) {
  if (!plan.streaming) return "";
  const ColumnTexts origins = InputOrigins(plan);
  std::vector<std::string> parts;
  for (const ExprPtr& expr : exprs)
    parts.push_back(fmt::format("{}: {}", ExprText(*expr, origins), expr->type.ToString()));
  return JoinText(parts, ", ");
}

void AppendEncodedRows(std::span<const std::string_view> rows, Column& array) {
  Column& structs = array.mutable_child(0);
  const size_t first = structs.size();
  for (const std::string_view row : rows) {
    ByteReader in(row);
    for (size_t i = 0; i < structs.children().size(); ++i) DecodeValue(in, structs.mutable_child(i));
    structs.AppendStruct();
  }
  array.AppendList(first);
}

Chunk ColumnsOf(const Chunk& chunk, size_t first, size_t count) {
  const std::span<const ColumnPtr> columns = std::span(chunk.columns).subspan(first, count);
  return {{columns.begin(), columns.end()}, chunk.rows};
}

KeyedState::KeyedState(const Plan& plan, const ExecutionOptions& options, TableSpec spec, bool by_watermark)
    : spec_(std::move(spec)),
      streaming_(plan.streaming && options.state != nullptr),
      by_watermark_(streaming_ && by_watermark),
      lag_(streaming_ ? InputWatermarkLag(plan) : 0),
      ttl_(streaming_ && !by_watermark ? options.state_ttl : std::nullopt),
      on_late_rows_(options.on_late_rows),
      views_(streaming_ ? options.state_views : nullptr) {
  if (streaming_) table_ = &options.state->Declare(spec_);
}

void KeyedState::Show(StateView view) {
  if (views_ == nullptr) return;
  view.name = spec_.name;
  view.table = table_;
  views_->push_back(std::move(view));
}

void KeyedState::ShowKeys(std::span<const ExprPtr> keys, const std::vector<Field>& held,
                          const std::function<void(char*, size_t, Column&)>& append) {
  if (views_ == nullptr) return;
  std::vector<Field> fields = NamedFields(keys);
  fields.insert(fields.end(), held.begin(), held.end());
  const auto rows = [key_type = TypesOf(keys), held, append](const StateShard& shard, std::span<char* const> records) {
    Chunk chunk = DecodeKeys(key_type, shard, records);
    for (size_t field = 0; field < held.size(); ++field) {
      const MutableColumnPtr column = Column::Make(held[field].type);
      for (char* record : records) append(record, field, *column);
      chunk.columns.push_back(column);
    }
    return chunk;
  };
  Show({.type = Type::Struct(std::move(fields)), .key_columns = keys.size(), .stores_plain_key = true, .rows = rows});
}

int64_t KeyedState::Lagged(int64_t watermark) const {
  return watermark == INT64_MAX ? watermark : std::max(watermark, kNoWatermark + lag_) - lag_;
}

void KeyedState::Begin(Batch& batch) {
  if (!streaming_) {
    temporary_ = std::make_unique<StateTable>(spec_, 0, ShardCount(batch.pool.size()), /*backing=*/nullptr);
    table_ = temporary_.get();
    return;
  }
  watermark_ = Lagged(batch.watermark);
  late_watermark_ = Lagged(batch.late_watermark);
  closing_ = batch.closes();
  for (size_t i = 0; i < table_->shard_count(); ++i) table_->shard(i).Pin(batch.step != Batch::Step::kWhole);
  if (!ttl_ || !batch.opens()) return;
  ttl_deadline_ = batch.now + std::min(*ttl_, kNever - batch.now);
  ForEachShard(batch, Nowhere(), [&](StateShard& shard, Lane& /*lane*/) { shard.Expire(batch.now, nullptr); });
}

void KeyedState::End() { temporary_.reset(); }

std::optional<Selection> KeyedState::OnTimeRows(const Column& times, const Chunk& input, const Type& input_type,
                                                Batch& batch, const Lane& lane) const {
  if (late_watermark_ == kNoWatermark) return std::nullopt;
  const auto is_late = [&](size_t row) { return times.Get<int64_t>(row) <= late_watermark_ && !times.IsNull(row); };
  size_t first_late = 0;
  while (first_late < input.rows && !is_late(first_late)) ++first_late;
  if (first_late == input.rows) return std::nullopt;
  Selection on_time = AllRows(first_late);
  Selection late;
  for (size_t row = first_late; row < input.rows; ++row) (is_late(row) ? late : on_time).push_back(row);
  batch.late_rows += late.size();
  if (on_late_rows_) on_late_rows_(Column::MakeStruct(input_type, Take(input, late).columns, late.size()), lane);
  return on_time;
}

void KeyedState::ForEachShard(Batch& batch, Consumer& out, const std::function<void(StateShard&, Lane&)>& task) {
  batch.RunTasks(table_->shard_count(), out, [&](size_t index, Lane& lane) {
    task(table_->shard(index), lane);
    table_->shard(index).Settle();
  });
}

void KeyedState::Close(StateShard& shard, const RecordVisitor& last_look) const {
  if (closing_ && by_watermark_ && watermark_ != kNoWatermark) shard.Expire(watermark_, last_look);
}

Exchange::Exchange(StateTable& table, size_t workers) : table_(table), scratch_(workers) {
  for (size_t i = 0; i < table.shard_count(); ++i) pieces_.emplace_back(workers);
}

void Exchange::Add(const Chunk& keys, const Chunk& rows, const Lane& lane) {
  Scratch& scratch = scratch_[lane.worker];
  scratch.used = true;
  scratch.encoded.Encode(keys.columns, keys.rows, Encoding::kKey);
  HashKeys(scratch.encoded, scratch.keys);
  // A counting sort by shard: `next` starts as each shard's first position, and ends as the one after its last.
  std::vector<RowIndex> next(pieces_.size());
  std::vector<size_t> key_bytes(pieces_.size());
  for (const Key& key : scratch.keys) {
    ++next[table_.ShardOf(key)];
    key_bytes[table_.ShardOf(key)] += key.size;
  }
  RowIndex total = 0;
  for (RowIndex& position : next) total += std::exchange(position, total);
  scratch.order.resize(keys.rows);
  for (size_t row = 0; row < keys.rows; ++row) scratch.order[next[table_.ShardOf(scratch.keys[row])]++] = row;
  for (size_t shard = 0, first = 0; shard < pieces_.size(); first = next[shard++]) {
    const std::span<const RowIndex> own = std::span(scratch.order).subspan(first, next[shard] - first);
    if (own.empty()) continue;
    Piece piece{.keys = std::vector<Key>(own.size()), .rows = Take(rows, own)};
    char* to = piece.key_bytes.Extend(key_bytes[shard]);
    for (size_t i = 0; i < own.size(); ++i) {
      const Key& key = scratch.keys[own[i]];
      piece.keys[i] = {to, key.size, key.hash};
      to = CopyBytes(to, key.bytes());
    }
    pieces_[shard].Add(std::move(piece), lane);
  }
}

void Exchange::Drain(Batch& batch, Consumer& out, const Handler& handle) {
  bool used = false;
  for (size_t worker = 0; worker < scratch_.size(); ++worker) used |= std::exchange(scratch_[worker].used, false);
  batch.RunTasks(used ? pieces_.size() : 0, out, [&](size_t index, Lane& lane) {
    const std::vector<Piece> pieces = JoinSmallPieces(pieces_[index].Take());
    if (pieces.empty()) return;
    std::vector<std::span<const Key>> keys;
    for (const Piece& piece : pieces) keys.emplace_back(piece.keys);
    WorkOn(table_.shard(index), keys, batch, [&] { handle(table_.shard(index), pieces, lane); });
  });
}

void WorkOn(StateShard& shard, StateShard::KeyLists keys, Batch& batch, const std::function<void()>& work) {
  const uint64_t before = shard.memory_bytes();
  shard.Work(keys, work);
  // A stream's state has a budget of its own, and spills.
  if (!shard.can_spill()) batch.Hold(static_cast<int64_t>(shard.memory_bytes() - before));
}

Consumer& Nowhere() {
  static struct Discard final : Consumer {
    void Push(const Chunk& /*chunk*/, const Lane& /*lane*/) override {}
  } nowhere;
  return nowhere;
}

}  // namespace weir
