#include <gtest/gtest.h>

#include "engine/io/path.h"
#include "tests/faults/scheduler.h"
#include "tests/faults/trial.h"
#include "tests/support/test_files.h"

// Each file of a checkpoint is damaged in each way. The query then gives the right answer, or names that file.
namespace weir::simulation {
namespace {

enum class Damage : uint8_t { kTruncate, kEmpty, kDelete, kFlipInHeader, kFlipAnywhere };

void Inflict(Damage damage, FileSystem& disk, const std::string& path, Dice& dice) {
  constexpr size_t kHeaderBytes = 40;
  std::string bytes = ReadFile(disk, path);
  if (damage == Damage::kDelete) return disk.Remove(path);
  if (bytes.empty()) return;
  if (damage == Damage::kTruncate || damage == Damage::kEmpty) {
    bytes.resize(damage == Damage::kEmpty ? 0 : dice.Below(bytes.size()));
  } else {
    char& byte =
        bytes[dice.Below(damage == Damage::kFlipAnywhere ? bytes.size() : std::min(bytes.size(), kHeaderBytes))];
    byte = static_cast<char>(byte ^ (1 << dice.Below(8)));
  }
  WriteFile(disk, path, bytes);
}

struct Tally {
  size_t recovered = 0;
  size_t refused = 0;
};

// The run before the damage takes `files` of the input, and meets `fault`.
void DamageEachFile(const Case& of, size_t files, const Fault& fault, Tally& tally) {
  const Scheduler scheduler(0);
  Dice dice(fault.after);
  Machine before(of.job, 0);
  before.Deliver(files);
  RunPlan plan{.fault = fault};
  if (of.job.uses_rocksdb) plan.snapshot_after_batches = 2;
  if (of.job.uses_rocksdb && fault.counts) plan.state_memory = 1;  // Changelogs then come in parts.
  before.Run(plan);
  before.AllowReplays();
  const std::string checkpoint = kFolder + "/checkpoint";
  for (const std::string& name : FilesBelow(before.disk(), checkpoint)) {
    for (const Damage damage :
         {Damage::kTruncate, Damage::kEmpty, Damage::kDelete, Damage::kFlipInHeader, Damage::kFlipAnywhere}) {
      Machine after(of.job, 0);
      after.CopyFrom(before);
      Inflict(damage, after.disk(), JoinPath(checkpoint, name), dice);
      const std::string problem = Finish(of, after, DrawSettings(of.job, dice));
      ++(problem.empty() ? tally.recovered : tally.refused);
      if (problem.empty() || (problem.find(name) != problem.npos && problem.find("\nhelp: ") != problem.npos)) continue;
      ADD_FAILURE() << fmt::format("{}: damage {} to {}: {}", of.job.shape, static_cast<int>(damage), name, problem);
      return;
    }
  }
}

// With the sink and the state ahead of the commit log.
Fault BeforeCommitEntry(size_t batch) {
  return {.after = batch, .counts = [](Operation operation, const std::string& path) {
            return operation == Operation::kRename && path.find("/commits/") != path.npos;
          }};
}

// Where batches are not fixed, so that one which is planned anew has other rows.
void DamageWorkloads(size_t count, const std::function<bool(Workload&)>& suits) {
  Tally tally;
  for (uint64_t number = 0; count > 0; ++number) {
    Workload workload = MakeWorkload(number);
    const bool is_plain = !workload.files.empty() && workload.yaml.find("cleanSource") == std::string::npos;
    if (workload.has_fixed_batches || !is_plain || !suits(workload)) continue;
    const Case of(std::move(workload));
    DamageEachFile(of, of.job.files.size() - 1, {}, tally);
    DamageEachFile(of, 1, BeforeCommitEntry(0), tally);
    DamageEachFile(of, of.job.files.size() - 1, BeforeCommitEntry(1), tally);
    --count;
  }
  fmt::print("{} recovered, {} refused\n", tally.recovered, tally.refused);
  EXPECT_GT(tally.recovered, 0);
  EXPECT_GT(tally.refused, 0);
}

TEST(Damage, ToLogsAndChangelogs) {
  DamageWorkloads(12, [](Workload& workload) { return !workload.uses_rocksdb; });
}

TEST(Damage, ToSnapshots) {
  DamageWorkloads(2, [](Workload& workload) {
    const auto has = [&](std::string_view text) { return workload.yaml.find(text) != std::string::npos; };
    return workload.uses_rocksdb =
               has("GROUP BY") && has("Retain: 1}") && workload.files.size() == 5 && has("Trigger: 1}");
  });
}

TEST(Damage, ToTheSnapshotOfAFileSource) {
  const Case of(MakeWorkload(0, {.files = kFilesForASourceSnapshot}));
  const Scheduler scheduler(0);
  Dice dice(0);
  Machine before(of.job, 0);
  before.Deliver(kFilesForASourceSnapshot - 1);
  before.Run({});
  for (const Damage damage : {Damage::kTruncate, Damage::kEmpty, Damage::kDelete, Damage::kFlipAnywhere}) {
    Machine after(of.job, 0);
    after.CopyFrom(before);
    Inflict(damage, after.disk(), kFolder + "/checkpoint/sources/a/snapshot", dice);
    EXPECT_NE(Finish(of, after, {}).find("sources/a/snapshot: [CHECKPOINT_DAMAGED]"), std::string::npos);
  }
}

}  // namespace
}  // namespace weir::simulation
