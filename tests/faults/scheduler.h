#pragma once

#include <cstdint>

namespace weir::simulation {

// While one lives, the threads of the process run one at a time, in an order that the seed decides, and its clocks are
// simulated. A thread runs until it waits or calls Step. When all wait, time leaps to the first timeout.
//
// The engine and RocksDB are not told: this program replaces the C library's functions that wait, wake or tell the
// time. It takes over the thread that makes it and all that this starts, for good. They must not spin.
class Scheduler {
 public:
  static constexpr int64_t kStartSeconds = 1'717'286'400;  // 2024-06-02.

  explicit Scheduler(uint64_t seed);
  Scheduler(const Scheduler&) = delete;
  ~Scheduler();

  // A little time passes, and other threads may run.
  static void Step();
};

}  // namespace weir::simulation
