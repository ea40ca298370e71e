#include "engine/operators/inputs.h"

#include <algorithm>

#include "engine/functions/evaluator.h"
#include "engine/operators/relay.h"

namespace weir {
namespace {

// Reads morsels in waves with a barrier after each. A wave is long enough that workers seldom wait for one another,
// and short enough that what it leaves in exchanges stays in cache.
class MorselRunner {
 public:
  using NextMorsel = std::function<std::unique_ptr<ChunkReader>()>;

  MorselRunner(Batch& batch, Consumer& out, bool counted) : batch_(batch), out_(out), counted_(counted) {}

  void Run(const NextMorsel& next) {
    const size_t workers = batch_.pool.size();
    const size_t full_wave =
        std::clamp(batch_.wave_bytes / kUsualMorselBytes, 2 * workers, kMorselsPerWorker * workers);
    for (size_t wave = workers; !out_.Satisfied(); wave = full_wave) {
      while (active_.size() < wave) {
        std::unique_ptr<ChunkReader> reader = next();
        if (!reader) break;
        active_.push_back({std::move(reader), {.task = batch_.next_task++}});
      }
      if (active_.empty()) return;
      batch_.pool.ParallelFor(active_.size(), [this](size_t index, size_t worker) { Advance(active_[index], worker); });
      out_.Barrier();
      std::erase_if(active_, [](const Task& task) { return !task.reader; });
    }
  }

 private:
  static constexpr size_t kMorselsPerWorker = 16;
  static constexpr size_t kUsualMorselBytes = size_t{1} << 20;
  // A morsel that could not be cut, such as a gzipped file, goes on in the next wave.
  static constexpr size_t kChunksPerWave = 128;

  struct Task {
    std::unique_ptr<ChunkReader> reader;
    Lane lane;
  };

  void Advance(Task& task, size_t worker) {
    task.lane.worker = worker;
    for (size_t i = 0; i < kChunksPerWave; ++i) {
      batch_.ThrowIfCancelled();
      const uint64_t left_out = task.reader->rows_left_out();
      const std::optional<Chunk> chunk = task.reader->Next();
      if (counted_) batch_.input_rows += (chunk ? chunk->rows : 0) + task.reader->rows_left_out() - left_out;
      if (!chunk) return task.reader.reset();
      task.lane.file = task.reader->file();
      task.lane.partition = task.reader->partition();
      PushIfAny(out_, *chunk, task.lane);
      task.lane.rows_before += chunk->rows;
    }
  }

  Batch& batch_;
  Consumer& out_;
  bool counted_;
  std::vector<Task> active_;
};

class Scan final : public Operator {
 public:
  Scan(plan::Scan scan, bool counted) : scan_(std::move(scan)), counted_(counted) {}

  void Run(Batch& batch, Consumer& out) override {
    Morsels morsels = scan_.relation->read(scan_.request);
    auto next = morsels.begin();
    MorselRunner(batch, out, counted_).Run([&] { return next == morsels.end() ? nullptr : std::move(*next++); });
  }

 private:
  plan::Scan scan_;
  bool counted_;
};

class Values final : public Operator {
 public:
  explicit Values(const Plan& plan) : rows_(plan.As<plan::Values>()->rows), type_(plan.row_type()) {}

  void Run(Batch& batch, Consumer& out) override {
    batch.RunTasks(1, out, [&](size_t /*index*/, Lane& lane) {
      std::vector<Chunk> rows;
      for (const std::vector<ExprPtr>& row : rows_) {
        rows.push_back(
            Evaluator(row, {}).Evaluate({.rows = 1}, batch.Context({.task = lane.task, .rows_before = rows.size()})));
      }
      PushIfAny(out, Concatenate(type_, rows), lane);
    });
  }

 private:
  std::vector<std::vector<ExprPtr>> rows_;
  Type type_;
};

class RangeReader final : public ChunkReader {
 public:
  RangeReader(Int128 first, int64_t step, size_t rows) : next_(first), step_(step), rows_left_(rows) {}

  std::optional<Chunk> Next() override {
    const size_t rows = std::min(rows_left_, kChunkRows);
    if (rows == 0) return std::nullopt;
    const MutableColumnPtr ids = Column::Make(TypeId::kBigInt, rows);
    for (size_t i = 0; i < rows; ++i, next_ += step_) ids->Set(i, static_cast<int64_t>(next_));
    rows_left_ -= rows;
    return Chunk{{ids}, rows};
  }

 private:
  Int128 next_;
  int64_t step_;
  size_t rows_left_;
};

class Range final : public Operator {
 public:
  explicit Range(const plan::Range& range) : range_(range) {}

  void Run(Batch& batch, Consumer& out) override {
    constexpr Int128 kMorselRows = 8 * kChunkRows;
    const Int128 step = range_.step;
    const Int128 rows = (Int128{range_.end} - range_.start + step - (step > 0 ? 1 : -1)) / step;
    Int128 done = 0;
    MorselRunner(batch, out, /*counted=*/false).Run([&]() -> std::unique_ptr<ChunkReader> {
      if (done >= rows) return nullptr;
      const Int128 first = std::exchange(done, std::min(rows, done + kMorselRows));
      return std::make_unique<RangeReader>(range_.start + first * step, range_.step, static_cast<size_t>(done - first));
    });
  }

 private:
  plan::Range range_;
};

}  // namespace

OperatorPtr MakeScanOperator(const plan::Scan& scan, bool counted) { return std::make_unique<Scan>(scan, counted); }
OperatorPtr MakeValues(const Plan& plan) { return std::make_unique<Values>(plan); }
OperatorPtr MakeRange(const plan::Range& range) { return std::make_unique<Range>(range); }

}  // namespace weir
