#pragma once

#include "cluster/duty.h"
#include "cluster/job.h"
#include "cluster/journal.h"
#include "cluster/post.h"

namespace weir::cluster {

// Trims a cluster's topics and journal every few seconds. A failure is tried again later, and stops nothing.
// Thread-safe.
class Janitor {
 public:
  Janitor(const Job& job, Post& post, const Journal& journal);

  void Release(const Shipments& shipments);  // Their batch is committed.
  void Sweep();

 private:
  void Run(const StopRequest& stop);

  const Job& job_;
  Post& post_;
  const Journal& journal_;
  std::mutex mutex_;
  kafka::Positions released_;
  bool has_batches_ = true;  // Since the last sweep.
  std::string last_warning_;
  Duty duty_;
};

}  // namespace weir::cluster
