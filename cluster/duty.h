#pragma once

#include <future>

#include "engine/stream/stop_request.h"

namespace weir::cluster {

// Some work on a thread of its own. Destroying it cancels the work, and waits.
class Duty {
 public:
  // `on_end` is called on that thread, however the work ends.
  Duty(
      std::function<void(StopRequest&)> work, std::function<void()> on_end = [] {})
      : done_(std::async(std::launch::async, [this, work = std::move(work), on_end = std::move(on_end)] {
          try {
            work(stop_);
          } catch (...) {
            failure_ = std::current_exception();
          }
          ended_ = true;
          on_end();
        })) {}
  Duty(const Duty&) = delete;
  Duty& operator=(const Duty&) = delete;
  ~Duty() { stop_.Cancel(); }

  StopRequest& stop() { return stop_; }
  bool ended() const { return ended_; }
  void ThrowIfFailed() const {
    if (ended_ && failure_) std::rethrow_exception(failure_);
  }

 private:
  StopRequest stop_;
  std::exception_ptr failure_;
  std::atomic<bool> ended_ = false;
  std::future<void> done_;
};

}  // namespace weir::cluster
