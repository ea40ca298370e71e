#include "engine/operators/execution.h"

#include "engine/operators/aggregate.h"
#include "engine/operators/deduplicate.h"
#include "engine/operators/inputs.h"
#include "engine/operators/join.h"
#include "engine/operators/meter.h"
#include "engine/operators/over.h"
#include "engine/operators/recursion.h"
#include "engine/operators/sort_limit.h"
#include "engine/operators/stateless.h"
#include "engine/operators/stream_over.h"
#include "engine/operators/transform.h"
#include "engine/operators/watermark.h"
#include "engine/operators/windows.h"
#include "engine/plan/event_time.h"
#include "engine/plan/explain.h"

namespace weir {

class Execution::Builder {
 public:
  struct Node {
    const Plan* plan;
    const Meter* meter;
    std::vector<size_t> inputs;
  };

  Builder(ExecutionOptions options, bool streaming) : options_(std::move(options)), streaming_(streaming) {}

  // Only the first `limit` rows of the result are wanted.
  OperatorPtr Build(const Plan& plan, size_t limit = SIZE_MAX) {
    uses_watermark |= ClosesStateByWatermark(plan, options_.mode);
    std::vector<size_t> siblings = std::exchange(built_, {});
    const bool numbered = std::exchange(reads_positions_, ReadsPositions(plan));
    OperatorPtr made = options_.stand_in ? options_.stand_in(plan) : nullptr;
    if (!made) made = std::visit([&](const auto& operation) { return Make(plan, operation, limit); }, plan.operation);
    reads_positions_ = numbered;
    if (numbered) made = MakeNumbering(std::move(made));
    auto meter = std::make_unique<Meter>(std::move(made), options_.workers);
    siblings.push_back(nodes.size());
    nodes.push_back({&plan, meter.get(), std::exchange(built_, std::move(siblings))});
    return meter;
  }

  std::vector<Node> nodes;
  std::vector<const WatermarkOperator*> watermarks;
  bool uses_watermark = false;

 private:
  // As rand() does. A projection is one operator with the filter below it.
  static bool ReadsPositions(const Plan& plan) {
    if (plan.inputs.empty()) return false;
    bool reads = plan.As<plan::Project>() && plan.input().As<plan::Filter>() && ReadsPositions(plan.input());
    plan::Operation operation = plan.operation;
    ForEachExpr(operation, [&](const ExprPtr& expr) { reads = reads || VolatilityOf(*expr) == Volatility::kPerRow; });
    return reads;
  }

  OperatorPtr Make(const Plan& plan, const plan::Scan& scan, size_t /*limit*/) const {
    return MakeScanOperator(scan, /*counted=*/plan.streaming == streaming_);
  }
  static OperatorPtr Make(const Plan& plan, const plan::Values& /*values*/, size_t /*limit*/) {
    return MakeValues(plan);
  }
  static OperatorPtr Make(const Plan& /*plan*/, const plan::Range& range, size_t /*limit*/) { return MakeRange(range); }

  OperatorPtr Make(const Plan& plan, const plan::Filter& filter, size_t /*limit*/) {
    return MakeCompute(Conjuncts(filter.condition), plan.refs(), plan.input(), Build(plan.input()));
  }

  OperatorPtr Make(const Plan& plan, const plan::Project& project, size_t limit) {
    const auto* filter = plan.input().As<plan::Filter>();
    if (filter == nullptr) return MakeCompute({}, project.exprs, plan.input(), Build(plan.input(), limit));
    return MakeCompute(Conjuncts(filter->condition), project.exprs, plan.input(), Build(plan.input().input()));
  }

  OperatorPtr Make(const Plan& plan, const plan::Expand& /*expand*/, size_t /*limit*/) {
    return MakeExpand(plan, Build(plan.input()));
  }
  OperatorPtr Make(const Plan& plan, const plan::Generate& /*generate*/, size_t /*limit*/) {
    return MakeGenerate(plan, Build(plan.input()));
  }
  OperatorPtr Make(const Plan& plan, const plan::TimeWindow& /*window*/, size_t /*limit*/) {
    return MakeTimeWindow(plan, Build(plan.input()));
  }
  OperatorPtr Make(const Plan& plan, const plan::SessionWindow& /*session*/, size_t /*limit*/) {
    return MakeSessionWindow(plan, Build(plan.input()));
  }

  OperatorPtr Make(const Plan& plan, const plan::Aggregate& /*aggregate*/, size_t /*limit*/) {
    if (FindSessionKey(plan)) return MakeSessionAggregate(plan, options_, Build(plan.input()));
    return MakeAggregate(plan, options_, Build(AssignsWindows(plan) ? plan.input().input() : plan.input()));
  }

  OperatorPtr Make(const Plan& plan, const plan::Join& /*join*/, size_t /*limit*/) {
    OperatorPtr left = Build(*plan.inputs[0]);
    OperatorPtr right = Build(*plan.inputs[1]);
    if (IsStreamStreamJoin(plan)) return MakeStreamJoin(plan, options_, std::move(left), std::move(right));
    return MakeHashJoin(plan, std::move(left), std::move(right));
  }

  OperatorPtr Make(const Plan& plan, const plan::Union& /*operation*/, size_t /*limit*/) {
    std::vector<OperatorPtr> inputs;
    for (const PlanPtr& input : plan.inputs) inputs.push_back(Build(*input));
    return MakeUnion(std::move(inputs));
  }

  OperatorPtr Make(const Plan& plan, const plan::Sort& /*sort*/, size_t limit) {
    return MakeSort(plan, limit, Build(plan.input()));
  }

  OperatorPtr Make(const Plan& plan, const plan::Limit& limit, size_t /*outer_limit*/) {
    // In complete mode, an aggregate gives its whole result in every batch.
    const bool sees_whole_result = options_.mode == OutputMode::kComplete && HasOnStream<plan::Aggregate>(plan);
    OperatorPtr input = Build(plan.input(), static_cast<size_t>(limit.offset) + limit.count);
    return MakeLimit(plan, options_, /*across_batches=*/plan.streaming && !sees_whole_result, std::move(input));
  }

  OperatorPtr Make(const Plan& plan, const plan::Over& /*over*/, size_t /*limit*/) {
    OperatorPtr input = Build(plan.input());
    const StreamOver rule = plan.streaming ? ClassifyStreamOver(plan, options_.mode) : StreamOver{};
    if (rule.kind == StreamOver::Kind::kWholeResult) return MakeOver(plan, std::move(input));
    const auto make = rule.kind == StreamOver::Kind::kInTimeOrder ? MakeOrderedOver : MakeRankedOver;
    return make(plan, rule, options_, std::move(input));
  }

  OperatorPtr Make(const Plan& plan, const plan::Watermark& /*watermark*/, size_t limit) {
    if (!plan.streaming) return Build(plan.input(), limit);
    auto watermark = std::make_unique<WatermarkOperator>(plan, Build(plan.input()));
    watermarks.push_back(watermark.get());
    return watermark;
  }

  OperatorPtr Make(const Plan& plan, const plan::Deduplicate& /*deduplicate*/, size_t /*limit*/) {
    return MakeDeduplicate(plan, options_, Build(plan.input()));
  }

  OperatorPtr Make(const Plan& plan, const plan::Transform& /*transform*/, size_t /*limit*/) {
    return MakeTransform(plan, options_, Build(plan.input()));
  }

  OperatorPtr Make(const Plan& plan, const plan::Recursion& recursion, size_t /*limit*/) {
    const LevelRows previous = levels_[recursion.table] = std::make_shared<std::vector<Chunk>>();
    return MakeRecursion(plan, previous, Build(*plan.inputs[0]), Build(*plan.inputs[1]));
  }
  OperatorPtr Make(const Plan& /*plan*/, const plan::PreviousLevel& level, size_t /*limit*/) const {
    return MakePreviousLevel(levels_.at(level.table));
  }

  std::map<ColumnId, LevelRows> levels_;
  std::vector<size_t> built_;     // The inputs so far of the node that is being built.
  bool reads_positions_ = false;  // Whether that node does.
  ExecutionOptions options_;
  bool streaming_;
};

Execution::Execution(const PlanPtr& plan, const ExecutionOptions& options)
    : builder_(std::make_unique<Builder>(options, plan->streaming)), root_(builder_->Build(*plan)) {}

Execution::~Execution() = default;

void Execution::Run(Batch& batch, Consumer& out) { root_->Run(batch, out); }

std::vector<EventTimeProgress> Execution::event_times() const {
  std::vector<EventTimeProgress> all;
  for (const WatermarkOperator* watermark : builder_->watermarks) all.push_back(watermark->progress());
  return all;
}

std::vector<OperatorReport> Execution::Report() const {
  constexpr int64_t kNanosPerMicro = 1000;
  std::vector<OperatorReport> reports;
  for (const Builder::Node& node : builder_->nodes) {
    std::string text = OperationText(*node.plan);
    const std::string name = text.substr(0, text.find_first_of(" ,"));
    const bool does_its_input = node.inputs.size() == 1 && builder_->nodes[node.inputs[0]].plan != &node.plan->input();
    if (does_its_input) text += "\n" + OperationText(node.plan->input());
    int64_t own_time = node.meter->time();
    for (const size_t input : node.inputs) own_time -= builder_->nodes[input].meter->time();
    reports.push_back({name, text, node.inputs, node.meter->rows(), std::max<int64_t>(own_time, 0) / kNanosPerMicro});
  }
  return reports;
}

bool Execution::uses_watermark() const { return builder_->uses_watermark; }

}  // namespace weir
