#pragma once

#include "server/query_file/query_file.h"

namespace weir {

struct AssemblyServices {
  QueryServices query;
  std::FILE* console = stdout;
  MemoryTables* memory_tables = nullptr;
  std::function<std::shared_ptr<FileSystem>(std::shared_ptr<FileSystem>)> wrap_files;  // May be empty.
};

struct AssembledQuery {
  QueryDefinition definition;
  std::vector<std::string> notes;  // For the user.

  // Of the rows that the sink gets.
  Type result_type() const {
    return (definition.for_each_batch ? definition.for_each_batch->plan : definition.plan)->row_type();
  }
};

// Plans one of a file's outputs, and makes its sources and sinks. It may read files to infer schemas, but writes none.
AssembledQuery AssembleQuery(const QueryFile& file, const OutputSpec& output, const AssemblyServices& services);
// The same, with no regard to any cluster.
AssembledQuery AssembleAlone(const QueryFile& file, const OutputSpec& output, const AssemblyServices& services);

}  // namespace weir
