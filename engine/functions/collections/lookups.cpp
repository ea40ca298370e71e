// Functions that read one thing from an array or a map.
#include "engine/core/compare.h"
#include "engine/functions/cast.h"
#include "engine/functions/collections/arguments.h"
#include "engine/functions/collections/collections.h"
#include "engine/functions/collections/lists.h"
#include "engine/functions/vectorise.h"

namespace weir {
namespace {

ExprPtr BindSize(Call& call) {
  if (call.type(0).Is(TypeId::kNull)) return NullLiteral(TypeId::kInt);
  if (!call.type(0).IsList()) call.Mismatch(0, "an ARRAY or a MAP");
  return call.Make(TypeId::kInt, MapRows([](ListEntry list) { return static_cast<int32_t>(list.length); }));
}

ExprPtr BindArraySize(Call& call) {
  ExpectArray(call, 0);
  return BindSize(call);
}

// How an index is read: from 0, or from 1 with negative ones counting from the end.
enum class Base : uint8_t { kZero, kOne };

[[noreturn]] void FailIndex(Base base, int64_t index, uint32_t length) {
  Fail(base == Base::kZero ? "INVALID_ARRAY_INDEX" : "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
       fmt::format("index {} is outside an array of {} elements", index, length),
       fmt::format("use {} to get NULL instead", base == Base::kZero ? "get(array, index)" : "try_element_at"));
}

template <Base kBase, OnError kOutside>
ColumnPtr ElementAt(const KernelInput& in) {
  Selection chosen(in.rows, kNoRow);
  const vectorise::Reader<std::optional<ListEntry>> lists(in.arg(0));
  const vectorise::Reader<std::optional<int32_t>> indexes(in.arg(1));
  for (size_t row = 0; row < chosen.size(); ++row) {
    if (!lists[row] || !indexes[row]) continue;
    const ListEntry entry = *lists[row];
    const int64_t index = *indexes[row];
    const int64_t position = kBase == Base::kZero ? index : PositionFromOne(index, entry.length);
    const bool inside = static_cast<uint64_t>(position) < entry.length;
    if (kOutside == OnError::kFail && !inside) FailIndex(kBase, index, entry.length);
    chosen[row] = (entry.offset + position) | (RowIndex{inside} - 1);  // kNoRow if outside, with no branch.
  }
  return TakeOrNull(in.arg(0).children()[0], chosen);
}

Selection FindKeys(const KernelInput& in) { return FindInLists(in.arg(0), in.arg(0).child(0).child(0), in.arg(1)); }

ExprPtr MakeMapLookup(const Call& call) {
  return call.Make(call.type(0).value(),
                   [](const KernelInput& in) { return TakeOrNull(in.arg(0).child(0).children()[1], FindKeys(in)); });
}

ExprPtr BindSubscript(Call& call) {
  const Type list = call.type(0);
  if (list.Is(TypeId::kMap)) {
    if (list.key().Is(TypeId::kNull)) return NullLiteral(list.value());
    call.Expect(1, list.key());
    return MakeMapLookup(call);
  }
  if (!list.Is(TypeId::kArray)) {
    FailAt(call.location, "INVALID_EXTRACT_BASE_FIELD_TYPE",
           fmt::format("only an ARRAY, a MAP or a STRUCT has parts, and this is {}", list.ToSql()));
  }
  if (!call.type(1).IsIntegral() && !call.type(1).Is(TypeId::kNull)) call.Mismatch(1, "an integer");
  CastArgument(call, 1, TypeId::kInt);
  return call.Make(list.element(), ElementAt<Base::kZero, OnError::kFail>);
}

ExprPtr BindGet(Call& call) {
  const Type array = ExpectArray(call, 0);
  call.Expect(1, TypeId::kInt);
  return call.Make(array.element(), ElementAt<Base::kZero, OnError::kNull>);
}

template <OnError kOutside>
ExprPtr BindElementAt(Call& call) {
  if (!call.type(0).IsList()) call.Mismatch(0, "an ARRAY or a MAP");
  if (call.type(0).Is(TypeId::kMap)) {
    UnifyWithElements(call, 1);
    return MakeMapLookup(call);
  }
  if (!call.type(1).IsIntegral() || call.type(1).Is(TypeId::kBigInt)) call.Mismatch(1, "INT");
  call.Expect(1, TypeId::kInt);
  return call.Make(call.type(0).element(), ElementAt<Base::kOne, kOutside>);
}

ExprPtr BindArrayField(Call& call) {
  const Type element = ExpectArray(call, 0).element();
  if (!element.Is(TypeId::kStruct)) call.Mismatch(0, "an ARRAY of STRUCT");
  const std::string name(call.RequireConstant(1, TypeId::kString)->Get<std::string_view>(0));
  const std::optional<size_t> field = element.FindField(name);
  if (!field || (call.session.case_sensitive && element.fields()[*field].name != name)) {
    std::vector<std::string> known;
    for (const Field& other : element.fields()) known.push_back(other.name);
    FailAt(call.location, "FIELD_NOT_FOUND", fmt::format("the elements have no field `{}`", name),
           SuggestName(name, known));
  }
  return call.Make(Type::Array(element.fields()[*field].type), [index = *field](const KernelInput& in) {
    return WithElements(in.arg(0), in.type, StructField(in.arg(0).children()[0], index));
  });
}

// Checks a call that looks for its second argument in its first.
void ExpectSearch(Call& call) {
  UnifyWithElements(call, 1);
  RequireOrderable(call, call.type(1));
}

void RefuseUntypedNulls(const Call& call) {
  for (size_t i = 0; i < call.args.size(); ++i) {
    if (call.type(i).Is(TypeId::kNull)) call.Mismatch(i, "a value with a type");
  }
}

ColumnPtr ArrayContains(const KernelInput& in) {
  const Selection found = FindInLists(in.arg(0), in.arg(0).child(0), in.arg(1));
  const MutableColumnPtr result = NullPropagatingResult(in);
  for (size_t row = 0; row < in.rows; ++row) result->Set(row, found[row] != kNoRow);
  for (size_t row = 0; in.arg(0).child(0).nulls() != nullptr && row < in.rows; ++row) {
    if (found[row] == kNoRow && HasNullElement(in.arg(0), row)) result->SetNull(row);
  }
  return result;
}

ExprPtr BindContains(Call& call) {
  RefuseUntypedNulls(call);
  ExpectArray(call, 0);
  ExpectSearch(call);
  return call.Make(TypeId::kBoolean, ArrayContains);
}

ExprPtr BindContainsKey(Call& call) {
  RefuseUntypedNulls(call);
  ExpectMap(call, 0);
  ExpectSearch(call);
  return call.Make(TypeId::kBoolean, [](const KernelInput& in) {
    const Selection found = FindKeys(in);
    const MutableColumnPtr result = NullPropagatingResult(in);
    for (size_t row = 0; row < in.rows; ++row) result->Set(row, found[row] != kNoRow);
    return result;
  });
}

ExprPtr BindPosition(Call& call) {
  ExpectArray(call, 0);
  ExpectSearch(call);
  return call.Make(TypeId::kBigInt, [](const KernelInput& in) {
    const Selection found = FindInLists(in.arg(0), in.arg(0).child(0), in.arg(1));
    const MutableColumnPtr result = NullPropagatingResult(in);
    for (size_t row = 0; row < in.rows; ++row) {
      const int64_t position = found[row] - in.arg(0).Get<ListEntry>(row).offset + 1;
      result->Set(row, position & -int64_t{found[row] != kNoRow});
    }
    return result;
  });
}

// For elements none of which is null.
template <class T, bool kGreatest>
ColumnPtr ExtremeNumber(const KernelInput& in) {
  const MutableColumnPtr result = Column::Make(in.type, in.rows);
  const vectorise::Reader<T> elements(in.arg(0).child(0));
  for (size_t row = 0; row < in.rows; ++row) {
    const ListEntry entry = EntryAt(in.arg(0), row);
    if (entry.length == 0) {
      result->SetNull(row);
      continue;
    }
    T best = elements[entry.offset];
    ForEachInBlocks(entry, [&](RowIndex i) {
      const T value = elements[i];
      best = (kGreatest ? SqlLess(best, value) : SqlLess(value, best)) ? value : best;
    });
    result->Set(row, best);
  }
  return result;
}

template <bool kGreatest>
ColumnPtr ExtremeElement(const KernelInput& in) {
  const Column& elements = in.arg(0).child(0);
  if (elements.nulls() == nullptr) {
    if (in.type.Is(TypeId::kInt) || in.type.Is(TypeId::kDate)) return ExtremeNumber<int32_t, kGreatest>(in);
    if (in.type.Is(TypeId::kBigInt) || in.type.IsTimestamp()) return ExtremeNumber<int64_t, kGreatest>(in);
    if (in.type.Is(TypeId::kDouble)) return ExtremeNumber<double, kGreatest>(in);
  }
  const Comparator compare = ComparatorFor(in.type);
  Selection chosen(in.rows, kNoRow);
  for (size_t row = 0; row < in.rows; ++row) {
    const ListEntry entry = EntryAt(in.arg(0), row);
    RowIndex& best = chosen[row];
    for (RowIndex i = entry.offset; i < entry.end(); ++i) {
      if (elements.IsNull(i)) continue;
      if (best == kNoRow || compare(elements, kGreatest ? best : i, elements, kGreatest ? i : best) < 0) best = i;
    }
  }
  return TakeOrNull(in.arg(0).children()[0], chosen);
}

template <bool kGreatest>
ExprPtr BindExtremeElement(Call& call) {
  const Type element = ExpectArray(call, 0).element();
  RequireOrderable(call, element);
  return call.Make(element, ExtremeElement<kGreatest>);
}

}  // namespace

void RegisterLookups(FunctionRegistry& functions) {
  functions.Add({"subscript(list, index)", ""}, BindSubscript);
  functions.Add({"array_field(array, name)", ""}, BindArrayField);
  functions.Add({"size|cardinality(expr)", "The number of elements of an array or entries of a map."}, BindSize);
  functions.Add({"array_size(array)", "The number of elements."}, BindArraySize);
  functions.Add({"get(array, index)", "The element at an index from 0, or NULL if there is none."}, BindGet);
  functions.Add({"element_at(collection, index)",
                 "An array's element at an index from 1 (from the end if negative), or a map's value for a key."},
                BindElementAt<OnError::kFail>);
  functions.Add({"try_element_at(collection, index)", "As element_at, but NULL for an index outside the array."},
                BindElementAt<OnError::kNull>);
  functions.Add({"array_contains(array, value)", "Whether an element equals the value; NULL if only a NULL might."},
                BindContains);
  functions.Add({"array_position(array, element)", "The position from 1 of the first equal element, or 0."},
                BindPosition);
  functions.Add({"array_min(array)", "The least element that is not NULL."}, BindExtremeElement<false>);
  functions.Add({"array_max(array)", "The greatest element that is not NULL."}, BindExtremeElement<true>);
  functions.Add({"map_contains_key(map, key)", "Whether the map has the key."}, BindContainsKey);
}

}  // namespace weir
