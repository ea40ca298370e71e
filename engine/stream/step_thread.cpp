#include "engine/stream/step_thread.h"

#include <utility>

namespace weir {

// What the action holds is gone before anyone hears that it is done.
void StepThread::Step::Run() {
  try {
    if (after.valid()) after.get();
    std::exchange(action, nullptr)();
    done.set_value();
  } catch (...) {
    done.set_exception(std::current_exception());
  }
}

std::shared_future<void> StepThread::Add(std::shared_future<void> after, std::function<void()> action) {
  std::unique_lock lock(mutex_);
  std::shared_future<void> done = steps_.emplace_back(Step{std::move(after), std::move(action)}).done.get_future();
  lock.unlock();
  added_.notify_one();
  return done;
}

void StepThread::Serve(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    if (!added_.wait(lock, stop, [this] { return !steps_.empty(); })) return;
    Step step = std::move(steps_.front());
    steps_.pop_front();
    lock.unlock();
    step.Run();
  }
}

}  // namespace weir
