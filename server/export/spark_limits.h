#pragma once

#include <set>

#include "server/assembly/assemble.h"

// What Spark cannot do of a query file, and what it does differently. docs/spark-export.md lists both.
namespace weir {

struct SparkFit {
  struct Output {
    bool streaming = false;
    Type result;  // Of the rows that the sink gets.
  };

  std::vector<Output> outputs;
  // For each Kafka input with a `value`: those of Kafka's own columns that SQL needs, by weir's names.
  std::map<std::string, std::set<std::string>> kafka_columns;
  std::set<std::string> differences;  // Sentences, with no text of the user's.
  std::set<std::string> packages;
};

// Plans the query. Throws UNSUPPORTED_IN_SPARK, with every part that Spark cannot run.
SparkFit FitToSpark(const QueryFile& file, const YamlNode& root, const AssemblyServices& services);

// Whether it only tunes weir, and is left out of the program.
bool IsWeirsOption(std::string_view name);
// nullptr if `map` lacks the key.
const YamlNode* FindKey(const YamlNode& map, std::string_view key);

}  // namespace weir
