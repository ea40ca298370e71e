#include "engine/ml/frame.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/functions/cast.h"
#include "engine/functions/evaluator.h"
#include "engine/ml/vector_columns.h"

namespace weir::ml {
namespace {

[[noreturn]] void FailNull(std::string_view name) {
  Fail("NULL_IN_MODEL_INPUT", fmt::format("`{}` is null in a row, and the stage that reads it takes no null", name),
       "give it a value with coalesce(), or leave such rows out with WHERE");
}

}  // namespace

ColumnPtr CastColumn(const ColumnPtr& column, const Type& type) {
  if (column->type() == type) return Flatten(column);
  static const Session session;
  const ColumnId id = NewColumnId();
  const ExprPtr cast = Cast(ColumnRef(id, column->type(), "value"), type, session);
  if (column->size() == 0) return Column::Make(type);
  return Flatten(Evaluator({&cast, 1}, {&id, 1}).Evaluate({{column}, column->size()}, {}).columns[0]);
}

void RefuseNulls(const Column& column, std::string_view name) {
  for (size_t row = 0; column.nulls() != nullptr && row < column.size(); ++row) {
    if (column.IsNull(row)) FailNull(name);
  }
}

Frame::Frame(const Type& row_type, std::span<const ColumnPtr> columns, size_t rows) : rows_(rows) {
  for (size_t i = 0; i < columns.size(); ++i) entries_.push_back({row_type.fields()[i].name, columns[i]});
}

Frame Frame::Empty(const Type& row_type) { return {row_type, Column::Make(row_type)->children(), 0}; }

const Frame::Entry& Frame::Find(std::string_view name) const {
  for (const bool exactly : {true, false}) {
    const auto matches = [&](const Entry& entry) {
      return exactly ? entry.name == name : EqualsIgnoringCase(entry.name, name);
    };
    if (std::ranges::count_if(entries_, matches) > 1) {
      Fail("AMBIGUOUS_REFERENCE", fmt::format("the pipeline reads `{}`, and several columns have that name", name));
    }
    if (const auto found = std::ranges::find_if(entries_, matches); found != entries_.end()) return *found;
  }
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const Entry& entry : entries_) names.push_back(entry.name);
  Fail("UNRESOLVED_COLUMN", fmt::format("the pipeline reads the column `{}`, which the rows lack", name),
       SuggestName(name, names));
}

void Frame::Mismatch(const Entry& entry, std::string_view wanted) {
  Fail("DATATYPE_MISMATCH", fmt::format("the pipeline needs {} in `{}`, which is {}", wanted, entry.name,
                                        entry.column ? entry.column->type().ToSql() : "a vector"));
}

bool Frame::HoldsVectors(std::string_view name) const {
  const Entry& entry = Find(name);
  return entry.vectors || IsVectorType(entry.column->type());
}

ColumnPtr Frame::Values(std::string_view name) const {
  const Entry& entry = Find(name);
  return entry.column ? Flatten(entry.column) : ArraysOf(*entry.vectors);
}

ColumnPtr Frame::Numbers(std::string_view name) const {
  const Entry& entry = Find(name);
  if (!entry.column || entry.column->type().id() > TypeId::kDecimal) Mismatch(entry, "a number");
  return CastColumn(entry.column, TypeId::kDouble);
}

ColumnPtr Frame::Texts(std::string_view name) const {
  const Entry& entry = Find(name);
  if (!entry.column || entry.column->type().IsNested()) Mismatch(entry, "a string");
  return CastColumn(entry.column, TypeId::kString);
}

ColumnPtr Frame::Words(std::string_view name) const {
  const Entry& entry = Find(name);
  if (!entry.column || entry.column->type() != Type::Array(TypeId::kString)) Mismatch(entry, "an array of strings");
  RefuseNulls(*entry.column, name);
  return Flatten(entry.column);
}

VectorsPtr Frame::VectorsOrNulls(std::string_view name) const {
  const Entry& entry = Find(name);
  if (entry.vectors) return entry.vectors;
  if (!IsVectorType(entry.column->type())) Mismatch(entry, "a vector or an array of numbers");
  return std::make_shared<const Vectors>(VectorsOf(entry.column, name));
}

VectorsPtr Frame::Features(std::string_view name) const {
  VectorsPtr vectors = VectorsOrNulls(name);
  if (std::ranges::count(vectors->nulls, 1) > 0) FailNull(name);
  return vectors;
}

VectorsPtr Frame::Features(std::string_view name, size_t width) const {
  if (VectorsPtr vectors = Features(name); vectors->width == width) return vectors;
  if (rows_ == 0) return std::make_shared<const Vectors>(Vectors::Sparse(width));
  FailWidth(name, Features(name)->width, width);
}

void Frame::Set(std::string name, ColumnPtr column) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.name == name; });
  entries_.push_back({std::move(name), std::move(column)});
}

void Frame::Set(std::string name, Vectors vectors) {
  Set(std::move(name), ColumnPtr());
  entries_.back().vectors = std::make_shared<const Vectors>(std::move(vectors));
}

void Frame::SetNumbers(std::string name, std::span<const double> numbers) {
  MutableColumnPtr column = Column::Make(TypeId::kDouble, rows_);
  std::ranges::copy(numbers, column->mutable_values<double>());
  Set(std::move(name), std::move(column));
}

void Frame::DropRows(const Selection& rows) {
  if (rows.empty()) return;
  Selection rest;
  std::ranges::set_difference(AllRows(rows_), rows, std::back_inserter(rest));
  for (Entry& entry : entries_) {
    if (entry.column) entry.column = Take(entry.column, rest);
    if (entry.vectors) entry.vectors = std::make_shared<const Vectors>(entry.vectors->Take(rest));
  }
  rows_ = rest.size();
  if (kept_) {
    for (RowIndex& row : rest) row = (*kept_)[row];
  }
  kept_ = std::move(rest);
}

void Frame::KeepColumns(std::span<const std::string> names) {
  std::erase_if(entries_, [&](const Entry& entry) {
    return std::ranges::none_of(names, [&](const std::string& name) { return EqualsIgnoringCase(name, entry.name); });
  });
}

}  // namespace weir::ml
