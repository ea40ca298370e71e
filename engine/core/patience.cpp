#include "engine/core/patience.h"

#include <ctime>
#include <utility>

#include "engine/core/clock.h"
#include "engine/core/error.h"

namespace weir {
namespace {

int64_t MicrosOf(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kMicrosPerSecond + time.tv_nsec / 1000;
}

}  // namespace

bool Patience::IsOver() {
  // The thread's clock takes a system call, so it is read only when the coarse one has moved.
  if (const int64_t tick = MicrosOf(CLOCK_MONOTONIC_COARSE); std::exchange(last_tick_, tick) == tick) return false;
  const int64_t used = MicrosOf(CLOCK_THREAD_CPUTIME_ID);
  if (deadline_ == 0) deadline_ = used + 2 * kMicrosPerSecond + static_cast<int64_t>(value_bytes_);
  return used > deadline_;
}

void Patience::Look() {
  steps_ = 0;
  if (!IsOver()) return;
  Fail("PATTERN_TOO_COMPLEX", fmt::format("searching a value of {} bytes takes too much work", value_bytes_),
       "use a shorter pattern");
}

}  // namespace weir
