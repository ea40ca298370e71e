#pragma once

#include "engine/core/error.h"
#include "engine/stream/trigger.h"
#include "tests/faults/ledger.h"
#include "tests/faults/rocksdb_env.h"
#include "tests/faults/workload.h"

namespace weir {
struct QueryFile;
}

namespace weir::simulation {

using Operation = CrashingFileSystem::Operation;
using Loss = CrashingFileSystem::Loss;
using OperationTest = std::function<bool(Operation, const std::string& path)>;

struct Fault {
  enum class Kind : uint8_t {
    kCrash,        // The process dies before the operation.
    kTornWrite,    // It dies in the middle of an append.
    kFullDisk,     // Nothing can be added any more.
    kIoError,      // One operation fails.
    kUnconfirmed,  // One reports an error, though it took effect.
    kFailedSync,
    kCancel,  // The user abandons the batch.
  };

  Kind kind = Kind::kCrash;
  size_t after = SIZE_MAX;  // It strikes at the first operation that suits it, once so many have passed.
  OperationTest counts;     // Which operations those are; all, if empty.
};

// Takes a line for each run, file operation and restart. May be empty.
using Trace = std::function<void(const std::string&)>;

// One life of the process.
struct RunPlan {
  TriggerSpec trigger{TriggerSpec::Kind::kAvailableNow};
  bool drains = false;
  size_t threads = 1;
  std::optional<int64_t> snapshot_after_batches;
  std::optional<uint64_t> state_memory;
  size_t stop_after = SIZE_MAX;     // Operations.
  size_t arrival_every = SIZE_MAX;  // Operations between new input files.
  Fault fault;
};

struct RunResult {
  std::optional<Error> error;
  size_t operations = 0;
  bool struck = false;  // Whether the fault came.
  bool died = false;
  bool stopped = false;
};

// Takes a safeguard out of the engine, from outside it. All are optional.
struct Sabotage {
  OperationTest ignores;
  bool one_thread = false;  // Whether all runs have one worker, so that a sink does all on one thread.
  std::function<std::unique_ptr<Sink>(std::unique_ptr<Sink>)> wrap_sink;
  std::function<void(FileSystem&)> before_run;
  OperationTest worth_a_kill;  // Where a kill makes the safeguard matter.
};

// A workload with its query file parsed.
struct Job : Workload {
  explicit Job(Workload workload);

  std::shared_ptr<const QueryFile> file;
};

// A disk and a ledger, on which a job is run again and again. It needs a Scheduler.
class Machine {
 public:
  Machine(const Job& job, uint64_t seed, Sabotage sabotage = {}, Trace trace = {});

  void CopyFrom(const Machine& other);
  CrashingFileSystem& disk() { return disk_; }

  void Deliver(size_t files);
  bool has_all_input() const { return has_all_input_; }

  RunResult Run(const RunPlan& plan);

  // What readers of all the sinks get, sorted; and any broken promise.
  Lines Output();
  // Forgets which batches were reported as committed, so that they may run again.
  void AllowReplays() { reported_ = -1; }

 private:
  class Life;

  void RunQuery(Life& life);
  Lines MainOutput();

  const Job& job_;
  Dice dice_;
  Sabotage sabotage_;
  Trace trace_;
  CrashingFileSystem disk_;
  std::shared_ptr<rocksdb::Env> rocksdb_env_;
  Ledger ledger_;
  size_t delivered_ = 0;
  bool has_all_input_ = false;
  BatchId reported_ = -1;
};

// Such as "sync file checkpoint/offsets/.3.*.unsealed", with `*` for what is random.
std::string Describe(Operation operation, std::string_view path);

}  // namespace weir::simulation
