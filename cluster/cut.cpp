#include "cluster/cut.h"

#include <algorithm>

#include "cluster/combiner.h"
#include "engine/core/text.h"
#include "engine/plan/stream_over.h"

namespace weir::cluster {
namespace {

// Rows that an operation must get by the key of its state, or all on one task if it has none.
struct Entrance {
  PlanPtr rows;
  std::vector<ExprPtr> keys;
  bool combines = false;
};

// So that an address names one place in the plan.
PlanPtr Unshared(const PlanPtr& plan) {
  if (!plan->streaming) return plan;
  auto copy = std::make_shared<Plan>(*plan);
  for (PlanPtr& input : copy->inputs) input = Unshared(input);
  return copy;
}

Entrance AggregateEntrance(const Plan& plan, OutputMode mode) {
  const plan::Aggregate& aggregate = *plan.As<plan::Aggregate>();
  if (const std::optional<size_t> session = FindSessionKey(plan)) {
    std::vector<ExprPtr> keys = aggregate.keys;
    keys.erase(keys.begin() + static_cast<ptrdiff_t>(*session));
    return {plan.inputs[0], std::move(keys)};
  }
  return {AggregatedRows(plan), GroupKey(plan, ClosesStateByWatermark(plan, mode)).exprs(),
          !AggregateLayout(aggregate.calls).order_sensitive()};
}

// A key must not fail on a row that the side's own terms leave out. Any task may have such a row.
Entrance JoinEntrance(const Plan& plan, size_t side) {
  const JoinCondition condition(plan);
  std::vector<ExprPtr> own_terms = condition.rest;
  std::erase_if(own_terms, [&](const ExprPtr& term) {
    return !ReadsOnly(*term, *plan.inputs[side]) || VolatilityOf(*term) == Volatility::kPerRow;
  });
  std::vector<ExprPtr> keys = condition.KeysOf(side);
  for (ExprPtr& key : keys) {
    if (!own_terms.empty() && !key->args.empty()) key = MakeCase({MakeAnd(own_terms), key, NullLiteral(key->type)});
  }
  return {plan.inputs[side], std::move(keys)};
}

bool SeesWholeResult(const Plan& plan, OutputMode mode) {
  if (plan.As<plan::Over>() != nullptr) return ClassifyStreamOver(plan, mode).kind == StreamOver::Kind::kWholeResult;
  if (plan.As<plan::Limit>() != nullptr) return mode == OutputMode::kComplete && HasOnStream<plan::Aggregate>(plan);
  return plan.As<plan::Sort>() != nullptr;
}

std::vector<Entrance> EntrancesOf(const Plan& plan, OutputMode mode) {
  if (plan.As<plan::Aggregate>() != nullptr) return {AggregateEntrance(plan, mode)};
  if (IsStreamStreamJoin(plan)) return {JoinEntrance(plan, 0), JoinEntrance(plan, 1)};
  if (const auto* deduplicate = plan.As<plan::Deduplicate>()) {
    std::vector<ExprPtr> keys;
    for (const ColumnId id : deduplicate->keys)
      keys.push_back(std::ranges::find(plan.output, id, &Attribute::id)->Ref());
    return {{plan.inputs[0], std::move(keys)}};
  }
  if (const auto* transform = plan.As<plan::Transform>()) return {{plan.inputs[0], transform->keys}};
  if (const auto* over = plan.As<plan::Over>()) return {{plan.inputs[0], over->partition}};
  if (plan.As<plan::Sort>() != nullptr || plan.As<plan::Limit>() != nullptr) return {{plan.inputs[0]}};
  return {};
}

// Such a key is computed by the sender, and again by the receiver.
void RequireRepeatable(const std::vector<ExprPtr>& keys, const Location& location) {
  for (const ExprPtr& key : keys) {
    if (VolatilityOf(*key) != Volatility::kPerRow) continue;
    FailAt(location, "UNSUPPORTED_IN_CLUSTER",
           fmt::format("rows cannot be sent to workers by the key {}, which differs each time", ExprText(*key)),
           "compute it in a view, and use that column as the key");
  }
}

}  // namespace

void Cut::Place::Include(const Place& input) {
  stage = std::max(stage, input.stage);
  on_one_task &= input.on_one_task;
  tables.insert(tables.end(), input.tables.begin(), input.tables.end());
}

Cut::Cut(const PlanPtr& plan, OutputMode mode, const SinkPlan& sink, std::span<const Type> side_outputs) : mode_(mode) {
  PlanPtr root = Unshared(plan);
  Place place = Walk(*root);
  if (!sink.key.empty() && !place.on_one_task) {
    std::vector<ExprPtr> keys;
    for (const size_t column : sink.key) keys.push_back(root->output[column].Ref());
    place = Send(root, std::move(place), std::move(keys), nullptr);
    root = Renamed(root);
  }
  fragments_.push_back({.root = root, .stage = place.stage, .on_one_task = place.on_one_task, .tables = place.tables});
  if (sink.way == SinkPlan::Way::kByLeader) edges_.push_back({root->row_type(), /*gathers=*/true});
  first_side_edge_ = edges_.size();
  for (const Type& type : side_outputs) edges_.push_back({type, /*gathers=*/true});
}

Cut::Place Cut::Walk(const Plan& plan) {
  if (!plan.streaming) return {};
  Place place{.on_one_task = plan.As<plan::Scan>() == nullptr};
  const std::vector<Entrance> entrances = EntrancesOf(plan, mode_);
  if (entrances.empty()) {
    for (const PlanPtr& input : plan.inputs) place.Include(Walk(*input));
    return place;
  }
  for (const Entrance& entrance : entrances) {
    if (!entrance.combines) RequireRepeatable(entrance.keys, plan.location);
    const Place below = Walk(*entrance.rows);
    const bool stays = below.on_one_task && entrance.keys.empty();
    place.Include(stays ? below : Send(entrance.rows, below, entrance.keys, entrance.combines ? &plan : nullptr));
  }
  if (place.on_one_task) on_one_task_.insert(&plan);
  if (!SeesWholeResult(plan, mode_)) {
    place.tables.push_back(table_is_on_one_task_.size());
    table_is_on_one_task_.push_back(place.on_one_task);
  }
  return place;
}

Cut::Place Cut::Send(const PlanPtr& root, Place place, std::vector<ExprPtr> keys, const Plan* aggregate) {
  const bool gathers = keys.empty();
  edges_.push_back({aggregate != nullptr ? GroupsType() : root->row_type(), gathers});
  fragments_.push_back({root, place.stage, place.on_one_task, std::move(keys), aggregate, std::move(place.tables)});
  return {.stage = place.stage + 1, .on_one_task = gathers};
}

size_t Cut::TasksIn(size_t stage, size_t tasks) const {
  const auto is_spread = [&](const Fragment& fragment) { return fragment.stage == stage && !fragment.on_one_task; };
  return std::ranges::any_of(fragments_, is_spread) ? tasks : 1;
}

std::optional<size_t> Cut::FragmentAt(const Plan& root) const {
  const auto found = std::ranges::find(fragments_, &root, [](const Fragment& fragment) { return fragment.root.get(); });
  return found == fragments_.end() ? std::nullopt : std::optional<size_t>(found - fragments_.begin());
}

std::string Cut::Shape() const {
  std::string shape;
  for (const Edge& edge : edges_) shape += fmt::format("{} {}\n", edge.type.ToString(), edge.gathers);
  for (const Fragment& fragment : fragments_) {
    const PlanPtr reader = Renamed(fragment.root);
    shape +=
        fmt::format("{} {} by {}\n", fragment.stage, fragment.on_one_task, DescribeColumns(*reader, fragment.keys));
    if (fragment.aggregate == nullptr) continue;
    const auto& [keys, calls] = *fragment.aggregate->As<plan::Aggregate>();
    shape += DescribeColumns(*fragment.aggregate, keys);
    for (const AggregateCall& call : calls) {
      shape += fmt::format("{} of {}\n", call.name, DescribeColumns(*fragment.aggregate, call.args));
      if (call.filter) shape += DescribeColumns(*fragment.aggregate, {&call.filter, 1});
    }
  }
  return shape;
}

OperatorReport Cut::Describe(size_t fragment) const {
  const Fragment& own = fragments_[fragment];
  OperatorReport report{.name = fmt::format("Stage {}", own.stage)};
  std::vector<std::string> lines{report.name + (own.on_one_task ? ", on task 0" : ", on every task")};
  if (own.aggregate != nullptr) lines.push_back("Combine for " + OperationText(*own.aggregate));
  for (std::vector<const Plan*> waiting{own.root.get()}; !waiting.empty();) {
    const Plan* plan = waiting.back();
    waiting.pop_back();
    if (const size_t sender = FragmentAt(*plan).value_or(fragment); sender != fragment) {
      report.inputs.push_back(sender);
      continue;
    }
    lines.push_back(OperationText(*plan));
    for (auto input = plan->inputs.rbegin(); input != plan->inputs.rend(); ++input) waiting.push_back(input->get());
  }
  report.text = JoinText(lines, "\n");
  return report;
}

}  // namespace weir::cluster
