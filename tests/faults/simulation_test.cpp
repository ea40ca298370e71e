#include <gtest/gtest.h>

#include <array>

#include "tests/faults/scheduler.h"
#include "tests/faults/trial.h"
#include "tests/support/test_files.h"

namespace weir::simulation {
namespace {

constexpr uint64_t kSeedsPerWorkload = 10;

struct Warm : testing::Environment {
  void SetUp() override { WarmUp(); }
};
const testing::Environment* const kWarm = testing::AddGlobalTestEnvironment(new Warm);

uint64_t NumberInVariable(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

// WEIR_SEEDS says how many, and WEIR_FIRST_SEED where they start. A single seed prints all its file operations.
TEST(Simulation, GivesTheOutputOfARunWithoutFaults) {
  const uint64_t first = NumberInVariable("WEIR_FIRST_SEED", 0);
  const uint64_t seeds = NumberInVariable("WEIR_SEEDS", 3000);
  Trace trace;
  if (seeds == 1) trace = [](const std::string& line) { fmt::print(stderr, "{}", line); };
  std::optional<Case> of;
  size_t failures = 0;
  for (uint64_t seed = first; seed < first + seeds && failures < 10; ++seed) {
    if (!of || seed % kSeedsPerWorkload == 0) of.emplace(MakeWorkload(seed / kSeedsPerWorkload));
    if (trace) trace(of->job.yaml);
    const std::string problem = Trial(*of, seed, {}, trace);
    if (problem.empty()) continue;
    ++failures;
    ADD_FAILURE() << fmt::format("WEIR_FIRST_SEED={} WEIR_SEEDS=1 ({}, {}): {}", seed, of->job.shape, of->job.mode,
                                 problem);
  }
}

TEST(Simulation, FollowsFromItsSeed) {
  for (uint64_t number = 0; number < 2 * ShapeCount(); ++number) {
    const Case of(MakeWorkload(number));
    EXPECT_FALSE(of.expected.empty() && of.job.shape != "inner join" && of.job.shape != "semi join") << number;
    std::string first;
    std::string second;
    Trial(of, number, {}, [&](const std::string& line) { first += line; });
    Trial(of, number, {}, [&](const std::string& line) { second += line; });
    ASSERT_TRUE(first == second) << "workload " << number;
  }
}

// The first stateful workload over three files that `suits`.
Case FindCase(const std::function<bool(Workload&)>& suits) {
  for (uint64_t number = 7;; number += ShapeCount()) {
    if (Workload workload = MakeWorkload(number, {.files = 3}); suits(workload)) return Case(std::move(workload));
  }
}

bool Has(const Workload& workload, std::string_view text) { return workload.yaml.find(text) != std::string::npos; }

void StrikeEachOperation(const Case& of, std::initializer_list<std::pair<Fault::Kind, Loss>> faults) {
  for (const auto& [kind, loss] : faults) {
    size_t operation = 0;
    for (bool struck = true; struck; ++operation) {
      ASSERT_EQ(TrialWith(of, {kind, operation}, loss, struck), "")
          << fmt::format("fault {} at operation {} of\n{}", static_cast<int>(kind), operation, of.job.yaml);
    }
    EXPECT_GT(operation, of.operations / 2);
  }
}

TEST(EachOperation, OfAQueryWithSideOutputs) {
  using enum Fault::Kind;
  const Case of = FindCase([](Workload& w) { return Has(w, "maxFileSize") && Has(w, "late_rows") && Has(w, "bad"); });
  StrikeEachOperation(of, {{kCrash, Loss::kAll},
                           {kCrash, Loss::kSome},
                           {kTornWrite, Loss::kNothing},
                           {kFullDisk, Loss::kNothing},
                           {kIoError, Loss::kNothing},
                           {kUnconfirmed, Loss::kSome},
                           {kFailedSync, Loss::kAll}});
}

TEST(EachOperation, OfARollingSink) {
  StrikeEachOperation(FindCase([](Workload& w) { return Has(w, "rollAtSize") && Has(w, "cleanSource"); }),
                      {{Fault::Kind::kCrash, Loss::kSome}, {Fault::Kind::kIoError, Loss::kAll}});
}

TEST(EachOperation, OfADeltaSink) {
  StrikeEachOperation(FindCase([](Workload& w) { return w.sink == Workload::Sink::kDelta; }),
                      {{Fault::Kind::kCrash, Loss::kSome}, {Fault::Kind::kIoError, Loss::kAll}});
}

TEST(EachOperation, OfRocksDb) {
  StrikeEachOperation(FindCase([](Workload& w) { return w.uses_rocksdb = w.sink == Workload::Sink::kLedger; }),
                      {{Fault::Kind::kCrash, Loss::kSome}, {Fault::Kind::kIoError, Loss::kAll}});
}

TEST(Simulation, OfALongRun) {
  const Case of(MakeWorkload(7, {.files = kFilesForASourceSnapshot}));
  for (uint64_t seed = 0; seed < 10; ++seed) EXPECT_EQ(Trial(of, seed), "") << seed;
}

// Counts stand in for time and memory, which the soak measures.
TEST(Simulation, TenThousandBatchesCostNoMoreAtTheEndThanAtTheStart) {
  constexpr size_t kRound = 1000;
  Workload workload{.mode = "append", .sink = Workload::Sink::kFiles, .has_fixed_batches = true};
  workload.yaml = R"(
sources: {a: {format: text, path: in/a, options: {maxFilesPerTrigger: 1, cleanSource: delete}}}
sql: SELECT value FROM a
checkpoint: checkpoint
sink: {format: text, path: out})";
  for (size_t i = 0; i < 10 * kRound; ++i) workload.files.push_back({fmt::format("{}/in/a/{}", kFolder, i), "row\n"});
  const Job job(std::move(workload));
  const Scheduler scheduler(0);
  Machine machine(job, 0);
  std::vector<std::array<size_t, 3>> costs;
  while (!machine.has_all_input()) {
    machine.Deliver(kRound);
    const size_t batches = machine.Run({}).operations;
    costs.push_back({batches, machine.Run({}).operations, FilesBelow(machine.disk(), kFolder + "/checkpoint").size()});
  }
  for (size_t cost = 0; cost < 3; ++cost) EXPECT_LE(costs.back()[cost], costs[1][cost] * 21 / 20) << cost;
  EXPECT_EQ(machine.Output(), Lines(10 * kRound, "row"));
}

}  // namespace
}  // namespace weir::simulation
