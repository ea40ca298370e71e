#pragma once

#include "cluster/cut.h"
#include "cluster/parcels.h"

namespace weir::cluster {

// A cluster's topics, and one worker's ways to write to them. Thread-safe.
class Post {
 public:
  // Creates the topics that are missing. `settings` are a source's.
  Post(kafka::Settings settings, std::string prefix, const std::vector<Edge>& edges, size_t tasks,
       const ConnectorContext& run);

  // Its partitions hold nothing, and stand for the tasks.
  std::string tasks_topic() const { return prefix_ + "tasks"; }
  kafka::TopicPartition to_workers() const { return {prefix_ + "control", 0}; }
  kafka::TopicPartition to_leader() const { return {prefix_ + "control", 1}; }
  kafka::TopicPartition EdgePartition(size_t edge, size_t partition) const;
  size_t PartitionsOf(size_t edge) const { return edges_[edge].gathers ? 1 : tasks_; }
  const Type& TypeOf(size_t edge) const { return edges_[edge].type; }

  const kafka::Settings& settings() const { return settings_; }
  kafka::Client& asker() { return asker_; }  // For questions, which would queue behind an idle fetch.
  Courier& rows() { return rows_; }

  // These do not wait for the brokers.
  void Tell(const ToWorkers& message, const ConnectorContext& run);
  void Tell(const ToLeader& message, const ConnectorContext& run);
  Receipt& told() { return *told_; }

 private:
  const kafka::Settings settings_;
  const std::string prefix_;
  const std::vector<Edge> edges_;
  const size_t tasks_;
  kafka::Client asker_;
  Courier rows_;
  Courier messages_;  // Apart, so that they never queue behind rows.
  const std::shared_ptr<Receipt> told_ = std::make_shared<Receipt>();
};

// Hears the messages of one partition from now on. One that falls far behind misses some.
class Listener {
 public:
  // `on_arrival` is called from the library's threads, and must be quick.
  Listener(Post& post, const kafka::TopicPartition& partition, std::function<void()> on_arrival, ConnectorContext run);

  // Those that have arrived.
  template <class Message>
  std::vector<Message> Take() {
    std::vector<Message> messages;
    for (const Buffer& parcel : TakeParcels()) {
      if (std::optional<Message> message = Decode<Message>(parcel.view())) messages.push_back(std::move(*message));
    }
    return messages;
  }

 private:
  std::vector<Buffer> TakeParcels();
  void SkipToEnd();

  Post& post_;
  ConnectorContext run_;
  kafka::Client client_;
  kafka::Cursor cursor_;
  ParcelJoiner joiner_;
};

}  // namespace weir::cluster
