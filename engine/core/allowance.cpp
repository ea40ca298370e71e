#include "engine/core/allowance.h"

#include <cstdint>

#include "engine/core/machine.h"

namespace weir {
namespace {

constexpr size_t kNoAllowance = SIZE_MAX;
// Smaller ones are mostly scratch for one value, which is freed at once.
constexpr size_t kLeastCharge = size_t{4} << 10;
constexpr size_t kBytesBetweenLooks = size_t{16} << 20;

thread_local size_t left = kNoAllowance;

}  // namespace

Allowance::Mark::Mark() : left_(left) {}
void Allowance::Mark::Refund() const { left = left_; }

Allowance::Allowance(size_t bytes) { left = bytes; }
Allowance::~Allowance() { left = kNoAllowance; }

bool Allowance::IsActive() { return left != kNoAllowance; }
size_t Allowance::Left() { return left; }

void Allowance::Charge(size_t bytes) {
  if (bytes < kLeastCharge) return;
  if (IsActive()) {
    if (bytes > left) throw Spent();
    left -= bytes;
  }
  if (bytes >= kBytesBetweenLooks) RequireFreeMemory(bytes);
}

void RequireFreeMemory(size_t bytes) {
  thread_local size_t since_look = 0;
  since_look += bytes;
  if (since_look < kBytesBetweenLooks) return;
  since_look = 0;
  // The other queries need some room to go on.
  if (const uint64_t free = FreeMemory(); bytes > free || free - bytes < 4 * kBytesBetweenLooks) throw std::bad_alloc();
}

}  // namespace weir
