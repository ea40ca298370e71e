#pragma once

#include "engine/core/column.h"
#include "engine/core/error.h"
#include "engine/ml/vectors.h"

namespace weir::ml {

// Some rows on their way through a pipeline, as named columns of SQL values or of vectors. There may be no rows, which
// is how types are checked.
class Frame {
 public:
  Frame(const Type& row_type, std::span<const ColumnPtr> columns, size_t rows);
  static Frame Empty(const Type& row_type);

  size_t rows() const { return rows_; }
  // Which of the first rows are left, if any were dropped.
  const std::optional<Selection>& kept() const { return kept_; }

  // These throw if the column is missing, or of an unfit type. The columns that they give are flat.
  bool HoldsVectors(std::string_view name) const;
  ColumnPtr Values(std::string_view name) const;   // As they are; vectors as ARRAY<DOUBLE>.
  ColumnPtr Numbers(std::string_view name) const;  // DOUBLE, from any number or a boolean.
  ColumnPtr Texts(std::string_view name) const;    // STRING, from any type that is not nested.
  ColumnPtr Words(std::string_view name) const;    // ARRAY<STRING>, and never null.
  // From a stage, an array of numbers, or the struct in which Spark stores a vector.
  VectorsPtr VectorsOrNulls(std::string_view name) const;
  VectorsPtr Features(std::string_view name) const;  // The same, and never null.
  VectorsPtr Features(std::string_view name, size_t width) const;

  // A new column hides any other of its name.
  void Set(std::string name, ColumnPtr column);
  void Set(std::string name, Vectors vectors);
  void SetNumbers(std::string name, std::span<const double> numbers);
  void DropRows(const Selection& rows);  // Ascending.
  void KeepColumns(std::span<const std::string> names);

 private:
  struct Entry {
    std::string name;
    ColumnPtr column;
    VectorsPtr vectors;
  };

  const Entry& Find(std::string_view name) const;
  [[noreturn]] static void Mismatch(const Entry& entry, std::string_view wanted);

  std::vector<Entry> entries_;
  size_t rows_;
  std::optional<Selection> kept_;
};

// As CAST does in UTC. The result is flat.
ColumnPtr CastColumn(const ColumnPtr& column, const Type& type);
// Throws if there is one.
void RefuseNulls(const Column& column, std::string_view name);

}  // namespace weir::ml
