#include "engine/operators/operator.h"

#include <algorithm>

#include "engine/core/error.h"
#include "engine/operators/memory_limit.h"
#include "engine/operators/ordered_chunks.h"
#include "engine/operators/relay.h"

namespace weir {

void Batch::RunTasks(size_t count, Consumer& out, const std::function<void(size_t, Lane&)>& task) {
  const uint64_t first_task = std::exchange(next_task, next_task + count);
  pool.ParallelFor(count, [&](size_t index, size_t worker) {
    ThrowIfCancelled();
    Lane lane{.worker = worker, .task = first_task + index};
    task(index, lane);
  });
  out.Barrier();
}

void Batch::ThrowIfCancelled() const {
  if (cancelled != nullptr && cancelled->load(std::memory_order_relaxed))
    Fail("QUERY_CANCELLED", "the query was stopped");
}

void Batch::Hold(int64_t bytes) {
  const uint64_t held = held_bytes += bytes;
  if (held <= memory_limit) return;
  Fail("QUERY_OUT_OF_MEMORY",
       fmt::format("the rows that the query must hold at once, as to sort, join or group them, take over {} MiB",
                   memory_limit >> 20),
       "filter them or select fewer columns, make the batches smaller, or raise `weir.query.maxMemory` under `config`");
}

void Batch::Hold(const Chunk& rows) { Hold(BytesOf(rows)); }

std::vector<Chunk> Collect(Operator& input, Batch& batch) {
  OrderedChunks chunks(batch.pool.size());
  Gather(
      input, batch,
      [&](const Chunk& chunk, const Lane& lane) {
        batch.Hold(chunk);
        chunks.Add(chunk, lane);
      },
      [] {});
  return chunks.Take();
}

}  // namespace weir
