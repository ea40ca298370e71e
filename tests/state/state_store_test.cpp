#include "state/state_store.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "engine/core/error.h"
#include "state/state_table.h"
#include "tests/support/test_files.h"

namespace weir {
namespace {

struct Entry {
  int64_t sum = 0;
  int64_t deadline = kNever;
  bool operator==(const Entry&) const = default;
};
using Contents = std::map<std::string, Entry>;

// A store of one table of sums, recovered at some version.
class Sums {
 public:
  Sums(const StateOptions& options, int64_t version, size_t threads = 1, std::string description = "sums")
      : pool_(threads),
        store_(LocalFileSystem(), pool_, options),
        table_(store_.Declare({std::move(description), std::make_shared<Payload>(sizeof(int64_t), false)})),
        version_(version) {
    store_.Recover(version);
  }

  // Returns the new sum.
  int64_t Add(const std::string& name, int64_t amount, int64_t deadline = kNever) {
    const Key key = Key::Of(name);
    StateShard& shard = table_.shard(table_.ShardOf(key));
    std::vector<char*> records;
    shard.Fetch({&key, 1}, records);
    shard.SetDeadline(records[0], deadline);
    const int64_t sum = *reinterpret_cast<int64_t*>(records[0]) += amount;
    shard.Settle();
    return sum;
  }

  Contents Expire(int64_t time) {
    return Gather([time](StateShard& shard, const RecordVisitor& visit) { shard.Expire(time, visit); });
  }
  Contents Changed() {
    return Gather([](StateShard& shard, const RecordVisitor& visit) { shard.VisitChanged(visit); });
  }
  Contents All() {
    return Gather([](StateShard& shard, const RecordVisitor& visit) { shard.VisitAll(visit); });
  }
  void Commit(int64_t versions_kept = 100) {
    store_.EndBatch(++version_)();
    store_.Maintain(version_, version_ - versions_kept);
  }
  StateSize size() const { return store_.size(); }

 private:
  Contents Gather(const std::function<void(StateShard&, const RecordVisitor&)>& walk) {
    Contents found;
    for (size_t i = 0; i < table_.shard_count(); ++i) {
      walk(table_.shard(i), [&](std::span<char* const> records) {
        for (char* record : records) {
          const Entry entry{LoadUnaligned<int64_t>(record), HeaderOf(record).deadline};
          EXPECT_TRUE(found.emplace(table_.shard(i).KeyOf(record).bytes(), entry).second);
        }
      });
    }
    return found;
  }

  ThreadPool pool_;
  StateStore store_;
  StateTable& table_;
  int64_t version_;
};

// Random sums and deadlines, both rising and falling, and then the expiry of all that is due at `time`.
void PlayBatch(std::mt19937& random, int64_t time, Sums& sums, Contents& model) {
  Contents changed;
  for (size_t left = random() % 200; left > 0; --left) {
    const std::string name = std::string(random() % 3 * 100, '.') + std::to_string(random() % 100);
    Entry& entry = model[name];
    entry.sum += 1 + static_cast<int64_t>(left);
    entry.deadline = random() % 5 == 0 ? kNever : time - 5 + static_cast<int64_t>(random() % 60);
    ASSERT_EQ(sums.Add(name, 1 + static_cast<int64_t>(left), entry.deadline), entry.sum);
    changed[name] = entry;
  }
  ASSERT_EQ(sums.Changed(), changed);
  Contents due;
  std::erase_if(model, [&](const auto& entry) { return entry.second.deadline <= time && due.insert(entry).second; });
  ASSERT_EQ(sums.Expire(time), due);
  ASSERT_EQ(sums.size().rows, model.size());
}

TEST(StateStore, AgreesWithAMapThroughSnapshotsSpillsRestartsAndReplays) {
  for (uint32_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const ScratchFolder folder;
    StateOptions options{.folder = folder / "state", .snapshot_after_batches = 3};
    std::vector<Contents> versions(1);
    std::optional<Sums> sums(std::in_place, options, 0);
    for (int step = 0; step < 25; ++step) {
      Contents model = versions.back();
      ASSERT_NO_FATAL_FAILURE(PlayBatch(random, 10 * std::ssize(versions), *sums, model));
      sums->Commit(/*versions_kept=*/2);
      // Sometimes the process dies before the commit log has the batch.
      const bool lost = random() % 6 == 0;
      if (!lost) versions.push_back(model);
      if (!lost && random() % 3 != 0) continue;
      options.budget = std::make_shared<StateBudget>(random() % 2 == 0 ? 120'000 : 1 << 30);
      sums.emplace(options, std::ssize(versions) - 1, random() % 2 == 0 ? 1 : 5);
    }
    EXPECT_EQ(sums->All(), versions.back());
  }
}

TEST(StateStore, StaysWithinItsBudgetThroughOneHugeBatchItsRecoveryAndItsExpiry) {
  constexpr uint64_t kBudget = 800'000;
  constexpr int kKeys = 60'000;
  const ScratchFolder folder;
  const StateOptions options{.folder = folder / "state", .budget = std::make_shared<StateBudget>(kBudget)};
  std::optional<Sums> sums(std::in_place, options, 0);
  for (int i = 0; i < kKeys + 100; ++i) {
    sums->Add(std::to_string(i % kKeys), 1, /*deadline=*/5);
    ASSERT_LE(sums->size().memory_bytes, kBudget);
  }
  EXPECT_EQ(sums->Changed().size(), kKeys);
  sums->Commit();
  sums.emplace(options, 1, /*threads=*/3);
  EXPECT_LE(sums->size().memory_bytes, kBudget);
  EXPECT_EQ(sums->size().rows, kKeys);
  EXPECT_EQ(sums->Add("0", 1, 5), 3);
  EXPECT_EQ(sums->Expire(5).size(), kKeys);
  EXPECT_LE(sums->size().memory_bytes, kBudget);
  sums->Commit();
  sums.emplace(options, 2);
  EXPECT_TRUE(sums->All().empty());
}

TEST(ValueParts, KeepsThePlaceOfADroppedPartAndRefusesItBack) {
  ValueParts fewer({{"max", 2}});
  ASSERT_TRUE(fewer.Follow({{"list", 0}, {"max", 2}, {"min", 2}}));
  EXPECT_EQ(fewer.places().size(), 3);
  EXPECT_EQ(fewer.places()[1].part, 0);
  EXPECT_FALSE(ValueParts({{"max", 2}, {"min", 2}}).Follow(fewer.Stored()));
}

TEST(StateStore, RemovesOldFiles) {
  const ScratchFolder folder;
  const StateOptions options{.folder = folder / "state", .snapshot_after_batches = 5};
  for (int version = 0; version < 40; ++version) {
    Sums sums(options, version);
    sums.Add("key", 1);
    sums.Commit(/*versions_kept=*/3);
  }
  const std::vector<std::string> files = FilesBelow(LocalFileSystem(), options.folder);
  EXPECT_EQ(std::ranges::count_if(files, [](const std::string& name) { return name.ends_with(".changes"); }), 5);
  EXPECT_THAT(files, testing::IsSupersetOf({"35.snapshot", "40.snapshot"}));
  EXPECT_THAT(files, testing::Not(testing::Contains("30.snapshot")));
}

TEST(StateStore, UsesOlderFilesOrRefusesWhenOneIsDamaged) {
  const ScratchFolder folder;
  const StateOptions options{.folder = folder / "state", .snapshot_after_batches = 3};
  for (int version = 0; version < 7; ++version) {
    Sums sums(options, version);
    sums.Add("key", 1);
    sums.Commit();
  }
  for (const std::string& name : FilesBelow(LocalFileSystem(), options.folder)) {
    SCOPED_TRACE(name);
    const std::string path = options.folder + "/" + name;
    const std::string sound = ReadFile(LocalFileSystem(), path);
    WriteFile(LocalFileSystem(), path, sound.substr(0, sound.size() / 2) + "x");
    const auto recover = [&] { EXPECT_EQ(Sums(options, 7).Add("key", 0), 7); };
    EXPECT_EQ(ErrorCodeOf(recover), name == "7.changes" ? "CHECKPOINT_DAMAGED" : "no error");
    WriteFile(LocalFileSystem(), path, sound);
  }
}

TEST(StateStore, RefusesStateOfAnotherKindOrNone) {
  const ScratchFolder folder;
  const StateOptions options{.folder = folder / "state"};
  EXPECT_EQ(ErrorCodeOf([&] { Sums(options, 1).All(); }), "STATE_SCHEMA_NOT_COMPATIBLE");
  Sums(options, 0).Commit();
  EXPECT_EQ(ErrorCodeOf([&] { Sums(options, 1, 1, "maxima").All(); }), "STATE_SCHEMA_NOT_COMPATIBLE");
  ThreadPool pool(1);
  EXPECT_EQ(ErrorCodeOf([&] { StateStore(LocalFileSystem(), pool, options).Recover(1); }),
            "STATE_SCHEMA_NOT_COMPATIBLE");
}

TEST(RecordTable, KeepsItsRecordsWhenMostOthersAreErased) {
  RecordTable table(sizeof(int64_t));
  const auto record_of = [&](int64_t number) {
    const std::string name = std::to_string(number);
    const Key key = Key::Of(name);
    char* record = nullptr;
    table.FindOrInsert({&key, 1}, &record);
    return record;
  };
  for (int64_t i = 0; i < 50'000; ++i) {
    StoreUnaligned(record_of(i), i);
    table.SetDeadline(record_of(i), i % 100 == 0 ? 2 : 1);
  }
  const size_t full = table.memory_bytes();
  table.VisitDue(1, [&](std::span<char* const> records) { table.Erase(records); });
  table.Sweep();
  EXPECT_LT(table.memory_bytes(), full / 20);
  for (int64_t i = 0; i < 50'000; i += 100) ASSERT_EQ(LoadUnaligned<int64_t>(record_of(i)), i);
  EXPECT_EQ(table.size(), 500);
  size_t due = 0;
  table.VisitDue(2, [&](std::span<char* const> records) { due += records.size(); });
  EXPECT_EQ(due, 500);
}

}  // namespace
}  // namespace weir
