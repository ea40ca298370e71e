#include "engine/operators/stream_over.h"

#include "engine/operators/relay.h"

namespace weir {
namespace {

class PartitionPayload final : public Payload {
 public:
  explicit PartitionPayload(const std::vector<AggregateCall>& carried)
      : Payload(sizeof(Partition) + AggregateLayout(carried).bytes(), true) {
    for (const AggregateCall& call : carried) layouts_.emplace_back(std::vector{call});
  }

  void Save(const char* payload, Buffer& out) const override {
    out.AppendSized(Partition::In(payload).rows.view());
    SaveWords(payload + sizeof(Buffer), sizeof(Partition) - sizeof(Buffer), out);
    ForEachState(payload, [&](const AggregateLayout& layout, const char* state) { layout.Save(state, out); });
  }
  void Load(char* payload, ByteReader& in) const override {
    Partition::In(payload).rows.Append(in.ReadSized());
    LoadWords(payload + sizeof(Buffer), sizeof(Partition) - sizeof(Buffer), in);
    ForEachState(payload, [&](const AggregateLayout& layout, char* state) { layout.Load(state, in); });
  }
  void Destroy(char* payload) const override {
    std::destroy_at(&Partition::In(payload));
    ForEachState(payload, [](const AggregateLayout& layout, char* state) { layout.Destroy(state); });
  }
  size_t OwnedBytes(const char* payload) const override {
    size_t total = Partition::In(payload).rows.capacity();
    ForEachState(payload, [&](const AggregateLayout& layout, const char* state) { total += layout.OwnedBytes(state); });
    return total;
  }

 private:
  template <class Char, class Visitor>
  void ForEachState(Char* payload, Visitor visit) const {
    payload += sizeof(Partition);
    for (const AggregateLayout& layout : layouts_) visit(layout, std::exchange(payload, payload + layout.bytes()));
  }

  std::vector<AggregateLayout> layouts_;
};

void Append(const HeldRow& row) {
  Partition& partition = Partition::In(row.record);
  partition.rows.AppendFixed(row.time);
  partition.rows.AppendVarint(row.mark);
  partition.rows.AppendSized(row.columns);
  ++partition.held;
}

}  // namespace

PartitionedOver::PartitionedOver(const Plan& plan, const StreamOver& rule, const ExecutionOptions& options,
                                 const std::vector<AggregateCall>& carried, OperatorPtr input)
    : functions_(plan),
      input_type_(plan.input().row_type()),
      keys_(plan.As<plan::Over>()->partition, plan.input().ids()),
      state_(plan, options,
             {fmt::format("{} on rows [{}]", OverText(*plan.As<plan::Over>(), InputOrigins(plan)),
                          DescribeColumns(plan, plan.input().refs())),
              std::make_shared<PartitionPayload>(carried), "over"},
             /*by_watermark=*/rule.time != nullptr),
      input_(std::move(input)) {
  if (rule.time) time_.emplace(std::span(&rule.time, 1), plan.input().ids());
  state_.ShowKeys(plan.As<plan::Over>()->partition, {{"rows", Type::Array(input_type_)}},
                  [](char* record, size_t /*field*/, Column& out) {
                    std::vector<std::string_view> rows;
                    for (const HeldRow& row : RowsOf({&record, 1})) rows.push_back(row.columns);
                    AppendEncodedRows(rows, out);
                  });
}

void PartitionedOver::Run(Batch& batch, Consumer& out) {
  state_.Begin(batch);
  Exchange exchange(state_.table(), batch.pool.size());
  Gather(
      *input_, batch, [&](const Chunk& chunk, const Lane& lane) { Send(chunk, exchange, batch, lane); },
      [&] {
        exchange.Drain(batch, Nowhere(), [&](StateShard& shard, std::span<const Exchange::Piece> pieces, Lane& lane) {
          for (const Exchange::Piece& piece : pieces) Store(shard, piece, batch, lane);
        });
      });
  state_.ForEachShard(batch, out, [&](StateShard& shard, Lane& lane) { EndBatch(shard, batch, out, lane); });
  state_.End();
}

// The time travels as a last column.
void PartitionedOver::Send(Chunk chunk, Exchange& exchange, Batch& batch, const Lane& lane) const {
  const EvalContext context = batch.Context(lane);
  const ColumnPtr times =
      time_ ? time_->Evaluate(chunk, context).columns[0] : Column::Nulls(TypeId::kBigInt, chunk.rows);
  const std::optional<Selection> on_time = state_.OnTimeRows(*times, chunk, input_type_, batch, lane);
  chunk.columns.push_back(times);
  if (on_time) chunk = Take(chunk, *on_time);
  const size_t width = input_type_.fields().size();
  if (const std::optional<Selection> kept = WorthKeeping(ColumnsOf(chunk, 0, width), batch, lane))
    chunk = Take(chunk, *kept);
  exchange.Add(keys_.Evaluate(ColumnsOf(chunk, 0, width), context), chunk, lane);
}

void PartitionedOver::Store(StateShard& shard, const Exchange::Piece& piece, const Batch& batch,
                            const Lane& lane) const {
  std::vector<char*> records;
  shard.Fetch(piece.keys, records);
  EncodedRows encoded;
  encoded.Encode(std::span(piece.rows.columns).first(input_type_.fields().size()), piece.rows.rows, Encoding::kExact);
  const Column& times = *piece.rows.columns.back();
  for (size_t row = 0; row < records.size(); ++row) {
    const int64_t time = times.IsNull(row) ? INT64_MIN : times.Get<int64_t>(row);
    Append({records[row], time, 0, encoded[row]});
    OnRow(shard, records[row], time);
  }
  OnRows(records, batch, lane);
}

std::vector<HeldRow> PartitionedOver::RowsOf(std::span<char* const> records) {
  std::vector<HeldRow> rows;
  for (char* record : records) {
    for (ByteReader in(Partition::In(record).rows.view()); !in.AtEnd();) {
      rows.push_back({record, in.ReadFixed<int64_t>(), in.ReadVarint(), in.ReadSized()});
    }
  }
  return rows;
}

Chunk PartitionedOver::Decode(std::span<const HeldRow> rows) const {
  std::vector<std::string_view> encoded(rows.size());
  std::ranges::transform(rows, encoded.begin(), &HeldRow::columns);
  return DecodeRows(input_type_, encoded);
}

void PartitionedOver::Replace(std::span<char* const> records, std::span<const HeldRow> rows) {
  std::vector<Buffer> old_lists;
  for (char* record : records) {
    old_lists.push_back(std::move(Partition::In(record).rows));
    Partition::In(record).held = 0;
  }
  for (const HeldRow& row : rows) Append(row);
}

}  // namespace weir
