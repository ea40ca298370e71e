#include <gtest/gtest.h>

#include <csignal>
#include <latch>
#include <random>
#include <thread>

#include "engine/core/compare.h"
#include "engine/core/options.h"
#include "engine/core/row_codec.h"
#include "engine/core/thread_pool.h"
#include "tests/support/test_files.h"

namespace weir {
namespace {

Type RandomType(std::mt19937& random, int depth) {
  const auto id = static_cast<TypeId>(1 + random() % (depth > 0 ? 24 : 17));
  if (id < TypeId::kArray) return id;
  if (id == TypeId::kArray) return Type::Array(RandomType(random, depth - 1));
  if (id == TypeId::kMap) return Type::Map(TypeId::kString, RandomType(random, depth - 1));
  return Type::Struct({{"a", RandomType(random, depth - 1)}, {"b", RandomType(random, depth - 1)}});
}

void AppendRandom(std::mt19937& random, Column& column) {
  if (random() % 6 == 0) return column.AppendNull();
  if (column.type().IsBytes())
    return column.Append(column.arena().Copy(std::string(random() % 4 * 50, 'a' + random() % 3)));
  if (column.type().IsList()) {
    const size_t first = column.child(0).size();
    for (size_t left = random() % 4; left > 0; --left) AppendRandom(random, column.mutable_child(0));
    return column.AppendList(first);
  }
  if (column.type().IsNested()) {
    for (size_t i = 0; i < column.children().size(); ++i) AppendRandom(random, column.mutable_child(i));
    return column.AppendStruct();
  }
  VisitStorage(column.type(), [&]<class T>(std::type_identity<T>) {
    if constexpr (!std::is_same_v<T, std::string_view>) column.Append(T(static_cast<int>(random() % 3)));
  });
}

TEST(Columns, KeepTheirValuesThroughEveryCopyAndEncoding) {
  constexpr size_t kRows = 30;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Type type = RandomType(random, 3);
    SCOPED_TRACE(fmt::format("seed {}, {}", seed, type.ToString()));
    const MutableColumnPtr original = Column::Make(type);
    for (size_t row = 0; row < kRows; ++row) AppendRandom(random, *original);
    Selection rows = AllRows(kRows);
    std::shuffle(rows.begin(), rows.end(), random);
    const std::vector<ColumnPtr> parts = {Take(original, rows), Column::Repeat(original, 7, 2), Detach(*original)};
    const ColumnPtr copies = Concatenate(type, parts);
    rows.insert(rows.end(), {7, 7});
    for (const RowIndex row : AllRows(kRows)) rows.push_back(row);

    EncodedRows encoded;
    const auto encode_and_decode = [&](Encoding encoding) {
      encoded.Encode({&copies, 1}, rows.size(), encoding);
      std::vector<std::string_view> bytes;
      for (size_t i = 0; i < rows.size(); ++i) bytes.push_back(encoded[i]);
      return DecodeRows(Type::Struct({{"", type}}), bytes).columns[0];
    };
    const ColumnPtr decoded = encode_and_decode(Encoding::kExact);
    const ColumnPtr keys = encode_and_decode(Encoding::kKey);
    const bool sorts_maps = type.ToString().find("map<") != std::string::npos;
    const Column& as_keys = sorts_maps ? *keys : *copies;
    const Comparator compare = ComparatorFor(type);
    for (size_t i = 0; i < rows.size(); ++i) {
      ASSERT_EQ(compare(*decoded, i, *original, rows[i]), 0);
      ASSERT_EQ(compare(*keys, i, as_keys, i), 0);
      ASSERT_EQ(encoded[i] == encoded[0], compare(as_keys, i, as_keys, 0) == 0);
    }
  }
}

TEST(Errors, ShowTheLineWithACaret) {
  const auto source = std::make_shared<SourceText>(SourceText{"q.yaml", "SELECT 1,\n  'é', amout\nFROM t", 10, 2});
  const Error error({.code = "UNRESOLVED_COLUMN",
                     .cause = "no such column",
                     .remedy = SuggestName("amout", std::vector<std::string>{"id", "amount"}),
                     .location = {source, source->text.find("amout"), 5}});
  EXPECT_STREQ(error.what(),
               "q.yaml:11:10: [UNRESOLVED_COLUMN] no such column\n"
               "   11 |   'é', amout\n"
               "      |        ^^^^^\n"
               "help: did you mean `amount`?");
}

TEST(Options, ReadSizesAndRefuseOtherText) {
  constexpr OptionSpec kSize{"size"};
  EXPECT_EQ(Options({{"SIZE", "10MB"}}).Bytes(kSize), 10 << 20);
  EXPECT_EQ(Options({{"size", "512"}}).Bytes(kSize), 512);
  for (const char* bad : {"", "0", "1.5g", "ten", "9999999999t"}) {
    EXPECT_EQ(ErrorCodeOf([&] { Options({{"size", bad}}).Bytes(kSize); }), "INVALID_OPTION_VALUE") << bad;
  }
}

TEST(ThreadPool, OnlyTheCallerTakesInterrupts) {
  ThreadPool pool(2);
  std::latch both_run(2);
  pool.ParallelFor(2, [&](size_t /*index*/, size_t worker) {
    both_run.arrive_and_wait();
    sigset_t blocked;
    ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGINT) == 1, worker != 0);
  });
}

TEST(ThreadPool, RunsEveryTaskOfSeveralCallersOnceWithoutSharingAWorkerNumber) {
  ThreadPool pool(4);
  const auto call = [&pool] {
    std::vector<int> runs(5000);
    std::vector<std::atomic<bool>> busy(pool.size());
    pool.ParallelFor(runs.size(), [&](size_t index, size_t worker) {
      EXPECT_FALSE(busy[worker].exchange(true));
      ++runs[index];
      busy[worker] = false;
    });
    EXPECT_EQ(runs, std::vector<int>(runs.size(), 1));
  };
  const std::jthread other(call);
  call();
}

TEST(ThreadPool, ReportsTheFirstTasksError) {
  ThreadPool pool(4);
  const auto fail_from_ten = [](size_t index, size_t /*worker*/) {
    if (index >= 10) Fail(std::to_string(index), "failed");
  };
  for (int i = 0; i < 50; ++i) EXPECT_EQ(ErrorCodeOf([&] { pool.ParallelFor(100, fail_from_ten); }), "10");
}

}  // namespace
}  // namespace weir
