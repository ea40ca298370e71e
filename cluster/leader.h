#pragma once

#include "cluster/job.h"
#include "cluster/post.h"

namespace weir::cluster {

// Takes the leader's lease, and runs the query's batch loop until its input ends or `stop` asks.
void Lead(const Job& job, Post& post, StopRequest& stop);

}  // namespace weir::cluster
