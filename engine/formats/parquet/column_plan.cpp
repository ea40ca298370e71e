#include "engine/formats/parquet/column_plan.h"

#include "engine/core/text.h"
#include "engine/formats/parquet/inference.h"
#include "engine/formats/parquet/variants.h"

namespace weir::parquet {
namespace {

class Planner {
 public:
  Planner(const ReadOptions& options, const Calendars& calendars, std::vector<LeafPlan>& leaves)
      : options_(options), calendars_(calendars), leaves_(leaves) {}

  const Node* FindChild(const Node& parent, const std::string& name) const {
    const Node* found = nullptr;
    for (const Node& child : parent.children) {
      if (options_.case_sensitive ? child.name != name : !EqualsIgnoringCase(child.name, name)) continue;
      if (found != nullptr) {
        Fail("AMBIGUOUS_REFERENCE", fmt::format("both `{}` and `{}` match `{}`", found->name, child.name, name),
             "set spark.sql.caseSensitive to true");
      }
      found = &child;
    }
    return found;
  }

  FieldPlan Plan(const Node* node, const Type& type, const FieldUse& use, Levels slot, const std::string& path) {
    if (node == nullptr || type.Is(TypeId::kNull) || node->Is(Logical::Kind::kAlwaysNull)) return {.type = type};
    FieldPlan plan{.type = type, .slot = slot, .levels = node->levels, .leaf = leaves_.size()};
    if (node->kind == Node::Kind::kLeaf) {
      std::optional<Conversion> convert = FindConversion(*node, type, calendars_);
      if (!convert) FailMismatch(*node, type, path);
      plan.kind = FieldPlan::Kind::kLeaf;
      AddLeaf(*node, type, std::move(*convert), slot);
    } else if (node->kind == Node::Kind::kStruct) {
      PlanStruct(*node, use, plan, path);
    } else {
      PlanList(*node, use, plan, path);
    }
    if (plan.leaf == leaves_.size()) AddLeafForShape(*node, slot);
    return plan;
  }

 private:
  [[noreturn]] static void FailMismatch(const Node& node, const Type& type, const std::string& path) {
    Fail("PARQUET_COLUMN_DATA_TYPE_MISMATCH",
         fmt::format("`{}` is {} in this file, which cannot be read as {}", path, node.Describe(), type.ToSql()),
         "declare the file's type in `schema`, and cast it in the query");
  }

  void PlanStruct(const Node& node, const FieldUse& use, FieldPlan& plan, const std::string& path) {
    if (plan.type.Is(TypeId::kVariant)) {
      Node stored = node;
      stored.logical = {};
      const Type parts = NaturalType(stored, options_, path);
      if (!HoldsVariants(parts)) FailMismatch(node, plan.type, path);
      plan.kind = FieldPlan::Kind::kVariant;
      plan.children.push_back(Plan(&node, parts, FieldUse::Whole(), plan.slot, path));
      return;
    }
    if (!plan.type.Is(TypeId::kStruct)) FailMismatch(node, plan.type, path);
    plan.kind = FieldPlan::Kind::kStruct;
    for (const Field& field : plan.type.fields()) {
      const FieldUse* read = use.Of(plan.children.size());
      plan.children.push_back(
          read != nullptr ? Plan(FindChild(node, field.name), field.type, *read, plan.slot, path + "." + field.name)
                          : FieldPlan{.type = field.type});
    }
  }

  void PlanList(const Node& node, const FieldUse& use, FieldPlan& plan, const std::string& path) {
    const Node& element = node.children[0];
    const Type& type = plan.type;
    if (!type.IsList() || (type.Is(TypeId::kMap) && node.kind != Node::Kind::kMap)) FailMismatch(node, type, path);
    plan.kind = FieldPlan::Kind::kList;
    const Levels slot = Inside(node.levels);
    if (type.Is(TypeId::kArray)) return plan.children.push_back(Plan(&element, type.element(), use, slot, path));
    // A key and a value go by position.
    FieldPlan entry{FieldPlan::Kind::kStruct, type.element(), slot, slot, leaves_.size()};
    entry.children.push_back(Plan(&element.children[0], type.key(), FieldUse::Whole(), slot, path + ".key"));
    entry.children.push_back(Plan(&element.children[1], type.value(), use, slot, path + ".value"));
    plan.children.push_back(std::move(entry));
  }

  void AddLeaf(const Node& leaf, const Type& type, Conversion convert, Levels slot) {
    leaves_.push_back({leaf.first_leaf, leaf.physical, leaf.fixed_bytes, leaf.logical, leaf.levels, slot.definition,
                       type, std::move(convert)});
  }

  // When nothing under a group is wanted, some leaf must still tell where the group is null or empty.
  void AddLeafForShape(const Node& node, Levels slot) {
    if (node.kind == Node::Kind::kLeaf) {
      return AddLeaf(
          node, TypeId::kBoolean, [](const char*, size_t, char*, Arena&) {}, slot);
    }
    AddLeafForShape(node.children[0], node.kind == Node::Kind::kStruct ? slot : Inside(node.levels));
  }

  const ReadOptions& options_;
  const Calendars& calendars_;
  std::vector<LeafPlan>& leaves_;
};

}  // namespace

ColumnPlan PlanColumn(const Node& root, const Field& wanted, const FieldUse& use, const ReadOptions& options,
                      const Calendars& calendars) {
  ColumnPlan plan{.name = wanted.name};
  Planner planner(options, calendars, plan.leaves);
  plan.root = planner.Plan(planner.FindChild(root, wanted.name), wanted.type, use, {}, wanted.name);
  return plan;
}

}  // namespace weir::parquet
