#include "engine/core/machine_memory.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace weir {
namespace {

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

}  // namespace

uint64_t TotalMemory() { return std::min(GroupLimit(), BytesListed("/proc/meminfo", "MemTotal:", UINT64_MAX)); }

uint64_t FreeMemory() {
  static const uint64_t kGroupLimit = GroupLimit();
  const uint64_t in_group = kGroupLimit - std::min(kGroupLimit, BytesListed("/proc/self/status", "RssAnon:", 0));
  return std::min(in_group, BytesListed("/proc/meminfo", "MemAvailable:", UINT64_MAX));
}

}  // namespace weir
