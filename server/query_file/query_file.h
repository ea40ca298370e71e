#pragma once

#include "engine/sql/sql.h"
#include "engine/stream/query.h"
#include "server/query_file/variables.h"
#include "sinks/sinks.h"
#include "sources/sources.h"

// What a query file says, with its keys and values checked but nothing planned. docs/query-files.md describes it.
// All durations are in microseconds, and all paths absolute.
namespace weir {

struct WatermarkSpec {
  ColumnName column;
  int64_t delay = 0;
  std::optional<int64_t> max_ahead = kMicrosPerDay;
  std::optional<int64_t> idle_after;
  std::optional<bool> per_partition;
};

struct DropDuplicatesSpec {
  std::optional<std::vector<ColumnName>> columns;  // All, if none are given.
  bool within_watermark = false;
  Location location;
};

// What a source, table or view does to its rows before SQL sees them, in this order.
struct RowRules {
  std::optional<WatermarkSpec> watermark;
  std::optional<DropDuplicatesSpec> drop_duplicates;
};

// A source or a static table.
struct InputSpec {
  std::string name;
  SourceSpec source;
  RowRules rules;
  std::string bad_records_path;
  std::optional<int64_t> refresh;
};

struct CommandFunction;
struct TransformSpec;

struct ViewSpec {
  std::string name;
  Location sql;
  RowRules rules;
  std::shared_ptr<const TransformSpec> transform;  // Applied after `rules`. May be null.
};

struct ModelSpec {
  std::string name;
  std::string path;
  Location location;  // Of the path.
};

// One query of the file.
struct OutputSpec {
  std::string name;  // Empty for a file without `outputs`.
  Location sql;
  OutputMode mode = OutputMode::kAppend;
  Location for_each_batch;
  SinkSpec sink;
  std::optional<SinkSpec> late_rows;
  TriggerSpec trigger;
  std::optional<int64_t> state_ttl;
};

struct ClusterSpec;

struct QueryFile {
  std::string name;
  Session session;
  StreamSettings stream;  // Less what each output sets. Its checkpoint is empty if the file names none.
  std::vector<std::pair<std::string, ExprPtr>> parameters;
  std::vector<SqlFunction> functions;
  std::vector<std::shared_ptr<const CommandFunction>> command_functions;
  std::vector<ModelSpec> models;
  std::vector<InputSpec> sources;
  std::vector<InputSpec> tables;
  std::vector<ViewSpec> views;
  std::vector<OutputSpec> outputs;
  std::shared_ptr<const ClusterSpec> cluster;  // Null for a query that one process runs.
  std::vector<std::string> notes;              // For the user.
};

// A query file as it was written, and what its place says of it.
struct QueryText {
  std::string file;    // For messages.
  std::string name;    // Unless the text gives one.
  std::string folder;  // Where relative paths start.
  std::string text;

  bool operator==(const QueryText&) const = default;
};

QueryText ReadQueryText(const std::string& path);
QueryFile ParseQueryFile(const QueryText& query, Variables& variables);
// The same for its tree, from which the caller may have taken keys of its own.
QueryFile ParseQueryFile(const QueryText& query, const YamlNode& root, Variables& variables);
inline QueryFile ReadQueryFile(const std::string& path, Variables& variables) {
  return ParseQueryFile(ReadQueryText(path), variables);
}
// Throws for a file of tables alone.
void RequireOutputs(const QueryFile& file, const std::string& place);

}  // namespace weir
