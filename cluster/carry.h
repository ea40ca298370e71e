#pragma once

#include "checkpoint/checkpoint.h"
#include "cluster/job.h"
#include "cluster/stage_part.h"

// Moves a checkpoint between one process and a cluster. Its logs are the same for both, and only the state differs.
// The layout's file says whose it is, so a crash at any point leaves it whole.
namespace weir::cluster {

// The checkpoint's layout, which the first worker makes. It waits while one process holds the checkpoint.
Layout CarryIn(const Job& job, const StatefulPlan& query);

// Does nothing unless the checkpoint, which is locked, is a cluster's.
void CarryBack(const StatefulPlan& query, const SinkPlan& sink, const Checkpoint& checkpoint);

// Throws if the checkpoint is a cluster's that this query cannot follow. It writes nothing.
void RequireTasksFit(const Job& job, const StatefulPlan& query);

}  // namespace weir::cluster
