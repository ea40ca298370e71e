#pragma once

#include "engine/io/file_system.h"
#include "engine/ml/stage.h"

// The Parquet tables in which Spark saves what a stage has learned.
namespace weir::ml {

// One value of such a table, or the table itself as a list of rows. Each method throws if it is of another kind.
class SavedValue {
 public:
  static SavedValue ReadTable(FileSystem& files, const std::string& folder);

  std::vector<SavedValue> Items() const;
  SavedValue Item(size_t index) const;
  SavedValue operator[](std::string_view field) const;
  SavedValue Field(size_t index) const;

  double Number() const;
  size_t Count(size_t most) const;
  std::string Text() const;
  std::vector<double> Numbers() const;  // Of a list, or a vector.
  // Of a matrix. The elements of one column are side by side if `by_column`, else those of one row.
  std::vector<double> Elements(bool by_column) const;

 private:
  SavedValue(ColumnPtr column, size_t row) : column_(std::move(column)), row_(row) {}

  void Expect(bool holds, std::string_view kind) const;

  ColumnPtr column_;
  size_t row_;
};

// The files of a folder that are not markers or checksums, by name. Throws if there is none, or Spark is still writing.
std::vector<FileInfo> SavedParts(FileSystem& files, const std::string& folder);

}  // namespace weir::ml
