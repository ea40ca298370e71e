#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weir {

// A query's workers and tasks, as its leader last told of them.
struct ClusterStatus {
  struct Member {
    std::string name;  // "host:pid".
    bool leads = false;
    std::vector<size_t> tasks;
  };

  struct Task {
    std::string member;  // Empty while it has none.
    std::vector<std::string> partitions;
    size_t first_key_group = 0;
    size_t last_key_group = 0;
    uint64_t rows_behind = 0;
    uint64_t state_rows = 0;
  };

  std::string group;
  std::vector<Member> members;
  std::vector<Task> tasks;
  uint64_t repartitioned_bytes = 0;  // Since the cluster began.

  // Of this worker.
  std::string self;
  bool leads = false;
  uint64_t restores = 0;
};

}  // namespace weir
