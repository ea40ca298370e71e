#pragma once

#include "engine/clients/kafka/kafka_client.h"

namespace weir::kafka {

// A member of a consumer group, which uses the partitions of an empty topic as tokens: the coordinator shares them out
// among the live members, moving as few as it can. One thread at a time.
class GroupMember {
 public:
  GroupMember(const Settings& settings, const std::string& group, int64_t session_micros);
  GroupMember(const GroupMember&) = delete;
  GroupMember& operator=(const GroupMember&) = delete;
  ~GroupMember();  // Leaves the group, if the coordinator answers soon.

  void Join(const std::string& topic, const ConnectorContext& run);
  // Those that it has now, which are none once its session has lapsed. To be asked several times a second.
  std::set<size_t> Partitions();

 private:
  void ThrowIfRefused(const rd_kafka_message_t& message);

  std::shared_ptr<Client> client_;
};

}  // namespace weir::kafka
