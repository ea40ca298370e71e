#pragma once

#include "cluster/duty.h"
#include "cluster/job.h"
#include "cluster/post.h"
#include "cluster/roster.h"

namespace weir::cluster {

// Hears the workers for the leader, and tells them each second how the query is, whatever the batch loop is doing.
// Thread-safe.
class Clerk {
 public:
  // All that workers say from now on is heard. If the clerk fails, it cancels `leader`.
  Clerk(const Job& job, Post& post, const Query& query, StopRequest& leader);

  std::vector<uint64_t> Tokens();
  bool has_other_versions();
  // Returns when there are some, or a claim has changed, or after a moment.
  std::vector<Report> AwaitReports();

  void Update(const std::function<void(News&)>& change);
  void Announce(News::Phase phase);
  void ThrowIfFailed() const { duty_.ThrowIfFailed(); }

 private:
  void Listen(const StopRequest& stop);
  bool Hear(std::vector<ToLeader> messages);  // Returns whether the roster has changed.

  const Job& job_;
  Post& post_;
  const Query& query_;
  std::mutex mutex_;
  std::condition_variable heard_;
  bool has_heard_ = false;
  Roster roster_;
  std::vector<Report> reports_;
  News news_;
  std::promise<void> listening_;
  Duty duty_;
};

}  // namespace weir::cluster
