#include "cluster/parcels.h"

#include <array>
#include <thread>

#include "engine/clients/kafka/requests.h"
#include "engine/io/block_codec.h"

namespace weir::cluster {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostRecordBytes = 512 << 10;  // Half of what brokers take by default.

// A record's key is its sender, then these.
constexpr char kIsFirst = 1;
constexpr char kIsLast = 2;
constexpr size_t kKeyBytes = sizeof(uint64_t) + 1;

kafka::Settings CourierSettings(const kafka::Settings& settings) {
  return kafka::WithDefaults({{"enable.idempotence", "true"},
                              {"acks", "all"},
                              {"message.timeout.ms", "0"},
                              {"linger.ms", "0"},
                              {"compression.codec", "none"},
                              {"message.max.bytes", "1000000"},
                              {"queue.buffering.max.kbytes", "32768"}},
                             settings);
}

Error SendingError(kafka::Client& producer, std::string_view topic, rd_kafka_resp_err_t code) {
  // Once the producer has given up, its records' own errors only say that they were dropped.
  auto [fatal, cause] = producer.FatalError();
  if (fatal == 0) cause = code != 0 ? rd_kafka_err2str(code) : "the broker did not say where a record lies";
  const bool lasts = code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
                     code == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED ||
                     code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE;
  return Error({.code = "KAFKA_WRITE_FAILED",
                .place = fmt::format("topic '{}'", topic),
                .cause = cause,
                .remedy = lasts ? "let this user write records of up to 1 MB to the cluster's topics" : "",
                .transient = !lasts});
}

}  // namespace

void Receipt::ThrowIfFailed() {
  const std::lock_guard lock(mutex_);
  if (failure_) throw Error(*failure_);
}

bool Receipt::Await(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  settled_.wait_for(lock, patience, [this] { return pending_ == 0 || failure_; });
  if (failure_) throw Error(*failure_);
  return pending_ == 0;
}

Shipment Receipt::shipment() {
  const std::lock_guard lock(mutex_);
  return shipment_;
}

Courier::Courier(const kafka::Settings& settings)
    : client_(RD_KAFKA_PRODUCER, CourierSettings(settings), [this](rd_kafka_event_t* event) { OnDelivery(event); }) {}

Courier::~Courier() {
  rd_kafka_purge(client_.handle(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  rd_kafka_flush(client_.handle(), kafka::kAttemptMs);  // Each record's report lets go of its receipt.
}

void Courier::Send(const kafka::TopicPartition& to, uint64_t sender, std::string_view bytes,
                   const std::shared_ptr<Receipt>& receipt, const ConnectorContext& run) {
  Buffer packed;
  CompressBlock(BlockCodec::kZstd, bytes, packed);
  rd_kafka_topic_t* topic = client_.Topic(to.topic);
  for (size_t first = 0; first < packed.size(); first += kMostRecordBytes) {
    const size_t size = std::min(kMostRecordBytes, packed.size() - first);
    std::array<char, kKeyBytes> key{};
    *StoreUnaligned(key.data(), sender) =
        static_cast<char>((first == 0 ? kIsFirst : 0) | (first + size == packed.size() ? kIsLast : 0));
    {
      const std::lock_guard lock(receipt->mutex_);
      ++receipt->pending_;
    }
    auto held = std::make_unique<std::shared_ptr<Receipt>>(receipt);
    for (kafka::Wait wait(run); rd_kafka_produce(topic, to.partition, RD_KAFKA_MSG_F_COPY, packed.data() + first, size,
                                                 key.data(), key.size(), held.get()) != 0;) {
      const rd_kafka_resp_err_t code = rd_kafka_last_error();
      if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL) throw SendingError(client_, to.topic, code);
      std::this_thread::sleep_for(2ms);
      wait.Continue(client_.Trouble());
    }
    static_cast<void>(held.release());  // The record has taken it.
  }
}

void Courier::OnDelivery(rd_kafka_event_t* event) {
  while (const rd_kafka_message_t* message = rd_kafka_event_message_next(event)) {
    const std::unique_ptr<std::shared_ptr<Receipt>> held(static_cast<std::shared_ptr<Receipt>*>(message->_private));
    Receipt& receipt = **held;
    const std::lock_guard lock(receipt.mutex_);
    if (message->err != 0 || message->offset < 0) {
      receipt.failure_ = SendingError(client_, rd_kafka_topic_name(message->rkt), message->err);
    } else {
      const bool is_last = (static_cast<const char*>(message->key)[sizeof(uint64_t)] & kIsLast) != 0;
      receipt.shipment_.spans[message->partition].Add({message->offset, message->offset + 1, is_last ? 1U : 0U});
      receipt.shipment_.bytes += message->key_len + message->len;
    }
    if (--receipt.pending_ == 0 || receipt.failure_) receipt.settled_.notify_all();
  }
}

uint64_t ParcelJoiner::SenderOf(const kafka::Record& record) {
  return record.key.size() == kKeyBytes ? LoadUnaligned<uint64_t>(record.key.data()) : 0;
}

std::optional<Buffer> ParcelJoiner::Add(const kafka::Record& record) {
  const uint64_t sender = SenderOf(record);
  if (sender == 0) return std::nullopt;
  const bool is_first = (record.key.back() & kIsFirst) != 0;
  const bool is_last = (record.key.back() & kIsLast) != 0;
  if (!is_first && !begun_.contains(sender)) return std::nullopt;
  Buffer joined;
  if (!is_first || !is_last) {
    begun_[sender].Append(record.value);
    if (!is_last && begun_[sender].size() <= kMaxBlockBytes) return std::nullopt;
    joined = std::move(begun_.extract(sender).mapped());
  }
  Buffer bytes;
  const BlockStatus status =
      DecompressBlock(BlockCodec::kZstd, is_first ? record.value : joined.view(), kMaxBlockBytes, bytes);
  return status == BlockStatus::kOk ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace weir::cluster
