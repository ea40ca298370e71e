#pragma once

#include <future>

#include "engine/core/clock.h"
#include "engine/plan/late_rows.h"
#include "engine/stream/batch_table.h"
#include "engine/stream/progress.h"
#include "engine/stream/side_output.h"
#include "engine/stream/stream_input.h"
#include "engine/stream/trigger.h"
#include "engine/stream/watermarks.h"

namespace weir {

class ModelVersions;

// As query files and the offset log spell it.
std::string_view OutputModeName(OutputMode mode);

// Takes the rows that operators drop as late.
class LateRowOutput final : public SideOutput {
 public:
  LateRowOutput(std::string key, std::unique_ptr<Sink> sink, LateRowLayout layout)
      : SideOutput(std::move(key), std::move(sink)), layout_(std::move(layout)) {}

  Type schema() const override { return layout_.type(); }
  // `rows` is a struct column. From any worker.
  void Add(const ColumnPtr& rows, const Lane& lane) { Append(layout_.Arrange(*rows), lane.task); }

 private:
  LateRowLayout layout_;
};

// What only a streaming query has.
struct StreamSettings {
  std::string checkpoint;
  TriggerSpec trigger;
  WatermarkPolicy watermark_policy = WatermarkPolicy::kMin;
  bool no_data_batches = true;
  bool drain = false;  // Whether a finite run ends by closing all state, for good.
  int64_t batches_to_retain = 100;
  std::optional<int64_t> state_ttl;
  StateOptions state;  // Less its folder, which is in the checkpoint. Queries may share a budget.
};

// A batch query over each batch's output, whose own output is what the sink gets.
struct ForEachBatch {
  std::unique_ptr<BatchTable> table;
  PlanPtr plan;
};

// Who follows a running query. Any of these may be empty, and none may throw or wait.
struct QueryObserver {
  // Rows on their way to the sink, from several workers at once. They are final once their batch is reported, which may
  // be after the next batch's first rows.
  std::function<void(BatchId, const Chunk&, const Lane&)> on_rows;
  std::function<void(const BatchReport&)> on_batch;  // From the query's thread.
  // A source or sink has begun to wait for this; or, with nothing, has ceased to. From any thread.
  std::function<void(const std::string&)> on_outage;
  std::function<void(const std::string&)> on_warning;  // From any thread.
};

class Checkpoint;
class OtherStages;
class Query;
struct QueryServices;
class UserPrograms;

// A query, planned and connected. Nothing in it has been opened.
struct QueryDefinition {
  std::string name;
  std::shared_ptr<FileSystem> files;  // All that the query reaches, with its credentials. The connectors refer to it.
  std::shared_ptr<const Session> session;  // The plans and connectors refer to it.
  StreamInputs inputs;                     // The streams that the plan reads; none for a batch query.
  PlanPtr plan;                            // Optimized.
  OutputMode mode = OutputMode::kAppend;
  std::optional<ForEachBatch> for_each_batch;
  std::unique_ptr<Sink> sink;
  std::vector<std::shared_ptr<SideOutput>> side_outputs;
  std::shared_ptr<LateRowOutput> late_rows;  // One of `side_outputs`, or null.
  std::shared_ptr<UserPrograms> programs;    // Those that the plans call, or null.
  std::shared_ptr<ModelVersions> models;     // Null if it has none.
  StreamSettings stream;
  QueryObserver observer;
  // Set for a query that is spread over workers: it makes this process's worker in place of the query.
  std::function<std::unique_ptr<Query>(QueryDefinition, const QueryServices&)> make_worker;
  std::shared_ptr<OtherStages> other_stages;  // Set for the loop that leads such workers.
  // Called once the checkpoint is locked, and before anything else is opened. May be empty.
  std::function<void(const Checkpoint&)> prepare_checkpoint;
};

// Shared by all the queries of a process, which it outlives.
struct QueryServices {
  ThreadPool& pool;
  FileSystem& files;
  Clock& clock;
};

class Query {
 public:
  virtual ~Query() = default;

  // Runs on the calling thread until the input ends or `stop` asks. Only once: to go on, even after an error, make the
  // query again. A cancelled stream returns, as it has lost nothing; a cancelled batch query throws QUERY_CANCELLED.
  // The sources and sinks are closed when it ends.
  virtual void Run(const StopRequest& stop) = 0;
  // Throws as Run would if the checkpoint was left by a query that this one cannot follow. It takes no lock and writes
  // nothing, so it may be called while that query runs.
  virtual void RequireFit() const {}

  // All that follow are from any thread.
  virtual Progress progress() const = 0;
  virtual std::vector<OperatorReport> operators() const = 0;
  virtual std::span<const StateView> state_tables() const { return {}; }  // For their names and types.
  // Answered between batches. The future throws for a bad search, or QUERY_NOT_RUNNING if Run has not begun or has
  // ended.
  virtual std::future<StateRows> Search(StateSearch search) = 0;
};

// Makes the operators, and touches no file.
std::unique_ptr<Query> MakeQuery(QueryDefinition definition, const QueryServices& services);

}  // namespace weir
