#include <algorithm>

#include "engine/functions/decoding_kernel.h"
#include "engine/plan/field_use.h"
#include "engine/plan/rules.h"

namespace weir {
namespace {

using Uses = std::map<ColumnId, FieldUse>;

Uses WholeOutputOf(const Plan& plan) {
  Uses uses;
  for (const Attribute& attribute : plan.output) uses[attribute.id].whole = true;
  return uses;
}

FieldUse OneField(size_t field, const FieldUse& use) { return {.fields = {{field, use}}}; }

// What is read of the first argument, when `use` is read of the result.
FieldUse UseOfFirstArgument(const Expr& expr, const FieldUse& use) {
  if (expr.kind == ExprKind::kField) return OneField(expr.field, use);
  // A user's function may have any name, but is never pure.
  const bool built_in = expr.kind == ExprKind::kCall && expr.volatility == Volatility::kPure;
  if (!built_in || !expr.args[0]->type.IsNested()) return FieldUse::Whole();
  const auto is = [&](auto... names) { return ((expr.name == names) || ...); };
  if (is("isnull", "isnotnull", "size", "cardinality")) return {};
  if (is("subscript", "get", "element_at", "try_element_at")) return use;
  const Expr& name = *expr.args.back();
  if (!is("array_field") || name.kind != ExprKind::kLiteral || !name.type.Is(TypeId::kString)) return FieldUse::Whole();
  return OneField(*expr.args[0]->type.element().FindField(name.literal->Get<std::string_view>(0)), use);
}

// The generator's columns are the last of the output.
FieldUse UseOfElements(const Plan& plan, const GeneratorCall& generator, Uses& above) {
  const Type& list = generator.list->type;
  if (list.Is(TypeId::kMap) || !generator.spread) return above[plan.output.back().id];
  const size_t fields = list.element().fields().size();
  FieldUse use;
  for (size_t i = 0; i < fields; ++i) {
    const auto found = above.find(plan.output[plan.output.size() - fields + i].id);
    if (found != above.end()) use.fields[i] = found->second;
  }
  return use;
}

// Whether it hands its input's columns on, and stores none of them in state.
bool PassesRows(const Plan& plan) {
  if (plan.As<plan::Join>() != nullptr) return !plan.inputs[0]->streaming || !plan.inputs[1]->streaming;
  if (plan.As<plan::Sort>() != nullptr || plan.As<plan::Over>() != nullptr) return !plan.streaming;
  return plan.As<plan::Watermark>() != nullptr || plan.As<plan::Filter>() != nullptr ||
         plan.As<plan::Generate>() != nullptr || plan.As<plan::TimeWindow>() != nullptr ||
         plan.As<plan::Limit>() != nullptr;
}

class FieldPruner {
 public:
  explicit FieldPruner(bool keeps_late_rows) : keeps_late_rows_(keeps_late_rows) {}

  // `above` is what is read of the plan's output. Rows that are stored stay whole, as a later query may read the rest.
  void Survey(const Plan& plan, Uses above) {
    if (const auto* scan = plan.As<plan::Scan>()) return NoteScan(plan, scan->request.columns, above);
    Uses uses;
    if (const auto* project = plan.As<plan::Project>()) {
      for (size_t i = 0; i < project->exprs.size(); ++i) Note(project->exprs[i], above[plan.output[i].id], uses);
      return Survey(plan.input(), std::move(uses));
    }
    const bool passes_rows = PassesRows(plan);
    if (passes_rows) uses = std::move(above);
    if (const auto* watermark = plan.As<plan::Watermark>()) uses[watermark->column].whole = true;
    if (const auto* generate = plan.As<plan::Generate>()) {
      Note(generate->generator.list, UseOfElements(plan, generate->generator, uses), uses);
    } else {
      plan::Operation operation = plan.operation;
      ForEachExpr(operation, [&](ExprPtr& expr) { Note(expr, FieldUse::Whole(), uses); });
    }
    const bool reads_no_more = passes_rows || (plan.As<plan::Aggregate>() != nullptr && !keeps_late_rows_);
    for (const PlanPtr& input : plan.inputs) Survey(*input, reads_no_more ? uses : WholeOutputOf(*input));
  }

  PlanPtr Prune(const PlanPtr& plan) {
    Plan pruned = *plan;
    if (auto* scan = std::get_if<plan::Scan>(&pruned.operation)) {
      scan->request.use = std::make_shared<const FieldUse>(scans_[plan.get()]);
    }
    for (PlanPtr& input : pruned.inputs) input = Prune(input);
    if (!calls_.empty()) ForEachExpr(pruned.operation, [&](ExprPtr& expr) { expr = Prune(expr); });
    return std::make_shared<const Plan>(std::move(pruned));
  }

 private:
  void NoteScan(const Plan& plan, const std::vector<size_t>& columns, Uses& above) {
    for (size_t i = 0; i < columns.size(); ++i) scans_[&plan].fields[columns[i]].Add(above[plan.output[i].id]);
  }

  // Equal calls share their uses, as they may be evaluated once.
  FieldUse& UseOf(const ExprPtr& call) {
    const auto same = std::ranges::find_if(calls_, [&](const auto& known) { return SameExpr(*known.first, *call); });
    return same != calls_.end() ? same->second : calls_.emplace_back(call, FieldUse{}).second;
  }

  void Note(const ExprPtr& expr, const FieldUse& use, Uses& columns) {
    if (expr->kind == ExprKind::kColumn) return columns[expr->column].Add(use);
    if (expr->kernel.target<DecodingKernel>() != nullptr) UseOf(expr).Add(use);
    for (size_t i = 0; i < expr->args.size(); ++i) {
      Note(expr->args[i], i == 0 ? UseOfFirstArgument(*expr, use) : FieldUse::Whole(), columns);
    }
  }

  ExprPtr Prune(const ExprPtr& expr) {
    return Rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
      const auto* kernel = part->kernel.target<DecodingKernel>();
      if (kernel == nullptr || !part->type.Is(TypeId::kStruct) || UseOf(part).whole) return nullptr;
      std::vector<size_t> fields;
      for (const auto& [field, use] : UseOf(part).fields) fields.push_back(field);
      Expr call = *part;
      call.kernel = kernel->only(fields);
      for (ExprPtr& arg : call.args) arg = Prune(arg);
      return std::make_shared<const Expr>(std::move(call));
    });
  }

  bool keeps_late_rows_;
  std::vector<std::pair<ExprPtr, FieldUse>> calls_;
  std::map<const Plan*, FieldUse> scans_;
};

}  // namespace

PlanPtr PruneFields(const PlanPtr& plan, bool keeps_late_rows) {
  FieldPruner pruner(keeps_late_rows);
  pruner.Survey(*plan, WholeOutputOf(*plan));
  return pruner.Prune(plan);
}

}  // namespace weir
