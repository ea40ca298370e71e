#include "cluster/tenure.h"

#include "cluster/fenced_files.h"
#include "cluster/journal.h"
#include "cluster/lambdas.h"
#include "engine/core/stopwatch.h"
#include "engine/stream/model_versions.h"
#include "engine/stream/pipeline.h"
#include "engine/stream/user_programs.h"
#include "sinks/shared_sink.h"

namespace weir::cluster {
namespace {

// Each task numbers its lanes from a place of its own, as random numbers and rows' ids go by them.
constexpr int kLaneBits = 20;

// Returns how many rows it has sent.
uint64_t Route(const Fragment& fragment, Execution& rows, Batch& batch, Outbox& outbox) {
  const Evaluator key_columns(fragment.keys, fragment.root->ids());
  PerWorker<std::pair<EncodedRows, std::vector<Key>>> scratch(batch.pool.size());
  return RunInto(rows, batch, [&](const Chunk& chunk, const Lane& lane) {
    if (fragment.keys.empty()) return outbox.Add(chunk);
    auto& [encoded, keys] = scratch[lane.worker];
    encoded.Encode(key_columns.Evaluate(chunk, batch.Context(lane)).columns, chunk.rows, Encoding::kKey);
    HashKeys(encoded, keys);
    outbox.Add(chunk, keys);
  });
}

}  // namespace

// Sends a side output's rows to the leader.
class Tenure::AsideSink final : public Sink {
 public:
  AsideSink(Tenure& tenure, size_t edge) : tenure_(tenure), edge_(edge) {}

  void Open(const SinkContext& /*context*/) override {}
  std::unique_ptr<SinkBatch> Begin(BatchId /*id*/) override { return std::make_unique<Rows>(tenure_.OutboxOf(edge_)); }

 private:
  struct Rows final : SinkBatch {
    explicit Rows(Outbox& outbox) : outbox(outbox) {}
    void Append(const Chunk& rows, const Lane& /*lane*/) override { outbox.Add(rows); }
    void Commit() override {}
    Outbox& outbox;
  };

  Tenure& tenure_;
  size_t edge_;
};

Tenure::Tenure(const Job& job, Post& post, size_t task, int64_t epoch, const StopRequest& stop)
    : job_(job),
      post_(post),
      task_(task),
      epoch_(epoch),
      run_(job.RunUntil(stop)),
      folder_(TaskFolder(job.stream.checkpoint, job.layout, task)),
      query_(job.Assemble([this](std::shared_ptr<FileSystem> files) {
        plain_files_ = files;
        return MakeTaskFiles(std::move(files), folder_, epoch_, [this] { return IsHolder(); });
      })),
      plan_(StatefulPlan::Of(query_, job.services.pool)),
      cut_(job.CutOf(query_)) {
  if (query_.late_rows) plan_.on_late_rows = std::bind_front(&LateRowOutput::Add, query_.late_rows.get());
  for (size_t i = 0; i < query_.side_outputs.size(); ++i) {
    query_.side_outputs[i]->Divert(std::make_unique<AsideSink>(*this, cut_.SideEdge(i)));
  }
  for (const auto& input : query_.inputs) {
    SpreadOf(*input).OpenShare(task, job.layout.tasks, run_);
  }
  if (query_.models) query_.models->Open(job.stream.checkpoint + "/models", run_);
  if (query_.programs) query_.programs->Open(&stop.cancelled());
}

Tenure::~Tenure() {
  if (query_.programs) query_.programs->Close();
}

bool Tenure::IsHolder() const {
  return Journal(*plain_files_, job_.stream.checkpoint, job_.layout).newest().holders.at(task_).epoch == epoch_;
}

Outcome Tenure::Run(const Order& order) {
  const auto entry = DecodeEntry<OffsetEntry>(order.entry, "the leader's order");
  if (query_.models) query_.models->Use(order.batch, entry.models);
  Stage& stage = Prepare(order);
  for (auto& [sender, inbox] : stage.inboxes) inbox.Expect(order.shipments);
  for (const auto& input : query_.inputs) {
    const SourceRange& range = entry.sources.at(input->name());
    input->SetRange({range.start, range.end}, /*finite=*/false);
  }
  Batch batch{.pool = job_.services.pool,
              .id = order.batch,
              .now = entry.clock,
              .seed = HashBytes(fmt::format("{} {} {}", order.query_id, order.batch, order.stage)),
              .late_watermark = entry.late_watermark,
              .watermark = entry.watermark,
              .cancelled = &run_.stop->cancelled(),
              .next_task = task_ << kLaneBits};
  LimitMemory(query_, batch);
  Outcome outcome;
  for (const auto& [index, execution] : stage.part->executions()) RunFragment(index, stage, order, batch, outcome);
  outcome.input_rows = batch.input_rows;
  outcome.late_rows = batch.late_rows;
  for (const auto& input : query_.inputs) {
    if (const uint64_t rows = input->TakeRowCount())
      outcome.sources[input->name()] = {rows, {SpreadOf(*input).TakeLandmarks()}};
  }
  Commit(*stage.part, order.batch, outcome);
  ++stage.next_batch;
  return outcome;
}

Tenure::Stage& Tenure::Prepare(const Order& order) {
  const auto [found, is_new] = stages_.try_emplace(order.stage);
  Stage& stage = found->second;
  if (is_new) {
    Restore(stage, order);
    return stage;
  }
  Require(order.batch == stage.next_batch, "a task runs every batch of its epoch");
  // The order shows that the batch before it is committed.
  stage.part->state().Maintain(order.batch, order.batch - job_.stream.batches_to_retain);
  return stage;
}

void Tenure::Restore(Stage& stage, const Order& order) {
  const auto make_inlet = [&](size_t sender, StateStore& state) {
    if (!reader_) reader_ = Inbox::MakeReader(post_);
    Inbox& inbox = stage.inboxes.try_emplace(sender, post_, *reader_, sender, task_, run_).first->second;
    if (const Plan* aggregate = cut_.fragments()[sender].aggregate) return MakeMerger(*aggregate, state, inbox);
    return OperatorOf(std::bind_front(&Inbox::PushAll, &inbox));
  };
  StagePart& part = stage.part.emplace(plan_, cut_, order.stage, task_, folder_, make_inlet);
  for (const auto& [index, execution] : part.executions()) {
    if (const Plan* aggregate = cut_.fragments()[index].aggregate)
      stage.combiners.try_emplace(index, *aggregate, plan_.OptionsFor(nullptr), *plan_.files, plan_.pool);
  }
  part.state().Recover(order.batch);
  stage.next_batch = order.batch;
}

void Tenure::RunFragment(size_t index, Stage& stage, const Order& order, Batch& batch, Outcome& outcome) {
  const Stopwatch running;
  Execution& execution = stage.part->executions().at(index);
  uint64_t rows = 0;
  if (index + 1 == cut_.fragments().size() && job_.recipe.sink.way != SinkPlan::Way::kByLeader) {
    output_ = BeginOutput(order);
    rows = outcome.output_rows = RunInto(execution, batch, [&](const Chunk& chunk, const Lane& lane) {
      output_->Append(chunk, lane);
      if (job_.observer.on_rows) job_.observer.on_rows(batch.id, chunk, lane);
    });
  } else if (const auto combiner = stage.combiners.find(index); combiner != stage.combiners.end()) {
    rows = combiner->second.Run(execution, batch, OutboxOf(index));
  } else {
    rows = Route(cut_.fragments()[index], execution, batch, OutboxOf(index));
  }
  outcome.fragments[index] = {rows, running.Micros()};
  for (EventTimeProgress& seen : execution.event_times()) {
    if (seen.times.rows + seen.rows_too_far_ahead > 0) outcome.event_times.push_back(std::move(seen));
  }
}

std::unique_ptr<SinkBatch> Tenure::BeginOutput(const Order& order) {
  const bool is_first = !std::exchange(sink_is_open_, true);
  const size_t workers = job_.services.pool.size();
  if (auto* shared = dynamic_cast<SharedSink*>(query_.sink.get())) {
    if (is_first) shared->OpenForParts(workers);
    return shared->BeginPart(order.batch, sink_part_);
  }
  // To the sink, each task of each layout is a query of its own, which starts with batch 0.
  const BatchId id = order.batch - job_.layout.first_batch;
  if (is_first) {
    query_.sink->Open({.query_id = order.query_id,
                       .role = fmt::format("{}-{}", job_.layout.id, task_),
                       .folder = folder_ + "/sink",
                       .workers = workers,
                       .next_batch = id,
                       .replays = true,
                       .run = run_});
  }
  return query_.sink->Begin(id);
}

void Tenure::Commit(StagePart& part, int64_t batch, Outcome& outcome) {
  NamedNumbers unused;
  for (const auto& side_output : query_.side_outputs) side_output->Commit(unused);
  for (auto& [edge, outbox] : outboxes_) outbox.Flush();
  const std::vector<StateReport> tables = part.state().Report();
  for (size_t i = 0; i < tables.size(); ++i) {
    outcome.tables[part.table_numbers()[i]] = tables[i];
    outcome.state_rows[task_] += tables[i].size.rows;
  }
  // Side by side, as both mostly wait.
  std::future<void> stored = std::async(output_ && !tables.empty() ? std::launch::async : std::launch::deferred,
                                        part.state().EndBatch(batch + 1));
  if (output_) {
    output_->Seal();
    std::exchange(output_, nullptr)->Commit();
  }
  stored.get();
  if (!sink_part_.empty()) outcome.sink_parts.push_back(std::exchange(sink_part_, {}));
  for (auto& [edge, outbox] : outboxes_) outcome.shipments[edge] = outbox.Finish();
  outboxes_.clear();
}

Outbox& Tenure::OutboxOf(size_t edge) {
  const std::lock_guard lock(outboxes_mutex_);
  return outboxes_.try_emplace(edge, post_, edge, run_).first->second;
}

}  // namespace weir::cluster
