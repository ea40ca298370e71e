#include "engine/core/machine.h"

#include <sched.h>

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

// A setting of the process's own control group, as a container or systemd makes it.
std::ifstream GroupSetting(const std::string& name) {
  std::ifstream groups("/proc/self/cgroup");
  std::string line;
  while (std::getline(groups, line) && !line.starts_with("0::")) continue;
  return std::ifstream(groups ? "/sys/fs/cgroup" + line.substr(3) + "/" + name : "");
}

uint64_t GroupLimit() {
  uint64_t bytes = 0;
  return GroupSetting("memory.max") >> bytes ? bytes : UINT64_MAX;
}

}  // namespace

size_t UsableCores() {
  cpu_set_t allowed;
  const size_t cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  size_t quota = 0;
  size_t period = 0;
  const bool has_quota = GroupSetting("cpu.max") >> quota >> period && period > 0;
  return has_quota ? std::min(cores, (quota + period - 1) / period) : cores;
}

uint64_t TotalMemory() { return std::min(GroupLimit(), BytesListed("/proc/meminfo", "MemTotal:", UINT64_MAX)); }

uint64_t FreeMemory() {
  static const uint64_t kGroupLimit = GroupLimit();
  const uint64_t in_group = kGroupLimit - std::min(kGroupLimit, BytesListed("/proc/self/status", "RssAnon:", 0));
  return std::min(in_group, BytesListed("/proc/meminfo", "MemAvailable:", UINT64_MAX));
}

}  // namespace weir
