#pragma once

#include <functional>
#include <string>

#include "engine/core/chunk.h"

namespace weir {

// All that a handler keeps for one key. Its times are in milliseconds, as in Spark.
struct KeyState {
  std::string values;              // JSON, which only the handler understands. Empty for none.
  std::vector<int64_t> timers;     // In order.
  std::optional<int64_t> expires;  // When the first of its values outlives its time to live.
};

// The user's code of a plan::Transform. Several threads call it at once, with different keys.
class StateHandler {
 public:
  // Some keys, each for the only time in this batch.
  struct Work {
    int64_t batch_id = 0;
    int64_t processing_time = 0;  // Milliseconds, like the next two.
    int64_t watermark = 0;
    std::optional<int64_t> fire_until;  // After a key's rows, its timers up to this fire.
    Chunk keys;
    std::span<KeyState* const> states;
    std::span<const uint32_t> counts;  // How many of `rows`, one key's after another's, each has. May be 0.
    Chunk rows;
  };

  virtual ~StateHandler() = default;
  // Brings the states up to date, and gives the output to `emit`, never as an empty chunk.
  virtual void Handle(const Work& work, const std::function<void(const Chunk&)>& emit) const = 0;
};

}  // namespace weir
