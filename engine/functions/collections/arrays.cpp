// Arrays made by editing, cutting, joining and reordering others.
#include <algorithm>
#include <random>

#include "engine/core/compare.h"
#include "engine/core/row_codec.h"
#include "engine/functions/collections/arguments.h"
#include "engine/functions/collections/collections.h"
#include "engine/functions/collections/lists.h"
#include "engine/functions/vectorise.h"

namespace weir {
namespace {

// For kernels whose result takes its elements from argument 0, and is null where any argument is.
template <class Choose>
ColumnPtr ChooseElements(const KernelInput& in, Choose choose) {
  const auto fill = [&](size_t row, ListBuilder& out) { choose(row, in.arg(0).Get<ListEntry>(row), out); };
  return BuildLists(in.rows, in.args, fill).Finish(in.type, in.arg(0).children()[0]);
}

ColumnPtr SliceArrays(const KernelInput& in) {
  const MutableColumnPtr result = Column::MakeList(in.type, in.arg(0).children()[0], in.rows);
  for (const ColumnPtr& arg : in.args) result->AddNullsOf(*arg);
  for (size_t row = 0; row < in.rows; ++row) {
    if (result->IsNull(row)) continue;
    const auto entry = in.arg(0).Get<ListEntry>(row);
    const auto start = in.arg(1).Get<int32_t>(row);
    const auto length = in.arg(2).Get<int32_t>(row);
    if (start == 0) Fail("INVALID_PARAMETER_VALUE.START", "a slice starts at 0", "count from 1, or back from -1");
    if (length < 0) Fail("INVALID_PARAMETER_VALUE.LENGTH", fmt::format("the length of a slice is {}", length));
    const int64_t first = PositionFromOne(start, entry.length);
    if (first < 0 || first >= entry.length) continue;
    const auto skipped = static_cast<uint32_t>(first);
    result->Set(row, ListEntry{entry.offset + skipped, std::min<uint32_t>(length, entry.length - skipped)});
  }
  return result;
}

ExprPtr BindSlice(Call& call) {
  const Type type = ExpectArray(call, 0);
  call.Expect({type, TypeId::kInt});
  return call.Make(type, SliceArrays);
}

// For scalars, none of which is null. nullptr if a position is outside its array.
template <class T>
ColumnPtr InsertScalars(const KernelInput& in) {
  const MutableColumnPtr result = NullPropagatingResult(in);
  size_t total = 0;
  for (size_t row = 0; row < in.rows; ++row)
    total += result->IsNull(row) ? 0 : in.arg(0).Get<ListEntry>(row).length + 1;
  Column& elements = result->mutable_child(0);
  elements.Resize(total);
  for (const ColumnPtr& arg : in.args) elements.Retain(arg);
  const vectorise::Reader<T> from(in.arg(0).child(0));
  uint32_t written = 0;
  for (size_t row = 0; row < in.rows; ++row) {
    if (result->IsNull(row)) continue;
    const auto entry = in.arg(0).Get<ListEntry>(row);
    const int64_t position = PositionFromOne(in.arg(1).Get<int32_t>(row), entry.length + 1);
    if (position < 0 || position > entry.length) return nullptr;
    T* to = elements.mutable_values<T>() + written;
    ForEachInBlocks(entry,
                    [&](RowIndex i) { to[i - entry.offset + (i - entry.offset >= position ? 1 : 0)] = from[i]; });
    to[position] = in.arg(2).Get<T>(row);
    result->Set(row, ListEntry{written, entry.length + 1});
    written += entry.length + 1;
  }
  return result;
}

// A position outside the array pads it with nulls.
ColumnPtr InsertElements(const KernelInput& in) {
  if (!in.type.element().IsNested() && in.arg(0).child(0).nulls() == nullptr && in.arg(2).nulls() == nullptr) {
    const auto insert = [&]<class T>(std::type_identity<T>) { return InsertScalars<T>(in); };
    if (ColumnPtr result = VisitStorage(in.type.element(), insert)) return result;
  }
  const PooledElements pool(in.args.first(1));
  const size_t first_item = pool.values()->size();
  const ListBuilder arrays = BuildLists(in.rows, in.args.first(2), [&](size_t row, ListBuilder& out) {
    const ListEntry entry = pool.entry(0, row);
    const int64_t length = entry.length;
    const int64_t position = PositionFromOne(in.arg(1).Get<int32_t>(row), length + 1);
    const auto before = static_cast<uint32_t>(std::clamp<int64_t>(position, 0, length));
    out.AddRange({entry.offset, before});
    if (position > length) out.AddCopies(kNoRow, position - length);
    out.Add(first_item + row);
    if (position < 0) out.AddCopies(kNoRow, -position);
    out.AddRange({entry.offset + before, entry.length - before});
  });
  return arrays.Finish(in.type, Concatenate(in.type.element(), std::array{pool.values(), in.args[2]}));
}

ExprPtr BindInsert(Call& call) {
  ExpectArray(call, 0);
  if (call.type(1).Is(TypeId::kBigInt)) call.Mismatch(1, "INT");
  call.Expect(1, TypeId::kInt);
  UnifyWithElements(call, 2);
  return call.Make(call.type(0), InsertElements);
}

template <int32_t kPosition>
ExprPtr BindInsertAt(Call& call) {
  ExpectArray(call, 0);
  UnifyWithElements(call, 1);
  call.args.insert(call.args.begin() + 1, IntLiteral(kPosition));
  return BindInsert(call);
}

ExprPtr BindRemove(Call& call) {
  ExpectArray(call, 0);
  UnifyWithElements(call, 1);
  RequireOrderable(call, call.type(1));
  return call.Make(call.type(0), [compare = ComparatorFor(call.type(1))](const KernelInput& in) {
    return ChooseElements(in, [&](size_t row, ListEntry entry, ListBuilder& out) {
      for (RowIndex i = entry.offset; i < entry.end(); ++i) {
        if (compare(in.arg(0).child(0), i, in.arg(1), row) != 0) out.Add(i);
      }
    });
  });
}

ColumnPtr DropNulls(const KernelInput& in) {
  const Column& elements = in.arg(0).child(0);
  if (elements.nulls() == nullptr) return in.args[0];
  return ChooseElements(in, [&](size_t /*row*/, ListEntry entry, ListBuilder& out) {
    for (RowIndex i = entry.offset; i < entry.end(); ++i) {
      if (!elements.IsNull(i)) out.Add(i);
    }
  });
}

ColumnPtr ReverseArrays(const KernelInput& in) {
  return ChooseElements(in, [](size_t /*row*/, ListEntry entry, ListBuilder& out) {
    out.AddRange(entry);
    std::ranges::reverse(out.open_row());
  });
}

template <ColumnPtr (*kKernel)(const KernelInput&)>
ExprPtr BindKeepingType(Call& call) {
  return call.Make(ExpectArray(call, 0), kKernel);
}

ExprPtr BindConcat(Call& call) {
  for (size_t i = 0; i < call.args.size(); ++i) ExpectArray(call, i);
  return call.Make(call.Unify(), [](const KernelInput& in) { return ConcatenateRows(in.type, in.args); });
}

ColumnPtr FlattenArrays(const KernelInput& in) {
  const ColumnPtr outer = WithoutListsHoldingNull(in.args[0]);
  const Column& inner = outer->child(0);
  const ListBuilder flat = BuildLists(in.rows, {&outer, 1}, [&](size_t row, ListBuilder& out) {
    const auto entry = outer->Get<ListEntry>(row);
    for (size_t i = entry.offset; i < entry.end(); ++i) out.AddRange(inner.Get<ListEntry>(i));
  });
  return flat.Finish(in.type, inner.children()[0]);
}

ExprPtr BindFlatten(Call& call) {
  const Type inner = ExpectArray(call, 0).element();
  if (!inner.Is(TypeId::kArray)) call.Mismatch(0, "an ARRAY of ARRAY");
  return call.Make(inner, FlattenArrays);
}

ExprPtr BindSort(Call& call) {
  call.Default(1, BooleanLiteral(true));
  if (call.type(1).Is(TypeId::kNull)) return NullLiteral(ExpectArray(call, 0));
  const bool ascending = call.RequireConstant(1, TypeId::kBoolean)->Get<bool>(0);
  return MakeSort(call, {.descending = !ascending, .nulls_first = ascending});
}

ExprPtr BindShuffle(Call& call) {
  const Type type = ExpectArray(call, 0);
  std::optional<uint64_t> seed;
  if (call.args.size() == 2) seed = call.RequireConstant(1, TypeId::kBigInt)->Get<uint64_t>(0);
  const auto kernel = [seed](const KernelInput& in) {
    const Lane& lane = in.context.lane;
    const std::array<uint64_t, 3> place = {seed.value_or(in.context.seed), lane.task, lane.rows_before};
    std::mt19937_64 random(HashBytes({reinterpret_cast<const char*>(place.data()), sizeof(place)}));
    return ChooseElements(in, [&](size_t /*row*/, ListEntry entry, ListBuilder& out) {
      out.AddRange(entry);
      std::ranges::shuffle(out.open_row(), random);
    });
  };
  return call.Make(type, kernel, Volatility::kPerRow);
}

ColumnPtr JoinElements(const KernelInput& in) {
  const MutableColumnPtr result = NullPropagatingResult(in);
  const Column& elements = in.arg(0).child(0);
  std::vector<std::string_view> parts;
  for (size_t row = 0; row < in.rows; ++row) {
    if (result->IsNull(row)) continue;
    const auto entry = in.arg(0).Get<ListEntry>(row);
    const auto delimiter = in.arg(1).Get<std::string_view>(row);
    parts.clear();
    for (size_t i = entry.offset; i < entry.end(); ++i) {
      if (!elements.IsNull(i)) {
        parts.push_back(elements.Get<std::string_view>(i));
      } else if (in.args.size() == 3) {
        parts.push_back(in.arg(2).Get<std::string_view>(row));
      }
    }
    result->Set(row, JoinInArena(parts, delimiter, result->arena()));
  }
  return result;
}

ExprPtr BindJoin(Call& call) {
  call.Expect({Type::Array(TypeId::kString), TypeId::kString});
  return call.Make(TypeId::kString, JoinElements);
}

}  // namespace

ExprPtr MakeSort(Call& call, const SortKey& order) {
  const Type type = ExpectArray(call, 0);
  RequireOrderable(call, type);
  return call.Make(type, [order, compare = ComparatorFor(type.element())](const KernelInput& in) {
    const Column& elements = in.arg(0).child(0);
    const auto before = [&](RowIndex a, RowIndex b) {
      if (elements.IsNull(a) != elements.IsNull(b)) return elements.IsNull(a) == order.nulls_first;
      const int sign = compare(elements, a, elements, b);
      return sign == 0 ? a < b : (sign > 0) == order.descending;
    };
    return ChooseElements(in, [&](size_t /*row*/, ListEntry entry, ListBuilder& out) {
      out.AddRange(entry);
      std::ranges::sort(out.open_row(), before);
    });
  });
}

void RegisterArrays(FunctionRegistry& functions) {
  functions.Add({"array_concat(array, ...)", ""}, BindConcat);
  functions.Add({"array_reverse(array)", ""}, BindKeepingType<ReverseArrays>);
  functions.Add(
      {"slice(x, start, length)", "Up to length elements from a position from 1, or from the end if negative."},
      BindSlice);
  functions.Add({"array_insert(x, pos, val)", "The array with a value put at a position from 1, padded with NULLs."},
                BindInsert);
  functions.Add({"array_append(array, element)", "The array with one more element at its end."}, BindInsertAt<-1>);
  functions.Add({"array_prepend(array, element)", "The array with one more element at its start."}, BindInsertAt<1>);
  functions.Add({"array_remove(array, element)", "The array without the elements that equal a value."}, BindRemove);
  functions.Add({"array_compact(array)", "The array without its NULLs."}, BindKeepingType<DropNulls>);
  functions.Add({"flatten(arrayOfArrays)", "The inner arrays joined into one; NULL if any is."}, BindFlatten);
  functions.Add({"sort_array(array[, ascendingOrder])", "The array sorted, with NULL as the least value."}, BindSort);
  functions.Add({"shuffle(array[, seed])", "The elements in a random order."}, BindShuffle);
  functions.Add({"array_join(array, delimiter[, nullReplacement])",
                 "The elements as one string, leaving out or replacing NULLs."},
                BindJoin);
}

}  // namespace weir
