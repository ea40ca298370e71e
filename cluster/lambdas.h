#pragma once

#include "engine/operators/execution.h"

// Consumers and operators made from lambdas.
namespace weir::cluster {

// Runs `rows` into `push(chunk, lane)`, and returns how many there were.
template <class OnChunk>
uint64_t RunInto(Execution& rows, Batch& batch, OnChunk push) {
  struct Counter final : Consumer {
    explicit Counter(OnChunk& push) : push(push) {}
    void Push(const Chunk& chunk, const Lane& lane) override {
      count.fetch_add(chunk.rows, std::memory_order_relaxed);
      push(chunk, lane);
    }
    OnChunk& push;
    std::atomic<uint64_t> count = 0;
  } counter(push);
  rows.Run(batch, counter);
  return counter.count;
}

template <class OnRun>
OperatorPtr OperatorOf(OnRun run) {
  struct Runner final : Operator {
    explicit Runner(OnRun run) : run(std::move(run)) {}
    void Run(Batch& batch, Consumer& out) override { run(batch, out); }
    OnRun run;
  };
  return std::make_unique<Runner>(std::move(run));
}

}  // namespace weir::cluster
