#include "tests/faults/workload.h"

#include <fmt/core.h>

#include <array>

namespace weir::simulation {
namespace {

using Text = std::string_view;

// A query over the streams `a` and `b`, of `id INT, k STRING, v INT, ts TIMESTAMP`.
struct Shape {
  enum Needs : uint8_t {
    kNothing,       // It runs under the continuous trigger too.
    kBatches,       // Any other trigger.
    kFixedBatches,  // Its end result depends on where batches are cut.
  };

  Text name;
  Text mode;
  Needs needs;
  Text key;  // By which a row replaces an earlier one, in update mode.
  Text sql;  // ALL stands for some aggregates, and BAND for a join's condition.
  Text deduplicates = {};
  Text settings = {};
};

constexpr Text kByKey = "SELECT k, ALL FROM a GROUP BY k";
constexpr Text kByWindow = "SELECT window.start, k, ALL FROM a GROUP BY window(ts, '30 seconds'), k";
constexpr Text kBySession = "SELECT session_window, k, ALL FROM a GROUP BY k, session_window(ts, '25 seconds')";
constexpr Text kInOrder =
    "SELECT id, lag(v) OVER w AS before, sum(v) OVER w AS total FROM a WINDOW w AS (PARTITION BY k ORDER BY ts, id)";

constexpr auto kShapes = std::to_array<Shape>({
    {"filter", "append", Shape::kNothing, "", "SELECT * FROM a WHERE v <> 3"},
    {"union", "append", Shape::kBatches, "", "SELECT * FROM a UNION ALL SELECT * FROM b"},
    {"aggregate", "update", Shape::kNothing, "k", kByKey},
    {"aggregate", "complete", Shape::kBatches, "", kByKey},
    {"aggregate with a time to live", "update", Shape::kBatches, "k", kByKey, "", "state_ttl: 1 day\n"},
    {"global aggregate", "complete", Shape::kBatches, "", "SELECT ALL FROM a"},
    {"distinct", "append", Shape::kBatches, "", "SELECT DISTINCT k, ts FROM a"},
    {"windows", "append", Shape::kBatches, "", kByWindow},
    {"windows", "update", Shape::kNothing, "start, k", kByWindow},
    {"windows", "complete", Shape::kBatches, "", kByWindow},
    {"sliding windows", "append", Shape::kBatches, "",
     "SELECT window.start, ALL FROM a GROUP BY window(ts, '50 seconds', '20 seconds')"},
    {"windows of windows", "append", Shape::kBatches, "",
     "SELECT window.start, max(n) AS most FROM (SELECT window AS w, k, count(*) AS n FROM a "
     "GROUP BY window(ts, '20 seconds'), k) GROUP BY window(w, '1 minute')"},
    {"sessions", "append", Shape::kBatches, "", kBySession},
    {"sessions", "update", Shape::kFixedBatches, "", kBySession},
    {"sessions", "complete", Shape::kBatches, "", kBySession},
    {"deduplication", "append", Shape::kNothing, "", "SELECT k, v FROM fresh", "{columns: [k, v]}"},
    {"deduplication by time", "append", Shape::kNothing, "", "SELECT k, ts FROM fresh", "{columns: [k, ts]}"},
    {"deduplication within the watermark", "append", Shape::kFixedBatches, "", "SELECT * FROM fresh",
     "{columns: [k], within_watermark: true}"},
    {"inner join", "append", Shape::kBatches, "", "SELECT a.id, b.id AS other FROM a JOIN b ON BAND"},
    {"left join", "append", Shape::kBatches, "", "SELECT a.id, b.id AS other FROM a LEFT JOIN b ON BAND"},
    {"full join", "append", Shape::kBatches, "", "SELECT a.id, b.id AS other FROM a FULL JOIN b ON BAND"},
    {"semi join", "append", Shape::kBatches, "", "SELECT a.id FROM a LEFT SEMI JOIN b ON BAND"},
    {"join, then windows", "append", Shape::kBatches, "",
     "SELECT window.start, ALL FROM (SELECT a.id, a.k, b.v, a.ts FROM a LEFT JOIN b ON BAND) "
     "GROUP BY window(ts, '1 minute')"},
    {"top of each window", "append", Shape::kBatches, "",
     "SELECT * FROM (SELECT window.start, id, row_number() OVER (PARTITION BY window ORDER BY v, id) AS place "
     "FROM (SELECT window(ts, '1 minute'), * FROM a)) WHERE place <= 2"},
    {"latest of each key", "update", Shape::kBatches, "k, place",
     "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY ts DESC, id) AS place FROM a) "
     "WHERE place <= 2"},
    {"over in time order", "append", Shape::kBatches, "", kInOrder},
    {"over with a time to live", "append", Shape::kFixedBatches, "", kInOrder, "", "state_ttl: 20 seconds\n"},
    {"limit", "append", Shape::kFixedBatches, "", "SELECT * FROM a LIMIT 7"},
});

constexpr int64_t kFirstSecond = 1'717'236'000;
constexpr Text kWatermark = "watermark: {column: ts, delay: 21 seconds}";

void Replace(std::string& text, Text word, Text by) {
  if (const size_t at = text.find(word); at != text.npos) text.replace(at, word.size(), by);
}

std::string Sql(const Shape& shape, Dice& dice) {
  std::string sql(shape.sql);
  const Text more = dice.Pick<Text>({"sum(id)", "max(k)", "count(DISTINCT v)", "sort_array(collect_list(id))"});
  Replace(sql, ", ALL FROM", fmt::format(", count(*) AS n, {} AS more FROM", more));
  Replace(sql, "SELECT ALL FROM", fmt::format("SELECT count(*) AS n, {} AS more FROM", more));
  Replace(sql, "BAND", "a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL 15 SECONDS AND a.ts + INTERVAL 25 SECONDS");
  return fmt::format("SELECT concat(string(struct({})), '=', to_json(struct(*))) AS line FROM ({})",
                     shape.key.empty() ? "0" : shape.key, sql);
}

class Maker {
 public:
  Maker(uint64_t number, const WorkloadWishes& wishes)
      : dice_(number), shape_(kShapes[number % kShapes.size()]), wishes_(wishes) {}

  Workload Make() && {
    const bool reads_rate = shape_.needs == Shape::kNothing && wishes_.files == 0 && dice_.OneIn(2);
    workload_.shape = shape_.name;
    workload_.mode = shape_.mode;
    workload_.has_fixed_batches =
        !reads_rate && (dice_.OneIn(2) || shape_.needs == Shape::kFixedBatches || wishes_.files > 0);
    workload_.uses_rocksdb = dice_.OneIn(12) && wishes_.files == 0;
    reads_rate ? AddRateSource() : AddFileSources();
    if (!shape_.deduplicates.empty()) {
      yaml() += fmt::format("{}  fresh: {{sql: SELECT * FROM a, drop_duplicates: {}}}\n", reads_rate ? "" : "views:\n",
                            shape_.deduplicates);
    }
    AddQuery();
    yaml() += fmt::format("checkpoint: checkpoint\nconfig: {{spark.sql.streaming.minBatchesToRetain: {}}}\n{}",
                          dice_.Pick({1, 1, 2, 100}), shape_.settings);
    return std::move(workload_);
  }

 private:
  std::string& yaml() { return workload_.yaml; }

  void AddRateSource() {
    yaml() += fmt::format(
        "sources:\n  ticks: {{format: rate, options: {{rowsPerSecond: 200}}}}\n"
        "views:\n  a:\n    {}\n    sql: SELECT int(value) AS id, string(value % 3) AS k, int(value % 5) AS v, "
        "timestamp_seconds({} + value * 9) AS ts FROM ticks WHERE value < 24\n",
        kWatermark, kFirstSecond);
  }

  void AddFileSources() {
    const bool has_two = shape_.sql.find("JOIN b") != Text::npos || shape_.sql.ends_with("FROM b");
    const Text names = has_two ? "ab" : "a";
    const bool has_bad_records = dice_.OneIn(5);
    std::string options =
        fmt::format("maxFilesPerTrigger: {}", workload_.has_fixed_batches ? 1 : dice_.Pick({1, 2, 100}));
    if (has_bad_records) options += ", badRecordsPath: bad";
    options += wishes_.source_options;
    if (dice_.OneIn(5) && wishes_.source_options.empty())
      options += dice_.OneIn(3) ? ", cleanSource: archive, sourceArchiveDir: old" : ", cleanSource: delete";
    yaml() += "sources:\n";
    for (const char name : names) {
      yaml() += fmt::format(
          "  {0}: {{format: json, path: in/{0}, schema: 'id INT, k STRING, v INT, ts TIMESTAMP', {1}, options: "
          "{{{2}}}}}\n",
          name, kWatermark, options);
    }
    // Twelve are enough for a compaction of a sink's log.
    const size_t files = wishes_.files > 0 ? wishes_.files : dice_.OneIn(20) ? 12 : 3 + dice_.Below(3);
    for (size_t file = 0; file < files; ++file) {
      for (const char name : names) {
        workload_.files.push_back({fmt::format("{}/in/{}/{}.json", kFolder, name, file), Rows(file, has_bad_records)});
      }
    }
  }

  // Times are coarse, so that some are equal, and out of order by less than the watermark's delay.
  std::string Rows(size_t file, bool has_bad_records) {
    std::string text;
    for (size_t left = 1 + dice_.Below(4); left > 0; --left) {
      const bool is_late = workload_.has_fixed_batches && dice_.OneIn(6);
      const int64_t time = kFirstSecond + file * 20 + dice_.Below(4) * 10 - (is_late ? 120 : 0);
      const size_t key = dice_.Below(3);
      text += fmt::format("{{\"id\":{},\"k\":\"k{}\",\"v\":{},\"ts\":{}}}\n", next_id_++, key, dice_.Below(4), time);
    }
    if (has_bad_records && dice_.OneIn(2)) text += "broken\n";
    return text;
  }

  void AddQuery() {
    std::string sql = Sql(shape_, dice_);
    const bool steps = workload_.has_fixed_batches && dice_.OneIn(shape_.mode == "append" ? 8 : 2);
    if (steps || shape_.mode == "append") {
      using enum Workload::Sink;
      workload_.sink = dice_.Pick({kLedger, kLedger, kFiles, kFiles, kFiles, kFiles, kDelta});
    }
    const bool partitions = workload_.sink != Workload::Sink::kLedger && dice_.OneIn(3);
    const Text part = partitions ? ", pmod(hash(line), 2) AS part" : "";
    if (steps) {
      yaml() += fmt::format("for_each_batch: SELECT concat(batch_id(), line) AS line{} FROM batch\n", part);
    } else if (partitions) {
      sql = fmt::format("SELECT line{} FROM ({})", part, sql);
    }
    yaml() += fmt::format("output_mode: {}\nsql: |\n  {}\n", shape_.mode, sql);
    AddSink(partitions ? ", partition_by: [part]" : "");
    if (workload_.has_fixed_batches && dice_.OneIn(3)) yaml() += "late_rows: {format: json, path: late}\n";
  }

  void AddSink(Text partitions) {
    if (workload_.sink == Workload::Sink::kLedger) {
      yaml() += "sink: {format: noop}\n";
      return;
    }
    const bool is_delta = workload_.sink == Workload::Sink::kDelta;
    const Text options = is_delta ? "delta.checkpointInterval: 3"
                                  : dice_.Pick<Text>({"maxFileSize: 1g", "maxFileSize: 1g", "maxRecordsPerFile: 2",
                                                      "rollAtSize: 300", "rollAfter: 20ms"});
    yaml() += fmt::format("sink: {{format: {}, path: {}{}, options: {{{}{}}}}}\n", is_delta ? "delta" : "text",
                          is_delta ? "table" : "out", partitions, options, wishes_.sink_options);
  }

  Dice dice_;
  const Shape& shape_;
  const WorkloadWishes& wishes_;
  Workload workload_;
  int next_id_ = 0;
};

}  // namespace

Workload MakeWorkload(uint64_t number, const WorkloadWishes& wishes) { return Maker(number, wishes).Make(); }

size_t ShapeCount() { return kShapes.size(); }

}  // namespace weir::simulation
