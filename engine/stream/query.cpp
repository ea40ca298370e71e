#include "engine/stream/query.h"

#include <absl/cleanup/cleanup.h>

#include <random>

#include "engine/core/stopwatch.h"
#include "engine/stream/streaming_query.h"

namespace weir {
namespace {

uint64_t RandomSeed() {
  std::random_device random;
  return std::uniform_int_distribution<uint64_t>()(random);
}

// One batch, with no state and no checkpoint.
class BatchQuery final : public Query {
 public:
  BatchQuery(QueryDefinition definition, const QueryServices& services)
      : query_(std::move(definition)), services_(services), pipeline_(query_, services.pool.size(), nullptr) {}

  void Run(const StopRequest& stop) override {
    const absl::Cleanup close = [this] { pipeline_.Disconnect(); };
    NamedNumbers side_outputs;
    pipeline_.Open({.run = DescribeRun(query_, stop, progress_)}, side_outputs);
    const Stopwatch stopwatch;
    Batch batch{.pool = services_.pool,
                .now = services_.clock.NowMicros(),
                .seed = RandomSeed(),
                .cancelled = &stop.cancelled()};
    const ProgressTracker::Watch watch(progress_, batch);
    pipeline_.Stage(batch);
    BatchReport report{.started = batch.now, .times = {.running = stopwatch.Micros()}, .input_rows = batch.input_rows};
    pipeline_.Seal(report)->Commit();
    pipeline_.CommitSideOutputs(side_outputs, report);
    report.times.total = stopwatch.Micros();
    report.times.committing = report.times.total - report.times.running;
    progress_.Update([&](Progress& progress) { progress.Add(report); });
    if (query_.observer.on_batch) query_.observer.on_batch(report);
  }

  Progress progress() const override { return progress_.Snapshot(); }
  std::vector<OperatorReport> operators() const override { return pipeline_.execution().Report(); }
  std::future<StateRows> Search(StateSearch search) override { return StateSearches().Ask(std::move(search)); }

 private:
  ProgressTracker progress_;
  QueryDefinition query_;
  QueryServices services_;
  Pipeline pipeline_;
};

}  // namespace

std::string_view OutputModeName(OutputMode mode) {
  return mode == OutputMode::kAppend ? "append" : mode == OutputMode::kUpdate ? "update" : "complete";
}

std::unique_ptr<Query> MakeQuery(QueryDefinition definition, const QueryServices& services) {
  if (const auto make = std::exchange(definition.make_worker, nullptr)) return make(std::move(definition), services);
  const QueryServices own{services.pool, definition.files ? *definition.files : services.files, services.clock};
  if (definition.inputs.empty()) return std::make_unique<BatchQuery>(std::move(definition), own);
  return std::make_unique<StreamingQuery>(std::move(definition), own);
}

}  // namespace weir
