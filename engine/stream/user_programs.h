#pragma once

#include <atomic>

namespace weir {

// The programs behind a query's own functions and handlers. Each starts when it is first called.
class UserPrograms {
 public:
  virtual ~UserPrograms() = default;

  // Before a run. A wait for one of them ends once `cancelled`, which may be null, is true.
  virtual void Open(const std::atomic<bool>* cancelled) = 0;
  // After it. Their processes end.
  virtual void Close() = 0;
};

}  // namespace weir
