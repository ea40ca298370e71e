#include "cluster/exchange.h"

#include "cluster/key_ranges.h"
#include "engine/clients/kafka/requests.h"

namespace weir::cluster {
namespace {

using namespace std::chrono_literals;

constexpr size_t kParcelRows = 4 * kChunkRows;
constexpr size_t kParcelBytes = 256 << 10;

}  // namespace

Outbox::Outbox(Post& post, size_t edge, const ConnectorContext& run) : post_(post), edge_(edge), run_(run) {
  for (size_t i = 0; i < post.PartitionsOf(edge); ++i) destinations_.emplace_back(post.TypeOf(edge));
}

void Outbox::Add(const Chunk& rows) { Pack(0, rows, AllRows(rows.rows)); }

void Outbox::Add(const Chunk& rows, std::span<const Key> keys) {
  // A counting sort: `next` starts as each partition's first position, and ends as the one after its last.
  const size_t partitions = destinations_.size();
  std::vector<RowIndex> next(partitions);
  for (const Key& key : keys) ++next[TaskOfKeyGroup(key.group(), partitions)];
  RowIndex total = 0;
  for (RowIndex& position : next) total += std::exchange(position, total);
  Selection order(keys.size());
  for (RowIndex row = 0; row < keys.size(); ++row) order[next[TaskOfKeyGroup(keys[row].group(), partitions)]++] = row;
  for (size_t partition = 0, first = 0; partition < partitions; first = next[partition++]) {
    if (next[partition] > first) Pack(partition, rows, std::span(order).subspan(first, next[partition] - first));
  }
}

void Outbox::Pack(size_t partition, const Chunk& chunk, std::span<const RowIndex> rows) {
  auto& [mutex, packer] = destinations_[partition];
  const std::lock_guard lock(mutex);
  packer.Add(chunk, rows);
  if (packer.rows() >= kParcelRows || packer.bytes() >= kParcelBytes) Send(partition);
}

void Outbox::Send(size_t partition) {
  receipt_->ThrowIfFailed();
  post_.rows().Send(post_.EdgePartition(edge_, partition), sender_, destinations_[partition].packer.Take().view(),
                    receipt_, run_);
}

void Outbox::Flush() {
  for (size_t partition = 0; partition < destinations_.size(); ++partition) {
    if (destinations_[partition].packer.rows() > 0) Send(partition);
  }
}

Shipment Outbox::Finish() {
  Flush();
  for (kafka::Wait wait(run_); !receipt_->Await(100ms);) wait.Continue(post_.rows().client().Trouble());
  Shipment shipment = receipt_->shipment();
  if (!shipment.spans.empty()) shipment.senders = {sender_};
  return shipment;
}

Inbox::Inbox(Post& post, kafka::Client& reader, size_t edge, size_t partition, const ConnectorContext& run)
    : post_(post),
      reader_(reader),
      edge_(edge),
      run_(run),
      cursor_(reader, post.EdgePartition(edge, partition), /*with_headers=*/false) {}

std::unique_ptr<kafka::Client> Inbox::MakeReader(const Post& post) {
  return std::make_unique<kafka::Client>(
      RD_KAFKA_CONSUMER, kafka::CursorSettings(kafka::WithDefaults({{"fetch.min.bytes", "1"}}, post.settings()), 1));
}

void Inbox::Expect(const Shipments& shipments) {
  left_ = {};
  const kafka::TopicPartition& partition = cursor_.partition();
  const auto shipment = shipments.find(edge_);
  if (shipment == shipments.end() || !shipment->second.spans.contains(partition.partition)) return;
  left_ = shipment->second.spans.at(partition.partition);
  senders_ = {shipment->second.senders.begin(), shipment->second.senders.end()};
  if (cursor_.position() < 0) kafka::ListPartitions(reader_, {partition.topic}, run_);
  if (cursor_.position() != left_.first || cursor_.out_of_range()) cursor_.Restart(left_.first);
}

std::optional<Chunk> Inbox::Next() {
  while (left_.parcels > 0) {
    const kafka::RecordRun run = NextRecords();
    const kafka::Record& record = run.records.front();
    cursor_.MoveTo(record.offset + 1);
    if (!senders_.contains(ParcelJoiner::SenderOf(record))) continue;
    if (std::optional<Buffer> parcel = joiner_.Add(record)) {
      --left_.parcels;
      return Unpack(post_.TypeOf(edge_), std::move(*parcel));
    }
  }
  return std::nullopt;
}

kafka::RecordRun Inbox::NextRecords() {
  constexpr int kPatienceMs = 200;
  constexpr int kTurnsToDoubt = 10;
  kafka::Wait wait(run_);
  for (int turn = 1;; ++turn) {
    kafka::RecordRun run = cursor_.Peek(left_.end);
    if (!run.records.empty()) return run;
    if (cursor_.frontier() >= left_.end || cursor_.out_of_range()) FailLost();
    if (turn > 1) wait.Continue(reader_.Trouble());
    if (turn % kTurnsToDoubt == 0) {
      const kafka::Positions ends = kafka::ListOffsets(post_.asker(), {{cursor_.partition(), kafka::kLatest}}, run_);
      if (ends.empty() || ends.begin()->second < left_.end) FailLost();
    }
    cursor_.Receive(kPatienceMs);
  }
}

void Inbox::FailLost() const {
  throw Error({.code = std::string(kRowsLost),
               .place = cursor_.partition().Place(),
               .cause = fmt::format("Kafka no longer has the rows that were sent to offsets {} to {}, so their batch "
                                    "runs again from its start",
                                    left_.first, left_.end - 1),
               .transient = true});
}

void Inbox::PushAll(Batch& batch, Consumer& out) {
  constexpr size_t kChunksPerWave = 16;
  while (left_.parcels > 0) {
    batch.RunTasks(1, out, [&](size_t /*index*/, Lane& lane) {
      for (size_t i = 0; i < kChunksPerWave && left_.parcels > 0; ++i) {
        const Chunk chunk = *Next();
        out.Push(chunk, lane);
        lane.rows_before += chunk.rows;
      }
    });
  }
}

}  // namespace weir::cluster
