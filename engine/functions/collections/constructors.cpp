// Arrays and structs made from their parts.
#include <algorithm>

#include "engine/core/allowance.h"
#include "engine/core/row_size.h"
#include "engine/functions/collections/arguments.h"
#include "engine/functions/collections/collections.h"
#include "engine/functions/collections/lists.h"

namespace weir {
namespace {

ColumnPtr MakeArrays(const KernelInput& in) {
  const ListBuilder arrays = BuildLists(in.rows, {}, [&](size_t row, ListBuilder& out) {
    for (size_t i = 0; i < in.args.size(); ++i) out.Add(i * in.rows + row);
  });
  return arrays.Finish(in.type, Concatenate(in.type.element(), in.args));
}

ExprPtr BindArray(Call& call) { return call.Make(Type::Array(call.Unify()), MakeArrays); }

ExprPtr BindRepeat(Call& call) {
  if (!call.type(1).Is(TypeId::kInt)) call.Mismatch(1, "INT");
  call.Expect(1, TypeId::kInt);
  return call.Make(Type::Array(call.type(0)), [](const KernelInput& in) {
    const bool shares = in.arg(0).type().IsBytes() || in.arg(0).type().IsNested();
    const auto fill = [&](size_t row, ListBuilder& out) {
      const size_t copies = std::max(in.arg(1).Get<int32_t>(row), 0);
      // The copies are free, but whatever reads them pays for each.
      if (shares && copies > 1) Allowance::Charge(copies * UnsharedBytes(in.arg(0), row, 1, kMaxRowBytes));
      out.AddCopies(row, copies);
    };
    return BuildLists(in.rows, in.args.last(1), fill).Finish(in.type, in.args[0]);
  });
}

std::string NameOfArgument(const Call& call, size_t index, const std::string& fallback) {
  return index < call.arg_names.size() && !call.arg_names[index].empty() ? call.arg_names[index] : fallback;
}

ExprPtr BindStruct(Call& call) {
  std::vector<std::string> names;
  for (size_t i = 0; i < call.args.size(); ++i) {
    call.type(i);  // Refuses a lambda.
    names.push_back(NameOfArgument(call, i, fmt::format("col{}", i + 1)));
  }
  return MakeStruct(std::move(names), call.args);
}

ExprPtr BindNamedStruct(Call& call) {
  if (call.args.size() % 2 != 0) FailAt(call.location, "WRONG_NUM_ARGS", "`named_struct` needs a value for each name");
  std::vector<std::string> names;
  std::vector<ExprPtr> values;
  for (size_t i = 0; i < call.args.size(); i += 2) {
    if (!call.type(i).Is(TypeId::kString)) call.Mismatch(i, "a constant STRING");
    call.type(i + 1);  // Refuses a lambda.
    names.emplace_back(call.RequireConstant(i, TypeId::kString)->Get<std::string_view>(0));
    values.push_back(call.args[i + 1]);
  }
  return MakeStruct(std::move(names), std::move(values));
}

ExprPtr BindZip(Call& call) {
  std::vector<Field> fields;
  for (size_t i = 0; i < call.args.size(); ++i) {
    fields.push_back({NameOfArgument(call, i, std::to_string(i)), ExpectArray(call, i).element()});
  }
  return call.Make(Type::Array(Type::Struct(std::move(fields))), [](const KernelInput& in) {
    const ZippedLists zipped = ZipLists(in.args, in.rows);
    return zipped.shape.FinishOverFields(in.type, zipped.elements);
  });
}

}  // namespace

void RegisterConstructors(FunctionRegistry& functions) {
  functions.Add({"array([expr, ...])", "An array of the arguments, in their common type."}, BindArray);
  functions.Add({"array_repeat(element, count)", "An array that holds the element count times."}, BindRepeat);
  functions.Add({"arrays_zip([array, ...])", "An array of structs of the arrays' elements, padded with NULLs."},
                BindZip);
  functions.Add({"struct([expr, ...])", "A struct whose fields are named after the arguments."}, BindStruct);
  functions.Add({"named_struct([name, value, ...])", "A struct with the given names and values."}, BindNamedStruct);
}

}  // namespace weir
