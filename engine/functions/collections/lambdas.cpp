// Functions that take a lambda. Each runs it over many elements at once, from all the rows of a chunk.
#include <algorithm>

#include "engine/core/allowance.h"
#include "engine/functions/casts/coercion.h"
#include "engine/functions/collections/arguments.h"
#include "engine/functions/collections/collections.h"
#include "engine/functions/collections/id_set.h"
#include "engine/functions/collections/lists.h"
#include "engine/functions/vectorise.h"

namespace weir {
namespace {

// Binds the lambda at `index`, which may leave out the last `optional` parameters, and returns the type of its body.
Type BindLambda(Call& call, size_t index, const std::vector<Type>& parameters, size_t optional = 0) {
  if (call.args[index]) {  // A plain expression stands for a lambda that ignores its parameters.
    call.args[index] = MakeLambda({}, call.args[index]);
    return call.type(index);
  }
  call.args[index] = call.bind_lambda(index, parameters);
  const size_t declared = call.args[index]->args.size() - 1;
  if (declared + optional < parameters.size()) {
    FailAt(call.location, "INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
           fmt::format("the lambda of `{}` needs {} parameters, but has {}", call.name, parameters.size(), declared));
  }
  return call.type(index);
}

// An untyped NULL is the only body that is converted.
void ExpectBody(Call& call, size_t index, const Type& type) {
  if (call.type(index) == type) return;
  if (!call.type(index).Is(TypeId::kNull)) call.Mismatch(index, "a lambda that gives " + type.ToSql());
  const std::vector<ExprPtr>& parts = call.args[index]->args;
  call.args[index] = MakeLambda({parts.begin(), parts.end() - 1}, NullLiteral(type));
}

// As LambdaRunner::Run, also for no rows.
ColumnPtr RunLambda(const KernelInput& in, size_t index, const Type& type, const std::vector<ColumnPtr>& parameters,
                    const Selection& owners) {
  return owners.empty() ? Column::Make(type) : in.lambdas.Run(index, parameters, owners);
}

bool IsTrue(const Column& condition, size_t row) { return !condition.IsNull(row) && condition.Get<bool>(row); }

// The lambda in argument 1, applied to every element of argument 0.
struct Applied {
  ListBuilder shape;
  std::vector<ColumnPtr> parameters;  // An element and its position, or a key and its value.
  ColumnPtr results;
};

ColumnPtr Positions(const ListBuilder& shape, const Selection& owners) {
  const MutableColumnPtr positions = Column::Make(TypeId::kInt, owners.size());
  for (uint32_t i = 0; i < owners.size(); ++i) positions->Set(i, i - shape.entries()[owners[i]].offset);
  return positions;
}

Applied ApplyToElements(const KernelInput& in, const Type& body) {
  Applied applied{.shape = AllElements(in.arg(0))};
  const ColumnPtr elements = Take(in.arg(0).children()[0], applied.shape.chosen());
  const Selection owners = applied.shape.Owners();
  applied.parameters = in.arg(0).type().Is(TypeId::kMap) ? elements->children()
                                                         : std::vector{elements, Positions(applied.shape, owners)};
  applied.results = RunLambda(in, 1, body, applied.parameters, owners);
  return applied;
}

Type BindOverElements(Call& call) { return BindLambda(call, 1, {ExpectArray(call, 0).element(), TypeId::kInt}, 1); }

Type BindOverEntries(Call& call) {
  const Type map = ExpectMap(call, 0);
  return BindLambda(call, 1, {map.key(), map.value()});
}

ExprPtr BindTransform(Call& call) {
  return call.Make(Type::Array(BindOverElements(call)), [](const KernelInput& in) {
    const Applied applied = ApplyToElements(in, in.type.element());
    return applied.shape.FinishOver(in.type, applied.results);
  });
}

ExprPtr BindTransformKeys(Call& call) {
  const Type key = BindOverEntries(call);
  return MakeCheckedMap(call, Type::Map(key, call.type(0).value()), [](const KernelInput& in) {
    const Applied applied = ApplyToElements(in, in.type.key());
    return applied.shape.FinishOverFields(in.type, {applied.results, applied.parameters[1]});
  });
}

ExprPtr BindTransformValues(Call& call) {
  const Type value = BindOverEntries(call);
  return call.Make(Type::Map(call.type(0).key(), value), [](const KernelInput& in) {
    const Applied applied = ApplyToElements(in, in.type.value());
    return applied.shape.FinishOverFields(in.type, {applied.parameters[0], applied.results});
  });
}

ColumnPtr FilterElements(const KernelInput& in) {
  const Applied applied = ApplyToElements(in, TypeId::kBoolean);
  const ListBuilder kept = BuildLists(in.rows, in.args.first(1), [&](size_t row, ListBuilder& out) {
    const ListEntry entry = applied.shape.entries()[row];
    for (size_t i = entry.offset; i < entry.end(); ++i) {
      out.AddIf(IsTrue(*applied.results, i), applied.shape.chosen()[i]);
    }
  });
  return kept.Finish(in.type, in.arg(0).children()[0]);
}

template <Type (*kBindLambda)(Call&)>
ExprPtr BindFilter(Call& call) {
  kBindLambda(call);
  ExpectBody(call, 1, TypeId::kBoolean);
  return call.Make(call.type(0), FilterElements);
}

// Tests up to `count` elements of each row from position `first`, for the rows that no element has decided yet.
// An element decides its row by giving `decisive`. Returns whether there was anything to test.
bool TestElements(const KernelInput& in, uint32_t first, uint32_t count, bool decisive, Column& result) {
  const ListBuilder tested = BuildLists(in.rows, {}, [&](size_t row, ListBuilder& out) {
    const ListEntry entry = EntryAt(in.arg(0), row);
    if (first < entry.length && result.Get<bool>(row) != decisive) {
      out.AddRange({entry.offset + first, std::min(count, entry.length - first)});
    }
  });
  const Selection owners = tested.Owners();
  const ColumnPtr verdicts =
      RunLambda(in, 1, TypeId::kBoolean, {Take(in.arg(0).children()[0], tested.chosen())}, owners);
  uint8_t* unknown = result.mutable_nulls();
  auto* answers = result.mutable_values<uint8_t>();
  const vectorise::Reader<std::optional<bool>> verdict(*verdicts);
  size_t i = 0;
  for (const RowIndex row : owners) {  // In bits, as a branch on the verdicts could not be predicted.
    const std::optional<bool> value = verdict[i++];
    const unsigned decided =
        unsigned{answers[row] == unsigned{decisive}} | unsigned{value.value_or(!decisive) == decisive};
    answers[row] = decided ^ unsigned { !decisive };
    unknown[row] = (unknown[row] | unsigned{!value}) & ~decided;
  }
  return !owners.empty();
}

template <bool kDecisive>
ColumnPtr Quantify(const KernelInput& in) {
  const MutableColumnPtr result = NullPropagatingResult(in);
  std::fill_n(result->mutable_values<bool>(), in.rows, !kDecisive);
  try {
    TestElements(in, 0, UINT32_MAX, kDecisive, *result);
  } catch (const Error&) {
    // Spark stops at the element that decides, so an error counts only if going one at a time meets it too.
    for (uint32_t position = 0; TestElements(in, position, 1, kDecisive, *result);) ++position;
  }
  return result;
}

template <bool kDecisive>
ExprPtr BindQuantifier(Call& call) {
  BindLambda(call, 1, {ExpectArray(call, 0).element()});
  ExpectBody(call, 1, TypeId::kBoolean);
  return call.Make(TypeId::kBoolean, Quantify<kDecisive>);
}

ExprPtr BindZipWith(Call& call) {
  const Type body = BindLambda(call, 2, {ExpectArray(call, 0).element(), ExpectArray(call, 1).element()});
  return call.Make(Type::Array(body), [](const KernelInput& in) {
    const ZippedLists zipped = ZipLists(in.args.first(2), in.rows);
    return zipped.shape.FinishOver(in.type,
                                   RunLambda(in, 2, in.type.element(), zipped.elements, zipped.shape.Owners()));
  });
}

ColumnPtr ZipMaps(const KernelInput& in) {
  // Both maps' keys, as arrays of one type.
  std::array<ColumnPtr, 2> key_lists;
  for (size_t side = 0; side < 2; ++side) {
    key_lists[side] = WithElements(in.arg(side), Type::Array(in.type.key()), in.arg(side).child(0).children()[0]);
  }
  const PooledElements pool(key_lists);
  const std::vector<uint64_t> keys = ElementIds(pool.values());
  std::array<Selection, 2> values;
  IdSet seen;
  const ListBuilder shape = BuildLists(in.rows, key_lists, [&](size_t row, ListBuilder& out) {
    const size_t first = out.chosen().size();
    seen.Clear();
    for (size_t side = 0; side < 2; ++side) {
      const ListEntry entry = pool.entry(side, row);
      for (uint32_t i = 0; i < entry.length; ++i) {
        const auto [index, is_new] = seen.Insert(keys[entry.offset + i]);
        if (is_new) {
          out.Add(entry.offset + i);
          for (Selection& chosen : values) chosen.push_back(kNoRow);
        }
        values[side][first + index] = in.arg(side).Get<ListEntry>(row).offset + i;
      }
    }
  });
  std::vector<ColumnPtr> parameters = {Take(pool.values(), shape.chosen())};
  for (size_t side = 0; side < 2; ++side)
    parameters.push_back(TakeOrNull(in.arg(side).child(0).children()[1], values[side]));
  return shape.FinishOverFields(in.type,
                                {parameters[0], RunLambda(in, 2, in.type.value(), parameters, shape.Owners())});
}

ExprPtr BindZipMaps(Call& call) {
  const Type left = ExpectMap(call, 0);
  const Type right = ExpectMap(call, 1);
  const Type key = CommonElementType(call, left.key(), right.key());
  CastArgument(call, 0, Type::Map(key, left.value()));
  CastArgument(call, 1, Type::Map(key, right.value()));
  return call.Make(Type::Map(key, BindLambda(call, 2, {key, left.value(), right.value()})), ZipMaps);
}

// The rows that are not null, by a counting sort of their lengths.
Selection LongestFirst(const Column& arrays) {
  std::vector<uint32_t> starts;  // First a count for each length.
  for (size_t row = 0; row < arrays.size(); ++row) {
    if (arrays.IsNull(row)) continue;
    const size_t length = arrays.Get<ListEntry>(row).length;
    if (length >= starts.size()) starts.resize(length + 1);
    ++starts[length];
  }
  uint32_t total = 0;
  for (size_t length = starts.size(); length-- > 0;) total += std::exchange(starts[length], total);
  Selection rows(total);
  for (RowIndex row = 0; row < arrays.size(); ++row) {
    if (!arrays.IsNull(row)) rows[starts[arrays.Get<ListEntry>(row).length]++] = row;
  }
  return rows;
}

// Step k folds the k-th element of every array that has one. The arguments are those of `aggregate`.
ColumnPtr Fold(const KernelInput& in) {
  constexpr uint32_t kStepsBetweenCopies = 16;
  const Column& arrays = in.arg(0);
  // With the longest arrays first, the rows still going are always a prefix.
  const Selection rows = LongestFirst(arrays);
  std::vector<ColumnPtr> finished;
  ColumnPtr running = Take(in.args[1], rows);
  const Allowance::Mark start;
  for (uint32_t step = 0;; ++step) {
    Selection elements;
    for (const RowIndex row : std::span(rows).first(running->size())) {
      const auto entry = arrays.Get<ListEntry>(row);
      if (step < entry.length) elements.push_back(entry.offset + step);
    }
    const size_t going = elements.size();
    if (going < running->size()) finished.push_back(Slice(running, going, running->size() - going));
    if (going == 0) break;
    running = in.lambdas.Run(2, std::array{Slice(running, 0, going), Take(arrays.children()[0], elements)},
                             std::span(rows).first(going));
    // Each result keeps the one before alive, so the chain is cut now and then.
    if ((step + 1) % kStepsBetweenCopies != 0) continue;
    start.Refund();
    running = Detach(*running);
  }
  std::ranges::reverse(finished);
  ColumnPtr results = Concatenate(in.arg(1).type(), finished);
  if (in.args.size() == 4) results = RunLambda(in, 3, in.type, {results}, rows);
  Selection places(in.rows, kNoRow);
  for (RowIndex i = 0; i < rows.size(); ++i) places[rows[i]] = i;
  return TakeOrNull(results, places);
}

ExprPtr BindFold(Call& call) {
  const Type element = ExpectArray(call, 0).element();
  const Type state = call.type(1);
  if (const Type body = BindLambda(call, 2, {state, element}); body != state && SameShape(body, state)) {
    const std::vector<ExprPtr>& parts = call.args[2]->args;
    call.args[2] = MakeLambda({parts.begin(), parts.end() - 1}, Cast(parts.back(), state, call.session, call.location));
  }
  ExpectBody(call, 2, state);
  return call.Make(call.args.size() == 4 ? BindLambda(call, 3, {state}) : state, Fold);
}

// Two sorted runs that lie side by side, being merged.
struct RunPair {
  RowIndex owner;
  uint32_t left;
  uint32_t middle;
  uint32_t right;
  uint32_t end;

  uint32_t next_output() const { return left + right - middle; }
  bool needs_comparing() const { return left < middle && right < end; }
};

// Merges all the pairs together, with one run of the comparator for the next element of each.
Selection MergeRuns(const KernelInput& in, const Selection& order, std::vector<RunPair> pairs) {
  const ColumnPtr& elements = in.arg(0).children()[0];
  Selection merged = order;
  for (const Allowance::Mark start; !pairs.empty(); start.Refund()) {
    std::array<Selection, 3> chosen;
    auto& [rights, lefts, owners] = chosen;
    for (const RunPair& pair : pairs) {
      rights.push_back(order[pair.right]);
      lefts.push_back(order[pair.left]);
      owners.push_back(pair.owner);
    }
    const ColumnPtr signs = in.lambdas.Run(1, std::array{Take(elements, rights), Take(elements, lefts)}, owners);
    for (size_t i = 0; i < pairs.size(); ++i) {
      if (signs->IsNull(i))
        Fail("COMPARATOR_RETURNS_NULL", "a comparator gave NULL", "give a negative, zero or positive INT");
      RunPair& pair = pairs[i];
      const uint32_t output = pair.next_output();
      merged[output] = order[signs->Get<int32_t>(i) < 0 ? pair.right++ : pair.left++];
      // What is left of the right run is in place already.
      if (pair.right == pair.end)
        std::copy(order.begin() + pair.left, order.begin() + pair.middle, merged.begin() + output + 1);
    }
    std::erase_if(pairs, [](const RunPair& pair) { return !pair.needs_comparing(); });
  }
  return merged;
}

ColumnPtr SortByComparator(const KernelInput& in) {
  const ListBuilder shape = AllElements(in.arg(0));
  Selection order(shape.chosen().begin(), shape.chosen().end());
  for (uint32_t run = 1;; run *= 2) {
    std::vector<RunPair> pairs;
    for (RowIndex row = 0; row < in.rows; ++row) {
      const ListEntry entry = shape.entries()[row];
      for (uint32_t left = entry.offset; left + run < entry.end(); left += 2 * run) {
        pairs.push_back({row, left, left + run, left + run, std::min(left + 2 * run, entry.end())});
      }
    }
    if (pairs.empty()) return shape.FinishOver(in.type, Take(in.arg(0).children()[0], order));
    order = MergeRuns(in, order, std::move(pairs));
  }
}

ExprPtr BindArraySort(Call& call) {
  if (call.args.size() == 1) return MakeSort(call, {.nulls_first = false});
  const Type element = ExpectArray(call, 0).element();
  if (!BindLambda(call, 1, {element, element}).Is(TypeId::kInt)) call.Mismatch(1, "a lambda that gives INT");
  return call.Make(call.type(0), SortByComparator);
}

}  // namespace

void RegisterLambdas(FunctionRegistry& functions) {
  functions.Add({"transform(expr, func)", "An array of the results of x -> ... or (x, index) -> ... on each element."},
                BindTransform);
  functions.Add({"filter(expr, func)", "The elements for which x -> ... or (x, index) -> ... is true."},
                BindFilter<BindOverElements>);
  functions.Add({"exists(expr, pred)", "Whether the condition holds for some element."}, BindQuantifier<true>);
  functions.Add({"forall(expr, pred)", "Whether the condition holds for every element."}, BindQuantifier<false>);
  functions.Add({"aggregate|reduce(expr, start, merge[, finish])",
                 "Folds the elements into start with (acc, x) -> ..., then applies finish."},
                BindFold);
  functions.Add({"zip_with(left, right, func)", "Combines two arrays by position, padding the shorter with NULLs."},
                BindZipWith);
  functions.Add({"array_sort(expr[, func])", "The array sorted with NULLs last, or by the sign of (a, b) -> ...."},
                BindArraySort);
  functions.Add({"map_filter(expr, func)", "The entries for which (key, value) -> ... is true."},
                BindFilter<BindOverEntries>);
  functions.Add({"transform_keys(expr, func)", "The map with each key replaced by (key, value) -> ...."},
                BindTransformKeys);
  functions.Add({"transform_values(expr, func)", "The map with each value replaced by (key, value) -> ...."},
                BindTransformValues);
  functions.Add({"map_zip_with(map1, map2, function)", "Combines two maps by key with (key, value1, value2) -> ...."},
                BindZipMaps);
}

}  // namespace weir
