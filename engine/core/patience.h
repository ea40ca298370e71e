#pragma once

#include <cstddef>
#include <cstdint>

namespace weir {

// Bounds the processor time of a search in one value, for those that a bad pattern makes quadratic or worse: two
// seconds, and a microsecond for each byte. It costs nothing until the search has taken many steps. One thread.
class Patience {
 public:
  explicit Patience(size_t value_bytes = 0) : value_bytes_(value_bytes) {}

  bool IsOver();
  // Throws PATTERN_TOO_COMPLEX once it is over.
  void Spend(size_t steps) {
    steps_ += steps;
    if (steps_ > kStepsBetweenLooks) Look();
  }

 private:
  static constexpr size_t kStepsBetweenLooks = size_t{1} << 20;

  void Look();

  size_t value_bytes_;
  size_t steps_ = 0;
  int64_t deadline_ = 0;  // By the thread's own clock.
  int64_t last_tick_ = 0;
};

}  // namespace weir
