#include "cluster/post.h"

#include "engine/clients/kafka/admin.h"
#include "engine/clients/kafka/requests.h"

namespace weir::cluster {
namespace {

kafka::Settings OwnSettings(kafka::Settings settings) {
  for (const char* name : {"group.id", "group.instance.id", "transactional.id"}) settings.erase(name);
  return kafka::WithDefaults({{"allow.auto.create.topics", "false"}, {"isolation.level", "read_uncommitted"}},
                             settings);
}

}  // namespace

Post::Post(kafka::Settings settings, std::string prefix, const std::vector<Edge>& edges, size_t tasks,
           const ConnectorContext& run)
    : settings_(OwnSettings(std::move(settings))),
      prefix_(std::move(prefix)),
      edges_(edges),
      tasks_(tasks),
      asker_(RD_KAFKA_CONSUMER, settings_),
      rows_(settings_),
      // Requests that follow one that a starting broker refuses come out of order, and librdkafka may then give up.
      messages_(kafka::WithDefaults({{"max.in.flight.requests.per.connection", "1"}}, settings_)) {
  std::map<std::string, size_t> topics{{tasks_topic(), tasks}, {to_leader().topic, 2}};
  std::set<std::string> edge_topics;
  for (size_t edge = 0; edge < edges.size(); ++edge) {
    topics[*edge_topics.insert(EdgePartition(edge, 0).topic).first] = PartitionsOf(edge);
  }
  asker_.Connect(tasks_topic(), run);
  // A broker frees only whole segments.
  kafka::CreateTopics(asker_, topics, {{"cleanup.policy", "delete"}, {"segment.bytes", "67108864"}}, run);
  // By itself the library would take a second to learn of them.
  kafka::ListPartitions(rows_.client(), edge_topics, run);
  kafka::ListPartitions(messages_.client(), {to_leader().topic}, run);
}

kafka::TopicPartition Post::EdgePartition(size_t edge, size_t partition) const {
  return {fmt::format("{}{}-{}", prefix_, edges_[edge].gathers ? "gathered" : "keyed", edge),
          static_cast<int32_t>(partition)};
}

void Post::Tell(const ToWorkers& message, const ConnectorContext& run) {
  messages_.Send(to_workers(), RandomId(), Encode(message).view(), told_, run);
}

void Post::Tell(const ToLeader& message, const ConnectorContext& run) {
  messages_.Send(to_leader(), RandomId(), Encode(message).view(), told_, run);
}

Listener::Listener(Post& post, const kafka::TopicPartition& partition, std::function<void()> on_arrival,
                   ConnectorContext run)
    : post_(post),
      run_(std::move(run)),
      client_(RD_KAFKA_CONSUMER,
              kafka::CursorSettings(
                  kafka::WithDefaults({{"fetch.wait.max.ms", "250"}, {"fetch.min.bytes", "1"}}, post.settings()), 1)),
      cursor_(client_, partition, /*with_headers=*/false, std::move(on_arrival)) {
  kafka::ListPartitions(client_, {partition.topic}, run_);
  SkipToEnd();
}

void Listener::SkipToEnd() {
  const kafka::TopicPartition& partition = cursor_.partition();
  const kafka::Positions ends = kafka::ListOffsets(post_.asker(), {{partition, kafka::kLatest}}, run_);
  if (ends.empty()) {
    client_.Fail("KAFKA_TOPIC_NOT_FOUND", fmt::format("the topic '{}' has been deleted", partition.topic), {},
                 /*transient=*/true);
  }
  cursor_.Restart(ends.at(partition));
}

std::vector<Buffer> Listener::TakeParcels() {
  cursor_.TopUp();
  std::vector<Buffer> parcels;
  for (kafka::RecordRun run; !(run = cursor_.Peek(INT64_MAX)).records.empty();) {
    for (const kafka::Record& record : run.records) {
      if (std::optional<Buffer> parcel = joiner_.Add(record)) parcels.push_back(std::move(*parcel));
    }
    cursor_.MoveTo(run.records.back().offset + 1);
  }
  if (cursor_.out_of_range()) SkipToEnd();
  return parcels;
}

}  // namespace weir::cluster
