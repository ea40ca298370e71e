#include "cluster/task.h"

#include "cluster/tenure.h"

namespace weir::cluster {

bool Task::Offer(const std::shared_ptr<const Order>& order) {
  if (index_ >= order->holders.size() || order->holders[index_].token != token_) return false;
  const std::lock_guard lock(mutex_);
  order_ = order;
  return true;
}

std::shared_ptr<const Order> Task::AwaitOrder(const StopRequest& stop) {
  for (; !stop.stopping(); stop.Sleep(kMicrosPerMinute)) {
    const std::lock_guard lock(mutex_);
    if (order_) return std::exchange(order_, nullptr);
  }
  return nullptr;
}

// Within an epoch no stage of a batch runs twice, so its state in memory is always the one that was reported.
void Task::Serve(const Job& job, Post& post, const StopRequest& stop, std::atomic<uint64_t>& restores) {
  const ConnectorContext run = job.RunUntil(stop);
  std::optional<Tenure> tenure;
  Report last{.task = index_, .batch = -1};
  while (const std::shared_ptr<const Order> order = AwaitOrder(stop)) {
    const int64_t epoch = order->holders[index_].epoch;
    const auto turn = std::tie(epoch, order->batch, order->stage) <=> std::tie(last.epoch, last.batch, last.stage);
    if (turn < 0) continue;
    if (turn > 0) {
      if (epoch > last.epoch) {
        tenure.emplace(job, post, index_, epoch, stop);
        ++restores;
      }
      last = {index_, epoch, order->batch, order->stage};
      try {
        last.outcome = tenure->Run(*order);
      } catch (const Error& error) {
        // A holder that has been replaced meets all kinds of errors, none of which is the query's.
        if (stop.stopping() || !tenure->IsHolder()) return;
        last.input_lost = error.code() == kRowsLost;
        if (last.input_lost) post.Tell(last, run);
        throw;
      }
    }
    post.Tell(last, run);
  }
}

}  // namespace weir::cluster
