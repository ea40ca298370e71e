#include "engine/clients/kafka/admin.h"

#include <algorithm>

#include "engine/clients/kafka/requests.h"

namespace weir::kafka {
namespace {

// `send` makes the request. Gives null if it fails as a whole.
template <class Send>
Owned<rd_kafka_event_t> Request(Client& client, Send send) {
  const Owned<rd_kafka_AdminOptions_t> options(rd_kafka_AdminOptions_new(client.handle(), RD_KAFKA_ADMIN_OP_ANY),
                                               rd_kafka_AdminOptions_destroy);
  rd_kafka_AdminOptions_set_request_timeout(options.get(), kAttemptMs, nullptr, 0);
  rd_kafka_AdminOptions_set_operation_timeout(options.get(), kAttemptMs, nullptr, 0);
  const Owned<rd_kafka_queue_t> replies(rd_kafka_queue_new(client.handle()), rd_kafka_queue_destroy);
  send(options.get(), replies.get());
  Owned<rd_kafka_event_t> reply(rd_kafka_queue_poll(replies.get(), 3 * kAttemptMs), rd_kafka_event_destroy);
  if (reply && rd_kafka_event_error(reply.get()) != 0) reply.reset();
  return reply;
}

bool IsRefusal(rd_kafka_resp_err_t code) {
  switch (code) {
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_INVALID_CONFIG:
    case RD_KAFKA_RESP_ERR_INVALID_PARTITIONS:
    case RD_KAFKA_RESP_ERR_INVALID_REPLICATION_FACTOR:
      return true;
    default:
      return false;
  }
}

void TryCreateTopic(Client& client, const std::string& name, size_t partitions, const Settings& config) {
  constexpr int kBrokersDefault = -1;
  const Owned<rd_kafka_NewTopic_t> owned(
      rd_kafka_NewTopic_new(name.c_str(), static_cast<int>(partitions), kBrokersDefault, nullptr, 0),
      rd_kafka_NewTopic_destroy);
  rd_kafka_NewTopic_t* topic = owned.get();
  for (const auto& [key, value] : config) rd_kafka_NewTopic_set_config(topic, key.c_str(), value.c_str());
  const Owned<rd_kafka_event_t> reply = Request(client, [&](auto* options, auto* replies) {
    rd_kafka_CreateTopics(client.handle(), &topic, 1, options, replies);
  });
  if (!reply) return;
  size_t count = 0;
  const rd_kafka_topic_result_t** results =
      rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(reply.get()), &count);
  if (count == 0 || !IsRefusal(rd_kafka_topic_result_error(*results))) return;
  const char* why = rd_kafka_topic_result_error_string(*results);
  client.Fail("KAFKA_TOPIC_NOT_CREATED",
              fmt::format("cannot create the topic '{}': {}", name,
                          why != nullptr ? why : rd_kafka_err2str(rd_kafka_topic_result_error(*results))),
              fmt::format("let this user create it, or create it with {} partitions", partitions));
}

}  // namespace

void CreateTopics(Client& client, const std::map<std::string, size_t>& topics, const Settings& config,
                  const ConnectorContext& run) {
  for (const auto& [name, partitions] : topics) {
    const TopicPartition last{name, static_cast<int32_t>(partitions) - 1};
    for (Wait wait(run);; wait.Retry(client.Trouble())) {
      const std::optional<Positions> found = TryListPartitions(client, {name});
      if (found && found->contains(last)) break;
      if (!found) continue;
      if (found->empty()) {
        TryCreateTopic(client, name, partitions, config);
      } else {
        client.Fail("KAFKA_TOPIC_NOT_CREATED",
                    fmt::format("the topic '{}' has {} partitions, but needs {}", name, found->size(), partitions),
                    "delete it, or add partitions");
      }
    }
  }
}

bool TryDeleteRecords(Client& client, const Positions& before) {
  const Owned<rd_kafka_DeleteRecords_t> owned(rd_kafka_DeleteRecords_new(ToList(before).get()),
                                              rd_kafka_DeleteRecords_destroy);
  rd_kafka_DeleteRecords_t* deletion = owned.get();
  const Owned<rd_kafka_event_t> reply = Request(client, [&](auto* options, auto* replies) {
    rd_kafka_DeleteRecords(client.handle(), &deletion, 1, options, replies);
  });
  if (!reply) return false;
  const rd_kafka_topic_partition_list_t* results =
      rd_kafka_DeleteRecords_result_offsets(rd_kafka_event_DeleteRecords_result(reply.get()));
  return std::ranges::all_of(Elements(*results), [&](const rd_kafka_topic_partition_t& result) {
    RequireAccess(client, result.err, fmt::format("deletion in the topic '{}'", result.topic));
    return result.err == 0 || result.err == RD_KAFKA_RESP_ERR_OFFSET_OUT_OF_RANGE;
  });
}

}  // namespace weir::kafka
