#include "tests/faults/machine.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <array>

#include "engine/formats/spark_log/spark_log.h"
#include "engine/io/path.h"
#include "server/assembly/assemble.h"
#include "tests/faults/scheduler.h"
#include "tests/support/test_files.h"

namespace weir::simulation {
namespace {

using Fate = CrashingFileSystem::Fate;

QueryFile Parse(std::string yaml) {
  Variables variables;
  return ParseQueryFile({"query.yaml", "query", kFolder, std::move(yaml)}, variables);
}

bool IsSync(Operation operation) { return operation == Operation::kSyncFile || operation == Operation::kSyncFolder; }

bool TakesSpace(Operation operation) {
  return operation == Operation::kCreate || operation == Operation::kAppend || operation == Operation::kMakeFolder;
}

// The lines of the files that a listing shows. Those must be the ones that Spark's log names.
Lines ReadFolder(FileSystem& disk, const std::string& folder) {
  const std::string log = JoinPath(folder, kSparkLogFolder);
  Lines logged;
  for (const SparkLogEntry& entry : ListSparkLog(disk, log)) {
    if (entry.compact) logged.clear();
    ReadSparkLogEntry(disk, JoinPath(log, entry.name()),
                      [&](const LoggedFile& file) { logged.push_back(PathOfUri(file.uri)); });
  }
  Lines lines;
  Lines listed;
  for (const std::string& name : FilesBelow(disk, folder)) {
    if (name.starts_with('.') || name.starts_with('_')) continue;
    const std::string text = ReadFile(disk, listed.emplace_back(JoinPath(folder, name)));
    for (size_t start = 0; start < text.size(); start += lines.back().size() + 1) {
      lines.push_back(text.substr(start, text.find('\n', start) - start));
    }
  }
  std::ranges::sort(logged);
  if (logged != listed) lines.push_back(fmt::format("{} does not name just the folder's files", log));
  return lines;
}

Lines ReadDeltaTable(FileSystem& disk) {
  static const QueryFile kFile = Parse("{tables: {t: {format: delta, path: table}}, sql: SELECT line FROM t}");
  ThreadPool pool(1);
  const QueryServices services{pool, disk, SystemClock()};
  QueryDefinition query = AssembleQuery(kFile, kFile.outputs[0], {services}).definition;
  Ledger ledger;
  query.sink = MakeLedgerSink(ledger, false, false, [](const auto& commit) { commit(); });
  MakeQuery(std::move(query), services)->Run({});
  return ledger.batches[0];
}

}  // namespace

// Decides the fate of each operation of one run.
class Machine::Life {
 public:
  Life(Machine& machine, RunPlan run) : plan(std::move(run)), machine_(machine) {}

  Fate Judge(Operation operation, const std::string& path) {
    if (delivering_) return Fate::kDone;
    Scheduler::Step();
    if (result.died) return Fate::kRefused;
    if (++result.operations % plan.arrival_every == 0) Deliver();
    if (result.operations == plan.stop_after) stop.Stop();
    Fate fate = Strike(operation, path);
    if (fate == Fate::kDone && machine_.sabotage_.ignores && machine_.sabotage_.ignores(operation, path)) {
      fate = Fate::kIgnored;
      CrashSoon();
    }
    if (machine_.trace_) {
      constexpr std::array kFates{"", " IGNORED", " REFUSED", " UNCONFIRMED", " NO SPACE"};
      machine_.trace_(fmt::format("  {}{}\n", Describe(operation, path), kFates[static_cast<size_t>(fate)]));
    }
    return fate;
  }

  RunPlan plan;
  RunResult result;
  StopRequest stop;

 private:
  void Deliver() {
    delivering_ = true;
    if (!machine_.job_.files.empty()) machine_.Deliver(1);
    delivering_ = false;
  }

  // Before something else makes up for what was ignored.
  void CrashSoon() {
    const bool is_free = plan.fault.after != SIZE_MAX && !plan.fault.counts && !result.struck;
    if (is_free && machine_.dice_.OneIn(3)) plan.fault = {.after = counted_ + machine_.dice_.Below(80)};
  }

  Fate Strike(Operation operation, const std::string& path) {
    using enum Fault::Kind;
    const Fault& fault = plan.fault;
    if (result.struck) return fault.kind == kFullDisk && TakesSpace(operation) ? Fate::kNoSpace : Fate::kDone;
    if ((fault.counts && !fault.counts(operation, path)) || counted_++ < fault.after) return Fate::kDone;
    if ((fault.kind == kTornWrite && operation != Operation::kAppend) ||
        (fault.kind == kFullDisk && !TakesSpace(operation) && operation != Operation::kSyncFile) ||
        (fault.kind == kUnconfirmed && operation < Operation::kCreate) ||
        (fault.kind == kFailedSync && !IsSync(operation))) {
      return Fate::kDone;
    }
    result.struck = true;
    result.died = fault.kind == kCrash || fault.kind == kTornWrite;
    if (fault.kind == kCancel) stop.Cancel();
    // It would otherwise run on for as long as it needs no file, or can do without one.
    if (result.died || fault.kind == kFullDisk) stop.Stop();
    if (fault.kind == kTornWrite || fault.kind == kUnconfirmed) return Fate::kUnconfirmed;
    return fault.kind == kFullDisk ? Fate::kNoSpace : fault.kind == kCancel ? Fate::kDone : Fate::kRefused;
  }

  Machine& machine_;
  size_t counted_ = 0;
  bool delivering_ = false;
};

Job::Job(Workload workload) : Workload(std::move(workload)), file(std::make_shared<QueryFile>(Parse(yaml))) {}

Machine::Machine(const Job& job, uint64_t seed, Sabotage sabotage, Trace trace)
    : job_(job), dice_(seed), sabotage_(std::move(sabotage)), trace_(std::move(trace)), disk_(dice_.Next()) {
  disk_.MakeFolders(kFolder + "/in/a");
  disk_.MakeFolders(kFolder + "/in/b");
  if (job.uses_rocksdb) rocksdb_env_ = MakeRocksDbEnv(disk_);
}

void Machine::CopyFrom(const Machine& other) {
  disk_.CopyFrom(other.disk_);
  ledger_ = other.ledger_;
  delivered_ = other.delivered_;
  has_all_input_ = other.has_all_input_;
  reported_ = other.reported_;
}

void Machine::Deliver(size_t files) {
  if (job_.files.empty()) {
    // A rate source counts from when it was first opened, which is certain once it has had a batch.
    if (files < SIZE_MAX || reported_ < 0 || has_all_input_) return;
    SystemClock().Sleep(kMicrosPerSecond);
    has_all_input_ = true;
    return;
  }
  for (; files > 0 && delivered_ < job_.files.size(); --files, ++delivered_) {
    WriteFile(disk_, job_.files[delivered_].path, job_.files[delivered_].text);
  }
  has_all_input_ = delivered_ == job_.files.size();
}

RunResult Machine::Run(const RunPlan& plan) {
  if (sabotage_.before_run) sabotage_.before_run(disk_);
  Life life(*this, plan);
  disk_.SetJudge([&](Operation operation, const std::string& path) { return life.Judge(operation, path); });
  const absl::Cleanup end = [this] { disk_.SetJudge({}); };
  try {
    RunQuery(life);
  } catch (const Error& error) {
    life.result.error = error;
  }
  life.result.stopped = life.stop.stopping();
  return std::move(life.result);
}

void Machine::RunQuery(Life& life) {
  const RunPlan& plan = life.plan;
  ThreadPool pool(plan.threads);
  const QueryServices services{pool, disk_, SystemClock()};
  QueryDefinition query = AssembleQuery(*job_.file, job_.file->outputs[0], {services}).definition;
  query.stream.trigger = plan.trigger;
  query.stream.drain = plan.drains;
  StateOptions& state = query.stream.state;
  state.budget = std::make_shared<StateBudget>(plan.state_memory.value_or(StateBudget::kDefaultBytes));
  state.snapshot_after_batches = plan.snapshot_after_batches.value_or(INT32_MAX);
  state.rocksdb_env = rocksdb_env_.get();

  if (job_.sink == Workload::Sink::kLedger) {
    // An epoch may update a key many times, and its replay does so once.
    const bool compares = !job_.files.empty() || job_.mode == "append";
    query.sink = MakeLedgerSink(ledger_, compares, dice_.OneIn(2), [&life](const auto& commit) {
      const Fate fate = life.Judge(Operation::kRename, kFolder + "/ledger");
      if (fate == Fate::kDone || fate == Fate::kUnconfirmed) commit();
      if (fate != Fate::kDone) Fail("IO_ERROR", "the ledger does not answer");
    });
  } else if (sabotage_.wrap_sink) {
    query.sink = sabotage_.wrap_sink(std::move(query.sink));
  }
  query.observer.on_batch = [this](const BatchReport& batch) {
    if (batch.id <= reported_) ledger_.complaints.push_back(fmt::format("committed batch {} ran again", batch.id));
    reported_ = batch.id;
  };
  MakeQuery(std::move(query), services)->Run(life.stop);
}

Lines Machine::MainOutput() {
  if (job_.sink == Workload::Sink::kFiles) return ReadFolder(disk_, kFolder + "/out");
  if (job_.sink == Workload::Sink::kDelta) return ReadDeltaTable(disk_);
  Lines lines;
  for (const auto& [id, batch] : ledger_.batches) {
    if (!job_.has_fixed_batches && job_.mode == "complete") lines.clear();
    for (const std::string& line : batch) {
      const std::string_view key = std::string_view(line).substr(0, line.find('=') + 1);
      if (!job_.has_fixed_batches && job_.mode == "update") {
        std::erase_if(lines, [&](const std::string& earlier) { return earlier.starts_with(key); });
      }
      lines.push_back(job_.has_fixed_batches ? fmt::format("batch {}: {}", id, line) : line);
    }
  }
  return lines;
}

Lines Machine::Output() {
  Lines lines = MainOutput();
  for (const char* side : {"bad", "late"}) {
    for (const std::string& line : ReadFolder(disk_, JoinPath(kFolder, side))) lines.push_back(side + line);
  }
  lines.insert(lines.end(), ledger_.complaints.begin(), ledger_.complaints.end());
  std::ranges::sort(lines);
  return lines;
}

std::string Describe(Operation operation, std::string_view path) {
  constexpr size_t kRandomDigits = 16;
  constexpr std::array kNames{"stat",      "list",      "read",   "create",      "append to",
                              "sync file", "rename to", "remove", "make folder", "sync folder"};
  std::string text = std::string(kNames[static_cast<size_t>(operation)]) + ' ';
  size_t digits = 0;
  for (const char c : path.size() > kFolder.size() ? path.substr(kFolder.size() + 1) : ".") {
    text += c;
    digits = std::isxdigit(c) != 0 ? digits + 1 : 0;
    if (digits == kRandomDigits) text.replace(text.size() - digits, digits, "*");
  }
  return text;
}

}  // namespace weir::simulation
