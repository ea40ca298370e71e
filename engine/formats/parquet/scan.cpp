#include "engine/formats/parquet/scan.h"

#include <algorithm>

#include "engine/formats/parquet/errors.h"
#include "engine/formats/parquet/pruning.h"
#include "engine/formats/parquet/row_group_reader.h"

namespace weir::parquet {
namespace {

constexpr uint64_t kSmallFileBytes = uint64_t{1} << 20;
constexpr double kBatchRows = 2 * kChunkRows;
constexpr double kBatchBytes = 8 << 20;
// Few enough to end within a wave, so that only the running morsels hold pages.
constexpr uint64_t kMorselBatches = 126;
// Of its largest column. Neighbouring morsels both decompress the page that they meet in, so each needs many pages.
constexpr uint64_t kMorselColumnBytes = uint64_t{32} << 20;
constexpr uint64_t kLeastMorselBytes = 1024;

// Stands for row groups that their statistics rule out.
class PrunedRows final : public ChunkReader {
 public:
  explicit PrunedRows(uint64_t rows) : rows_(rows) {}

  std::optional<Chunk> Next() override {
    left_out_ = rows_;
    return std::nullopt;
  }
  uint64_t rows_left_out() const override { return left_out_; }

 private:
  uint64_t rows_;
  uint64_t left_out_ = 0;
};

// A query that reads no column believes the number of rows, so that is checked against all of them.
void CheckRowGroup(const RowGroup& group, const Node& root, int64_t file_size) {
  Expect(group.rows >= 0 && group.columns.size() == root.leaves, "a row group does not match the schema");
  for (const Node& column : root.children) {
    const int64_t values = group.columns[column.first_leaf].metadata.values;
    Expect(column.kind == Node::Kind::kLeaf ? values == group.rows : values >= group.rows,
           "a row group and its columns differ in length");
  }
  for (const ColumnChunk& column : group.columns) {
    if (column.other_file && !column.other_file->empty()) FailUnsupported("columns that lie in other files", "");
    const ColumnMetadata& chunk = column.metadata;
    Expect(chunk.values >= 0 && chunk.uncompressed_bytes >= 0 && chunk.start() >= 0 && chunk.compressed_bytes >= 0 &&
               chunk.compressed_bytes <= file_size - chunk.start(),
           "a column lies outside the file");
  }
}

void CutRowGroup(const std::shared_ptr<const FilePlan>& file, const RowGroup& group, Morsels& morsels) {
  const auto plan = std::make_shared<GroupPlan>();
  plan->file = file;
  double decoded_bytes = 1;
  uint64_t stored_bytes = 0;
  uint64_t largest = 0;
  for (const ColumnPlan& column : file->columns) {
    for (const LeafPlan& leaf : column.leaves) {
      if (group.columns[leaf.index].encryption) FailUnsupported("encrypted columns", "leave them out of the query");
      ColumnMetadata& chunk = plan->chunks.emplace_back(group.columns[leaf.index].metadata);
      Expect(chunk.type == leaf.physical, "a row group does not match the schema");
      chunk.statistics.reset();
      plan->directories.emplace_back();
      decoded_bytes += static_cast<double>(chunk.values) * leaf.type.width() + chunk.uncompressed_bytes;
      stored_bytes += chunk.compressed_bytes;
      largest = std::max<uint64_t>(largest, chunk.uncompressed_bytes);
    }
  }
  const uint64_t rows = group.rows;
  plan->batch_rows = std::clamp(kBatchBytes / decoded_bytes * rows, 1.0, kBatchRows);
  const uint64_t wanted = std::max((rows - 1) / (plan->batch_rows * kMorselBatches) + 1, largest / kMorselColumnBytes);
  const uint64_t parts = std::min(wanted, stored_bytes / kLeastMorselBytes + 1);
  const uint64_t step = (rows - 1) / parts + 1;
  for (uint64_t begin = 0; begin < rows; begin += step) {
    morsels.push_back(ReadRows(plan, begin, std::min(rows, begin + step)));
  }
}

struct FileScan {
  FileSystem& files;
  FileRange range;
  Type schema;
  ScanRequest request;
  const ReadOptions& options;

  Morsels Cut() const {
    try {
      return CutFile();
    } catch (const Error& error) {
      throw Placed(error, range.path);
    }
  }

 private:
  Morsels CutFile() const {
    const std::shared_ptr<const ReadableFile> file = files.OpenToRead(range.path);
    const auto plan = std::make_shared<FilePlan>(files, range.path);
    if (range.end <= kSmallFileBytes) {
      plan->file = file;
      plan->whole.Load(*file, 0, range.end);
    }
    Window tail = plan->whole;
    const FileMetadata metadata = ReadFooter(*file, range.end, tail);
    const Node root = BuildTree(metadata.schema);
    PlanColumns(root, Calendars(metadata, options), *plan);

    Morsels morsels;
    uint64_t pruned = 0;
    for (const RowGroup& group : metadata.row_groups) {
      if (group.rows == 0) continue;
      CheckRowGroup(group, root, static_cast<int64_t>(range.end));
      const auto may_pass = [&](const ColumnTest& test) { return MayPass(group, plan->columns[test.column], test); };
      if (std::ranges::all_of(plan->tests, may_pass)) {
        CutRowGroup(plan, group, morsels);
      } else {
        pruned += group.rows;
      }
    }
    if (pruned > 0) morsels.push_back(std::make_unique<PrunedRows>(pruned));
    return morsels;
  }

  void PlanColumns(const Node& root, const Calendars& calendars, FilePlan& plan) const {
    for (const size_t column : request.columns) {
      plan.columns.push_back(
          PlanColumn(root, schema.fields()[column], UseOfColumn(request.use.get(), column), options, calendars));
    }
    for (const ColumnTest& test : request.tests) {
      const size_t position = std::ranges::find(request.columns, test.column) - request.columns.begin();
      if (position < plan.columns.size()) plan.tests.push_back({position, test.op, test.value});
    }
  }
};

// Leaves even the footer to a worker, so that many small files are opened in parallel.
class SmallFileReader final : public ChunkReader {
 public:
  explicit SmallFileReader(FileScan scan) : scan_(std::move(scan)) {}

  std::optional<Chunk> Next() override {
    if (!parts_) parts_ = scan_.Cut();
    for (; next_ < parts_->size(); (*parts_)[next_++].reset()) {
      ChunkReader& part = *(*parts_)[next_];
      const uint64_t before = part.rows_left_out();
      std::optional<Chunk> chunk = part.Next();
      left_out_ += part.rows_left_out() - before;
      if (chunk) return chunk;
    }
    return std::nullopt;
  }

  std::string_view file() const override { return scan_.range.path; }
  uint64_t rows_left_out() const override { return left_out_; }

 private:
  FileScan scan_;
  std::optional<Morsels> parts_;
  size_t next_ = 0;
  uint64_t left_out_ = 0;
};

}  // namespace

Morsels Scan(FileSystem& files, const FileRange& range, const Type& schema, const ScanRequest& request,
             const ReadOptions& options) {
  FileScan scan{files, range, schema, request, options};
  if (range.end > kSmallFileBytes) return scan.Cut();
  Morsels morsels;
  morsels.push_back(std::make_unique<SmallFileReader>(std::move(scan)));
  return morsels;
}

}  // namespace weir::parquet
