#include "server/metrics/metrics.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "cluster/status.h"
#include "engine/stream/progress.h"
#include "engine/stream/watermarks.h"
#include "server/metrics/process_metrics.h"

namespace weir {
namespace {

using Times = BatchReport::Times;

constexpr std::array<std::pair<const char*, int64_t Times::*>, 5> kPhases{{
    {"plan", &Times::planning},
    {"log", &Times::logging},
    {"run", &Times::running},
    {"commit", &Times::committing},
    {"finish", &Times::finishing},
}};

double Seconds(int64_t micros) { return static_cast<double>(micros) / kMicrosPerSecond; }

// Each bucket is a series for every query, so the parts of a batch get fewer than the whole.
struct BatchTimes : prometheus::Histogram {
  BatchTimes() : Histogram({0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300}) {}
};
struct PartTimes : prometheus::Histogram {
  PartTimes() : Histogram({0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60}) {}
};

class QueryFigures {
 public:
  void SetState(std::string_view state) {
    if (state != state_) {
      in_outage_ = false;
      cluster_.reset();
    }
    state_ = state;
  }

  void CountRestart() { ++restarts_; }

  void Record(const BatchReport& batch) {
    const Times& times = batch.times;
    ++batches_;
    output_rows_ += batch.output_rows;
    late_rows_ += batch.late_rows;
    future_rows_ += batch.rows_too_far_ahead;
    bad_rows_ += batch.bad_records;
    last_batch_end_ = batch.started + times.total;
    watermark_ = batch.watermark;
    state_size_ = {};
    for (const StateReport& table : batch.state) {
      state_size_.rows += table.size.rows;
      state_size_.memory_bytes += table.size.memory_bytes;
    }
    RecordSources(batch.sources);
    batch_times_.Observe(Seconds(times.total));
    checkpoint_times_.Observe(Seconds(times.logging + times.committing + times.finishing));
    for (size_t i = 0; i < kPhases.size(); ++i) phase_times_[i].Observe(Seconds(times.*kPhases[i].second));
  }

  void SetProgress(const Progress& progress) {
    in_outage_ = !progress.outage.empty();
    if (progress.watermark != kNoWatermark) watermark_ = progress.watermark;
    state_size_ = progress.state;
    cluster_ = progress.cluster;
  }

  void Expose(const std::string& name, int64_t now, Exposition& out) const {
    const Exposition::Labels query{{"query", name}};
    out.Gauge("weir_query_state", "1, with the state that the query is in.", With(query, "state", state_), 1);
    out.Gauge("weir_query_outage", "1 while it waits for a source or sink that is out of reach.", query, in_outage_);
    out.Counter("weir_restarts_total", "Restarts after a failure.", query, restarts_);
    out.Gauge("weir_state_rows", "Rows of state.", query, state_size_.rows);
    out.Gauge("weir_state_memory_bytes", "Memory that state holds.", query, state_size_.memory_bytes);
    ExposeRows(query, out);
    ExposeTimes(query, out);
    if (cluster_) ExposeCluster(*cluster_, query, out);
    if (watermark_ == kNoWatermark || watermark_ == kEndOfTime) return;
    out.Gauge("weir_watermark_timestamp_seconds", "The watermark, since the epoch.", query, Seconds(watermark_));
    out.Gauge("weir_watermark_lag_seconds", "The time now, less the watermark.", query,
              Seconds(now) - Seconds(watermark_));
  }

 private:
  struct SourceFigures {
    uint64_t rows = 0;
    std::optional<uint64_t> rows_behind;
  };

  static Exposition::Labels With(Exposition::Labels labels, const char* name, const std::string& value) {
    labels.push_back({name, value});
    return labels;
  }

  // A source that a replacement of the query has dropped goes, so that its last lag does not stay on show.
  void RecordSources(const std::vector<SourceReport>& reports) {
    std::map<std::string, SourceFigures> sources;
    for (const SourceReport& report : reports) {
      sources[report.name] = {.rows = sources_[report.name].rows + report.rows, .rows_behind = report.rows_behind};
    }
    sources_ = std::move(sources);
  }

  void ExposeRows(const Exposition::Labels& query, Exposition& out) const {
    for (const auto& [name, source] : sources_) {
      const Exposition::Labels labels = With(query, "source", name);
      out.Counter("weir_input_rows_total", "Rows read by committed batches.", labels, source.rows);
      if (source.rows_behind) {
        out.Gauge("weir_source_lag_rows", "About how many rows the last batch left unread.", labels,
                  *source.rows_behind);
      }
    }
    out.Counter("weir_output_rows_total", "Rows written to the sink.", query, output_rows_);
    out.Counter("weir_late_rows_total", "Rows that came after the watermark had passed.", query, late_rows_);
    out.Counter("weir_bad_rows_total", "Malformed records that were set aside.", query, bad_rows_);
    out.Counter("weir_future_rows_total", "Rows stamped too far ahead to move the watermark.", query, future_rows_);
  }

  void ExposeTimes(const Exposition::Labels& query, Exposition& out) const {
    out.Counter("weir_batches_total", "Committed batches.", query, batches_);
    if (last_batch_end_) {
      out.Gauge("weir_last_batch_timestamp_seconds", "When the last batch was committed, since the epoch.", query,
                Seconds(*last_batch_end_));
    }
    out.Histogram("weir_batch_duration_seconds", "The time of a batch.", query, batch_times_);
    out.Histogram("weir_checkpoint_duration_seconds", "The time to make a batch durable: log, commit and finish.",
                  query, checkpoint_times_);
    for (size_t i = 0; i < kPhases.size(); ++i) {
      out.Histogram("weir_batch_phase_duration_seconds", "The time of a phase of a batch.",
                    With(query, "phase", kPhases[i].first), phase_times_[i]);
    }
  }

  static void ExposeCluster(const ClusterStatus& cluster, const Exposition::Labels& query, Exposition& out) {
    const std::vector<ClusterStatus::Task>& tasks = cluster.tasks;
    out.Gauge("weir_cluster_members", "Workers that the leader hears from.", query, cluster.members.size());
    out.Gauge("weir_cluster_leader", "1 on the worker that leads.", query, cluster.leads);
    out.Gauge("weir_cluster_tasks", "The parts into which the work is cut.", query, tasks.size());
    out.Gauge("weir_cluster_unassigned_tasks", "Tasks that no worker holds.", query,
              std::ranges::count(tasks, "", &ClusterStatus::Task::member));
    for (size_t task = 0; task < tasks.size(); ++task) {
      out.Gauge("weir_cluster_task_lag_rows", "About how many of a task's rows the last batch left unread.",
                With(query, "task", std::to_string(task)), tasks[task].rows_behind);
    }
    out.Counter("weir_cluster_task_restores_total", "Tasks that this worker has taken up from the checkpoint.", query,
                cluster.restores);
    out.Counter("weir_cluster_repartitioned_bytes_total", "Compressed bytes sent between stages.", query,
                cluster.repartitioned_bytes);
  }

  std::shared_ptr<const ClusterStatus> cluster_;
  std::string state_;
  bool in_outage_ = false;
  uint64_t restarts_ = 0;
  uint64_t batches_ = 0;
  uint64_t output_rows_ = 0;
  uint64_t late_rows_ = 0;
  uint64_t future_rows_ = 0;
  uint64_t bad_rows_ = 0;
  std::optional<int64_t> last_batch_end_;
  int64_t watermark_ = kNoWatermark;
  StateSize state_size_;
  std::map<std::string, SourceFigures> sources_;
  BatchTimes batch_times_;
  PartTimes checkpoint_times_;
  std::array<PartTimes, kPhases.size()> phase_times_;
};

}  // namespace

struct Metrics::Queries {
  std::mutex mutex;
  std::map<std::string, QueryFigures> by_name;
};

Metrics::Metrics(Clock& clock) : clock_(clock), queries_(std::make_unique<Queries>()) {}
Metrics::~Metrics() = default;

void Metrics::SetState(const std::string& query, std::string_view state) {
  const std::lock_guard lock(queries_->mutex);
  queries_->by_name[query].SetState(state);
}

void Metrics::RecordBatch(const std::string& query, const BatchReport& batch) {
  const std::lock_guard lock(queries_->mutex);
  queries_->by_name[query].Record(batch);
}

void Metrics::SetProgress(const std::string& query, const Progress& progress) {
  const std::lock_guard lock(queries_->mutex);
  const auto found = queries_->by_name.find(query);  // A scrape must not bring back one that has just been removed.
  if (found != queries_->by_name.end()) found->second.SetProgress(progress);
}

void Metrics::CountRestart(const std::string& query) {
  const std::lock_guard lock(queries_->mutex);
  queries_->by_name[query].CountRestart();
}

void Metrics::Remove(const std::string& query) {
  const std::lock_guard lock(queries_->mutex);
  queries_->by_name.erase(query);
}

std::string Metrics::Text() const {
  Exposition out;
  ExposeProcess(out);
  const int64_t now = clock_.NowMicros();
  {
    const std::lock_guard lock(queries_->mutex);
    for (const auto& [name, figures] : queries_->by_name) figures.Expose(name, now, out);
  }
  return out.Text();
}

}  // namespace weir
