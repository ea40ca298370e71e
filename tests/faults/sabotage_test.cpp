#include <gtest/gtest.h>

#include <cstring>
#include <deque>
#include <map>

#include "checkpoint/sealed_file.h"
#include "engine/io/path.h"
#include "tests/faults/trial.h"

// Shows that the simulation can fail: each sync and each check against repeating is taken away in turn.
namespace weir::simulation {
namespace {

constexpr uint64_t kWorkloads = 400;

// The same for all batches, sources, partitions and folders of files.
std::string General(Operation operation, std::string path) {
  for (const char* folder : {"/bad", "/late"}) {
    if (path.starts_with(kFolder + folder)) path.replace(kFolder.size(), std::strlen(folder), "/out");
  }
  if (path.starts_with(kFolder + "/old/")) path = kFolder + "/old";
  std::string text;
  for (const char c : Describe(operation, path)) {
    if (std::isdigit(c) == 0 || !text.ends_with('N')) text += std::isdigit(c) != 0 ? 'N' : c;
  }
  for (const auto& [from, to] : {std::pair{"/part=N", ""}, {"in/b", "in/a"}, {"sources/b", "sources/a"}}) {
    if (const size_t at = text.find(from); at != text.npos) text.replace(at, std::strlen(from), to);
  }
  return text.find("state/files/") != text.npos ? "sync file checkpoint/state/files/*" : text;
}

// Tells the syncs in the code apart, by their path and by what their thread did just before. Empty for anything else.
std::string KindOfSync(Operation operation, const std::string& path) {
  thread_local Operation before = Operation::kStat;
  thread_local std::string before_path;
  const bool is_of_folder = operation == Operation::kSyncFolder;
  if (!is_of_folder) {
    before = operation;
    before_path = path;
  }
  if ((!is_of_folder && operation != Operation::kSyncFile) || path.find("/state/work") != path.npos) return {};
  if (!is_of_folder) return General(operation, path);
  if (before == Operation::kMakeFolder && ParentFolder(before_path) == path) return "sync of a new folder";
  if (before == Operation::kList && ParentFolder(before_path) == path) return "sync of a folder found empty";
  const char* reason = before < Operation::kCreate      ? "as it was found"
                       : before == Operation::kRemove   ? "after a removal"
                       : before == Operation::kSyncFile ? "for its new files"
                                                        : "after a write";
  return fmt::format("{} {}", General(operation, path), reason);
}

// Those whose loss costs no row, with the reason.
const std::map<std::string, std::string> kHarmless = {
    {"sync folder checkpoint after a write", "making `offsets` syncs it again"},
    {"sync folder checkpoint/sources/a as it was found", "it is for the socket source, which keeps such entries"},
    {"sync folder checkpoint/sources/ticks as it was found", "the offsets hold the rate's start too"},
    {"sync folder checkpoint/sources/ticks after a write", "the same"},
    {"sync folder checkpoint/state after a removal", "the next changelog syncs it before anything is committed"},
    {"sync folder old after a write", "on this disk, a sync of either folder makes a rename durable"},
    {"sync folder out as it was found", "the same"},
    {"sync folder out/_spark_metadata as it was found", "the same"},
    {"sync file table/_delta_log/._last_checkpoint.*.unsealed", "it is a hint for other readers"},
    {"sync file checkpoint/state/.layout.*.unsealed", "a query writes it again if it is damaged"},
};

// `symptom` is how the report of the first failure must start.
void ExpectCaught(std::string_view what, const std::vector<const Case*>& cases, const std::function<Sabotage()>& make,
                  std::string_view symptom = "") {
  constexpr uint64_t kMostSeeds = 10'000;
  for (uint64_t seed = 0; seed < kMostSeeds; ++seed) {
    const std::string problem = Trial(*cases[seed % cases.size()], seed, make());
    if (problem.empty()) continue;
    fmt::print("without {}, seed {} fails: {:.90}\n", what, seed, problem.substr(0, problem.find('\n')));
    EXPECT_TRUE(problem.starts_with(symptom)) << problem;
    return;
  }
  ADD_FAILURE() << "nothing goes wrong without " << what;
}

TEST(Sabotage, EachSyncIsMissed) {
  const WorkloadWishes long_run{.files = kFilesForASourceSnapshot, .source_options = ", cleanSource: delete"};
  std::deque<Case> cases;
  std::map<std::string, std::vector<const Case*>> cases_with;
  for (uint64_t number = 0; number < kWorkloads; ++number) {
    const Case& of = cases.emplace_back(MakeWorkload(number, number == 0 ? long_run : WorkloadWishes{}));
    const auto note = [&](Operation operation, const std::string& path) {
      const std::string kind = KindOfSync(operation, path);
      if (kind.empty()) return false;
      std::vector<const Case*>& known = cases_with[kind];
      if (known.empty() || known.back() != &of) known.push_back(&of);
      return false;
    };
    ASSERT_EQ(Trial(of, number, {.ignores = note, .one_thread = true}), "") << number;
  }
  EXPECT_GT(cases_with.size(), 25);
  for (const auto& [kind, reason] : kHarmless) {
    if (cases_with.contains(kind)) fmt::print("no row depends on {}: {}\n", kind, reason);
  }

  for (auto& [kind, with] : cases_with) {
    if (kHarmless.contains(kind)) continue;
    // The slow ones serve only where no others do.
    if (kind.starts_with("sync folder in/")) with = {&cases.front()};  // No file is forgotten before a snapshot.
    if (with.size() > 1) std::erase(with, &cases.front());
    if (with.size() > 50) std::erase_if(with, [](const Case* of) { return of->job.uses_rocksdb; });
    Sabotage sabotage{.one_thread = true};
    sabotage.ignores = [&kind = kind](Operation operation, const std::string& path) {
      return KindOfSync(operation, path) == kind;
    };
    if (kind.find("found") != kind.npos) {
      sabotage.worth_a_kill = [&kind = kind](Operation operation, const std::string& path) {
        return operation == Operation::kSyncFolder &&
               (kind.ends_with("empty") || kind.starts_with(General(operation, path) + ' '));
      };
    }
    ExpectCaught(kind, with, [&] { return sabotage; });
  }
}

// Gives each batch a new number, so that the sink cannot know a replay.
class ForgetfulSink final : public Sink {
 public:
  ForgetfulSink(std::unique_ptr<Sink> sink, BatchId& next) : sink_(std::move(sink)), next_(next) {}

  void Open(const SinkContext& context) override {
    SinkContext renumbered = context;
    renumbered.next_batch = next_;
    sink_->Open(renumbered);
  }
  std::unique_ptr<SinkBatch> Begin(BatchId /*id*/) override { return sink_->Begin(next_++); }
  void Close() override { sink_->Close(); }

 private:
  std::unique_ptr<Sink> sink_;
  BatchId& next_;
};

class Idempotence : public testing::Test {
 protected:
  void ExpectMissed(std::string_view what, std::string_view in_query, const std::function<Sabotage()>& make,
                    std::string_view symptom = "") {
    std::deque<Case> cases;
    std::vector<const Case*> pointers;
    for (uint64_t number = 0; cases.size() < 10; ++number) {
      Workload workload = MakeWorkload(number, {.sink_options = ", allowMissingBatches: true"});
      if (workload.yaml.find(in_query) == std::string::npos) continue;
      pointers.push_back(&cases.emplace_back(std::move(workload)));
    }
    ExpectCaught(what, pointers, make, symptom);
  }

  static Sabotage Ignoring(Operation ignored, std::string_view in_path) {
    return {.ignores = [=](Operation operation, const std::string& path) {
      return operation == ignored && path.find(in_path) != path.npos && !LastName(path).starts_with('.');
    }};
  }
};

TEST_F(Idempotence, OfSinks) {
  const auto forgetful = [] {
    return Sabotage{.wrap_sink = [next = std::make_shared<BatchId>(0)](std::unique_ptr<Sink> sink) {
      return std::make_unique<ForgetfulSink>(std::move(sink), *next);
    }};
  };
  ExpectMissed("the file sink's check for a batch that it holds", "maxFileSize", forgetful, "extra");
  ExpectMissed("the rolling sink's", "rollAtSize", forgetful, "extra");
  ExpectMissed("the Delta sink's", "format: delta", forgetful, "extra");
}

TEST_F(Idempotence, OfFinishingASinksCommit) {
  ExpectMissed("publishing at the start what the last commit left staged", "maxFileSize", [] {
    return Sabotage{.before_run = [](FileSystem& disk) {
      const std::string log = kFolder + "/out/.weir";
      for (const FileInfo& file : disk.List(log)) {
        if (file.name.ends_with(".staged") && !file.name.starts_with(".log")) disk.Remove(JoinPath(log, file.name));
      }
    }};
  });
}

TEST_F(Idempotence, OfReplayingTheLoggedBatch) {
  ExpectMissed("running an open batch as it was logged", "maxFilesPerTrigger: 100", [] {
    return Sabotage{.before_run = [](FileSystem& disk) {
      const std::vector<int64_t> logged = ListNumberedFiles(disk, kFolder + "/checkpoint/offsets");
      if (logged.empty() || disk.Stat(fmt::format("{}/checkpoint/commits/{}", kFolder, logged.back()))) return;
      disk.Remove(fmt::format("{}/checkpoint/offsets/{}", kFolder, logged.back()));
    }};
  });
}

TEST_F(Idempotence, OfTheFileSource) {
  ExpectMissed("remembering the files that were read", "SELECT * FROM a UNION", [] {
    return Sabotage{.before_run = [](FileSystem& disk) {
      const std::string entry = kFolder + "/checkpoint/sources/a/0";
      if (disk.Stat(entry)) WriteSealedFile(disk, entry, {"file-source", 1}, "", IfExists::kReplace);
    }};
  });
  ExpectMissed("dropping the source's entries that no batch has", "format: json",
               [] { return Ignoring(Operation::kRemove, "/checkpoint/sources/"); });
}

TEST_F(Idempotence, OfTheState) {
  ExpectMissed("dropping the state of a batch that runs again", "GROUP BY",
               [] { return Ignoring(Operation::kRemove, ".changes"); });
}

}  // namespace
}  // namespace weir::simulation
