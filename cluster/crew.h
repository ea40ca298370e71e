#pragma once

#include "cluster/duty.h"
#include "cluster/task.h"
#include "engine/core/stopwatch.h"

namespace weir::cluster {

// The threads that run one worker's tasks and, with task 0, the leader. Called from the worker's thread.
class Crew {
 public:
  // `job.run.stop` is woken when one of them ends.
  Crew(const Job& job, Post& post) : job_(job), post_(post) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { Assign({}); }

  // Cancels the tasks that it no longer has, without waiting for them.
  void Assign(const std::set<size_t>& tasks);
  // Starts what should run and does not. Throws the error of one that has failed for good, or too often in a row.
  void Review();
  void Offer(const std::shared_ptr<const Order>& order);
  void NoteCommit();

  std::vector<Claim> claims() const;
  bool leads() const { return leader_.duty != nullptr; }
  uint64_t restores() const { return restores_; }

 private:
  struct Seat {
    // Whether it has no thread, and may have another now.
    bool IsVacant(const Job& job, std::string_view name, int64_t pause_after_success);

    std::unique_ptr<Duty> duty;
    int failures = 0;
    Stopwatch since_end;
    int64_t pause = 0;
  };

  struct TaskSeat : Seat {
    int64_t since = 0;
    std::shared_ptr<Task> task;
  };

  std::unique_ptr<Duty> Start(std::function<void(StopRequest&)> work) const;
  void Retire(Seat& seat);

  const Job& job_;
  Post& post_;
  std::atomic<uint64_t> restores_ = 0;
  std::map<size_t, TaskSeat> tasks_;
  Seat leader_;
  std::vector<std::unique_ptr<Duty>> retired_;
};

}  // namespace weir::cluster
