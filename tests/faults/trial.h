#pragma once

#include "tests/faults/machine.h"

namespace weir::simulation {

// Before any Scheduler: starts the threads that the process keeps, so that no seed depends on the seeds before it.
void WarmUp();

// A job, and what it gives when nothing goes wrong.
struct Case {
  explicit Case(Workload workload);

  Job job;
  Lines expected;     // From a run with one thread and all state in memory.
  size_t operations;  // About how many a whole run takes.
};

// Each of these returns what went wrong, or nothing.

// Runs the job to its end, whatever is on the machine, cuts the power and compares the output.
std::string Finish(const Case& of, Machine& machine, const RunPlan& settings);
// Runs it through up to four faults and restarts, and then to its end. All follows from the seed.
std::string Trial(const Case& of, uint64_t seed, const Sabotage& sabotage = {}, const Trace& trace = {});
// The same with one given fault in its first run. `struck` says whether that run got so far.
std::string TrialWith(const Case& of, const Fault& fault, Loss loss, bool& struck);

// Threads and state settings that suit the job.
RunPlan DrawSettings(const Job& job, Dice& dice);

}  // namespace weir::simulation
