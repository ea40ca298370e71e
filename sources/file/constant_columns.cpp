#include "sources/file/constant_columns.h"

#include "engine/formats/column_tests.h"
#include "engine/plan/field_use.h"
#include "sources/file/forwarding_reader.h"

namespace weir {
namespace {

// For each column of a chunk: its one value, or nullptr for the next of the decoded columns.
using Constants = std::shared_ptr<const std::vector<ColumnPtr>>;

class ConstantsReader final : public ForwardingReader {
 public:
  ConstantsReader(std::unique_ptr<ChunkReader> inner, Constants constants)
      : ForwardingReader(std::move(inner)), constants_(std::move(constants)) {}

  std::optional<Chunk> Next() override {
    std::optional<Chunk> decoded = ForwardingReader::Next();
    if (!decoded) return std::nullopt;
    Chunk chunk{.rows = decoded->rows};
    auto next = decoded->columns.begin();
    for (const ColumnPtr& value : *constants_) {
      chunk.columns.push_back(value != nullptr ? Column::Repeat(value, 0, chunk.rows) : std::move(*next++));
    }
    return chunk;
  }

 private:
  Constants constants_;
};

bool Passes(const Column& value, const ColumnTest& test) {
  Selection rows = {0};
  KeepPassingRows(value, test, rows);
  return !rows.empty();
}

}  // namespace

Morsels ReadWithConstants(const Type& schema, std::span<const ColumnPtr> constants, const ScanRequest& request,
                          const std::function<Morsels(const Type& stored, const ScanRequest&)>& read) {
  std::vector<Field> stored;
  std::vector<size_t> stored_index;
  for (size_t column = 0; column < constants.size(); ++column) {
    stored_index.push_back(stored.size());
    if (constants[column] == nullptr) stored.push_back(schema.fields()[column]);
  }

  ScanRequest stored_request;
  for (const ColumnTest& test : request.tests) {
    if (constants[test.column] == nullptr) {
      stored_request.tests.push_back({.column = stored_index[test.column], .op = test.op, .value = test.value});
    } else if (!Passes(*constants[test.column], test)) {
      return {};
    }
  }
  std::vector<ColumnPtr> wanted;
  std::vector<size_t> decoded;
  for (const size_t column : request.columns) {
    wanted.push_back(constants[column]);
    if (constants[column] != nullptr) continue;
    decoded.push_back(column);
    stored_request.columns.push_back(stored_index[column]);
  }
  stored_request.use = MoveColumns(request.use.get(), decoded, stored_index);

  Morsels morsels = read(Type::Struct(std::move(stored)), stored_request);
  if (stored_request.columns.size() == wanted.size()) return morsels;
  return WrapMorsels<ConstantsReader>(std::move(morsels),
                                      std::make_shared<const std::vector<ColumnPtr>>(std::move(wanted)));
}

}  // namespace weir
