#pragma once

#include <mutex>
#include <set>

#include "engine/clients/kafka/kafka_config.h"
#include "engine/clients/kafka/kafka_library.h"
#include "engine/clients/kafka/positions.h"
#include "engine/clients/kafka/scram_login.h"
#include "engine/clients/kafka/wait.h"

namespace weir::kafka {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t>;

PartitionList ToList(const Positions& positions);
inline std::span<rd_kafka_topic_partition_t> Elements(const rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<size_t>(list.cnt)};
}

// A librdkafka handle. Thread-safe.
class Client {
 public:
  // Given a producer's delivery reports, on a thread of the library's.
  using OnDelivery = std::function<void(rd_kafka_event_t*)>;

  struct Failure {
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    std::string text;
    std::chrono::steady_clock::time_point when;
  };

  Client(rd_kafka_type_t type, Settings settings, OnDelivery on_delivery = {});
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  rd_kafka_t* handle() const { return handle_; }
  const Settings& settings() const { return settings_; }
  rd_kafka_topic_t* Topic(std::string_view name);  // It lasts as long as the client.

  // Throws within seconds if no broker lets it in. From then on, a failure is taken for an outage. It asks about one
  // topic, or about all if that is empty.
  void Connect(std::string_view topic, const ConnectorContext& run);
  Failure last_failure();
  // Why the library has given up on this client for good. The code is 0 if it has not.
  std::pair<rd_kafka_resp_err_t, std::string> FatalError();
  // For Wait: the brokers, and what went wrong with them lately.
  std::string Trouble();
  // An error at these brokers.
  [[noreturn]] void Fail(std::string_view code, std::string cause, std::string_view remedy = {},
                         bool transient = false);

  // Makes the library look at once for partitions whose queues have room again. By itself, it looks once a second.
  void WakeFetchers();

 private:
  static void OnEvent(rd_kafka_t* handle, rd_kafka_event_t* event, void* client);
  void NoteFailure(rd_kafka_resp_err_t code, std::string text);

  const Settings settings_;
  const OnDelivery on_delivery_;
  std::optional<ScramLogin> scram_;
  rd_kafka_t* handle_ = nullptr;
  std::mutex topics_mutex_;
  std::map<std::string, rd_kafka_topic_t*, std::less<>> topics_;
  std::mutex failure_mutex_;  // Taken under the library's locks, so never held around its calls.
  Failure last_failure_;
};

}  // namespace weir::kafka
