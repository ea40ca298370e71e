#pragma once

#include <map>

#include "engine/operators/operator.h"
#include "engine/operators/state_view.h"
#include "engine/plan/plan.h"

namespace weir {

class StateStore;

// The event times of some rows.
struct EventTimeRange {
  uint64_t rows = 0;
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  Int128 sum = 0;

  void Add(const EventTimeRange& other) {
    *this = {rows + other.rows, std::min(least, other.least), std::max(greatest, other.greatest), sum + other.sum};
  }
};

// What one Watermark operation saw in a batch.
struct EventTimeProgress {
  plan::Watermark definition;
  std::vector<std::string> sources;  // The streams below it.
  int64_t watermark = kNoWatermark;  // From this batch's rows alone: their greatest time, cut to ms, less the delay.
  uint64_t rows_too_far_ahead = 0;
  std::map<std::string, int64_t> partitions;  // The same watermark for each that had rows, if it goes by partition.
  EventTimeRange times;                       // Of those that are not too far ahead.
};

// One operator, with its totals since the query started.
struct OperatorReport {
  std::string name;            // Such as "Aggregate".
  std::string text;            // Its lines of the explained plan.
  std::vector<size_t> inputs;  // Each comes before it in the list.
  uint64_t rows = 0;           // That it gave.
  int64_t micros = 0;          // Its own share of the batches' time.
};

// A row that an operator dropped as late, as a struct column of its input, for the `late_rows` sink. From any worker.
using LateRowHandler = std::function<void(const ColumnPtr& rows, const Lane& lane)>;

struct ExecutionOptions {
  OutputMode mode = OutputMode::kAppend;
  size_t workers = 1;
  // Operators declare their tables in it while the Execution is made; the caller then recovers it, and commits it
  // after each batch. nullptr for a batch query.
  StateStore* state = nullptr;
  std::optional<int64_t> state_ttl;  // Microseconds of the batches' clock, for state that no watermark evicts.
  LateRowHandler on_late_rows;       // May be empty.
  std::vector<StateView>* state_views = nullptr;  // Each stateful operator adds its own, if this is set.
  // Gives the operator that stands for a part of the plan which runs elsewhere, or nullptr. May be empty.
  std::function<OperatorPtr(const Plan&)> stand_in;
};

// The operators for an optimized plan.
class Execution final : public Operator {
 public:
  Execution(const PlanPtr& plan, const ExecutionOptions& options);
  ~Execution() override;

  void Run(Batch& batch, Consumer& out) override;

  // One for each time that the plan reads a watermarked source or view, as of the last Run.
  std::vector<EventTimeProgress> event_times() const;
  // Whether any operator closes state by the watermark, so that a batch without data can do something.
  bool uses_watermark() const;
  // From any thread, while the plan lives. The last is the root.
  std::vector<OperatorReport> Report() const;

 private:
  class Builder;

  std::unique_ptr<Builder> builder_;
  OperatorPtr root_;
};

}  // namespace weir
