#include "cluster/conductor.h"

#include <algorithm>

#include "cluster/lambdas.h"
#include "cluster/stage_part.h"
#include "sinks/shared_sink.h"

namespace weir::cluster {
namespace {

// An order or a report is lost only if its listener has fallen far behind.
constexpr int64_t kOrderAgainAfter = 2 * kMicrosPerSecond;

// Every task will get a new epoch, and so restore the state before the open batch.
JournalEntry StartedOver(const JournalEntry& entry, uint64_t fingerprint) {
  return {.fingerprint = fingerprint,
          .holders = std::vector<Holder>(entry.holders.size()),
          .batch = entry.batch,
          .repartitioned_bytes = entry.repartitioned_bytes};
}

}  // namespace

Conductor::Conductor(const Job& job, Post& post, Journal& journal, QueryDefinition& query)
    : job_(job), post_(post), journal_(journal), cut_(job.CutOf(query)), sink_(*query.sink) {
  for (const auto& input : query.inputs) SpreadOf(*inputs_.emplace_back(input.get())).LeaveReadingToTasks();
  for (const auto& side_output : query.side_outputs) side_outputs_.push_back(side_output.get());
  const WholePlan whole(StatefulPlan::Of(query, job.services.pool));
  event_times_ = whole.execution.event_times();
  uses_watermark_ = whole.execution.uses_watermark();
}

OperatorPtr Conductor::MakeOperator() {
  return OperatorOf([this](Batch& batch, Consumer& out) {
    try {
      Run(batch, out);
    } catch (const Error& error) {
      if (error.code() == kRowsLost) journal_.Append(StartedOver(journal_.newest(), job_.fingerprint));
      throw;
    }
  });
}

void Conductor::Open(const Checkpoint& checkpoint, const ConnectorContext& run) {
  run_ = run;
  query_id_ = checkpoint.query_id();
  const std::optional<OffsetEntry>& newest = checkpoint.newest_batch();
  if (journal_.newest().batch > (newest ? newest->batch : -1)) {
    throw Error({.code = "CHECKPOINT_DAMAGED",
                 .place = job_.stream.checkpoint,
                 .cause = fmt::format("tasks have run batch {}, which the offset log lacks", journal_.newest().batch),
                 .remedy = "restore the checkpoint from a copy, or start a new one with a new output"});
  }
  std::map<std::string, SourceRange> ranges;
  for (StreamInput* input : inputs_) {
    ranges[input->name()].end = newest ? newest->sources.at(input->name()).end : input->source().StartOffset();
  }
  Publish(ranges);
}

void Conductor::Begin(const OffsetEntry& entry) {
  batch_ = entry;
  batch_.previous_commit = {};
  for (StreamInput* input : inputs_) {
    SourceRange& range = batch_.sources.at(input->name());
    if (!range.empty()) range.start = SpreadOf(*input).ExplicitStart({range.start, range.end});
  }
}

void Conductor::Run(Batch& batch, Consumer& out) {
  JournalEntry entry = journal_.newest();
  if (entry.fingerprint != job_.fingerprint) entry = StartedOver(entry, job_.fingerprint);
  if (std::exchange(entry.batch, batch.id) != batch.id) {
    entry.stages_done = 0;
    entry.outcome = {};
  }
  while (entry.stages_done < cut_.stages()) RunStage(entry, batch);
  Deliver(entry.outcome, batch, out);
}

void Conductor::RunStage(JournalEntry& entry, const Batch& batch) {
  Outcomes outcomes(cut_.TasksIn(entry.stages_done, job_.layout.tasks));
  std::optional<Stopwatch> since_order;
  std::optional<kafka::Wait> wait;
  do {
    batch.ThrowIfCancelled();
    const std::vector<uint64_t> tokens = clerk_->Tokens();
    if (Grant(tokens, entry, outcomes) || !since_order || since_order->Micros() > kOrderAgainAfter) {
      SendOrder(entry, outcomes);
      since_order.emplace();
    }
    if (const std::string trouble = Trouble(tokens, outcomes); trouble.empty()) {
      wait.reset();
    } else {
      (wait ? *wait : wait.emplace(run_)).Continue(trouble);
    }
    for (Report& report : clerk_->AwaitReports()) Accept(std::move(report), entry, outcomes);
  } while (!std::ranges::all_of(outcomes, &std::optional<Outcome>::has_value));

  for (const std::optional<Outcome>& outcome : outcomes) {
    entry.outcome.Add(*outcome);
    for (const auto& [edge, shipment] : outcome->shipments) entry.repartitioned_bytes += shipment.bytes;
  }
  ++entry.stages_done;
  journal_.Append(entry);
}

bool Conductor::Grant(const std::vector<uint64_t>& tokens, JournalEntry& entry, const Outcomes& outcomes) {
  bool any = false;
  for (size_t task = 0; task < outcomes.size(); ++task) {
    // A task that has reported is left to its old holder until this stage is committed.
    if (outcomes[task] || tokens[task] == 0 || tokens[task] == entry.holders[task].token) continue;
    entry.holders[task] = {tokens[task], journal_.next_number()};
    any = true;
  }
  if (any) journal_.Append(entry);
  return any;
}

void Conductor::SendOrder(const JournalEntry& entry, const Outcomes& outcomes) {
  Order order{entry.batch, entry.stages_done, query_id_, EncodeEntry(batch_), {}, entry.outcome.shipments};
  for (size_t task = 0; task < outcomes.size(); ++task)
    order.holders.push_back(outcomes[task] ? Holder() : entry.holders[task]);
  post_.Tell(order, run_);
}

void Conductor::Accept(Report report, const JournalEntry& entry, Outcomes& outcomes) {
  if (report.task >= outcomes.size() || report.epoch != entry.holders[report.task].epoch ||
      report.batch != entry.batch || report.stage != entry.stages_done) {
    return;
  }
  if (report.input_lost) {
    throw Error({.code = std::string(kRowsLost),
                 .cause = fmt::format("task {} has lost rows, so batch {} runs again", report.task, report.batch),
                 .transient = true});
  }
  outcomes[report.task] = std::move(report.outcome);
}

std::string Conductor::Trouble(const std::vector<uint64_t>& tokens, const Outcomes& outcomes) {
  for (size_t task = 0; task < outcomes.size(); ++task) {
    if (outcomes[task] || tokens[task] != 0) continue;
    return fmt::format("a worker to take task {}{}", task,
                       clerk_->has_other_versions() ? ", as some workers run another version of the query" : "");
  }
  return {};
}

void Conductor::Deliver(const Outcome& outcome, Batch& batch, Consumer& out) {
  if (job_.recipe.sink.way == SinkPlan::Way::kByLeader)
    Gathered(cut_.fragments().size() - 1, outcome).PushAll(batch, out);
  if (job_.recipe.sink.way == SinkPlan::Way::kInParts)
    dynamic_cast<SharedSink&>(sink_).AddParts(batch.id, outcome.sink_parts);
  for (size_t i = 0; i < side_outputs_.size(); ++i) {
    Inbox& inbox = Gathered(cut_.SideEdge(i), outcome);
    while (const std::optional<Chunk> rows = inbox.Next()) side_outputs_[i]->Append(*rows, 0);
  }
  batch.input_rows += outcome.input_rows;
  batch.late_rows += outcome.late_rows;
  event_times_ = outcome.event_times;
  for (StreamInput* input : inputs_) {
    SpreadOf(*input).LookAhead();
    const auto read = outcome.sources.find(input->name());
    if (read == outcome.sources.end()) continue;
    for (const std::string& landmarks : read->second.landmarks) SpreadOf(*input).AddLandmarks(landmarks);
  }
}

Inbox& Conductor::Gathered(size_t edge, const Outcome& outcome) {
  if (!reader_) reader_ = Inbox::MakeReader(post_);
  Inbox& inbox = inboxes_.try_emplace(edge, post_, *reader_, edge, 0, run_).first->second;
  inbox.Expect(outcome.shipments);
  return inbox;
}

void Conductor::Complete(BatchReport& report) {
  const Outcome& outcome = journal_.newest().outcome;
  report.output_rows += outcome.output_rows;
  for (SourceReport& source : report.sources) {
    if (outcome.sources.contains(source.name)) source.rows = outcome.sources.at(source.name).rows;
  }
  for (const auto& [number, table] : outcome.tables) report.state.push_back(table);
  clerk_->Update([&](News& news) {
    for (const auto& [fragment, work] : outcome.fragments) news.fragments[fragment].Add(work);
  });
  Publish(batch_.sources);
}

void Conductor::Publish(const std::map<std::string, SourceRange>& ranges) {
  const JournalEntry& entry = journal_.newest();
  std::vector<SourcePartition> partitions;
  for (StreamInput* input : inputs_)
    std::ranges::move(input->source().Partitions(ranges.at(input->name()).end), std::back_inserter(partitions));
  clerk_->Update([&](News& news) {
    news.status.repartitioned_bytes = entry.repartitioned_bytes;
    news.state = {};
    for (const auto& [number, table] : entry.outcome.tables) {
      news.state = {news.state.rows + table.size.rows, news.state.memory_bytes + table.size.memory_bytes};
    }
    std::vector<ClusterStatus::Task>& tasks = news.status.tasks;
    for (ClusterStatus::Task& task : tasks) {
      task = {.first_key_group = task.first_key_group, .last_key_group = task.last_key_group};
    }
    for (const auto& [task, rows] : entry.outcome.state_rows) tasks.at(task).state_rows = rows;
    for (SourcePartition& partition : partitions) {
      ClusterStatus::Task& task = tasks[TaskOfPartition(partition.name, tasks.size())];
      task.rows_behind += partition.rows_behind;
      task.partitions.push_back(std::move(partition.name));
    }
  });
}

}  // namespace weir::cluster
