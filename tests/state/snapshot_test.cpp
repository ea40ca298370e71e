#include "state/snapshot.h"

#include <gtest/gtest.h>

#include "checkpoint/sealed_file.h"
#include "tests/support/crashing_file_system.h"
#include "tests/support/test_files.h"

namespace weir {
namespace {

std::string ErrorOfSnapshotNaming(std::string_view name, std::string_view stored_name) {
  Buffer payload;
  payload.AppendSized("description");
  payload.AppendVarint(0);  // No tables.
  payload.AppendSized(name);
  payload.AppendSized(stored_name);
  payload.AppendVarint(0);
  payload.AppendFixed(uint64_t{0});
  CrashingFileSystem files;
  WriteSealedFile(files, "/1.snapshot", {"snapshot"}, payload.view(), IfExists::kFail);
  return ErrorCodeOf([&] { ReadSnapshot(files, "/1.snapshot"); });
}

TEST(Snapshot, NamesNoFileOutsideItsFolder) {
  EXPECT_EQ(ErrorOfSnapshotNaming("1.sst", "a-1.sst"), "no error");
  EXPECT_EQ(ErrorOfSnapshotNaming("../../1.sst", "a-1.sst"), "CHECKPOINT_DAMAGED");
  EXPECT_EQ(ErrorOfSnapshotNaming("1.sst", "../a-1.sst"), "CHECKPOINT_DAMAGED");
}

}  // namespace
}  // namespace weir
