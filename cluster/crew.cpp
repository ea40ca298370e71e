#include "cluster/crew.h"

#include <algorithm>
#include <array>

#include "cluster/leader.h"

namespace weir::cluster {
namespace {

constexpr int kMostFailures = 6;
constexpr int64_t kFirstPause = 100 * kMicrosPerMilli;
// Long enough for a worker to hear its own leader say that the run is over.
constexpr int64_t kPauseAfterLeading = 2 * kMicrosPerSecond;

// Beside outages, what the last acts of a replaced worker can cause.
bool MayPass(const Error& error) {
  constexpr auto kCodes = std::to_array<std::string_view>(
      {"CONCURRENT_STREAM_LOG_UPDATE", "KAFKA_PRODUCER_FENCED", "PATH_NOT_FOUND", "IO_ERROR"});
  return error.details().transient || std::ranges::find(kCodes, error.code()) != kCodes.end();
}

}  // namespace

bool Crew::Seat::IsVacant(const Job& job, std::string_view name, int64_t pause_after_success) {
  if (!duty) return since_end.Micros() >= pause;
  if (!duty->ended()) return false;
  since_end = {};
  pause = pause_after_success;
  try {
    std::exchange(duty, nullptr)->ThrowIfFailed();
  } catch (const Error& error) {
    if (error.code() == "QUERY_CANCELLED") return false;
    if (!MayPass(error) || ++failures > kMostFailures) throw;
    job.run.warn(fmt::format("{} starts again after this: {}", name, error.what()));
    pause = kFirstPause << failures;
  }
  return false;
}

void Crew::Assign(const std::set<size_t>& tasks) {
  for (auto it = tasks_.begin(); it != tasks_.end();) {
    if (!tasks.contains(it->first)) Retire(it->second);
    it = tasks.contains(it->first) ? std::next(it) : tasks_.erase(it);
  }
  for (const size_t task : tasks) {
    if (task < job_.layout.tasks && !tasks_.contains(task)) tasks_[task].since = job_.services.clock.NowMicros();
  }
  if (!tasks.contains(0)) Retire(leader_);
}

void Crew::Retire(Seat& seat) {
  if (seat.duty) retired_.emplace_back(std::move(seat.duty))->stop().Cancel();
  seat = {};
}

std::unique_ptr<Duty> Crew::Start(std::function<void(StopRequest&)> work) const {
  return std::make_unique<Duty>(std::move(work), [worker = job_.run.stop] { worker->Wake(); });
}

void Crew::Review() {
  std::erase_if(retired_, [](const auto& duty) { return duty->ended(); });
  for (auto& [index, seat] : tasks_) {
    if (!seat.IsVacant(job_, fmt::format("task {}", index), kFirstPause)) continue;
    seat.task = std::make_shared<Task>(index);
    seat.duty = Start([this, task = seat.task](StopRequest& stop) { task->Serve(job_, post_, stop, restores_); });
  }
  if (!tasks_.contains(0)) return;
  const bool is_vacant = leader_.IsVacant(job_, "the leader", kPauseAfterLeading);
  if (!job_.run.stop->stopping()) {
    if (is_vacant) leader_.duty = Start([this](StopRequest& stop) { Lead(job_, post_, stop); });
  } else if (leader_.duty && !leader_.duty->stop().stopping()) {
    leader_.duty->stop().Stop();
  }
}

void Crew::Offer(const std::shared_ptr<const Order>& order) {
  for (auto& [index, seat] : tasks_) {
    if (seat.duty && seat.task->Offer(order)) seat.duty->stop().Wake();
  }
}

void Crew::NoteCommit() {
  leader_.failures = 0;
  for (auto& [index, seat] : tasks_) seat.failures = 0;
}

std::vector<Claim> Crew::claims() const {
  std::vector<Claim> claims;
  for (const auto& [index, seat] : tasks_) {
    if (seat.duty) claims.push_back({index, seat.task->token(), seat.since});
  }
  return claims;
}

}  // namespace weir::cluster
