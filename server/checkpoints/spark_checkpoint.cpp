#include "server/checkpoints/spark_checkpoint.h"

#include <simdjson.h>

#include "checkpoint/sealed_file.h"
#include "engine/core/text.h"
#include "engine/formats/spark_log/spark_log.h"
#include "engine/io/path.h"
#include "sources/offsets.h"

namespace weir {
namespace {

[[noreturn]] void Refuse(const std::string& place, std::string cause, std::string remedy = "") {
  throw Error({.code = "CANNOT_IMPORT", .place = place, .cause = std::move(cause), .remedy = std::move(remedy)});
}

// Those after the version. Kafka's first offsets have a zero byte before that.
std::vector<std::string> LinesOf(FileSystem& files, const std::string& path) {
  const Buffer bytes = ReadWholeFile(files, path);
  std::vector<std::string> lines;
  for (std::string_view rest = bytes.view().substr(bytes.view().starts_with('\0') ? 1 : 0); !rest.empty();) {
    rest.remove_prefix(std::min(rest.size(), lines.emplace_back(rest.substr(0, rest.find('\n'))).size() + 1));
  }
  if (lines.empty() || lines.front() != kSparkLogVersion) {
    Refuse(path, "this is not an entry of Spark's in version 1, which is the one that weir knows");
  }
  lines.erase(lines.begin());
  return lines;
}

// A compact entry holds all earlier ones, and may hold later files than the batch's.
std::map<std::string, int64_t> SeenFiles(FileSystem& files, const std::string& folder, int64_t last) {
  SparkLogEntry entry;
  for (const SparkLogEntry& listed : ListSparkLog(files, folder)) {
    if (listed.compact) entry = listed;
  }
  std::map<std::string, int64_t> seen;
  simdjson::dom::parser parser;
  do {
    const std::string path = JoinPath(folder, entry.name());
    if (!files.Stat(path)) Refuse(path, "this list of files that Spark has read is missing", "restore it");
    for (const std::string& line : LinesOf(files, path)) {
      simdjson::dom::element file;
      std::string_view uri;
      int64_t modified = 0;
      int64_t batch = 0;
      if (parser.parse(line).get(file) != 0 || file["path"].get(uri) != 0 || file["timestamp"].get(modified) != 0 ||
          file["batchId"].get(batch) != 0) {
        Refuse(path, fmt::format("the line {} does not name a file", Quoted(line)), "restore the entry");
      }
      if (batch <= last) seen[std::string(uri)] = modified;
    }
    entry = {.number = entry.number + 1};
  } while (entry.number <= last);
  return seen;
}

SparkSource ReadSource(FileSystem& files, const std::string& folder, const std::string& offset) {
  if (offset == "-") {
    const std::string first = folder + "/0";
    const std::vector<std::string> start = files.Stat(first) ? LinesOf(files, first) : std::vector<std::string>{};
    return {.kafka = start.empty() ? std::nullopt : kafka::PositionsFromJson(start.front())};
  }
  if (std::optional<kafka::Positions> positions = kafka::PositionsFromJson(offset)) return {std::move(positions)};
  if (offset.starts_with("{\"logOffset\":")) return {.files = SeenFiles(files, folder, LogNumber(offset))};
  Refuse(folder, fmt::format("the offset {} is neither Kafka's nor a file source's", Quoted(offset)),
         "start that source at the right place with its own options, such as `startingVersion`");
}

}  // namespace

std::vector<SparkSource> ReadSparkCheckpoint(FileSystem& files, const std::string& folder) {
  const std::vector<int64_t> logged = ListNumberedFiles(files, folder + "/offsets");
  if (logged.empty()) {
    Refuse(folder, "there is no checkpoint here, or it has no batch", "name the job's `checkpointLocation`");
  }
  const std::string newest = fmt::format("{}/offsets/{}", folder, logged.back());
  const std::vector<std::string> lines = LinesOf(files, newest);
  if (lines.size() < 2) Refuse(newest, "the entry is cut short");
  if (!files.List(folder + "/state").empty()) {
    Refuse(folder, "the job is stateful: its aggregates, joins or duplicates are in `state`, which weir cannot read",
           "start weir afresh from early enough to rebuild the state, with a new output, and stop Spark once it has "
           "caught up");
  }
  if (!files.Stat(fmt::format("{}/commits/{}", folder, logged.back()))) {
    Refuse(folder, fmt::format("batch {} is not committed, so its rows may or may not be in the sink", logged.back()),
           fmt::format("run the Spark job once more with the trigger availableNow, and import when it has ended; or, "
                       "to have weir write that batch, perhaps again, import a copy without `offsets/{}`",
                       logged.back()));
  }
  std::vector<SparkSource> sources;
  for (size_t i = 1; i < lines.size(); ++i)
    sources.push_back(ReadSource(files, fmt::format("{}/sources/{}", folder, i - 1), lines[i]));
  return sources;
}

}  // namespace weir
