#pragma once

#include "server/assembly/assemble.h"

namespace weir {

// Makes the checkpoint of one of a file's outputs, at the place where a Spark job's ends. `moved_from`, unless empty,
// is the folder in which Spark saw the files of the query's one file source. Returns text for people.
std::string ImportSparkCheckpoint(const std::string& spark_folder, const std::string& moved_from, const QueryFile& file,
                                  const OutputSpec& output, const AssemblyServices& services);

}  // namespace weir
