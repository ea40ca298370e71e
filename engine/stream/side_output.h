#pragma once

#include <mutex>

#include "checkpoint/entries.h"
#include "engine/stream/sink.h"

namespace weir {

// A second sink, for rows that a query sets aside, committed with each batch.
//
// It numbers its own batches, from 0, and begins one only when it has rows. So it costs nothing while there are none,
// and can be added to a query that is mid-way.
class SideOutput {
 public:
  // Its count of batches is kept in the commit log, under `key`.
  SideOutput(std::string key, std::unique_ptr<Sink> sink) : key_(std::move(key)), sink_(std::move(sink)) {}
  virtual ~SideOutput() = default;

  virtual Type schema() const = 0;

  // `saved` is what the last committed batch left, which Commit then brings up to date.
  void Open(SinkContext context, const NamedNumbers& saved);
  virtual bool has_rows() const { return batch_ != nullptr; }  // To commit.
  // Returns the number of rows.
  virtual uint64_t Commit(NamedNumbers& saved);
  void Close() { sink_->Close(); }

  const std::string& key() const { return key_; }
  // From any thread.
  virtual void Append(const Chunk& rows, uint64_t task);
  // Before Open: sends the rows to `sink` in place of its own.
  void Divert(std::unique_ptr<Sink> sink) { sink_ = std::move(sink); }

 private:
  std::string key_;
  std::unique_ptr<Sink> sink_;
  BatchId next_batch_ = 0;
  std::mutex mutex_;
  std::unique_ptr<SinkBatch> batch_;
  uint64_t rows_ = 0;
};

}  // namespace weir
