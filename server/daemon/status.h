#pragma once

#include "engine/core/error.h"
#include "engine/stream/progress.h"
#include "server/daemon/query_store.h"

namespace weir {

// From the one that least needs attention to the one that most does.
enum class QueryState : uint8_t {
  kFinished,
  kStopped,
  kRunning,
  kStarting,
  kDraining,
  kStopping,
  kStandby,
  kRestarting,
  kFailed
};

std::string_view StateName(QueryState state);
// Whether it stays so until it is told otherwise.
bool HasEnded(QueryState state);

struct Failure {
  Error error;
  int64_t at = 0;
  bool while_opening = false;  // Before the run had changed anything.
};

// Of one output, or of all of a query's together. Counts are since the daemon started.
struct Status {
  struct LastBatch {
    int64_t started = 0;
    int64_t micros = 0;
  };

  std::string name;
  QueryState state = QueryState::kFinished;
  std::vector<std::string> waiting_for;
  std::vector<std::string> notes;
  std::optional<Failure> failure;
  uint64_t restarts = 0;
  uint64_t batches = 0;
  uint64_t input_rows = 0;
  uint64_t output_rows = 0;
  uint64_t late_rows = 0;
  uint64_t bad_rows = 0;
  StateSize state_size;
  int64_t watermark = kNoWatermark;
  double input_rows_per_second = 0;
  std::optional<LastBatch> last_batch;
  std::shared_ptr<const ClusterStatus> cluster;  // Of one output.

  void Include(const Status& output);
};

struct QueryStatus {
  Status whole;
  Origin origin = Origin::kApi;
  std::vector<Status> outputs;
};

// A batch, with what else Spark's progress says of it.
struct BatchRecord {
  BatchReport report;
  std::string query_id;
  std::string run_id;
  int64_t since_previous = 0;  // From the start of the run's batch before it; 0 for the first.
  std::string sink;
};

double PerSecond(uint64_t rows, int64_t micros);

}  // namespace weir
