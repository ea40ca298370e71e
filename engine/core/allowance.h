#pragma once

#include <cstddef>
#include <new>

namespace weir {

// Bounds the memory that this thread takes while it lives. Buffers charge it as they grow, and it is never repaid as
// they are freed, so it suits work whose parts all live to its end. A thread has one at a time.
class Allowance {
 public:
  // Not an Error, which functions such as try_cast would turn into NULL.
  class Spent : public std::bad_alloc {};

  // For a loop that keeps nothing of its earlier turns.
  class Mark {
   public:
    Mark();
    void Refund() const;  // All that was charged since.

   private:
    size_t left_;
  };

  explicit Allowance(size_t bytes);
  Allowance(const Allowance&) = delete;
  ~Allowance();

  static bool IsActive();
  static size_t Left();
  // Before taking `bytes`. Throws Spent if they are not left.
  static void Charge(size_t bytes);
};

// Before taking `bytes`: throws std::bad_alloc if the machine or container lacks them. Linux would grant them, and
// then kill the process with all its queries. It looks only once in every few megabytes.
void RequireFreeMemory(size_t bytes);

}  // namespace weir
