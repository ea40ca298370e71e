#include "tests/faults/trial.h"

#include <algorithm>
#include <array>

#include "engine/io/folder_watcher.h"
#include "tests/faults/scheduler.h"
#include "tests/support/test_files.h"

namespace weir::simulation {
namespace {

using Kind = TriggerSpec::Kind;

constexpr TriggerSpec kContinuous{Kind::kContinuous, 30 * kMicrosPerMilli};
constexpr size_t kFewEpochs = 200;  // Operations.
constexpr size_t kRecovery = 60;

std::string Difference(const Lines& expected, const Lines& actual) {
  std::string text;
  const auto add = [&](const Lines& all, const Lines& but, std::string_view label) {
    Lines rest;
    std::ranges::set_difference(all, but, std::back_inserter(rest));
    for (const std::string& line : rest) text += fmt::format("{}: {}\n", label, line);
  };
  add(expected, actual, "lost");
  add(actual, expected, "extra");
  return text;
}

// A fault may end a run, but only as what it is. A dead process says nothing.
std::string Unexplained(const RunResult& result) {
  if (!result.error || result.died) return {};
  const std::string& code = result.error->code();
  const bool is_of_disk = code == "IO_ERROR" || code == "DISK_FULL" || code == "STATE_STORE_FAILED";
  return result.struck && is_of_disk ? "" : result.error->what();
}

std::string Litter(FileSystem& disk) {
  for (const std::string& path : FilesBelow(disk, kFolder)) {
    // Delta's own tools clean its folder.
    if (path.starts_with("table/") || !(path.ends_with(".unsealed") || path.ends_with(".staged"))) continue;
    return fmt::format("{} is left behind", path);
  }
  return {};
}

std::string CutPowerAndCompare(const Case& of, Machine& machine) {
  machine.disk().Restart(Loss::kAll);
  try {
    return Difference(of.expected, machine.Output());
  } catch (const Error& error) {
    return error.what();
  }
}

RunResult RunToEnd(const Job& job, Machine& machine, RunPlan plan) {
  size_t operations = 0;
  for (machine.Deliver(SIZE_MAX); !machine.has_all_input(); machine.Deliver(SIZE_MAX)) {
    RunPlan epochs = plan;
    epochs.trigger = kContinuous;
    epochs.stop_after = operations + kFewEpochs;
    RunResult result = machine.Run(epochs);
    if (result.error) return result;
    operations += result.operations;
  }
  plan.drains = !job.files.empty();
  RunResult result = machine.Run(plan);
  result.operations += operations;
  return result;
}

Fault DrawFault(size_t operations, Dice& dice) {
  using enum Fault::Kind;
  Fault fault{dice.Pick({kCrash, kCrash, kCrash, kCrash, kTornWrite, kFullDisk, kIoError, kIoError, kUnconfirmed,
                         kFailedSync, kCancel}),
              dice.Below(operations)};
  // Just before a sync, the most is visible that is not durable.
  if (fault.kind == kCrash && dice.OneIn(3)) {
    fault.after /= 8;
    fault.counts = [](Operation operation, const std::string&) { return operation == Operation::kSyncFolder; };
  }
  return fault;
}

TriggerSpec DrawTrigger(const Job& job, Dice& dice) {
  if (job.files.empty() && !dice.OneIn(4)) return kContinuous;
  if (dice.OneIn(2)) return {job.has_fixed_batches || dice.OneIn(2) ? Kind::kAvailableNow : Kind::kOnce};
  return {Kind::kProcessingTime, dice.Pick({0, 10, 300}) * kMicrosPerMilli};
}

RunPlan DrawRun(const Case& of, const Machine& machine, bool is_first, Dice& dice) {
  RunPlan plan = DrawSettings(of.job, dice);
  plan.trigger = DrawTrigger(of.job, dice);
  plan.drains = plan.trigger.kind == Kind::kAvailableNow && machine.has_all_input() && !of.job.files.empty();
  plan.arrival_every = 1 + dice.Below(of.operations / 2);
  const size_t reach = is_first ? of.operations : dice.OneIn(2) ? kRecovery : of.operations / 2;
  plan.fault = DrawFault(reach, dice);
  if (!plan.trigger.finite() || dice.OneIn(10)) plan.stop_after = 1 + plan.fault.after / 2 + dice.Below(of.operations);
  return plan;
}

std::string DescribeRun(const RunPlan& plan) {
  constexpr std::array kTriggers{"processing time", "once", "available now", "continuous"};
  constexpr std::array kFaults{"crash", "torn write", "full disk", "error", "unconfirmed", "failed sync", "cancel"};
  return fmt::format("run: {}, {} threads, state memory {}, {}\n", kTriggers[static_cast<size_t>(plan.trigger.kind)],
                     plan.threads, plan.state_memory.value_or(0),
                     plan.fault.after == SIZE_MAX ? "no fault" : kFaults[static_cast<size_t>(plan.fault.kind)]);
}

}  // namespace

void WarmUp() {
  FolderWatcher([] {}).Take();  // Its thread waits in the kernel, so it must not be scheduled.
  Workload workload = MakeWorkload(7, {.files = 3});
  workload.uses_rocksdb = true;
  const Job job(std::move(workload));
  const Scheduler scheduler(0);
  Machine machine(job, 0);
  RunToEnd(job, machine, {.threads = 2, .snapshot_after_batches = 1, .state_memory = 1});
}

Case::Case(Workload workload) : job(std::move(workload)) {
  const auto run = [&](Machine& machine, const RunPlan& plan) {
    const RunResult result = RunToEnd(job, machine, plan);
    if (result.error) Fail("INTERNAL_ERROR", fmt::format("without any fault: {}\n{}", result.error->what(), job.yaml));
    return result.operations;
  };
  const Scheduler scheduler(0);
  Machine machine(job, 0);
  operations = run(machine, {});
  expected = machine.Output();
  if (!job.uses_rocksdb) return;
  Machine with_snapshots(job, 0);
  operations = run(with_snapshots, {.snapshot_after_batches = 2});
}

RunPlan DrawSettings(const Job& job, Dice& dice) {
  RunPlan plan{.threads = dice.OneIn(8) ? 2U : 1U};
  if (!job.uses_rocksdb) return plan;
  plan.snapshot_after_batches = dice.Pick({1, 2, 2, 3});
  if (dice.OneIn(2)) plan.state_memory = dice.Pick({1, 1, 4000, 20'000, 100'000, 600'000});
  return plan;
}

std::string Finish(const Case& of, Machine& machine, const RunPlan& settings) {
  const RunResult result = RunToEnd(of.job, machine, settings);
  if (result.error) return result.error->what();
  const std::string litter = Litter(machine.disk());
  return litter.empty() ? CutPowerAndCompare(of, machine) : litter;
}

std::string Trial(const Case& of, uint64_t seed, const Sabotage& sabotage, const Trace& trace) {
  const Scheduler scheduler(seed);
  Dice dice(~seed);
  Machine machine(of.job, dice.Next(), sabotage, trace);
  const size_t faults = 1 + dice.Below(4);
  for (size_t run = 0; run < faults; ++run) {
    machine.Deliver(of.job.has_fixed_batches || dice.OneIn(4) ? SIZE_MAX : dice.Below(3));
    RunPlan plan = DrawRun(of, machine, run == 0, dice);
    if (sabotage.one_thread) plan.threads = 1;
    Loss loss = dice.Pick({Loss::kNothing, Loss::kSome, Loss::kAll});
    if (sabotage.worth_a_kill && run % 2 == 0 && run + 1 < faults) {
      plan.fault = {.after = dice.Below(1 + dice.Below(8)), .counts = sabotage.worth_a_kill};
      loss = Loss::kNothing;
    }
    if (trace) trace(DescribeRun(plan));
    const RunResult result = machine.Run(plan);
    if (std::string problem = Unexplained(result); !problem.empty()) return problem;
    // A run that has said that it is done must be, whatever it met on the way.
    if (plan.drains && !result.error && !result.stopped) return CutPowerAndCompare(of, machine);
    machine.disk().Restart(loss);
    if (trace) trace(std::array{"restart\n", "some is lost\n", "all unsynced is lost\n"}[static_cast<size_t>(loss)]);
  }
  RunPlan last = DrawSettings(of.job, dice);
  if (sabotage.one_thread) last.threads = 1;
  if (trace) trace(DescribeRun(last));
  const std::string problem = Finish(of, machine, last);
  // A run after the end must add nothing.
  return problem.empty() && dice.OneIn(4) ? Finish(of, machine, last) : problem;
}

std::string TrialWith(const Case& of, const Fault& fault, Loss loss, bool& struck) {
  const Scheduler scheduler(0);
  Dice dice(fault.after);
  Machine machine(of.job, dice.Next());
  machine.Deliver(SIZE_MAX);
  RunPlan plan{.drains = true, .fault = fault};
  if (of.job.uses_rocksdb) plan.snapshot_after_batches = 2;
  const RunResult result = machine.Run(plan);
  struck = result.struck;
  if (std::string problem = Unexplained(result); !problem.empty()) return problem;
  machine.disk().Restart(loss);
  return Finish(of, machine, DrawSettings(of.job, dice));
}

}  // namespace weir::simulation
