#include "engine/ml/training.h"

#include <algorithm>

#include "engine/core/stopwatch.h"
#include "engine/core/text.h"
#include "engine/ml/random.h"

namespace weir::ml {
namespace {

// Joins small chunks, as a filter leaves them.
std::vector<Chunk> Regroup(std::vector<Chunk> chunks, const Type& row_type) {
  std::vector<Chunk> groups;
  std::vector<Chunk> waiting;
  size_t rows = 0;
  for (size_t i = 0; i < chunks.size(); ++i) {
    rows += waiting.emplace_back(std::move(chunks[i])).rows;
    if (rows < kChunkRows / 8 && i + 1 < chunks.size()) continue;
    if (std::exchange(rows, 0) > 0) groups.push_back(Concatenate(row_type, waiting));
    waiting.clear();
  }
  return groups;
}

void AddAll(const Params::Items& names, std::vector<std::string>& to) {
  to.insert(to.end(), names.begin(), names.end());
}

class Trainer {
 public:
  Trainer(const PipelineSpec& pipeline, ThreadPool& pool, const TrainingObserver& observer)
      : pipeline_(pipeline),
        observer_(observer),
        training_{.pool = pool, .observer = observer},
        test_{.pool = pool, .observer = observer} {}

  TrainedPipeline Run(const Type& row_type, SplitRows rows) && {
    for (const Chunk& chunk : rows.training) training_.parts.emplace_back(row_type, chunk.columns, chunk.rows);
    for (const Chunk& chunk : rows.test) test_.parts.emplace_back(row_type, chunk.columns, chunk.rows);
    rows = {};
    for (size_t index = 0; index < pipeline_.size(); ++index) {
      try {
        RunStage(index);
      } catch (Error& error) {
        error.Locate(pipeline_[index][0].location());
        throw;
      }
    }
    return std::move(result_);
  }

 private:
  void RunStage(size_t index) {
    const Stopwatch stopwatch;
    const StageKind& kind = pipeline_[index][0].kind();
    const std::string title = fmt::format("stage {} of {}, {}", index + 1, pipeline_.size(), kind.name);
    training_.observer.status = [&](const std::string& step) { observer_.status(title + ": " + step); };
    observer_.status(title);
    if (training_.parts.empty()) Fail("INVALID_TRAINING_DATA", "there are no rows to train on");

    std::vector<std::unique_ptr<Stage>> stages;
    for (const Params& params : pipeline_[index]) {
      result_.stages.push_back(kind.fit != nullptr ? kind.fit(params, training_) : FittedStage{params});
      stages.push_back(kind.make(result_.stages.back()));
    }
    const bool is_last = index + 1 == pipeline_.size();
    if (!is_last) Apply(stages, training_);
    Apply(stages, test_);
    if (kind.task != Task::kFeatures && !test_.parts.empty()) result_.metrics = Evaluate(pipeline_[index][0], test_);
    ForgetColumns(index + 1);
    observer_.say(fmt::format("{}: {:.2f} s", title, static_cast<double>(stopwatch.Micros()) / 1e6));
  }

  static void Apply(std::span<const std::unique_ptr<Stage>> stages, Dataset& data) {
    data.pool.ParallelFor(data.parts.size(), [&](size_t part, size_t) {
      for (const auto& stage : stages) stage->Apply(data.parts[part]);
    });
    std::erase_if(data.parts, [](const Frame& part) { return part.rows() == 0; });
  }

  void ForgetColumns(size_t next_stage) {
    std::vector<std::string> needed;
    for (const std::vector<Params>& stage : std::span(pipeline_).subspan(next_stage)) {
      for (const Params& params : stage) {
        AddAll(params.InputColumns(), needed);
        AddAll(params.TrainingColumns(), needed);
      }
    }
    for (Dataset* data : {&training_, &test_}) {
      for (Frame& part : data->parts) part.KeepColumns(needed);
    }
  }

  const PipelineSpec& pipeline_;
  const TrainingObserver& observer_;
  Dataset training_;
  Dataset test_;
  TrainedPipeline result_;
};

}  // namespace

SplitRows SplitByRow(std::vector<Chunk> rows, const Type& row_type, const Split& split, ThreadPool& pool) {
  std::vector<uint64_t> positions{0};
  for (const Chunk& chunk : rows) positions.push_back(positions.back() + chunk.rows);
  std::vector<Chunk> test(rows.size());
  pool.ParallelFor(rows.size(), [&](size_t index, size_t) {
    Chunk& chunk = rows[index];
    Random random(split.seed, positions[index]);
    const Column* marks = split.column ? chunk.columns[*split.column].get() : nullptr;
    Selection sides[2];
    for (RowIndex row = 0; row < chunk.rows; ++row) {
      const bool tests =
          marks != nullptr ? !marks->IsNull(row) && marks->Get<bool>(row) : random.Uniform() < split.test_share;
      sides[tests].push_back(row);
    }
    test[index] = Take(chunk, sides[1]);
    chunk = Take(chunk, sides[0]);
  });
  return {Regroup(std::move(rows), row_type), Regroup(std::move(test), row_type)};
}

void CheckColumns(const PipelineSpec& pipeline, const Type& row_type) {
  std::vector<std::string> names;
  for (const Field& field : row_type.fields()) names.push_back(field.name);
  for (const std::vector<Params>& stage : pipeline) {
    for (const Params& params : stage) {
      Params::Items read = params.InputColumns();
      AddAll(params.TrainingColumns(), read);
      for (const std::string& name : read) {
        if (std::ranges::any_of(names, [&](const std::string& each) { return EqualsIgnoringCase(each, name); }))
          continue;
        FailAt(params.location(), "UNRESOLVED_COLUMN",
               fmt::format("{} reads `{}`, which neither the SQL nor a stage above gives", params.kind().name, name),
               SuggestName(name, names));
      }
    }
    for (const Params& params : stage) {
      for (const std::string& name : params.OutputColumns()) {
        if (std::ranges::count(names, name) > 0) {
          FailAt(params.location(), "COLUMN_ALREADY_EXISTS", fmt::format("there is a column `{}` already", name));
        }
        names.push_back(name);
      }
    }
  }
}

TrainedPipeline Train(const PipelineSpec& pipeline, const Type& row_type, SplitRows rows, ThreadPool& pool,
                      const TrainingObserver& observer) {
  return Trainer(pipeline, pool, observer).Run(row_type, std::move(rows));
}

}  // namespace weir::ml
