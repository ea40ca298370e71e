#include "cluster/leader.h"

#include "cluster/conductor.h"
#include "cluster/fenced_files.h"
#include "cluster/janitor.h"

namespace weir::cluster {
namespace {

// The last leader gives it up once it learns that it has lost task 0, or else lets it lapse.
std::unique_ptr<FileLock> AwaitLease(Leases& leases, FileSystem& files, const Job& job, const StopRequest& stop) {
  const ConnectorContext run = job.RunUntil(stop);
  for (kafka::Wait wait(run); !stop.stopping(); wait.Retry("the last leader to let go of the checkpoint")) {
    if (std::unique_ptr<FileLock> lock = leases.TryLock(files, files, LeaderLockPath(job.stream.checkpoint)))
      return lock;
  }
  return nullptr;
}

void RequireSameLayout(FileSystem& files, const Job& job) {
  if (ReadLayout(files, job.stream.checkpoint).value_or(Layout()).id == job.layout.id) return;
  throw Error({.code = "CHECKPOINT_IN_USE",
               .place = job.stream.checkpoint,
               .cause = "the checkpoint has been taken from this cluster, or removed"});
}

void RunBatches(const Job& job, Post& post, QueryDefinition definition, StopRequest& stop) {
  const std::shared_ptr<FileSystem> files = definition.files;
  Journal journal(*files, job.stream.checkpoint, job.layout);
  Janitor janitor(job, post, journal);
  const auto conductor = std::make_shared<Conductor>(job, post, journal, definition);
  const ConnectorContext run = job.RunUntil(stop);
  definition.other_stages = conductor;
  definition.observer = {.on_rows = job.observer.on_rows,
                         .on_batch =
                             [&](const BatchReport& report) {
                               janitor.Release(journal.newest().outcome.shipments);
                               post.Tell(report, run);
                             },
                         .on_outage = run.report_wait,
                         .on_warning = run.warn};
  const std::unique_ptr<Query> query = MakeQuery(std::move(definition), job.services);
  Clerk clerk(job, post, *query, stop);
  conductor->Employ(clerk);
  if (!stop.stopping()) query->Run(stop);
  clerk.ThrowIfFailed();
  if (stop.cancelled()) return;
  janitor.Sweep();
  clerk.Announce(stop.stopping() ? News::Phase::kResigned : News::Phase::kFinished);
}

}  // namespace

void Lead(const Job& job, Post& post, StopRequest& stop) {
  Leases leases(kLeaderLease);
  std::shared_ptr<FileSystem> plain_files;
  QueryDefinition definition = job.Assemble([&](std::shared_ptr<FileSystem> files) {
    plain_files = files;
    return MakeLeaderFiles(std::move(files), leases);
  });
  const std::unique_ptr<FileLock> lease = AwaitLease(leases, *plain_files, job, stop);
  if (!lease) return;
  RequireSameLayout(*plain_files, job);
  try {
    RunBatches(job, post, std::move(definition), stop);
  } catch (const Error&) {
    leases.Confirm();  // A leader that has been replaced meets all kinds of errors, none of which is the query's.
    throw;
  }
}

}  // namespace weir::cluster
