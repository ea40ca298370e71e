#include "cluster/roster.h"

#include <algorithm>

#include "engine/core/clock.h"

namespace weir::cluster {

// Silence alone moves no task: the journal's holder keeps it until another claims it.
bool Roster::Member::is_live() const { return silence.Micros() < 3 * kMicrosPerSecond && !presence.leaving; }

bool Roster::Add(Presence presence) {
  std::erase_if(members_, [](const auto& entry) { return !entry.second.is_live(); });
  const auto [found, is_new] = members_.try_emplace(presence.worker);
  const bool differs = is_new || presence.leaving || presence.claims != found->second.presence.claims;
  found->second = {std::move(presence)};
  return differs;
}

// Two claim a task while the news of a move is on its way, or when the old holder wakes. The later one is right.
std::vector<Roster::Claimant> Roster::Claimants() const {
  std::vector<Claimant> claimants(tasks_);
  for (const auto& [id, member] : members_) {
    if (!member.is_live() || member.presence.fingerprint != fingerprint_) continue;
    for (const Claim& claim : member.presence.claims) {
      if (claim.task < tasks_ && claim.since >= claimants[claim.task].claim.since)
        claimants[claim.task] = {&member, claim};
    }
  }
  return claimants;
}

std::vector<uint64_t> Roster::Tokens() const {
  std::vector<uint64_t> tokens;
  for (const Claimant& claimant : Claimants()) tokens.push_back(claimant.claim.token);
  return tokens;
}

bool Roster::has_other_versions() const {
  return std::ranges::any_of(members_, [&](const auto& entry) {
    return entry.second.is_live() && entry.second.presence.fingerprint != fingerprint_;
  });
}

void Roster::Describe(uint64_t leader, ClusterStatus& status) const {
  const std::vector<Claimant> claimants = Claimants();
  for (const auto& [id, member] : members_) {
    if (!member.is_live()) continue;
    ClusterStatus::Member& shown = status.members.emplace_back();
    shown = {.name = member.presence.name, .leads = id == leader};
    for (size_t task = 0; task < tasks_; ++task) {
      if (claimants[task].member != &member) continue;
      shown.tasks.push_back(task);
      status.tasks[task].member = shown.name;
    }
  }
  std::ranges::sort(status.members, {}, &ClusterStatus::Member::name);
}

}  // namespace weir::cluster
