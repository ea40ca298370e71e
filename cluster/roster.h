#pragma once

#include "cluster/messages.h"
#include "engine/core/stopwatch.h"

namespace weir::cluster {

// The workers that the leader has heard from lately, and the tasks that Kafka has assigned to them.
class Roster {
 public:
  Roster(size_t tasks, uint64_t fingerprint) : tasks_(tasks), fingerprint_(fingerprint) {}

  // Returns whether it says anything new.
  bool Add(Presence presence);

  // Who should hold each task; 0 where nobody claims it.
  std::vector<uint64_t> Tokens() const;
  bool has_other_versions() const;
  // Fills in the members, and each task's.
  void Describe(uint64_t leader, ClusterStatus& status) const;

 private:
  struct Member {
    Presence presence;
    Stopwatch silence;

    bool is_live() const;
  };

  struct Claimant {
    const Member* member = nullptr;
    Claim claim;
  };

  std::vector<Claimant> Claimants() const;

  size_t tasks_;
  uint64_t fingerprint_;
  std::map<uint64_t, Member> members_;
};

}  // namespace weir::cluster
