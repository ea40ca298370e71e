#include "engine/plan/plan.h"

#include <algorithm>

namespace weir {
namespace {

class ExprWalker {
 public:
  explicit ExprWalker(const std::function<void(ExprPtr&)>& visit) : visit_(visit) {}

  void operator()(plan::Values& values) const { Walk(values.rows); }
  void operator()(plan::Filter& filter) const { Walk(filter.condition); }
  void operator()(plan::Project& project) const { Walk(project.exprs); }
  void operator()(plan::Expand& expand) const { Walk(expand.projections); }
  void operator()(plan::Generate& generate) const { Walk(generate.generator.list); }
  void operator()(plan::TimeWindow& window) const { Walk(window.time); }
  void operator()(plan::SessionWindow& session) const { WalkAll(session.time, session.end); }
  void operator()(plan::Aggregate& aggregate) const { WalkAll(aggregate.keys, aggregate.calls); }
  void operator()(plan::Join& join) const { Walk(join.condition); }
  void operator()(plan::Sort& sort) const { Walk(sort.keys); }
  void operator()(plan::Over& over) const { WalkAll(over.partition, over.order, over.calls); }
  void operator()(plan::Transform& transform) const { WalkAll(transform.keys, transform.columns); }
  void operator()(auto& /*without_expressions*/) const {}

 private:
  void Walk(ExprPtr& expr) const {
    if (expr) visit_(expr);
  }
  void Walk(SortKey& key) const { Walk(key.value); }
  void Walk(AggregateCall& call) const { WalkAll(call.args, call.filter); }
  void Walk(plan::OverCall& call) const { WalkAll(call.aggregate, call.args, call.lower.value, call.upper.value); }
  template <class T>
  void Walk(std::vector<T>& items) const {
    for (T& item : items) Walk(item);
  }
  template <class... Parts>
  void WalkAll(Parts&... parts) const {
    (Walk(parts), ...);
  }

  const std::function<void(ExprPtr&)>& visit_;
};

}  // namespace

std::vector<ColumnId> Plan::ids() const {
  std::vector<ColumnId> ids;
  ids.reserve(output.size());
  for (const Attribute& attribute : output) ids.push_back(attribute.id);
  return ids;
}

std::vector<ExprPtr> Plan::refs() const {
  std::vector<ExprPtr> refs;
  refs.reserve(output.size());
  for (const Attribute& attribute : output) refs.push_back(attribute.Ref());
  return refs;
}

Type Plan::row_type() const {
  std::vector<Field> fields;
  fields.reserve(output.size());
  for (const Attribute& attribute : output) fields.push_back({attribute.name, attribute.type});
  return Type::Struct(std::move(fields));
}

PlanPtr MakePlan(plan::Operation operation, std::vector<PlanPtr> inputs, std::vector<Attribute> output,
                 Location location) {
  constexpr size_t kMaxColumns = 100'000;
  if (output.size() > kMaxColumns) {
    FailAt(location, "LIMIT_EXCEEDED", fmt::format("a query may have at most {} columns side by side", kMaxColumns));
  }
  const auto* scan = std::get_if<plan::Scan>(&operation);
  const bool streaming = scan != nullptr ? scan->relation->streaming : std::ranges::any_of(inputs, &Plan::streaming);
  return std::make_shared<const Plan>(
      Plan{std::move(operation), std::move(inputs), std::move(output), std::move(location), streaming});
}

PlanPtr Extend(const PlanPtr& input, plan::Operation operation, std::vector<Attribute> added, Location location) {
  added.insert(added.begin(), input->output.begin(), input->output.end());
  return MakePlan(std::move(operation), {input}, std::move(added), std::move(location));
}

PlanPtr MakeScan(std::shared_ptr<const Relation> relation) {
  ScanRequest request;
  std::vector<Attribute> output;
  for (const Field& field : relation->schema.fields()) {
    request.columns.push_back(output.size());
    output.push_back(Attribute::New(field.name, field.type));
  }
  return MakePlan(plan::Scan{std::move(relation), std::move(request)}, {}, std::move(output));
}

PlanPtr Renamed(const PlanPtr& input) {
  plan::Project project;
  std::vector<Attribute> output;
  for (const Attribute& attribute : input->output) {
    project.exprs.push_back(attribute.Ref());
    output.push_back(Attribute::New(attribute.name, attribute.type));
  }
  return MakePlan(std::move(project), {input}, std::move(output));
}

void ForEachExpr(plan::Operation& operation, const std::function<void(ExprPtr&)>& visit) {
  std::visit(ExprWalker(visit), operation);
}

}  // namespace weir
