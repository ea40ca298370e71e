#include "server/checkpoints/spark_import.h"

#include <algorithm>
#include <deque>

#include "checkpoint/checkpoint.h"
#include "engine/formats/spark_log/spark_log.h"
#include "engine/io/file_identity.h"
#include "engine/io/path.h"
#include "server/checkpoints/spark_checkpoint.h"
#include "server/daemon/confinement.h"
#include "sources/file/file_lister.h"
#include "sources/file/range_log.h"
#include "sources/kafka/kafka_options.h"
#include "sources/offsets.h"

namespace weir {
namespace {

// One of the query's sources, and what it takes over.
class Heir {
 public:
  Heir(const InputSpec& input, std::string format, const SourceServices& services, const std::string& moved_from)
      : name(input.name), format(std::move(format)), files_(services.files) {
    if (this->format == "kafka") {
      subscription_.emplace(input.source.options);
      return;
    }
    if (FindFileFormat(this->format) == nullptr) {
      FailAt(input.source.format_location, "CANNOT_IMPORT", "only Kafka and file sources can be taken over");
    }
    listed_ = lister_.emplace(input.source, services).List();
    root_ = moved_from.empty() ? lister_->FullPath("") : moved_from;
    root_ = root_.substr(RemoteRoot(root_).size());
    if (moved_from.empty() && !IsRemotePath(lister_->FullPath(""))) real_root_ = RealPath(root_);
  }

  bool reads_files() const { return lister_.has_value(); }

  // 0 if it cannot be this source, and more for a better fit.
  int Fit(const SparkSource& source) const {
    if (subscription_) {
      const auto covered = [&](const auto& entry) { return subscription_->Covers(entry.first); };
      return source.kafka && std::ranges::all_of(*source.kafka, covered) ? 1 : 0;
    }
    const std::optional<Seen> seen = source.kafka ? std::nullopt : FromRoot(source);
    if (!seen) return 0;
    return std::ranges::any_of(listed_, [&](const ListedFile& file) { return seen->contains(file.path); }) ? 2 : 1;
  }

  // Returns its offset.
  Offset TakeOver(const SparkSource& source, const std::string& folder, std::string& report) const {
    if (source.kafka) {
      const Offset offset = kafka::PositionsToJson(*source.kafka);
      report += fmt::format("  {}: from {}\n", name, offset);
      return offset;
    }
    const Seen seen = FromRoot(source).value();
    RangeLog::Entry entry;
    std::string changed;
    for (const ListedFile& file : listed_) {
      const auto found = seen.find(file.path);
      const std::string path = lister_->FullPath(file.path);
      const std::unique_ptr<ReadableFile> bytes = found == seen.end() ? nullptr : OpenIfPresent(files_, path);
      if (!bytes) continue;
      entry.push_back({.path = file.path,
                       .mark = {bytes->size(), file.modified, Fingerprint(*bytes, bytes->size()), FileIdentity(path)}});
      if (changed.empty() && file.modified / kMicrosPerMilli > found->second) changed = file.path;
    }
    RangeLog(files_, folder, -1).Append(entry);
    report += fmt::format("  {}: {} of its {} files have been read\n", name, entry.size(), listed_.size());
    if (!changed.empty()) {
      report += fmt::format("    Some, such as {}, were modified after Spark found them. They count as read whole.\n",
                            changed);
    }
    return LogOffset(0);
  }

  std::string name;
  std::string format;

 private:
  using Seen = std::map<std::string, int64_t>;

  // nullopt if any lies elsewhere.
  std::optional<Seen> FromRoot(const SparkSource& source) const {
    Seen seen;
    for (const auto& [uri, modified] : source.files) {
      std::string path = PathOfUri(uri);
      std::string root = root_;
      if (!IsWithin(path, root) && !real_root_.empty()) {
        path = JoinPath(RealPath(ParentFolder(path)), LastName(path));
        root = real_root_;
      }
      if (!root.ends_with('/')) root += '/';
      if (!path.starts_with(root)) return std::nullopt;
      seen[path.substr(root.size())] = modified;
    }
    return seen;
  }

  FileSystem& files_;
  std::optional<kafka::Subscription> subscription_;
  std::optional<FileLister> lister_;
  std::vector<ListedFile> listed_;
  std::string root_;       // As Spark knew it, without a scheme.
  std::string real_root_;  // Where its links lead, if it is local.
};

[[noreturn]] void FailUnmatched(const std::string& folder, const SparkSource& source, std::string_view how_many) {
  throw Error({.code = "CANNOT_IMPORT",
               .place = folder,
               .cause = fmt::format("Spark's job has read {}, as {} of the query's sources does",
                                    source.kafka           ? kafka::PositionsToJson(*source.kafka)
                                    : source.files.empty() ? "no file from one folder"
                                                           : source.files.begin()->first,
                                    how_many),
               .remedy = "give each of Spark's sources one that reads the same topics or folder; if the files have "
                         "moved, name their old folder with --moved-from"});
}

// Spark's sources have no names, so they are told apart by what they read. Gives one for each heir.
std::vector<const SparkSource*> Match(const std::string& folder, const std::vector<SparkSource>& sources,
                                      const std::deque<Heir>& heirs) {
  if (sources.size() != heirs.size()) {
    throw Error(
        {.code = "CANNOT_IMPORT",
         .place = folder,
         .cause = fmt::format("Spark's job has {} sources, and the query reads {}", sources.size(), heirs.size())});
  }
  std::vector<const SparkSource*> waiting;
  for (const SparkSource& source : sources) waiting.push_back(&source);
  const auto has_read = [](const SparkSource* source) { return source->kafka || !source->files.empty(); };
  std::ranges::stable_partition(waiting, has_read);
  std::vector<const SparkSource*> matches(heirs.size());
  for (const SparkSource* source : waiting) {
    std::vector<int> fits;
    for (size_t i = 0; i < heirs.size(); ++i) fits.push_back(matches[i] != nullptr ? 0 : heirs[i].Fit(*source));
    const auto best = std::ranges::max_element(fits);
    if (*best == 0) FailUnmatched(folder, *source, "none");
    if (has_read(source) && std::ranges::count(fits, *best) > 1) FailUnmatched(folder, *source, "more than one");
    matches[best - fits.begin()] = source;
  }
  return matches;
}

}  // namespace

std::string ImportSparkCheckpoint(const std::string& spark_folder, const std::string& moved_from, const QueryFile& file,
                                  const OutputSpec& output, const AssemblyServices& services) {
  const QueryDefinition query = AssembleAlone(file, output, services).definition;
  FileSystem& files = *query.files;
  const std::vector<SparkSource> sources = ReadSparkCheckpoint(files, spark_folder);
  std::deque<Heir> heirs;
  QueryShape shape{.output_mode = std::string(OutputModeName(query.mode))};
  for (const auto& input : query.inputs) {
    heirs.emplace_back(*std::ranges::find(file.sources, input->name(), &InputSpec::name), input->format(),
                       SourceServices{*query.session, files, services.query.clock}, moved_from);
    shape.source_formats[input->name()] = input->format();
  }
  if (!moved_from.empty() && std::ranges::count_if(heirs, &Heir::reads_files) != 1) {
    Fail("CANNOT_IMPORT", "--moved-from needs a query with one file source");
  }
  const std::vector<const SparkSource*> matches = Match(spark_folder, sources, heirs);

  const std::string& folder = query.stream.checkpoint;
  const auto require_new = [&](bool is_new) {
    if (is_new) return;
    throw Error({.code = "CANNOT_IMPORT",
                 .place = folder,
                 .cause = "the query's checkpoint has batches already",
                 .remedy = "give the query a new `checkpoint`, apart from Spark's"});
  };
  require_new(files.List(folder + "/offsets").empty());
  Checkpoint checkpoint(files, folder, shape, query.stream.batches_to_retain);
  require_new(!checkpoint.newest_batch());
  // An empty batch is left open, so that the sink starts from batch 0 as with any new query.
  OffsetEntry entry{.output_mode = shape.output_mode,
                    .clock = services.query.clock.NowMicros() / kMicrosPerMilli * kMicrosPerMilli};
  std::string report = fmt::format("{} goes on where Spark's job ended:\n", folder);
  for (size_t i = 0; i < heirs.size(); ++i) {
    const Offset offset = heirs[i].TakeOver(*matches[i], checkpoint.SourceFolder(heirs[i].name), report);
    entry.sources[heirs[i].name] = {heirs[i].format, offset, offset, entry.clock};
  }
  checkpoint.LogBatch(entry);
  if (!output.sink.path.empty() && files.Stat(JoinPath(output.sink.path, kSparkLogFolder))) {
    report += "The sink's folder has Spark's log, so give the sink a new `path`.\n";
  }
  return report + "Spark's job must not run again.\n";
}

}  // namespace weir
