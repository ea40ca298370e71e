#include "engine/operators/stateless.h"

#include <algorithm>
#include <mutex>

#include "engine/functions/evaluator.h"
#include "engine/functions/pieces.h"
#include "engine/operators/relay.h"

namespace weir {
namespace {

class Numbering final : public Operator {
 public:
  explicit Numbering(OperatorPtr input) : input_(std::move(input)) {}

  void Run(Batch& batch, Consumer& out) override {
    std::mutex mutex;
    std::map<uint64_t, uint64_t> seen;  // By task.
    Relay(*input_, batch, out, [&](const Chunk& chunk, Lane lane) {
      std::unique_lock lock(mutex);
      lane.rows_before = std::exchange(seen[lane.task], seen[lane.task] + chunk.rows);
      lock.unlock();
      out.Push(chunk, lane);
    });
  }

 private:
  OperatorPtr input_;
};

class Compute final : public Operator {
 public:
  Compute(std::span<const ExprPtr> exprs, size_t conditions, const Plan& input_plan, OperatorPtr input)
      : evaluator_(exprs, input_plan.ids()), conditions_(conditions), input_(std::move(input)) {}

  void Run(Batch& batch, Consumer& out) override {
    Relay(*input_, batch, out, [&](const Chunk& chunk, const Lane& lane) {
      EvaluateInPieces(
          chunk, batch.Context(lane),
          [&](const Chunk& piece, const EvalContext& place) {
            return evaluator_.SelectAndEvaluate(piece, conditions_, place);
          },
          [&](const Chunk& /*piece*/, const Chunk& values) { PushIfAny(out, values, lane); });
    });
  }

 private:
  Evaluator evaluator_;
  size_t conditions_;
  OperatorPtr input_;
};

class Expand final : public Operator {
 public:
  Expand(const Plan& plan, OperatorPtr input) : input_(std::move(input)) {
    for (const std::vector<ExprPtr>& exprs : plan.As<plan::Expand>()->projections)
      projections_.emplace_back(exprs, plan.input().ids());
  }

  void Run(Batch& batch, Consumer& out) override {
    Relay(*input_, batch, out, [&](const Chunk& chunk, const Lane& lane) {
      for (const Evaluator& projection : projections_) out.Push(projection.Evaluate(chunk, batch.Context(lane)), lane);
    });
  }

 private:
  std::vector<Evaluator> projections_;
  OperatorPtr input_;
};

class Generate final : public Operator {
 public:
  Generate(const Plan& plan, OperatorPtr input)
      : generator_(plan.As<plan::Generate>()->generator),
        list_({&generator_.list, 1}, plan.input().ids()),
        input_(std::move(input)) {
    const std::vector<ColumnId> inputs = plan.input().ids();
    for (const Attribute& attribute : plan.output) {
      if (const auto it = std::ranges::find(inputs, attribute.id); it != inputs.end())
        passed_.push_back(it - inputs.begin());
    }
  }

  void Run(Batch& batch, Consumer& out) override {
    Relay(*input_, batch, out, [&](const Chunk& chunk, const Lane& lane) {
      EvaluateInPieces(
          chunk, batch.Context(lane),
          [&](const Chunk& piece, const EvalContext& place) { return list_.Evaluate(piece, place); },
          [&](const Chunk& piece, const Chunk& values) { PushElements(piece, *values.columns[0], batch, out, lane); });
    });
  }

 private:
  void PushElements(const Chunk& input, const Column& lists, const Batch& batch, Consumer& out,
                    const Lane& lane) const {
    Selection parents;
    Selection elements;
    const auto push = [&] {
      batch.ThrowIfCancelled();
      out.Push(Assemble(input, lists, parents, elements), lane);
      parents.clear();
      elements.clear();
    };
    for (size_t row = 0; row < input.rows; ++row) {
      ListEntry entry = lists.IsNull(row) ? ListEntry{} : lists.Get<ListEntry>(row);
      if (entry.length == 0 && generator_.outer) entry = {kNoRow, 1};
      for (uint32_t done = 0; done < entry.length;) {
        const uint32_t end = std::min<uint32_t>(entry.length, done + kChunkRows);
        for (; done < end; ++done) elements.push_back(entry.offset + done);
        parents.resize(elements.size(), row);
        if (elements.size() >= kChunkRows) push();
      }
    }
    if (!elements.empty()) push();
  }

  Chunk Assemble(const Chunk& input, const Column& lists, const Selection& parents, const Selection& elements) const {
    Chunk result{.rows = elements.size()};
    for (const size_t column : passed_) result.columns.push_back(Take(input.columns[column], parents));
    if (generator_.with_position) {
      const MutableColumnPtr positions = Column::Make(TypeId::kInt, result.rows);
      for (size_t i = 0; i < result.rows; ++i) {
        if (elements[i] == kNoRow) positions->SetNull(i);
        positions->Set(i, static_cast<int32_t>(elements[i] - lists.Get<ListEntry>(parents[i]).offset));
      }
      result.columns.push_back(positions);
    }
    const ColumnPtr values =
        generator_.outer ? TakeOrNull(lists.children()[0], elements) : Take(lists.children()[0], elements);
    if (!generator_.spread) result.columns.push_back(values);
    for (size_t i = 0; generator_.spread && i < values->children().size(); ++i)
      result.columns.push_back(StructField(values, i));
    return result;
  }

  GeneratorCall generator_;
  Evaluator list_;
  std::vector<size_t> passed_;
  OperatorPtr input_;
};

class Union final : public Operator {
 public:
  explicit Union(std::vector<OperatorPtr> inputs) : inputs_(std::move(inputs)) {}

  void Run(Batch& batch, Consumer& out) override {
    for (const OperatorPtr& input : inputs_) {
      if (!out.Satisfied()) input->Run(batch, out);
    }
  }

 private:
  std::vector<OperatorPtr> inputs_;
};

}  // namespace

OperatorPtr MakeCompute(std::vector<ExprPtr> conditions, std::span<const ExprPtr> outputs, const Plan& input_plan,
                        OperatorPtr input) {
  const size_t count = conditions.size();
  conditions.insert(conditions.end(), outputs.begin(), outputs.end());
  return std::make_unique<Compute>(conditions, count, input_plan, std::move(input));
}

OperatorPtr MakeNumbering(OperatorPtr input) { return std::make_unique<Numbering>(std::move(input)); }
OperatorPtr MakeExpand(const Plan& plan, OperatorPtr input) { return std::make_unique<Expand>(plan, std::move(input)); }
OperatorPtr MakeGenerate(const Plan& plan, OperatorPtr input) {
  return std::make_unique<Generate>(plan, std::move(input));
}
OperatorPtr MakeUnion(std::vector<OperatorPtr> inputs) { return std::make_unique<Union>(std::move(inputs)); }

}  // namespace weir
