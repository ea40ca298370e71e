// What weir wrote itself. The real writers make sample folders; an input chooses one file of those by its first byte,
// and replaces its payload. A checksum would stop nearly every such change, so the file is sealed again.
#include <map>
#include <sstream>

#include "checkpoint/checkpoint.h"
#include "checkpoint/sealed_file.h"
#include "engine/clients/delta/actions.h"
#include "engine/formats/spark_log/spark_log.h"
#include "engine/operators/execution.h"
#include "engine/plan/one_chunk.h"
#include "engine/plan/optimizer.h"
#include "engine/sql/sql.h"
#include "sinks/file/sink_log.h"
#include "sources/file/range_log.h"
#include "state/snapshot.h"
#include "state/state_store.h"
#include "tests/fuzz/targets.h"
#include "tests/support/crashing_file_system.h"
#include "tests/support/test_files.h"

namespace weir::fuzz {
namespace {

using FileWork = std::function<void(FileSystem&)>;

class Samples {
 public:
  // A sample for each sealed file that `write` leaves in /data.
  void Add(const FileWork& write, const FileWork& read) {
    CrashingFileSystem files;
    write(files);
    Folder folder;
    for (const std::string& name : FilesBelow(files, "/data"))
      folder["/data/" + name] = ReadFile(files, "/data/" + name);
    for (const auto& [path, bytes] : folder) {
      if (bytes.starts_with("weir ")) samples_.push_back({folder, path, read});
    }
  }

  std::vector<std::string> Seeds() const {
    std::vector<std::string> seeds;
    for (const Sample& sample : samples_) {
      const std::string& bytes = sample.folder.at(sample.path);
      seeds.push_back(static_cast<char>(seeds.size()) + bytes.substr(bytes.find('\n') + 1));
    }
    return seeds;
  }

  void Run(std::string_view input) const {
    const Sample& sample = samples_[TakeChoice(input, samples_.size())];
    CrashingFileSystem files;
    for (const auto& [path, bytes] : sample.folder) WriteFile(files, path, bytes);
    std::istringstream header(sample.folder.at(sample.path));  // weir KIND version=N ...
    std::string kind;
    int version = 0;
    (header >> kind >> kind).ignore(INT32_MAX, '=') >> version;
    WriteSealedFile(files, sample.path, {kind, version}, input, IfExists::kReplace);
    sample.read(files);
  }

 private:
  using Folder = std::map<std::string, std::string>;
  struct Sample {
    Folder folder;
    std::string path;
    FileWork read;
  };

  std::vector<Sample> samples_;
};

ThreadPool& OneThread() {
  static ThreadPool pool(1);
  return pool;
}

PlanPtr PlanOf(std::string_view sql, const Catalog& catalog = {}) {
  return Optimize(PlanSql(WholeText(sql), catalog), catalog.session);
}

struct Gatherer final : Consumer {
  void Push(const Chunk& chunk, const Lane& /*lane*/) override { chunks.push_back(chunk); }
  std::vector<Chunk> chunks;
};

std::vector<Chunk> RunOnce(Execution& execution) {
  Batch batch{.pool = OneThread()};
  Gatherer out;
  execution.Run(batch, out);
  return out.chunks;
}

struct SampleRows {
  SampleRows() {
    const PlanPtr plan = PlanOf(
        "SELECT string(id % 2) k, id v, timestamp_seconds(id) ts, array(struct(id / 2, map(id, 1.5))) a FROM range(3)");
    Execution execution(plan, {});
    type = plan->row_type();
    chunk = RunOnce(execution).at(0);
  }

  Type type;
  Chunk chunk;
};

void AddCheckpoint(Samples& samples) {
  const QueryShape shape{"append", {{"events", "json"}}};
  const auto write = [=](FileSystem& files) {
    Checkpoint checkpoint(files, "/data", shape, 2);
    checkpoint.LogBatch({.output_mode = "append", .sources = {{"events", {"json", "0", "1"}}}, .idle_inputs = {"a"}});
    checkpoint.CommitBatch({.input_watermarks = {{"events", 5}}})();
  };
  samples.Add(write, [=](FileSystem& files) { Checkpoint(files, "/data", shape, 2).next_batch(); });
}

void AddSourceLog(Samples& samples) {
  const auto read = [](FileSystem& files) { RangeLog(files, "/data", 101).FindIdentity(1); };
  const auto write = [=](FileSystem& files) {
    RangeLog log(files, "/data", -1);
    for (uint64_t i = 0; i <= 200; ++i) {
      log.Append({{.path = std::to_string(i % 3), .mark = {.end = i, .identity = i % 4}, .renamed = i % 2 == 1}});
    }
    log.Release(200, [] {});
    read(files);
  };
  samples.Add(write, read);
}

void AddSinkLog(Samples& samples) {
  const SampleRows rows;
  const auto write = [=](FileSystem& files) {
    SinkLog log(files, OneThread(), "/data", "id", std::nullopt);
    log.Recover(false);
    HeldRowsWriter held(files, log.folder(), rows.type, log.next_piece());
    held.Add(rows.chunk);
    log.CommitHeld(0, held.Finish());
  };
  samples.Add(write, [=](FileSystem& files) {
    SinkLog log(files, OneThread(), "/data", "id", std::nullopt);
    log.CheckPosition(1, false);
    log.Recover(false);
    ReadHeldRows(files, log.folder(), rows.type, log.held(), TouchValues);
  });
}

const Samples& Logs() {
  static const Samples kSamples = [] {
    Samples samples;
    for (const auto add : {AddCheckpoint, AddSourceLog, AddSinkLog}) add(samples);
    return samples;
  }();
  return kSamples;
}

Catalog CatalogOfAStream() {
  const SampleRows rows;
  const auto read = [rows](const ScanRequest& request) {
    Morsels morsels;
    morsels.push_back(std::make_unique<OneChunk>(rows.chunk, request));
    return morsels;
  };
  const PlanPtr scan = MakeScan(std::make_shared<const Relation>(Relation{"t", rows.type, true, read}));
  return {.tables = {{"t", Extend(scan, plan::Watermark{.name = "t", .column = scan->output[2].id})}}};
}

void AddChangelog(Samples& samples, const PlanPtr& plan) {
  const auto recover = [plan](FileSystem& files, int64_t version) {
    StateStore store(files, OneThread(), {.folder = "/data"});
    Execution execution(plan, {.state = &store});
    store.Recover(version);
    if (version > 0) return;
    RunOnce(execution);
    store.EndBatch(1)();
  };
  samples.Add([=](FileSystem& files) { recover(files, 0); }, [=](FileSystem& files) { recover(files, 1); });
}

const Samples& Changelogs() {
  static const Samples kSamples = [] {
    Samples samples;
    const Catalog catalog = CatalogOfAStream();
    for (const std::string_view calls :
         {"count(*), sum(v), avg(v / 2), var_pop(v)", "max(k), first(a), min_by(k, v)",
          "collect_list(a), collect_set(k)", "approx_count_distinct(v), count_min_sketch(v, 0.9D, 0.5D, 1)",
          "percentile_approx(v, 0.5), percentile(v, 0.5)", "mode(v), histogram_numeric(v, 2), listagg(k)"}) {
      AddChangelog(samples, PlanOf(fmt::format("SELECT {} FROM t GROUP BY k, window(ts, '1 hour')", calls), catalog));
    }
    for (const std::string_view sql :
         {"SELECT max(k) FROM t GROUP BY k, session_window(ts, '1 second')", "SELECT DISTINCT k, ts FROM t",
          "SELECT * FROM t x JOIN t y ON x.k = y.k AND x.ts = y.ts", "SELECT k FROM t LIMIT 5",
          "SELECT sum(v) OVER (PARTITION BY k ORDER BY ts) FROM t"}) {
      AddChangelog(samples, PlanOf(sql, catalog));
    }
    return samples;
  }();
  return kSamples;
}

// Only the list of RocksDB's files is weir's own. Restoring them would write to the disk.
void FuzzSnapshot(std::string_view input) {
  CrashingFileSystem files;
  WriteSealedFile(files, "/snapshot", {"snapshot"}, input, IfExists::kFail);
  for (const Snapshot::File& file : ReadSnapshot(files, "/snapshot").files) {
    Require((file.name + file.stored_name).find('/') == std::string::npos, "a snapshot's files lie in its own folder");
  }
}

// The logs that Spark and Delta Lake write, which have no checksum.
void FuzzOthersLogs(std::string_view input) {
  if (!input.starts_with(kSparkLogVersion)) return void(delta::ParseActions(input, "input"));
  CrashingFileSystem files;
  WriteFile(files, "/0", input);
  ReadSparkLogEntry(files, "/0", [](const LoggedFile& file) { PathOfUri(file.uri); });
}

}  // namespace

std::vector<Target> StoredFileTargets() {
  return {{"logs", [](std::string_view input) { Logs().Run(input); }, [] { return Logs().Seeds(); }},
          {"changelog", [](std::string_view input) { Changelogs().Run(input); }, [] { return Changelogs().Seeds(); }},
          {"snapshot", FuzzSnapshot},
          {"table_logs", FuzzOthersLogs}};
}

}  // namespace weir::fuzz
