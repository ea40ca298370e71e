#include "engine/core/text.h"
#include "engine/functions/collections/arguments.h"
#include "engine/functions/collections/collections.h"
#include "engine/functions/collections/id_set.h"
#include "engine/functions/collections/lists.h"
#include "engine/values/session_keys.h"
#include "engine/values/value_text.h"

namespace weir {
namespace {

[[noreturn]] void FailDuplicateKey(const Column& keys, size_t row) {
  Buffer text;
  WriteValueText(keys, row, TimeZone(), TextStyle::kDisplay, text);
  Fail("DUPLICATED_MAP_KEY", fmt::format("the key {} is in a map twice", Quoted(text.view())),
       fmt::format("remove the repeat, or set {} to LAST_WIN", session_key::kMapKeyDedupPolicy.name));
}

// Refuses null keys. A repeated key is refused too, or else keeps its first place and takes its last value.
ColumnPtr CheckKeys(const ColumnPtr& maps, bool last_wins) {
  const std::vector<ColumnPtr>& parts = maps->child(0).children();
  const std::vector<uint64_t> keys = KeyIds(parts[0]);
  IdSet seen;
  bool repeats = false;
  const ListBuilder kept = BuildLists(maps->size(), {&maps, 1}, [&](size_t row, ListBuilder& out) {
    const auto entry = maps->Get<ListEntry>(row);
    seen.Clear();
    for (RowIndex i = entry.offset; i < entry.end(); ++i) {
      if (parts[0]->IsNull(i)) Fail("NULL_MAP_KEY", "a key of a map is NULL");
      const auto [index, is_new] = seen.Insert(keys[i]);
      if (is_new) {
        out.Add(i);
        continue;
      }
      if (!last_wins) FailDuplicateKey(*parts[0], i);
      out.open_row()[index] = i;
      repeats = true;
    }
  });
  return repeats ? kept.Finish(maps->type(), maps->children()[0]) : maps;
}

ExprPtr BindMap(Call& call) {
  if (call.args.size() % 2 != 0) FailAt(call.location, "WRONG_NUM_ARGS", "`map` needs a value for each key");
  std::array<std::vector<ExprPtr>, 2> sides;
  for (size_t i = 0; i < call.args.size(); ++i) sides[i % 2].push_back(call.args[i]);
  return call.Invoke("map_from_arrays", {call.Invoke("array", sides[0]), call.Invoke("array", sides[1])});
}

ExprPtr BindFromArrays(Call& call) {
  const Type key = ExpectArray(call, 0).element();
  return MakeCheckedMap(call, Type::Map(key, ExpectArray(call, 1).element()), [](const KernelInput& in) {
    for (size_t row = 0; row < in.rows; ++row) {
      const uint32_t keys = in.arg(0).Get<ListEntry>(row).length;
      const uint32_t values = in.arg(1).Get<ListEntry>(row).length;
      if (keys != values && !AnyNull(in.args, row)) {
        Fail("MAP_KEY_VALUE_DIFF_SIZES", fmt::format("a map was given {} keys and {} values", keys, values));
      }
    }
    const ZippedLists zipped = ZipLists(in.args, in.rows);
    return zipped.shape.FinishOverFields(in.type, zipped.elements);
  });
}

ExprPtr BindFromEntries(Call& call) {
  const Type entry = ExpectArray(call, 0).element();
  if (!entry.Is(TypeId::kStruct) || entry.fields().size() != 2) call.Mismatch(0, "an ARRAY of STRUCT with two fields");
  return MakeCheckedMap(call, Type::Map(entry.fields()[0].type, entry.fields()[1].type), [](const KernelInput& in) {
    const ColumnPtr complete = WithoutListsHoldingNull(in.args[0]);
    const ListBuilder shape = AllElements(*complete);
    return shape.FinishOverFields(in.type, Take(complete->children()[0], shape.chosen())->children());
  });
}

ExprPtr BindConcat(Call& call) {
  if (call.args.empty()) return Literal(Column::Make(Type::Map(TypeId::kString, TypeId::kString), 1));
  for (size_t i = 0; i < call.args.size(); ++i) ExpectMap(call, i);
  return MakeCheckedMap(call, call.Unify(), [](const KernelInput& in) { return ConcatenateRows(in.type, in.args); });
}

// The arguments are the pairs, the delimiter within a pair, and a lambda that splits a pair there.
ColumnPtr MapsFromPairs(const KernelInput& in) {
  const ListBuilder shape = BuildLists(
      in.rows, in.args.first(2), [&](size_t row, ListBuilder& out) { out.AddRange(in.arg(0).Get<ListEntry>(row)); });
  if (shape.chosen().empty()) return shape.FinishOver(in.type, Column::Make(in.type.element()));
  const ColumnPtr halves = in.lambdas.Run(2, std::array{Take(in.arg(0).children()[0], shape.chosen())}, shape.Owners());
  Selection keys;
  Selection values;
  for (size_t pair = 0; pair < halves->size(); ++pair) {
    const auto entry = halves->Get<ListEntry>(pair);
    keys.push_back(entry.length > 0 ? entry.offset : kNoRow);
    values.push_back(entry.length > 1 ? entry.offset + 1 : kNoRow);
  }
  const ColumnPtr& texts = halves->children()[0];
  return shape.FinishOverFields(in.type, {TakeOrNull(texts, keys), TakeOrNull(texts, values)});
}

ExprPtr BindFromString(Call& call) {
  call.Default(1, StringLiteral(","));
  call.Default(2, StringLiteral(":"));
  call.Expect({TypeId::kString});
  const ExprPtr pair = ColumnRef(NewColumnId(), TypeId::kString, "pair");
  call.args = {call.Invoke("split", {call.args[0], call.args[1]}), call.args[2],
               MakeLambda({pair}, call.Invoke("split", {pair, call.args[2], IntLiteral(2)}))};
  return MakeCheckedMap(call, Type::Map(TypeId::kString, TypeId::kString), MapsFromPairs);
}

template <size_t kPart>
ExprPtr BindPart(Call& call) {
  return call.Make(Type::Array(ExpectMap(call, 0).element().fields()[kPart].type), [](const KernelInput& in) {
    return WithElements(in.arg(0), in.type, in.arg(0).child(0).children()[kPart]);
  });
}

ExprPtr BindEntries(Call& call) {
  return call.Make(Type::Array(ExpectMap(call, 0).element()),
                   [](const KernelInput& in) { return WithElements(in.arg(0), in.type, in.arg(0).children()[0]); });
}

}  // namespace

ExprPtr MakeCheckedMap(const Call& call, const Type& type, Kernel unchecked) {
  RequireMapKey(call, type.key());
  const bool last_wins = call.session.config.Choice(session_key::kMapKeyDedupPolicy, {"EXCEPTION", "LAST_WIN"}) == 1;
  return call.Make(type, [unchecked = std::move(unchecked), last_wins](const KernelInput& in) {
    return CheckKeys(unchecked(in), last_wins);
  });
}

void RegisterMaps(FunctionRegistry& functions) {
  functions.Add({"map([key, value, ...])", "A map of the given keys and values."}, BindMap);
  functions.Add({"map_from_arrays(keys, values)", "A map from two arrays of one length."}, BindFromArrays);
  functions.Add({"map_from_entries(arrayOfEntries)", "A map from an array of structs of a key and a value."},
                BindFromEntries);
  functions.Add({"map_concat([map, ...])", "A map with the entries of all the maps."}, BindConcat);
  functions.Add({"str_to_map(text[, pairDelim[, keyValueDelim]])",
                 "A map from text split at two regular expressions, by default a comma and a colon."},
                BindFromString);
  functions.Add({"map_keys(map)", "An array of the keys."}, BindPart<0>);
  functions.Add({"map_values(map)", "An array of the values."}, BindPart<1>);
  functions.Add({"map_entries(map)", "An array of structs of a key and its value."}, BindEntries);
}

}  // namespace weir
