#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "engine/core/thread_pool.h"
#include "engine/formats/spark_log/spark_log.h"
#include "engine/io/path.h"
#include "sinks/file/batch_writer.h"
#include "tests/sinks/key_rows.h"
#include "tests/support/crashing_file_system.h"
#include "tests/support/test_files.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;
using Lines = std::vector<std::string>;

// An output folder, and what a reader who just lists it sees.
struct Output {
  std::unique_ptr<Sink> Open(const SinkContext& context) const {
    std::unique_ptr<Sink> sink = MakeSink(spec, KeyRowsInput(), {.session = session, .files = files});
    sink->Open(context);
    return sink;
  }

  std::string ErrorOfOpening(const SinkContext& context) const {
    return ErrorCodeOf([&] { Open(context); });
  }

  // As `**/*.json` finds them, hidden or not.
  Lines Files() const {
    Lines paths = FilesBelow(files, spec.path);
    std::erase_if(paths, [&](const std::string& path) { return !path.ends_with("." + spec.format); });
    return paths;
  }

  Lines Rows() const {
    Lines rows;
    for (const std::string& path : Files()) {
      const std::string text = ReadFile(files, JoinPath(spec.path, path));
      for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find('\n', start), text.size());
        rows.push_back(text.substr(start, end - start));
      }
    }
    std::ranges::sort(rows);
    return rows;
  }

  // As Spark finds them: it works out which entries are compact from the two newest that are.
  Lines LoggedFiles() const {
    const std::string folder = JoinPath(spec.path, kSparkLogFolder);
    std::vector<int64_t> compact;
    int64_t newest = -1;
    for (const SparkLogEntry& entry : ListSparkLog(files, folder)) {
      if (entry.compact) compact.insert(compact.begin(), entry.number);
      newest = entry.number;
    }
    const int64_t interval = compact.size() < 2 ? 10 : compact[0] - compact[1];
    Lines paths;
    for (int64_t number = std::max<int64_t>(0, (newest + 1) / interval * interval - 1); number <= newest; ++number) {
      const SparkLogEntry entry{number, (number + 1) % interval == 0};
      ReadSparkLogEntry(files, JoinPath(folder, entry.name()), [&](const LoggedFile& file) {
        paths.push_back(PathOfUri(file.uri).substr(spec.path.size() + 1));
      });
    }
    std::ranges::sort(paths);
    return paths;
  }

  FileSystem& files;
  SinkSpec spec;
  Session session;
};

class FileSinkTest : public testing::Test {
 protected:
  ScratchFolder folder_;
  Output out_{LocalFileSystem(), {.format = "json", .path = folder_ / "out"}};
};

TEST_F(FileSinkTest, WritesAFileForEachBatchWithRowsAndOnlyOnce) {
  auto sink = out_.Open({.query_id = "q"});
  CommitBatch(*sink, 0, KeyRows({"a"}));
  CommitBatch(*sink, 1, KeyRows({}));
  CommitBatch(*sink, 2, KeyRows({"b"}));
  sink.reset();
  sink = out_.Open({.query_id = "q", .next_batch = 2, .replays = true});
  CommitBatch(*sink, 2, KeyRows({"b"}));
  sink->Begin(3)->Append(KeyRows({std::string(2 << 20, 'x')}), {});
  EXPECT_THAT(out_.Rows(), ElementsAre(R"({"k":"a","n":0})", R"({"k":"b","n":0})"));
  EXPECT_THAT(FilesBelow(out_.files, folder_ / "out"),
              ElementsAre(".weir/.lock", ".weir/2", "_spark_metadata/0", "_spark_metadata/1",
                          StartsWith("part-00000000-0000-"), StartsWith("part-00000002-0000-")));
}

TEST_F(FileSinkTest, RefusesAFolderThatDoesNotFitTheCheckpoint) {
  auto sink = out_.Open({.query_id = "q"});
  for (BatchId id = 0; id < 3; ++id) CommitBatch(*sink, id, KeyRows({"a"}));
  EXPECT_EQ(out_.ErrorOfOpening({.query_id = "q", .next_batch = 3}), "CONCURRENT_STREAM_LOG_UPDATE");
  sink.reset();
  EXPECT_EQ(out_.ErrorOfOpening({.query_id = "other"}), "SINK_CHECKPOINT_MISMATCH");
  EXPECT_EQ(out_.ErrorOfOpening({.query_id = "q", .next_batch = 1}), "SINK_CHECKPOINT_MISMATCH");
  EXPECT_EQ(out_.ErrorOfOpening({.query_id = "q", .next_batch = 2}), "SINK_CHECKPOINT_MISMATCH");
  EXPECT_EQ(out_.ErrorOfOpening({.query_id = "q", .next_batch = 4}), "SINK_CHECKPOINT_MISMATCH");
  out_.files.Remove(folder_ / "out/_spark_metadata");
  EXPECT_EQ(out_.ErrorOfOpening({.query_id = "q", .next_batch = 3}), "SINK_CHECKPOINT_MISMATCH");
  EXPECT_EQ(out_.ErrorOfOpening({}), "INVALID_SINK");
  out_.files.Remove(folder_ / "out/.weir");
  WriteFile(out_.files, folder_ / "out/_spark_metadata/0", "v1");
  EXPECT_EQ(out_.ErrorOfOpening({.query_id = "q"}), "SINK_CHECKPOINT_MISMATCH");
  out_.files.Remove(folder_ / "out");
  EXPECT_EQ(out_.ErrorOfOpening({.query_id = "q", .next_batch = 3}), "SINK_CHECKPOINT_MISMATCH");
  out_.spec.options = {{"allowMissingBatches", "true"}};
  EXPECT_EQ(out_.ErrorOfOpening({.query_id = "q", .next_batch = 3}), "no error");
}

TEST_F(FileSinkTest, ABatchQueryAddsFilesOnEveryRun) {
  out_.spec.format = "csv";
  out_.spec.options = {{"header", "true"}};
  for (int run = 0; run < 2; ++run) CommitBatch(*out_.Open({}), 0, KeyRows({"a"}));
  EXPECT_THAT(out_.Rows(), ElementsAre("a,0", "a,0", "k,n", "k,n"));
  EXPECT_EQ(FilesBelow(out_.files, folder_ / "out"), out_.Files());
}

TEST_F(FileSinkTest, PartitionValuesStayInTheFolder) {
  out_.spec.partition_by = {"K"};
  const auto sink = out_.Open({.query_id = "q"});
  CommitBatch(*sink, 0, KeyRows({"../up", "", "a b:é", "null", "../up"}));
  Lines folders = out_.Files();
  for (std::string& path : folders) path = ParentFolder(path);
  EXPECT_THAT(folders, ElementsAre("k=..%2Fup", "k=__HIVE_DEFAULT_PARTITION__", "k=a b%3Aé"));
  EXPECT_THAT(out_.Rows(), ElementsAre(R"({"n":0})", R"({"n":1})", R"({"n":2})", R"({"n":3})", R"({"n":4})"));
  EXPECT_EQ(ErrorCodeOf([&] { CommitBatch(*sink, 1, KeyRows({std::string(254, 'x')})); }), "INVALID_PARTITION_VALUE");
}

TEST_F(FileSinkTest, RefusesBadSettings) {
  const auto error_of = [&](Lines partition_by, OutputMode mode = OutputMode::kAppend) {
    out_.spec.partition_by = std::move(partition_by);
    return ErrorCodeOf(
        [&] { MakeSink(out_.spec, KeyRowsInput(mode), {.session = out_.session, .files = out_.files}); });
  };
  EXPECT_EQ(error_of({"x"}), "PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA");
  EXPECT_EQ(error_of({"k", "K"}), "COLUMN_ALREADY_EXISTS");
  EXPECT_EQ(error_of({"k", "n"}), "ALL_PARTITION_COLUMNS_NOT_ALLOWED");
  EXPECT_THAT(error_of({}, OutputMode::kUpdate), testing::StartsWith("STREAMING_OUTPUT_MODE"));
  out_.spec.options = {{"header", "true"}};
  EXPECT_EQ(error_of({}), "UNKNOWN_OPTION");
  EXPECT_THAT(out_.files.List(folder_ / ""), IsEmpty());
}

TEST(FileSink, EachValueGetsOneFileThoughFewStayOpen) {
  constexpr size_t kValues = 200;
  constexpr size_t kTasks = 80;
  CrashingFileSystem files;
  const SinkInput input{.schema = Type::Struct({{"text", TypeId::kString}, {"n", TypeId::kBigInt}})};
  const Output out{files, {.format = "text", .path = "/out", .partition_by = {"n"}}};
  ThreadPool pool(2);
  const auto sink = MakeSink(out.spec, input, {.session = out.session, .files = files});
  sink->Open({.query_id = "q", .workers = pool.size()});
  const auto batch = sink->Begin(0);
  const Chunk rows = KeyRows(Lines(kValues, std::string(4999, 'x')));
  pool.ParallelFor(kTasks, [&](size_t task, size_t worker) { batch->Append(rows, {worker, task}); });
  batch->Commit();

  for (size_t value = 0; value < kValues; ++value) {
    const std::vector<FileInfo> written = files.List(fmt::format("/out/n={}", value));
    ASSERT_EQ(written.size(), 1) << value;
    ASSERT_EQ(written[0].size, kTasks * 5000) << value;
  }
  EXPECT_GE(files.most_open_files(), BatchWriter::kMaxOpenFiles);
  EXPECT_LE(files.most_open_files(), BatchWriter::kMaxOpenFiles + 8);
}

TEST_F(FileSinkTest, LimitsTheRowsAndBytesOfAFile) {
  const auto sizes_with = [&](Options options) {
    out_.files.Remove(out_.spec.path);
    out_.spec.options = std::move(options);
    const auto sink = out_.Open({.workers = 2});
    const auto batch = sink->Begin(0);
    ThreadPool(2).ParallelFor(100, [&](size_t task, size_t worker) {
      batch->Append(KeyRows(Lines(7, "a"), 100 + 7 * static_cast<int64_t>(task)), {worker, task});
    });
    batch->Commit();
    EXPECT_EQ(out_.Rows().size(), 700);
    std::multiset<uint64_t> sizes;
    for (const FileInfo& file : out_.files.List(out_.spec.path)) sizes.insert(file.size);
    return sizes;
  };
  constexpr uint64_t kRowBytes = sizeof(R"({"k":"a","n":100})");
  EXPECT_THAT(sizes_with({{"maxRecordsPerFile", "300"}}),
              ElementsAre(100 * kRowBytes, 300 * kRowBytes, 300 * kRowBytes));
  const std::multiset<uint64_t> sizes = sizes_with({{"maxFileSize", "4k"}});
  EXPECT_GE(*std::next(sizes.begin()), 4096);
  EXPECT_LT(*sizes.rbegin(), 5500);
}

TEST_F(FileSinkTest, RollsBySizeAndAtTheEnd) {
  out_.spec.options = {{"rollAtSize", "160"}};
  const auto sink = out_.Open({.query_id = "q"});
  for (BatchId id = 0; id < 25; ++id) {
    if (id == 13) sink->Begin(id)->Append(KeyRows({"abandoned"}), {});
    CommitBatch(*sink, id, KeyRows({"a"}));
  }
  EXPECT_EQ(out_.Rows().size(), 23);
  sink->Close();
  EXPECT_EQ(out_.Rows(), Lines(25, R"({"k":"a","n":0})"));
  EXPECT_EQ(out_.Files().size(), 4);
  EXPECT_EQ(out_.LoggedFiles(), out_.Files());
}

TEST(FileSink, SparkCanReadItsLogAsCompactionsGrowRarer) {
  CrashingFileSystem files;
  const Output out{files, {.format = "json", .path = "/an output"}};
  std::unique_ptr<Sink> sink = out.Open({.query_id = "q"});
  for (BatchId id = 0; id < 685; ++id) {
    if (id == 647) {
      sink.reset();
      sink = out.Open({.query_id = "q", .next_batch = id});
    }
    CommitBatch(*sink, id, KeyRows({"a"}));
    if (id > 25 && id < 635) continue;
    ASSERT_EQ(out.LoggedFiles().size(), id + 1);
  }
  EXPECT_EQ(out.LoggedFiles(), out.Files());
  EXPECT_TRUE(files.Stat("/an output/_spark_metadata/649"));
}

TEST(FileSink, ABatchTakesSevenSyncsAndAnEmptyOneTwo) {
  CrashingFileSystem files;
  const Output out{files, {.format = "json", .path = "/out"}};
  const auto sink = out.Open({.query_id = "q"});
  CommitBatch(*sink, 0, KeyRows({"a"}));
  const size_t before = files.syncs();
  CommitBatch(*sink, 1, KeyRows({"a"}));
  EXPECT_EQ(files.syncs() - before, 7);
  CommitBatch(*sink, 2, KeyRows({}));
  EXPECT_EQ(files.syncs() - before, 9);
}

TEST(FileSink, AListingShowsEachRowOnceWhateverTheCrashes) {
  constexpr BatchId kBatches = 8;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937_64 random(seed);
    CrashingFileSystem files(seed);
    const bool rolls = seed % 3 == 1;
    const Options options = rolls ? Options{{"rollAtSize", "20"}} : Options();
    const Output out{files, {.format = "csv", .path = "/out", .partition_by = {"k"}, .options = options}};
    const auto keys_of = [](BatchId id) { return id % 3 == 2 ? Lines{} : Lines{"a", std::to_string(id), "a"}; };
    const auto rows_before = [&](BatchId end) {
      Lines rows;
      for (BatchId id = 0; id < end; ++id) {
        for (size_t row = 0; row < keys_of(id).size(); ++row) rows.push_back(std::to_string(10 * id + row));
      }
      std::ranges::sort(rows);
      return rows;
    };

    Lines seen;
    BatchId next = 0;  // As the checkpoint has it.
    while (next < kBatches) {
      files.FailAfter(random() % 70, static_cast<CrashingFileSystem::Failure>(random() % 2));
      const std::string error = ErrorCodeOf([&] {
        // With one worker the sink starts no threads, so those seeds repeat exactly.
        const auto sink =
            out.Open({.query_id = "q", .workers = seed % 4 == 0 ? 2U : 1U, .next_batch = next, .replays = true});
        for (; next < kBatches; ++next) {
          CommitBatch(*sink, next, KeyRows(keys_of(next), 10 * next));
          if (random() % 4 == 0) Fail("IO_ERROR", "killed before the commit log's entry");
        }
      });
      ASSERT_THAT(error, testing::AnyOf("no error", "IO_ERROR"));
      files.Restart(static_cast<CrashingFileSystem::Loss>(random() % 3));
      seen = out.Rows();
      ASSERT_TRUE(rolls || std::ranges::includes(seen, rows_before(next))) << "a committed row is missing";
      ASSERT_TRUE(std::ranges::includes(rows_before(next + 1), seen)) << "a row is torn, or there twice";
    }
    out.Open({.query_id = "q", .next_batch = next});
    EXPECT_EQ(out.Rows(), rows_before(kBatches));
    EXPECT_EQ(out.LoggedFiles(), out.Files());
    EXPECT_EQ(FilesBelow(files, "/out/.weir").size(), 1);
  }
}

}  // namespace
}  // namespace weir
