#include "cluster/carry.h"

#include <algorithm>

#include "checkpoint/sealed_file.h"
#include "cluster/fenced_files.h"
#include "cluster/journal.h"
#include "cluster/key_ranges.h"
#include "engine/clients/kafka/wait.h"
#include "engine/io/path.h"
#include "engine/stream/other_stages.h"
#include "state/state_table.h"

namespace weir::cluster {
namespace {

constexpr int64_t kCarriedEpoch = 0;  // Before the journal's first entry.
constexpr int64_t kAnyEpoch = INT64_MAX;

// One task's state in one stage, of which it removes nothing.
struct StoredPart {
  StoredPart(const StatefulPlan& plan, const Cut& cut, const Layout& layout, size_t stage, size_t task, int64_t epoch)
      : folder(TaskFolder(plan.stream.checkpoint, layout, task)),
        query(Fenced(plan, epoch)),
        part(query, cut, stage, task, folder) {}

  StatefulPlan Fenced(StatefulPlan plan, int64_t epoch) const {
    plan.files = MakeTaskFiles(plan.files, folder, epoch, [] { return false; });
    return plan;
  }

  std::string folder;
  StatefulPlan query;
  StagePart part;
};

void ForEachPart(const Cut& cut, const Layout& layout, const std::function<void(size_t stage, size_t task)>& visit) {
  for (size_t stage = 0; stage < cut.stages(); ++stage) {
    for (size_t task = 0; task < cut.TasksIn(stage, layout.tasks); ++task) visit(stage, task);
  }
}

StatefulPlan SnapshottingAtOnce(StatefulPlan query) {
  query.stream.state.snapshot_after_batches = 1;
  return query;
}

// For a new store that snapshots at once: makes all that it has `version`, with no need of earlier ones. The snapshot
// is whole once the store is gone, if a recovery then finds as many rows as this returns.
uint64_t SaveAs(int64_t version, StateStore& state) {
  state.EndBatch(version)();
  state.Maintain(version, version);
  return state.size().rows;
}

void RequireSaved(int64_t version, uint64_t rows, StateStore& state) {
  state.Recover(version);
  Require(state.size().rows == rows, "carried state is read back whole");
}

void DivideState(const StatefulPlan& query, const Cut& cut, const Layout& layout) {
  WholePlan whole(query);
  whole.state.Recover(layout.first_batch);
  ForEachPart(cut, layout, [&](size_t stage, size_t task) {
    std::optional<StoredPart> stored;
    StagePart& part = stored.emplace(SnapshottingAtOnce(query), cut, layout, stage, task, kCarriedEpoch).part;
    part.state().Recover(0);
    for (size_t i = 0; i < part.table_numbers().size(); ++i) {
      const size_t table = part.table_numbers()[i];
      const size_t tasks = cut.IsOnOneTask(table) ? 1 : layout.tasks;
      part.state().tables()[i]->CopyFrom(*whole.state.tables()[table],
                                         [&](const Key& key) { return TaskOfKeyGroup(key.group(), tasks) == task; });
    }
    const uint64_t rows = SaveAs(layout.first_batch, part.state());
    RequireSaved(layout.first_batch, rows, stored.emplace(query, cut, layout, stage, task, kCarriedEpoch).part.state());
  });
}

void JoinState(const StatefulPlan& query, const Cut& cut, const Layout& layout, int64_t version) {
  std::optional<WholePlan> whole;
  StateStore& state = whole.emplace(SnapshottingAtOnce(query)).state;
  state.Recover(0);
  ForEachPart(cut, layout, [&](size_t stage, size_t task) {
    StoredPart stored(query, cut, layout, stage, task, kAnyEpoch);
    StagePart& part = stored.part;
    part.state().Recover(version);
    for (size_t i = 0; i < part.table_numbers().size(); ++i) {
      state.tables()[part.table_numbers()[i]]->CopyFrom(*part.state().tables()[i], [](const Key&) { return true; });
    }
  });
  const uint64_t rows = SaveAs(version, state);
  RequireSaved(version, rows, whole.emplace(query).state);
}

// Those of layouts that are over, or never began. The leader's lease stays, as it shuts out earlier leaders.
void RemoveLayoutFolders(FileSystem& files, const std::string& checkpoint) {
  const std::string lock = LeaderLockPath(checkpoint);
  for (const FileInfo& entry : files.List(ParentFolder(lock))) {
    if (!entry.name.starts_with(LastName(lock))) files.Remove(JoinPath(ParentFolder(lock), entry.name));
  }
}

size_t DefaultTasks(const Job& job) {
  constexpr size_t kMost = 64;
  const QueryDefinition query = job.Assemble({});
  size_t partitions = 1;
  for (const auto& input : query.inputs) partitions = std::max(partitions, SpreadOf(*input).CountPartitions(job.run));
  return std::min(partitions, kMost);
}

void MakeLayout(const Job& job, const StatefulPlan& query, const Checkpoint& checkpoint) {
  const std::string& folder = query.stream.checkpoint;
  const std::optional<size_t>& tasks = job.recipe.spec.tasks;
  const Layout layout{UniqueName(), tasks ? *tasks : DefaultTasks(job), checkpoint.next_batch()};
  RemoveLayoutFolders(*query.files, folder);
  if (layout.first_batch > 0) DivideState(query, Cut(query.plan, query.mode, job.recipe.sink), layout);
  WriteLayout(*query.files, folder, layout);
  query.files->Remove(Checkpoint::StateFolder(folder));
}

// As one process, it locks the checkpoint and either makes the layout or finishes the batch that is open.
void RunAlone(const Job& job, const StatefulPlan& query) {
  QueryDefinition alone = job.Assemble({});
  StatefulPlan locked = query;
  locked.files = alone.files;
  alone.prepare_checkpoint = [&](const Checkpoint& checkpoint) {
    if (!ReadLayout(*locked.files, locked.stream.checkpoint)) {
      if (checkpoint.has_open_batch()) return;
      MakeLayout(job, locked, checkpoint);
    }
    Fail("QUERY_CANCELLED", "the checkpoint is a cluster's");
  };
  StopRequest stopped;
  stopped.Stop();
  MakeQuery(std::move(alone), job.services)->Run(stopped);
}

void RequireSameTasks(const Job& job, const Layout& layout) {
  if (job.recipe.spec.tasks.value_or(layout.tasks) == layout.tasks) return;
  FailAt(job.recipe.spec.location, "CHECKPOINT_MISMATCH",
         fmt::format("the checkpoint is divided into {} tasks, not {}", layout.tasks, *job.recipe.spec.tasks),
         "change `tasks` back; or stop all workers, run the query once without `cluster`, and start them again");
}

// Task 0 has every table. A stage that the query no longer has must have kept no state.
void RequireStagesFit(const StatefulPlan& query, const Cut& cut, const Layout& layout) {
  if (ListNumberedFiles(*query.files, query.stream.checkpoint + "/commits").empty()) return;
  const std::vector<FileInfo> stored = query.files->List(TaskFolder(query.stream.checkpoint, layout, 0));
  // Stages with state follow one another from stage 1, so this passes the last that has a folder.
  for (size_t stage = 0; stage < cut.stages() + stored.size() + 1; ++stage) {
    try {
      StoredPart(query, cut, layout, stage, 0, kAnyEpoch).part.state().RequireFit();
    } catch (const Error& error) {
      if (error.code() != "PATH_NOT_FOUND") throw;  // A new holder has just discarded a version.
    }
  }
}

std::unique_ptr<FileLock> ShutOutLeaders(Leases& leases, FileSystem& files, const std::string& checkpoint) {
  if (std::unique_ptr<FileLock> lock = leases.TryLock(files, files, LeaderLockPath(checkpoint))) return lock;
  throw Error({.code = "CHECKPOINT_IN_USE",
               .place = checkpoint,
               .cause = "a running cluster holds this checkpoint",
               .remedy = "stop all its workers first"});
}

}  // namespace

Layout CarryIn(const Job& job, const StatefulPlan& query) {
  const auto read = [&] { return ReadLayout(*query.files, query.stream.checkpoint); };
  for (kafka::Wait wait(job.run); !read();) {
    try {
      wait.Continue("the checkpoint, which another process holds");
      RunAlone(job, query);
    } catch (const Error& error) {
      if (error.code() != "CHECKPOINT_IN_USE" && !read()) throw;
      constexpr int64_t kLongestPause = 400 * kMicrosPerMilli;  // By chance, as two that ask together may both fail.
      job.run.stop->Sleep(static_cast<int64_t>(RandomId() % kLongestPause));
    }
  }
  // Now, before this worker has sent rows to others whose state they do not fit.
  RequireTasksFit(job, query);
  return read().value();
}

void CarryBack(const StatefulPlan& query, const SinkPlan& sink, const Checkpoint& checkpoint) {
  const std::string& folder = query.stream.checkpoint;
  const std::optional<Layout> layout = ReadLayout(*query.files, folder);
  if (!layout) return;
  Leases leases(kLeaderLease);
  const std::unique_ptr<FileLock> lock = ShutOutLeaders(leases, *query.files, folder);
  // The checkpoint was read before that, and a leader may have gone on and stopped meanwhile.
  const std::vector<int64_t> logged = ListNumberedFiles(*query.files, folder + "/offsets");
  const int64_t known = checkpoint.newest_batch() ? checkpoint.newest_batch()->batch : -1;
  const bool has_commit = query.files->Stat(fmt::format("{}/commits/{}", folder, known)).has_value();
  if ((logged.empty() ? -1 : logged.back()) != known || (checkpoint.has_open_batch() && has_commit)) {
    throw Error(
        {.code = "CHECKPOINT_IN_USE", .place = folder, .cause = "a cluster was still running", .transient = true});
  }
  if (checkpoint.has_open_batch() && sink.way == SinkPlan::Way::kByTasks) {
    throw Error({.code = "CHECKPOINT_MISMATCH",
                 .place = folder,
                 .cause = fmt::format("a cluster ended within batch {}, of which its tasks may have written some",
                                      checkpoint.next_batch()),
                 .remedy = "run one worker with `cluster` until it has done that batch, and stop it with SIGTERM"});
  }
  const Cut cut(query.plan, query.mode, sink);
  RequireStagesFit(query, cut, *layout);
  query.files->Remove(Checkpoint::StateFolder(folder));
  if (checkpoint.next_batch() > 0) JoinState(query, cut, *layout, checkpoint.next_batch());
  leases.Confirm();
  query.files->Remove(ClusterLayoutPath(folder));
  query.files->SyncFolder(ParentFolder(ClusterLayoutPath(folder)));
  RemoveLayoutFolders(*query.files, folder);
}

void RequireTasksFit(const Job& job, const StatefulPlan& query) {
  const std::optional<Layout> layout = ReadLayout(*query.files, query.stream.checkpoint);
  if (!layout) return;
  RequireSameTasks(job, *layout);
  RequireStagesFit(query, Cut(query.plan, query.mode, job.recipe.sink), *layout);
}

void RemoveClusterFiles(FileSystem& files, const std::string& checkpoint) {
  const std::string folder = ParentFolder(ClusterLayoutPath(checkpoint));
  if (!files.Stat(folder)) return;
  Leases leases(kLeaderLease);
  ShutOutLeaders(leases, files, checkpoint);
  files.Remove(folder);
}

}  // namespace weir::cluster
