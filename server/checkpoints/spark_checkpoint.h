#pragma once

#include <map>

#include "engine/clients/kafka/positions.h"
#include "engine/io/file_system.h"

namespace weir {

// How far one of a Spark query's sources has been read. One that has had no data has neither part.
struct SparkSource {
  std::optional<kafka::Positions> kafka;
  std::map<std::string, int64_t> files;  // When each had been modified, in milliseconds, by its URI.
};

// In Spark's order. Throws for a checkpoint with state, with an open batch, or with another kind of source.
std::vector<SparkSource> ReadSparkCheckpoint(FileSystem& files, const std::string& folder);

}  // namespace weir
