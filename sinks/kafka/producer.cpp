#include "sinks/kafka/producer.h"

#include <future>
#include <thread>

#include "engine/clients/kafka/requests.h"
#include "engine/core/text.h"

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

constexpr int kTurnMs = 100;

// The library tells null from empty by the pointer.
std::string_view BytesAt(const Column* column, size_t row) {
  if (column == nullptr || column->IsNull(row)) return {};
  const auto bytes = column->Get<std::string_view>(row);
  return bytes.empty() ? "" : bytes;
}

Owned<rd_kafka_headers_t> HeadersAt(const Column& lists, size_t row) {
  const auto list = lists.Get<ListEntry>(row);
  Owned<rd_kafka_headers_t> headers(rd_kafka_headers_new(list.length), rd_kafka_headers_destroy);
  const Column& pairs = lists.child(0);
  for (size_t i = list.offset; i < list.end(); ++i) {
    if (pairs.IsNull(i) || pairs.child(0).IsNull(i)) Fail("KAFKA_INVALID_RECORD", "a header has a null key");
    const std::string_view name = BytesAt(&pairs.child(0), i);
    const std::string_view value = BytesAt(&pairs.child(1), i);
    rd_kafka_header_add(headers.get(), name.data(), std::ssize(name), value.data(), std::ssize(value));
  }
  return headers;
}

rd_kafka_resp_err_t Produce(rd_kafka_t* handle, rd_kafka_topic_t* topic, const OutgoingRecords& records, size_t row) {
  const std::string_view key = BytesAt(records.key.get(), row);
  const std::string_view value = BytesAt(records.value.get(), row);
  int32_t partition = RD_KAFKA_PARTITION_UA;
  if (records.partition && !records.partition->IsNull(row)) {
    partition = records.partition->Get<int32_t>(row);
    if (partition < 0) Fail("KAFKA_INVALID_RECORD", fmt::format("a row's `partition` is {}", partition));
  }
  void* payload = const_cast<char*>(value.data());
  if (!records.headers || records.headers->IsNull(row)) {
    const int result =
        rd_kafka_produce(topic, partition, RD_KAFKA_MSG_F_COPY, payload, value.size(), key.data(), key.size(), nullptr);
    return result == 0 ? RD_KAFKA_RESP_ERR_NO_ERROR : rd_kafka_last_error();
  }
  Owned<rd_kafka_headers_t> headers = HeadersAt(*records.headers, row);
  const rd_kafka_resp_err_t code =
      rd_kafka_producev(handle, RD_KAFKA_VTYPE_RKT, topic, RD_KAFKA_VTYPE_PARTITION, partition, RD_KAFKA_VTYPE_MSGFLAGS,
                        RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_VALUE, payload, value.size(), RD_KAFKA_VTYPE_KEY,
                        key.data(), key.size(), RD_KAFKA_VTYPE_HEADERS, headers.get(), RD_KAFKA_VTYPE_END);
  if (code == 0) static_cast<void>(headers.release());  // The message has taken them.
  return code;
}

bool IsFence(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR__FENCED || code == RD_KAFKA_RESP_ERR_PRODUCER_FENCED ||
         code == RD_KAFKA_RESP_ERR_INVALID_PRODUCER_EPOCH;
}

// What to do about an error that would only come again. Empty for the others.
std::string_view RemedyFor(rd_kafka_resp_err_t code) {
  switch (code) {
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE:
      return "a record must fit `kafka.max.request.size`, and a record or `kafka.batch.size` the topic's "
             "`max.message.bytes`";
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
      return "let this user write and read the topic, and use the transactional ids and groups that start with "
             "`weir-`; or set `delivery: at_least_once`";
    case RD_KAFKA_RESP_ERR_INVALID_RECORD:
    case RD_KAFKA_RESP_ERR_INVALID_MSG:
      return "a compacted topic needs a key in every record";
    case RD_KAFKA_RESP_ERR_INVALID_TRANSACTION_TIMEOUT:
      return "set `kafka.transaction.timeout.ms` to at most the brokers' `transaction.max.timeout.ms`";
    case RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE:
    case RD_KAFKA_RESP_ERR_UNSUPPORTED_VERSION:
      return "set `delivery: at_least_once` for brokers without transactions";
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
      return "create it, or correct the column `partition`";
    default:
      return {};
  }
}

}  // namespace

Producer::Producer(Settings settings, ConnectorContext run)
    : run_(std::move(run)),
      transactional_(settings.contains("transactional.id")),
      client_(RD_KAFKA_PRODUCER, std::move(settings), [this](rd_kafka_event_t* event) { OnDelivery(event); }) {}

Producer::~Producer() { rd_kafka_purge(client_.handle(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT); }

void Producer::Connect(const std::string& topic) {
  client_.Connect(topic, run_);
  if (!topic.empty()) FindTopic(topic, /*afresh=*/false);
}

rd_kafka_topic_t* Producer::FindTopic(std::string_view name, bool afresh) {
  const std::lock_guard lock(topics_mutex_);
  if (const auto known = topics_.find(name); known != topics_.end() && !afresh) return known->second;
  if (!IsTopicName(name))
    Fail("KAFKA_INVALID_RECORD", fmt::format("a row's `topic` is {}, which no topic can be named", Quoted(name)));
  const std::string topic(name);
  if (ListPartitions(client_, {topic}, run_).empty()) FailMissingTopic(client_, topic);
  return topics_[topic] = client_.Topic(name);
}

void Producer::TakeOver() {
  constexpr int kPatienceMs = 30'000;
  Await([](rd_kafka_t* handle) { return rd_kafka_init_transactions(handle, kPatienceMs); }, /*repeat=*/false);
}

void Producer::Begin() {
  {
    const std::lock_guard lock(mutex_);
    first_failure_ = {};
    witness_.clear();
  }
  begun_at_ = std::chrono::steady_clock::now();
  if (!transactional_) return;
  const Owned<rd_kafka_error_t> error(rd_kafka_begin_transaction(client_.handle()), rd_kafka_error_destroy);
  if (error) Throw({rd_kafka_error_code(error.get()), rd_kafka_error_string(error.get())});
}

void Producer::Send(const OutgoingRecords& records) {
  ThrowIfFailed();
  std::string_view name;
  rd_kafka_topic_t* topic = nullptr;
  for (size_t row = 0; row < records.rows; ++row) {
    if (topic == nullptr || !records.topic->is_constant()) {
      if (records.topic->IsNull(row)) {
        Fail("KAFKA_NULL_TOPIC_IN_DATA", "a row's `topic` is null", "give every row one, or set the option `topic`");
      }
      const auto next = records.topic->Get<std::string_view>(row);
      if (topic == nullptr || !SameBytes(next, name)) topic = FindTopic(name = next, /*afresh=*/false);
    }
    if (const rd_kafka_resp_err_t code = Produce(client_.handle(), topic, records, row))
      Resend(records, row, topic, code);
  }
}

void Producer::Resend(const OutgoingRecords& records, size_t row, rd_kafka_topic_t* topic, rd_kafka_resp_err_t code) {
  if (code == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION) {  // It may be a new one.
    FindTopic(rd_kafka_topic_name(topic), /*afresh=*/true);
    code = Produce(client_.handle(), topic, records, row);
  }
  for (Wait wait(run_); code == RD_KAFKA_RESP_ERR__QUEUE_FULL; wait.Continue(client_.Trouble())) {
    std::this_thread::sleep_for(2ms);
    code = Produce(client_.handle(), topic, records, row);
  }
  if (code == 0) return;
  ThrowIfFailed();
  const bool has_partition = records.partition && !records.partition->IsNull(row);
  Throw({code, fmt::format("a record of {} bytes for the topic '{}'{}: {}", BytesAt(records.value.get(), row).size(),
                           rd_kafka_topic_name(topic),
                           has_partition ? fmt::format(", partition {}", records.partition->Get<int32_t>(row)) : "",
                           rd_kafka_err2str(code))});
}

// One event has the records of one request, which share their fate.
void Producer::OnDelivery(rd_kafka_event_t* event) {
  const rd_kafka_message_t* last = nullptr;
  while (const rd_kafka_message_t* message = rd_kafka_event_message_next(event)) last = message;
  if (last == nullptr) return;
  const TopicPartition partition{rd_kafka_topic_name(last->rkt), last->partition};
  const std::lock_guard lock(mutex_);
  if (last->err != 0) {
    if (first_failure_.code == 0)
      first_failure_ = {last->err, fmt::format("{}: {}", partition.Place(), rd_kafka_err2str(last->err))};
  } else if (last->offset >= 0 || witness_.empty()) {  // The answer to a repeated request may have no offset.
    witness_ = {{partition, Landmark::Of({.offset = std::max<int64_t>(last->offset, 0),
                                          .timestamp = rd_kafka_message_timestamp(last, nullptr),
                                          .key = {static_cast<const char*>(last->key), last->key_len},
                                          .value = {static_cast<const char*>(last->payload), last->len}})}};
  }
}

Landmarks Producer::Flush() {
  for (Wait wait(run_); rd_kafka_flush(client_.handle(), kTurnMs) != 0; wait.Continue(client_.Trouble()))
    ThrowIfFailed();
  ThrowIfFailed();
  const std::lock_guard lock(mutex_);
  return witness_;
}

void Producer::AddNote(const std::string& group, const TopicPartition& partition, int64_t offset,
                       const std::string& text) {
  Await([=](rd_kafka_t* handle) {
    const PartitionList list = ToList({{partition, offset}});
    list->elems->metadata = strdup(text.c_str());  // The list frees it.
    list->elems->metadata_size = text.size();
    const Owned<rd_kafka_consumer_group_metadata_t> member(rd_kafka_consumer_group_metadata_new(group.c_str()),
                                                           rd_kafka_consumer_group_metadata_destroy);
    return rd_kafka_send_offsets_to_transaction(handle, list.get(), member.get(), -1);
  });
}

void Producer::Commit() {
  Await([](rd_kafka_t* handle) { return rd_kafka_commit_transaction(handle, -1); });
}

void Producer::Abort() noexcept {
  constexpr int kPatienceMs = 2000;  // After that it is left to the next TakeOver, or to the brokers' timeout.
  if (!transactional_) return;
  const Owned<rd_kafka_error_t> ignored(rd_kafka_abort_transaction(client_.handle(), kPatienceMs),
                                        rd_kafka_error_destroy);
}

// These calls are safe only if they are left to finish, so each has a thread, which a query that stops leaves behind.
void Producer::Await(const std::function<rd_kafka_error_t*(rd_kafka_t*)>& call, bool repeat) {
  for (Wait wait(run_);; wait.Retry(client_.Trouble())) {
    std::packaged_task<Owned<rd_kafka_error_t>()> task(
        [handle = client_.handle(), call] { return Owned<rd_kafka_error_t>(call(handle), rd_kafka_error_destroy); });
    std::future<Owned<rd_kafka_error_t>> outcome = task.get_future();
    std::thread thread([self = shared_from_this(), task = std::move(task)]() mutable { task(); });
    try {
      while (outcome.wait_for(std::chrono::milliseconds(kTurnMs)) != std::future_status::ready)
        wait.Continue(client_.Trouble());
    } catch (...) {
      thread.detach();
      throw;
    }
    thread.join();
    const Owned<rd_kafka_error_t> error = outcome.get();
    if (!error) return;
    if (!repeat || rd_kafka_error_is_retriable(error.get()) == 0)
      Throw({rd_kafka_error_code(error.get()), rd_kafka_error_string(error.get())});
  }
}

void Producer::ThrowIfFailed() {
  std::unique_lock lock(mutex_);
  const Failure failure = first_failure_;
  lock.unlock();
  if (failure.code != 0) Throw(failure);
}

void Producer::Throw(Failure failure) {
  const std::lock_guard lock(topics_mutex_);
  if (const auto [code, text] = client_.FatalError(); code != 0) {
    failure = {code, text};
  } else if (transactional_ &&
             (failure.code == RD_KAFKA_RESP_ERR__PURGE_QUEUE || failure.code == RD_KAFKA_RESP_ERR__STATE)) {
    // These only follow from what spoiled the transaction, which any call about it gives.
    const Owned<rd_kafka_error_t> cause(rd_kafka_begin_transaction(client_.handle()), rd_kafka_error_destroy);
    if (cause) failure = {rd_kafka_error_code(cause.get()), rd_kafka_error_string(cause.get())};
  }

  const bool is_overdue = transactional_ && begun_at_.time_since_epoch().count() != 0 &&
                          std::chrono::steady_clock::now() - begun_at_ >=
                              std::chrono::milliseconds(std::stoll(client_.settings().at("transaction.timeout.ms")));
  if (is_overdue) {
    client_.Fail("KAFKA_TRANSACTION_TIMED_OUT", "a batch outlasted `kafka.transaction.timeout.ms`: " + failure.text,
                 "unless there was an outage, make batches smaller, as with `maxOffsetsPerTrigger`",
                 /*transient=*/true);
  }
  if (IsFence(failure.code)) {
    client_.Fail("KAFKA_PRODUCER_FENCED", "another process has taken over this query's output: " + failure.text,
                 "run one process for each checkpoint; this one has written nothing twice");
  }
  const std::string_view remedy = RemedyFor(failure.code);
  client_.Fail("KAFKA_WRITE_FAILED", failure.text,
               remedy.empty()
                   ? "check the brokers, and that they have as many nodes as `transaction.state.log.replication.factor`"
                   : remedy,
               /*transient=*/remedy.empty());
}

}  // namespace weir::kafka
