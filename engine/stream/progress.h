#pragma once

#include <mutex>

#include "engine/operators/execution.h"
#include "state/state_store.h"

namespace weir {

struct SourceReport {
  std::string name;
  std::string format;
  std::string start;  // Offsets, as JSON.
  std::string end;
  uint64_t rows = 0;
  std::optional<uint64_t> rows_behind;  // About how many follow `end`, if the source can tell.
};

// One committed batch. Times are in microseconds.
struct BatchReport {
  struct Times {
    int64_t planning = 0;    // Asking the sources where the batch ends.
    int64_t logging = 0;     // Writing its offsets.
    int64_t running = 0;     // The operators, into the sink.
    int64_t committing = 0;  // The sink and the state.
    int64_t finishing = 0;   // Writing its commit entry.
    int64_t total = 0;       // Less than the sum where they overlap, and more where it waited for its turn.
  };

  int64_t id = 0;
  int64_t started = 0;  // Since the epoch.
  Times times;
  uint64_t input_rows = 0;
  uint64_t output_rows = 0;
  uint64_t late_rows = 0;
  uint64_t rows_too_far_ahead = 0;
  uint64_t rows_set_aside = 0;  // Written to side outputs: bad records, and late rows where they are kept.
  uint64_t bad_records = 0;
  int64_t watermark = kNoWatermark;
  EventTimeRange event_times;  // Of all inputs that have a watermark.
  std::vector<SourceReport> sources;
  std::vector<StateReport> state;
};

struct ClusterStatus;

// What a query has done since it was started.
struct Progress {
  std::string query_id;          // The checkpoint's, once that is open.
  std::optional<int64_t> batch;  // The one that is running, or else ran last.
  bool running = false;          // Whether a batch is.
  uint64_t batches = 0;          // Committed.
  uint64_t input_rows = 0;       // With those of the running batch so far.
  uint64_t output_rows = 0;
  uint64_t late_rows = 0;
  uint64_t rows_too_far_ahead = 0;
  uint64_t rows_set_aside = 0;  // Written to side outputs.
  int64_t watermark = kNoWatermark;
  std::vector<std::string> waiting_for;  // The inputs that hold the watermark back.
  std::string outage;                    // What a source or sink says that it is waiting for.
  StateSize state;
  std::optional<double> fraction_done;           // Of a finite run.
  std::shared_ptr<const ClusterStatus> cluster;  // Of a query that is spread over workers.

  void Add(const BatchReport& committed);
};

// Written by the query's thread, and read by any.
class ProgressTracker {
 public:
  // Counts a batch's input for as long as it lives. `fraction_done` is called by the readers' threads.
  class Watch {
   public:
    Watch(ProgressTracker& tracker, const Batch& batch, std::function<std::optional<double>()> fraction_done = {});
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

   private:
    friend class ProgressTracker;

    void AddTo(Progress& progress) const;

    ProgressTracker& tracker_;
    const Batch& batch_;
    std::function<std::optional<double>()> fraction_done_;
  };

  Progress Snapshot() const;
  void Update(const std::function<void(Progress&)>& change);

 private:
  mutable std::mutex mutex_;
  Progress progress_;
  const Watch* watch_ = nullptr;
};

}  // namespace weir
