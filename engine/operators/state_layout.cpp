#include "engine/operators/state_layout.h"

#include "checkpoint/sealed_file.h"
#include "engine/operators/grouping.h"
#include "engine/plan/stream_over.h"
#include "engine/values/type_json.h"
#include "engine/values/type_text.h"

namespace weir {
namespace {

using Kind = StateLayout::Kind;

constexpr FileKind kLayoutFile{"state-layout", 1};

std::string LayoutPath(const std::string& folder) { return folder + "/layout"; }

// A call as it was written. It travels as the deleter of the aggregator's pointer, so that plans need not know of it.
struct Recipe {
  std::shared_ptr<const Aggregator> aggregator;
  std::string function;
  std::vector<ExprPtr> args;
  AggregateModifiers modifiers;

  void operator()(const Aggregator* /*shared*/) { aggregator.reset(); }
};

ColumnPtr ConstantOf(const ExprPtr& arg) {
  try {
    return IsFoldable(*arg) ? EvaluateConstant(arg) : nullptr;
  } catch (const Error&) {
    return nullptr;  // So it is no setting, which binding would have evaluated.
  }
}

void WriteArgument(const ExprPtr& arg, Buffer& out) {
  out.AppendSized(TypeToJson(arg->type));
  const ColumnPtr constant = ConstantOf(arg);
  out.AppendVarint(constant ? 1 : 0);
  if (constant) EncodeValue(*constant, 0, Encoding::kExact, out);
}

ExprPtr ReadArgument(ByteReader& in) {
  const Type type = ParseSchema(in.ReadSized());
  if (in.ReadVarint() == 0) return ColumnRef(NewColumnId(), type, "");
  const MutableColumnPtr constant = Column::Make(type);
  DecodeValue(in, *constant);
  return Literal(constant);
}

std::string EncodeRecipe(const Recipe& recipe) {
  Buffer out;
  out.AppendSized(recipe.function);
  out.AppendVarint(recipe.modifiers.distinct ? 1 : 0);
  out.AppendVarint(recipe.modifiers.ignore_nulls ? 1 : 0);
  out.AppendVarint(recipe.args.size());
  for (const ExprPtr& arg : recipe.args) WriteArgument(arg, out);
  for (const SortKey& key : recipe.modifiers.within_group) {
    WriteArgument(key.value, out);
    out.AppendVarint(key.descending ? 1 : 0);
    out.AppendVarint(key.nulls_first ? 1 : 0);
  }
  return std::string(out.view());
}

// The text of an expression may hold a secret parameter, so only columns give their names.
Type NamedStruct(std::span<const ExprPtr> exprs, bool by_position = false) {
  std::vector<Field> fields;
  for (const ExprPtr& expr : exprs) {
    const bool is_column = expr->kind == ExprKind::kColumn || expr->kind == ExprKind::kField;
    const bool named = !by_position && is_column && expr->name.find('(') == std::string::npos;
    fields.push_back({named ? expr->name : fmt::format("field{}", fields.size()), expr->type});
  }
  return Type::Struct(std::move(fields));
}

StateLayout AggregateLayoutOf(const Plan& plan, OutputMode mode) {
  const plan::Aggregate& aggregate = *plan.As<plan::Aggregate>();
  StateLayout layout{.kind = Kind::kSessions, .key = NamedStruct(aggregate.keys), .window = FindSessionKey(plan)};
  if (!layout.window) {
    const GroupKey key(plan, ClosesStateByWatermark(plan, mode));
    layout.kind = Kind::kAggregate;
    layout.time_first = key.lateness() != nullptr;
    if (key.grid()) {
      layout.window = FindWindowKey(plan);
      layout.window_size = key.grid()->size();
    }
  }
  const ColumnTexts origins = InputOrigins(plan);
  for (const AggregateCall& call : aggregate.calls) {
    const Recipe* recipe = std::get_deleter<Recipe>(call.aggregator);
    if (recipe == nullptr) continue;
    const std::string text = AggregateLayout({call}, origins).parts()->Stored().at(0).name;
    layout.calls.push_back({HashBytes(text), EncodeRecipe(*recipe)});
  }
  return layout;
}

std::optional<StateLayout> LayoutOf(const Plan& plan, OutputMode mode) {
  const auto rows_of = [&](size_t input) { return NamedStruct(plan.inputs[input]->refs()); };
  if (plan.As<plan::Aggregate>() != nullptr) return AggregateLayoutOf(plan, mode);
  if (IsStreamStreamJoin(plan)) {
    return StateLayout{.kind = Kind::kJoin,
                       .key = NamedStruct(JoinCondition(plan).KeysOf(0), /*by_position=*/true),
                       .rows = {rows_of(0), rows_of(1)}};
  }
  if (const auto* deduplicate = plan.As<plan::Deduplicate>()) {
    std::vector<ExprPtr> keys;
    for (const ColumnId id : deduplicate->keys)
      keys.push_back(std::ranges::find(plan.output, id, &Attribute::id)->Ref());
    return StateLayout{.kind = Kind::kDeduplicate, .key = NamedStruct(keys)};
  }
  if (const auto* transform = plan.As<plan::Transform>()) {
    return StateLayout{.kind = Kind::kHandler, .key = NamedStruct(transform->keys)};
  }
  const auto* over = plan.As<plan::Over>();
  if (over != nullptr && ClassifyStreamOver(plan, mode).kind != StreamOver::Kind::kWholeResult) {
    return StateLayout{.kind = Kind::kOver, .key = NamedStruct(over->partition), .rows = {rows_of(0)}};
  }
  if (plan.As<plan::Limit>() == nullptr) return std::nullopt;
  if (mode == OutputMode::kComplete && HasOnStream<plan::Aggregate>(plan)) return std::nullopt;
  return StateLayout{.kind = Kind::kLimit};
}

// In the order in which the operators declare their tables.
void WriteLayouts(const Plan& plan, OutputMode mode, Buffer& out) {
  if (!plan.streaming) return;
  for (const PlanPtr& input : plan.inputs) WriteLayouts(*input, mode, out);
  const std::optional<StateLayout> layout = LayoutOf(plan, mode);
  if (!layout) return;
  out.AppendVarint(static_cast<uint64_t>(layout->kind));
  out.AppendSized(TypeToJson(layout->key));
  out.AppendVarint(layout->time_first ? 1 : 0);
  out.AppendVarint(layout->window ? *layout->window + 1 : 0);
  out.AppendVarint(layout->window_size);
  out.AppendVarint(layout->rows.size());
  for (const Type& row : layout->rows) out.AppendSized(TypeToJson(row));
  out.AppendVarint(layout->calls.size());
  for (const StoredCall& call : layout->calls) {
    out.AppendFixed(call.part);
    out.AppendSized(call.recipe);
  }
}

}  // namespace

void SaveStateLayouts(FileSystem& files, const std::string& folder, const Plan& plan, OutputMode mode) {
  Buffer layouts;
  WriteLayouts(plan, mode, layouts);
  const std::string path = LayoutPath(folder);
  if (layouts.empty()) {
    if (files.Stat(path)) files.Remove(path);  // The query was changed before its first batch.
    return;
  }
  try {
    if (files.Stat(path) && ReadSealedFile(files, path, kLayoutFile) == layouts.view()) return;
  } catch (const Error& error) {
    if (error.code() != "CHECKPOINT_DAMAGED") throw;
  }
  WriteSealedFile(files, path, kLayoutFile, layouts.view(), IfExists::kReplace);
}

std::vector<StateLayout> ReadStateLayouts(FileSystem& files, const std::string& folder) {
  if (!files.Stat(LayoutPath(folder))) return {};
  const std::string payload = ReadSealedFile(files, LayoutPath(folder), kLayoutFile);
  std::vector<StateLayout> layouts;
  for (ByteReader in(payload); !in.AtEnd();) {
    StateLayout& layout = layouts.emplace_back();
    layout.kind = static_cast<Kind>(in.ReadVarint());
    layout.key = ParseSchema(in.ReadSized());
    layout.time_first = in.ReadVarint() != 0;
    if (const uint64_t window = in.ReadVarint(); window > 0) layout.window = window - 1;
    layout.window_size = static_cast<int64_t>(in.ReadVarint());
    for (uint64_t left = in.ReadVarint(); left > 0; --left) layout.rows.push_back(ParseSchema(in.ReadSized()));
    for (uint64_t left = in.ReadVarint(); left > 0; --left)
      layout.calls.push_back({in.ReadFixed<uint64_t>(), std::string(in.ReadSized())});
  }
  return layouts;
}

FunctionRegistry WithRecipes(FunctionRegistry functions) {
  for (const auto& [name, plain] : functions.all()) {
    if (!plain.aggregate) continue;
    Function function = plain;
    function.aggregate = [bind = plain.aggregate](Call& call, const AggregateModifiers& modifiers) {
      Recipe recipe{.function = call.name, .args = call.args, .modifiers = modifiers};
      AggregateCall bound = bind(call, modifiers);
      recipe.aggregator = bound.aggregator;
      bound.aggregator = std::shared_ptr<const Aggregator>(bound.aggregator.get(), std::move(recipe));
      return bound;
    };
    functions.Define(name, std::move(function));
  }
  return functions;
}

AggregateCall BindRecipe(std::string_view recipe, const Session& session) {
  ByteReader in(recipe);
  const std::string name(in.ReadSized());
  const Function* function = Builtins().Find(name);
  if (function == nullptr || !function->aggregate) {
    Fail("CHECKPOINT_TOO_NEW", fmt::format("the state is of the aggregate `{}`, which this weir lacks", name));
  }
  Call call{.name = name, .session = session};
  AggregateModifiers modifiers{in.ReadVarint() != 0, in.ReadVarint() != 0};
  for (uint64_t left = in.ReadVarint(); left > 0; --left) call.args.push_back(ReadArgument(in));
  while (!in.AtEnd()) modifiers.within_group.push_back({ReadArgument(in), in.ReadVarint() != 0, in.ReadVarint() != 0});
  function->CheckArity(call);
  AggregateCall bound = function->aggregate(call, modifiers);
  bound.name = name;
  return bound;
}

}  // namespace weir
