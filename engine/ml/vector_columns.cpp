#include "engine/ml/vector_columns.h"

#include <algorithm>
#include <cmath>

#include "engine/ml/frame.h"

namespace weir::ml {
namespace {

enum StoredField : uint8_t { kType, kSize, kIndices, kValues };
constexpr int8_t kSparseType = 0;

const Type& StoredType() {
  static const Type type = Type::Struct({{"type", TypeId::kTinyInt},
                                         {"size", TypeId::kInt},
                                         {"indices", Type::Array(TypeId::kInt)},
                                         {"values", Type::Array(TypeId::kDouble)}});
  return type;
}

// A null element is NaN.
double Element(const Column& lists, size_t index) {
  return lists.child(0).IsNull(index) ? NAN : lists.child(0).Get<double>(index);
}

// That of the rows which are not null, or 0 if there are none.
template <class WidthOf>
size_t CommonWidth(const Column& column, std::string_view name, WidthOf width_of) {
  std::optional<size_t> width;
  for (size_t row = 0; row < column.size(); ++row) {
    if (column.IsNull(row)) continue;
    if (width && *width != width_of(row)) FailWidth(name, width_of(row), *width);
    width = width_of(row);
  }
  return width.value_or(0);
}

Vectors FromArrays(const Column& lists, std::string_view name) {
  const size_t width = CommonWidth(lists, name, [&](size_t row) { return lists.Get<ListEntry>(row).length; });
  Vectors vectors = Vectors::Dense(lists.size(), width);
  for (size_t row = 0; row < lists.size(); ++row) {
    if (lists.IsNull(row)) continue;
    for (size_t i = 0; i < width; ++i) vectors.DenseRow(row)[i] = Element(lists, lists.Get<ListEntry>(row).offset + i);
  }
  return vectors;
}

void AddStoredRow(const Column& stored, size_t row, std::string_view name, Vectors& vectors) {
  const bool sparse = stored.child(kType).Get<int8_t>(row) == kSparseType;
  const auto indices = stored.child(kIndices).Get<ListEntry>(row);
  const auto values = stored.child(kValues).Get<ListEntry>(row);
  const auto refuse = [&] {
    Fail("INVALID_VECTOR", fmt::format("`{}` needs an index for each value, ascending and below its size", name));
  };
  if (sparse && indices.length != values.length) refuse();
  for (size_t i = 0, least = 0; i < values.length; ++i) {
    const size_t index = sparse ? stored.child(kIndices).child(0).Get<int32_t>(indices.offset + i) : i;
    if (index < least || index >= vectors.width) refuse();
    vectors.Add(index, Element(stored.child(kValues), values.offset + i));
    least = index + 1;
  }
}

Vectors FromStored(const Column& stored, std::string_view name) {
  Vectors vectors = Vectors::Sparse(CommonWidth(stored, name, [&](size_t row) -> uint32_t {
    const bool sparse = stored.child(kType).Get<int8_t>(row) == kSparseType;
    return sparse ? stored.child(kSize).Get<int32_t>(row) : stored.child(kValues).Get<ListEntry>(row).length;
  }));
  for (size_t row = 0; row < stored.size(); ++row) {
    if (!stored.IsNull(row)) AddStoredRow(stored, row, name, vectors);
    vectors.EndRow();
  }
  return vectors;
}

}  // namespace

bool IsVectorType(const Type& type) {
  return (type.Is(TypeId::kArray) && type.element().IsNumeric()) || type == StoredType();
}

Vectors VectorsOf(const ColumnPtr& column, std::string_view name) {
  Vectors vectors = column->type().Is(TypeId::kArray)
                        ? FromArrays(*CastColumn(column, Type::Array(TypeId::kDouble)), name)
                        : FromStored(*column, name);
  for (size_t row = 0; column->nulls() != nullptr && row < column->size(); ++row) {
    vectors.nulls.push_back(column->IsNull(row));
  }
  return vectors;
}

ColumnPtr ArraysOf(const Vectors& vectors) {
  if (!vectors.dense()) return ArraysOf(vectors.Densified());
  MutableColumnPtr elements = Column::Make(TypeId::kDouble, vectors.values.size());
  std::ranges::copy(vectors.values, elements->mutable_values<double>());
  MutableColumnPtr lists = Column::MakeList(Type::Array(TypeId::kDouble), std::move(elements), vectors.rows);
  const auto width = static_cast<uint32_t>(vectors.width);
  for (uint32_t row = 0; row < vectors.rows; ++row) {
    lists->Set(row, ListEntry{row * width, width});
    if (vectors.IsNull(row)) lists->SetNull(row);
  }
  return lists;
}

void FailWidth(std::string_view name, size_t width, size_t expected) {
  Fail("VECTOR_SIZE_MISMATCH",
       fmt::format("`{}` has {} features in a row, where {} are expected", name, width, expected));
}

}  // namespace weir::ml
