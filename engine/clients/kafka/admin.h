#pragma once

#include "engine/clients/kafka/kafka_client.h"

namespace weir::kafka {

// Makes those of the topics, each with so many partitions, that are missing, with the brokers' own number of replicas.
// Returns once the client knows them all.
void CreateTopics(Client& client, const std::map<std::string, size_t>& topics, const Settings& config,
                  const ConnectorContext& run);

// Deletes each partition's records before its offset. Throws only if the client may not.
bool TryDeleteRecords(Client& client, const Positions& before);

}  // namespace weir::kafka
