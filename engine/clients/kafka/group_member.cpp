#include "engine/clients/kafka/group_member.h"

#include <future>
#include <thread>

#include "engine/clients/kafka/requests.h"
#include "engine/core/clock.h"

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

Settings MemberSettings(const Settings& settings, const std::string& group, int64_t session_micros) {
  constexpr int64_t kLeastPollIntervalMs = 300'000;
  const int64_t session_ms = session_micros / kMicrosPerMilli;
  return WithDefaults({{"group.id", group},
                       {"partition.assignment.strategy", "cooperative-sticky"},
                       {"session.timeout.ms", std::to_string(session_ms)},
                       {"max.poll.interval.ms", std::to_string(std::max(session_ms, kLeastPollIntervalMs))},
                       // A member learns of a rebalance from the answer to its heartbeat.
                       {"heartbeat.interval.ms", "300"},
                       {"enable.auto.commit", "false"},
                       {"enable.partition.eof", "false"},
                       {"auto.offset.reset", "latest"},
                       {"fetch.wait.max.ms", "500"}},
                      settings);
}

}  // namespace

GroupMember::GroupMember(const Settings& settings, const std::string& group, int64_t session_micros)
    : client_(std::make_shared<Client>(RD_KAFKA_CONSUMER, MemberSettings(settings, group, session_micros))) {
  // The library takes a member that does not poll this queue itself for stuck.
  const Owned<rd_kafka_queue_t> queue(rd_kafka_queue_get_consumer(client_->handle()), rd_kafka_queue_destroy);
  rd_kafka_queue_forward(queue.get(), nullptr);
}

// Closing waits for the coordinator, so it has a thread, which is left behind in an outage.
GroupMember::~GroupMember() {
  std::packaged_task<void(std::shared_ptr<Client>)> close([](std::shared_ptr<Client> client) {
    rd_kafka_consumer_close(client->handle());
    client.reset();
  });
  const std::future<void> closed = close.get_future();
  std::thread thread(std::move(close), std::move(client_));
  closed.wait_for(1s) == std::future_status::ready ? thread.join() : thread.detach();
}

void GroupMember::Join(const std::string& topic, const ConnectorContext& run) {
  ListPartitions(*client_, {topic}, run);
  const rd_kafka_resp_err_t code =
      rd_kafka_subscribe(client_->handle(), ToList({{{topic, RD_KAFKA_PARTITION_UA}, RD_KAFKA_OFFSET_INVALID}}).get());
  Require(code == 0, "a consumer subscribes to one topic");
}

std::set<size_t> GroupMember::Partitions() {
  while (rd_kafka_message_t* message = rd_kafka_consumer_poll(client_->handle(), 0)) {
    ThrowIfRefused(*Owned<rd_kafka_message_t>(message, rd_kafka_message_destroy));
  }
  rd_kafka_topic_partition_list_t* assigned = nullptr;
  Require(rd_kafka_assignment(client_->handle(), &assigned) == 0, "a member knows its assignment");
  const PartitionList owned(assigned, rd_kafka_topic_partition_list_destroy);
  std::set<size_t> partitions;
  for (const rd_kafka_topic_partition_t& each : Elements(*assigned)) partitions.insert(each.partition);
  return partitions;
}

// The library tries again after any error, but these would only come again.
void GroupMember::ThrowIfRefused(const rd_kafka_message_t& message) {
  const std::string group = fmt::format("the group '{}'", client_->settings().at("group.id"));
  RequireAccess(*client_, message.err, group);
  const auto refuse = [&](std::string_view remedy, bool transient) {
    client_->Fail("KAFKA_GROUP_REFUSED", fmt::format("cannot be in {}: {}", group, rd_kafka_err2str(message.err)),
                  remedy, transient);
  };
  switch (message.err) {
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
      return refuse("keep `session_timeout` within the brokers' `group.min.session.timeout.ms` and its `max`", false);
    case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
    case RD_KAFKA_RESP_ERR_GROUP_MAX_SIZE_REACHED:
      return refuse("give the query a `group` of its own", false);
    case RD_KAFKA_RESP_ERR__FATAL:
      return refuse({}, true);
    default:
      return;
  }
}

}  // namespace weir::kafka
