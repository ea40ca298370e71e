#include "engine/ml/spark/saved_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/formats/format.h"
#include "engine/io/path.h"
#include "engine/ml/vector_columns.h"

namespace weir::ml {
namespace {

constexpr size_t kMaxElements = size_t{1} << 26;

}  // namespace

std::vector<FileInfo> SavedParts(FileSystem& files, const std::string& folder) {
  std::vector<FileInfo> parts = files.List(folder);
  const bool unfinished = std::ranges::count(parts, "_temporary", &FileInfo::name) > 0;
  std::erase_if(parts, [](const FileInfo& part) { return !part.name.starts_with("part-") || part.is_folder; });
  if (parts.empty() || unfinished) {
    throw Error({.code = "MODEL_DAMAGED",
                 .place = folder,
                 .cause = "this part of a model that Spark has saved is missing or unfinished",
                 .remedy = "give the folder that was passed to PipelineModel.save, or a file from `weir train`"});
  }
  std::ranges::sort(parts, {}, &FileInfo::name);
  return parts;
}

SavedValue SavedValue::ReadTable(FileSystem& files, const std::string& folder) {
  std::vector<FileRange> ranges;
  for (const FileInfo& part : SavedParts(files, folder)) ranges.push_back({JoinPath(folder, part.name), 0, part.size});
  const Session session;
  const Options options;
  const auto decoder = FindFileFormat("parquet")->make_decoder(options, session);
  const Type schema = decoder->InferSchema(files, ranges);
  ScanRequest request{.columns = std::vector<size_t>(schema.fields().size())};
  std::iota(request.columns.begin(), request.columns.end(), 0);
  std::vector<Chunk> chunks;
  for (const FileRange& range : ranges) {
    for (const auto& morsel : decoder->Read(files, range, schema, request, {})) {
      while (const std::optional<Chunk> chunk = morsel->Next()) chunks.push_back(Detach(*chunk));
    }
  }
  const Chunk rows = Concatenate(schema, chunks);
  MutableColumnPtr table =
      Column::MakeList(Type::Array(schema), Column::MakeStruct(schema, rows.columns, rows.rows), 1);
  table->Set(0, ListEntry{0, static_cast<uint32_t>(rows.rows)});
  return {std::move(table), 0};
}

void SavedValue::Expect(bool holds, std::string_view kind) const {
  if (!holds || column_->IsNull(row_)) Fail("MODEL_DAMAGED", fmt::format("the saved data lacks {}", kind));
}

std::vector<SavedValue> SavedValue::Items() const {
  Expect(column_->type().Is(TypeId::kArray), "a list");
  const auto list = column_->Get<ListEntry>(row_);
  std::vector<SavedValue> items;
  for (size_t i = list.offset; i < list.end(); ++i) items.push_back({column_->children()[0], i});
  return items;
}

SavedValue SavedValue::Item(size_t index) const {
  Expect(column_->type().Is(TypeId::kArray) && index < column_->Get<ListEntry>(row_).length, "an item of a list");
  return {column_->children()[0], column_->Get<ListEntry>(row_).offset + index};
}

SavedValue SavedValue::operator[](std::string_view field) const {
  const std::optional<size_t> index = column_->type().FindField(field);
  if (!index) Expect(false, fmt::format("the field `{}`", field));
  return Field(*index);
}

SavedValue SavedValue::Field(size_t index) const {
  Expect(column_->type().Is(TypeId::kStruct) && index < column_->children().size(), "a field");
  return {column_->children()[index], row_};
}

double SavedValue::Number() const {
  Expect(column_->type().id() < TypeId::kDecimal, "a number");
  return VisitStorage(column_->type(), [this]<class T>(std::type_identity<T>) {
    if constexpr (std::is_arithmetic_v<T>) return static_cast<double>(column_->Get<T>(row_));
    return 0.0;
  });
}

size_t SavedValue::Count(size_t most) const {
  const double number = Number();
  Expect(number >= 0 && number <= static_cast<double>(most), "a count or an index within its bounds");
  return static_cast<size_t>(number);
}

std::string SavedValue::Text() const {
  Expect(column_->type().Is(TypeId::kString), "a string");
  return std::string(column_->Get<std::string_view>(row_));
}

std::vector<double> SavedValue::Numbers() const {
  std::vector<double> numbers;
  if (column_->type().Is(TypeId::kArray)) {
    for (const SavedValue& item : Items()) numbers.push_back(item.Number());
    return numbers;
  }
  Expect(IsVectorType(column_->type()), "a vector");
  const Vectors vector = VectorsOf(Slice(column_, row_, 1), "a saved vector");
  numbers.resize(vector.width);
  vector[0].AddTo(numbers.data(), 1);
  return numbers;
}

std::vector<double> SavedValue::Elements(bool by_column) const {
  const SavedValue& matrix = *this;
  // What is stored together is a line: a column, or a row if the matrix is transposed.
  const bool transposed = matrix["isTransposed"].Number() != 0;
  const size_t lines = matrix[transposed ? "numRows" : "numCols"].Count(kMaxElements);
  const size_t length = matrix[transposed ? "numCols" : "numRows"].Count(kMaxElements / std::max<size_t>(lines, 1));
  const std::vector<double> values = matrix["values"].Numbers();
  const bool sparse = matrix["type"].Number() == 0;
  Expect(sparse || values.size() == lines * length, "elements of a matrix");
  std::vector<double> elements(lines * length);
  for (size_t line = 0; line < lines && length > 0; ++line) {
    const auto start = [&](size_t of) {
      return sparse ? matrix["colPtrs"].Item(of).Count(values.size()) : of * length;
    };
    for (size_t i = start(line), end = start(line + 1); i < end; ++i) {
      const size_t place = sparse ? matrix["rowIndices"].Item(i).Count(length - 1) : i % length;
      elements[by_column != transposed ? line * length + place : place * lines + line] = values[i];
    }
  }
  return elements;
}

}  // namespace weir::ml
