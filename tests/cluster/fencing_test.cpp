#include <gmock/gmock.h>

#include "cluster/fenced_files.h"
#include "cluster/journal.h"
#include "cluster/key_ranges.h"
#include "cluster/roster.h"
#include "tests/support/test_files.h"

namespace weir::cluster {
namespace {

using testing::ElementsAre;

class Fencing : public testing::Test {
 protected:
  std::shared_ptr<FileSystem> Holder(int64_t epoch) {
    return MakeTaskFiles(disk_, scratch_ / "task", epoch, [this, epoch] { return epoch == current_; });
  }
  std::string Path(std::string_view name) const { return scratch_ / fmt::format("task/state/{}", name); }
  void Write(FileSystem& files, std::string_view name, std::string_view text) const {
    files.MakeFolders(scratch_ / "task/state");
    ASSERT_TRUE(files.WriteAtomically(Path(name), {text}, IfExists::kFail));
  }
  std::vector<std::string> Stored() const { return FilesBelow(*disk_, scratch_ / "task/state"); }

  ScratchFolder scratch_;
  std::shared_ptr<FileSystem> disk_{std::shared_ptr<void>(), &LocalFileSystem()};
  int64_t current_ = 0;
};

TEST_F(Fencing, ALateWriteOfAReplacedHolderNeverCounts) {
  const auto old = Holder(3);
  Write(*old, "1.changes", "committed");
  Write(*Holder(10), "2.changes", "the successor's");
  Write(*old, "2.changes", "late");

  EXPECT_EQ(ReadFile(*Holder(11), Path("1.changes")), "committed");
  EXPECT_EQ(ReadFile(*Holder(11), Path("2.changes")), "the successor's");
  EXPECT_THAT(FilesBelow(*Holder(11), scratch_ / "task/state"), ElementsAre("1.changes", "2.changes"));
  EXPECT_EQ(ReadFile(*old, Path("2.changes")), "late");
}

TEST_F(Fencing, AReplacedHolderRemovesNothingOnTheWordOfItsLateSnapshot) {
  const auto old = Holder(current_ = 1);
  for (const char* name : {"1.changes", "2.changes"}) Write(*old, name, "");
  old->Remove(Path("1.changes"));
  current_ = 2;
  Write(*old, "2.snapshot", "");
  old->Remove(Path("2.changes"));
  EXPECT_THAT(Stored(), ElementsAre("2.changes@1", "2.snapshot@1"));
}

TEST_F(Fencing, AHolderRemovesEveryCopyUpToItsOwn) {
  for (const int64_t epoch : {1, 2, 3}) Write(*Holder(epoch), "1.changes", "");
  Holder(current_ = 2)->Remove(Path("1.changes"));
  EXPECT_THAT(Stored(), ElementsAre("1.changes@3"));
}

TEST_F(Fencing, OfTwoLeadersThatHaveReadOneEntryOnlyOneAppends) {
  const Layout layout{"id", 2};
  WriteLayout(*disk_, scratch_ / "checkpoint", layout);
  Journal first(*disk_, scratch_ / "checkpoint", layout);
  Journal second(*disk_, scratch_ / "checkpoint", layout);
  for (int64_t batch = 0; batch < 3; ++batch) first.Append({.batch = batch});
  first.Trim();
  EXPECT_EQ(ErrorCodeOf([&] { second.Append({.batch = 7}); }), "CONCURRENT_STREAM_LOG_UPDATE");
  EXPECT_EQ(Journal(*disk_, scratch_ / "checkpoint", layout).newest().batch, 2);
}

TEST(Roster, TheLaterAssignmentOfTheSameQueryWins) {
  Roster roster(3, /*fingerprint=*/1);
  roster.Add({.worker = 1, .fingerprint = 1, .claims = {{0, 20, 200}}});
  roster.Add({.worker = 2, .fingerprint = 1, .claims = {{0, 10, 100}, {1, 11, 100}, {9, 12, 100}}});
  roster.Add({.worker = 3, .fingerprint = 2, .claims = {{2, 30, 300}}});
  EXPECT_THAT(roster.Tokens(), ElementsAre(20, 11, 0));
  roster.Add({.worker = 1, .leaving = true});
  EXPECT_THAT(roster.Tokens(), ElementsAre(10, 11, 0));
}

TEST(Messages, OneThatIsCutShortIsNotUnderstood) {
  const Buffer bytes = Encode<ToLeader>(Report{.task = 3, .batch = -1, .outcome = {.sink_parts = {"a", "bc"}}});
  EXPECT_THAT(std::get<Report>(Decode<ToLeader>(bytes.view()).value()).outcome.sink_parts, ElementsAre("a", "bc"));
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_FALSE(Decode<ToLeader>(bytes.view().substr(0, size)));
}

TEST(KeyRanges, EveryGroupLiesInTheRangeOfItsTask) {
  for (size_t tasks = 1; tasks <= kKeyGroups; ++tasks) {
    for (size_t group = 0; group < kKeyGroups; ++group) {
      const size_t task = TaskOfKeyGroup(group, tasks);
      ASSERT_TRUE(FirstKeyGroup(task, tasks) <= group && group < FirstKeyGroup(task + 1, tasks));
    }
  }
}

}  // namespace
}  // namespace weir::cluster
