#pragma once

#include "cluster/job.h"
#include "cluster/post.h"

namespace weir::cluster {

// One attempt of a worker to hold a task, under a token of its own.
class Task {
 public:
  explicit Task(size_t index) : index_(index) {}

  uint64_t token() const { return token_; }

  // From any thread. An order that is not for this token is dropped. Returns whether Serve must be woken.
  bool Offer(const std::shared_ptr<const Order>& order);
  // Obeys orders until `stop` is cancelled, or the task turns out to have another holder.
  void Serve(const Job& job, Post& post, const StopRequest& stop, std::atomic<uint64_t>& restores);

 private:
  std::shared_ptr<const Order> AwaitOrder(const StopRequest& stop);

  const size_t index_;
  const uint64_t token_ = RandomId();
  std::mutex mutex_;
  std::shared_ptr<const Order> order_;  // The leader repeats one that a stale one has displaced.
};

}  // namespace weir::cluster
