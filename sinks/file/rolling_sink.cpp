#include "sinks/file/rolling_sink.h"

#include <condition_variable>
#include <thread>

#include "sinks/noop/noop_sink.h"

namespace weir {
namespace {

using SteadyClock = std::chrono::steady_clock;

class RollingSink final : public Sink {
 public:
  RollingSink(std::unique_ptr<FileOutput> output, RollPolicy policy) : output_(std::move(output)), policy_(policy) {}

  void Open(const SinkContext& context) override {
    output_->Open(context);
    timer_ = std::jthread([this, warn = context.run.warn](const std::stop_token& stop) { RollWhenDue(stop, warn); });
  }

  std::unique_ptr<SinkBatch> Begin(BatchId id) override {
    const std::lock_guard lock(mutex_);
    Settle();
    if (output_->Holds(id)) return std::make_unique<DiscardedBatch>();
    if (!due_) writer_ = output_->NewWriter(id);
    settled_ = false;
    return std::make_unique<OpenBatch>(*this, id);
  }

  void Close() override {
    const std::lock_guard lock(mutex_);
    Settle();
    if (due_) Roll(output_->newest_batch());
  }

 private:
  class OpenBatch final : public SinkBatch {
   public:
    OpenBatch(RollingSink& sink, BatchId id) : sink_(sink), id_(id), held_(sink.output_->NewHeldRows()) {}

    void Append(const Chunk& rows, const Lane& lane) override {
      if (rows.rows == 0) return;
      has_rows_ = true;
      sink_.writer_->Append(rows, lane.worker);
      // A batch that will roll needs no copy, so a backlog is written once.
      if (sink_.writer_->bytes() >= sink_.policy_.bytes) fills_files_ = true;
      if (!fills_files_) held_->Add(rows);
    }

    void Commit() override {
      const std::lock_guard lock(sink_.mutex_);
      const SteadyClock::time_point now = SteadyClock::now();
      if (has_rows_ && !sink_.due_) sink_.due_ = now + std::chrono::microseconds(sink_.policy_.age);
      if (fills_files_ || (sink_.due_ && now >= *sink_.due_)) return sink_.Roll(id_);
      sink_.output_->Commit(id_, *held_);
      sink_.settled_ = true;
      sink_.committed_.notify_one();
    }

   private:
    RollingSink& sink_;
    BatchId id_;
    std::unique_ptr<HeldRowsWriter> held_;
    std::atomic<bool> has_rows_ = false;
    std::atomic<bool> fills_files_ = false;
  };

  // The open files may hold rows of a batch that failed, so they are written again from the committed ones.
  void Settle() {
    if (settled_) return;
    writer_.reset();
    due_.reset();
    output_->Recover();
    settled_ = true;
  }

  void Roll(BatchId id) {
    settled_ = false;
    output_->Commit(id, *writer_);
    writer_.reset();
    due_.reset();
    settled_ = true;
  }

  // For a stream that has gone quiet, and runs no batch.
  void RollWhenDue(const std::stop_token& stop, const std::function<void(std::string)>& warn) {
    std::unique_lock lock(mutex_);
    while (committed_.wait(lock, stop, [this] { return settled_ && due_; }) && !stop.stop_requested()) {
      if (const SteadyClock::time_point due = *due_; SteadyClock::now() < due) {
        committed_.wait_until(lock, stop, due, [] { return false; });
        continue;
      }
      try {
        Roll(output_->newest_batch());
      } catch (const std::exception& error) {
        warn(fmt::format("the open files will be published with the next batch, as this failed: {}", error.what()));
      }
    }
  }

  std::unique_ptr<FileOutput> output_;
  RollPolicy policy_;
  std::mutex mutex_;
  std::condition_variable_any committed_;
  std::unique_ptr<BatchWriter> writer_;
  std::optional<SteadyClock::time_point> due_;  // Set while rows are held.
  bool settled_ = true;                         // Whether the writer has just the committed rows, and no batch is open.
  std::jthread timer_;
};

}  // namespace

std::unique_ptr<Sink> MakeRollingSink(std::unique_ptr<FileOutput> output, RollPolicy policy) {
  return std::make_unique<RollingSink>(std::move(output), policy);
}

}  // namespace weir
