#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <thread>

namespace weir {

// Runs steps one after another on a thread of its own. All have run by the time that it is destroyed.
class StepThread {
 public:
  StepThread() : thread_([this](const std::stop_token& stop) { Serve(stop); }) {}

  // If `after` is valid, the step waits for it, and takes on its failure instead of running.
  std::shared_future<void> Add(std::shared_future<void> after, std::function<void()> action);

 private:
  struct Step {
    std::shared_future<void> after;
    std::function<void()> action;
    std::promise<void> done;

    void Run();
  };

  void Serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<Step> steps_;
  std::jthread thread_;
};

}  // namespace weir
