#include "engine/core/allowance.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace weir {
namespace {

constexpr size_t kNoAllowance = SIZE_MAX;
// Smaller ones are mostly scratch for one value, which is freed at once.
constexpr size_t kLeastCharge = size_t{4} << 10;
constexpr size_t kBytesBetweenLooks = size_t{16} << 20;

thread_local size_t left = kNoAllowance;

// From one of the kernel's files of lines such as "MemAvailable: 123 kB".
uint64_t BytesListed(const char* path, std::string_view label, uint64_t otherwise) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (uint64_t kilobytes = 0; word == label && file >> kilobytes) return kilobytes << 10;
  }
  return otherwise;
}

// That of the process's own control group, as a container or systemd's MemoryMax sets it.
uint64_t GroupLimit() {
  std::ifstream groups("/proc/self/cgroup");
  std::string line;
  while (std::getline(groups, line) && !line.starts_with("0::")) continue;
  uint64_t bytes = 0;
  return groups && std::ifstream("/sys/fs/cgroup" + line.substr(3) + "/memory.max") >> bytes ? bytes : UINT64_MAX;
}

uint64_t FreeMemory() {
  static const uint64_t kGroupLimit = GroupLimit();
  const uint64_t in_group = kGroupLimit - std::min(kGroupLimit, BytesListed("/proc/self/status", "RssAnon:", 0));
  return std::min(in_group, BytesListed("/proc/meminfo", "MemAvailable:", UINT64_MAX));
}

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
  if ((since_look += bytes) < kBytesBetweenLooks) return;
  since_look = 0;
  // The other queries need some room to go on.
  if (const uint64_t free = FreeMemory(); bytes > free || free - bytes < 4 * kBytesBetweenLooks) throw std::bad_alloc();
}

}  // namespace weir
