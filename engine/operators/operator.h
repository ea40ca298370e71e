#pragma once

#include <atomic>

#include "engine/core/thread_pool.h"
#include "engine/functions/kernel.h"

namespace weir {

// The watermark before any is known.
inline constexpr int64_t kNoWatermark = INT64_MIN;

// Takes an operator's output.
class Consumer {
 public:
  // Called by several workers at once, each with its own `lane.worker`. Never with an empty chunk.
  virtual void Push(const Chunk& chunk, const Lane& lane) = 0;
  // Called from the query's thread after every few morsels, while no Push is running, and after the last one.
  // An operator that gathers rows by key works them off here, which bounds the memory that a batch takes.
  virtual void Barrier() {}
  // Whether further rows would be thrown away, as after a LIMIT. Asked at barriers.
  virtual bool Satisfied() const { return false; }

 protected:
  ~Consumer() = default;
};

// All that operators know of one batch. A batch query is a single batch.
struct Batch {
  // Under the continuous trigger, operators run once to open a batch, once for each further few rows, and once, with
  // none, to close it.
  enum class Step : uint8_t { kWhole, kFirst, kNext, kLast };

  ThreadPool& pool;
  int64_t id = 0;
  int64_t now = 0;  // Microseconds.
  uint64_t seed = 0;
  // Rows at or before `late_watermark` are dropped; state up to `watermark` is closed. INT64_MAX closes everything.
  int64_t late_watermark = kNoWatermark;
  int64_t watermark = kNoWatermark;
  const std::atomic<bool>* cancelled = nullptr;  // Once it is true, the batch soon throws QUERY_CANCELLED.
  uint64_t memory_limit = UINT64_MAX;            // On what operators hold that cannot go to disk.
  uint64_t wave_bytes = UINT64_MAX;              // About how much input may be read between two barriers.

  std::atomic<uint64_t> input_rows = 0;  // Of streams, or of tables in a batch query. Other threads may watch it.
  std::atomic<uint64_t> late_rows = 0;
  std::atomic<uint64_t> held_bytes = 0;
  uint64_t next_task = 0;
  Step step = Step::kWhole;

  bool opens() const { return step == Step::kWhole || step == Step::kFirst; }
  bool closes() const { return step == Step::kWhole || step == Step::kLast; }
  EvalContext Context(const Lane& lane) const { return {id, now, seed, lane}; }
  // Runs `count` tasks that push to `out`, each in a lane of its own, and then calls its Barrier.
  void RunTasks(size_t count, Consumer& out, const std::function<void(size_t index, Lane& lane)>& task);
  void ThrowIfCancelled() const;
  // Counts memory that an operator has come to hold, or has let go. Past the limit, it throws QUERY_OUT_OF_MEMORY.
  void Hold(int64_t bytes);
  void Hold(const Chunk& rows);
};

// A step of a physical plan. It runs its inputs itself, with a Consumer of its own.
class Operator {
 public:
  virtual ~Operator() = default;
  // Pushes all of this batch's output. Called from the query's thread, once a batch or step.
  virtual void Run(Batch& batch, Consumer& out) = 0;
};

using OperatorPtr = std::unique_ptr<Operator>;

// All of an operator's output for one batch, in order.
std::vector<Chunk> Collect(Operator& input, Batch& batch);

}  // namespace weir
