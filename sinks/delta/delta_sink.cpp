#include "sinks/delta/delta_sink.h"

#include <array>

#include "engine/io/path.h"
#include "sinks/delta/table_committer.h"
#include "sinks/file/batch_writer.h"
#include "sinks/noop/noop_sink.h"

namespace weir::delta {
namespace {

constexpr OptionSpec kMergeSchema{"mergeSchema", "false", "Whether columns that the table lacks are added to it."};
constexpr OptionSpec kCompression{"compression", "snappy", "As for Parquet."};
constexpr OptionSpec kAppendOnly{"delta.appendOnly", "false", "Whether a new table forbids changes to its rows."};
constexpr OptionSpec kCheckpointInterval{"delta.checkpointInterval", "", "A new table's commits between checkpoints."};
constexpr std::array kOptions{kMergeSchema, kCompression,        kMaxRecordsOption,
                              kAppendOnly,  kCheckpointInterval, kAllowMissingTableBatches};

TableRequest RequestOf(const SinkSpec& spec, const SinkInput& input) {
  TableRequest request{.place = spec.path,
                       .schema = input.schema,
                       .partition_by = spec.partition_by,
                       .may_add_columns = spec.options.Boolean(kMergeSchema)};
  if (spec.options.Boolean(kAppendOnly)) request.properties.emplace(kAppendOnly.name, "true");
  if (const std::optional<int64_t> interval = spec.options.Integer(kCheckpointInterval, 1, INT32_MAX)) {
    request.properties.emplace(kCheckpointInterval.name, std::to_string(*interval));
  }
  return request;
}

// The same files and partition values whatever the query's settings: instants as microseconds, in UTC.
Session FileSession(const Session& session) {
  return {.config = {{"spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"}}, .folder = session.folder};
}

// How rows of one schema are split over a table's files.
struct FileLayout {
  FileLayout(const Type& schema, const std::vector<std::string>& partition_by, const Location& location,
             const Options& options, const Session& session)
      : partitioning(schema, partition_by, location, session),
        encoder(FindFileFormat("parquet")->make_encoder(partitioning.stored_schema(), options, session)) {
    for (const std::string& name : partition_by) {
      if (!schema.fields()[*schema.FindField(name)].type.Is(TypeId::kBinary)) continue;
      FailAt(location, "INVALID_PARTITION_COLUMN_DATA_TYPE",
             fmt::format("weir cannot partition a Delta table by `{}`, which is BINARY", name), "use its hex instead");
    }
  }

  Partitioning partitioning;
  std::unique_ptr<FileEncoder> encoder;
};

class DeltaBatch final : public SinkBatch {
 public:
  DeltaBatch(BatchWriter::Setup setup, const RowFitter& fitter, TableCommitter& committer)
      : id_(setup.batch), writer_(std::move(setup)), fitter_(fitter), committer_(committer) {}

  void Append(const Chunk& rows, const Lane& lane) override {
    if (rows.rows > 0) writer_.Append(fitter_.Fit(rows), lane.worker);
  }
  void Commit() override { committer_.Commit(id_, writer_.Finish()); }

 private:
  BatchId id_;
  BatchWriter writer_;
  const RowFitter& fitter_;
  TableCommitter& committer_;
};

class DeltaSink final : public Sink {
 public:
  DeltaSink(const SinkSpec& spec, const SinkInput& input, const SinkServices& services)
      : files_(services.files),
        session_(FileSession(services.session)),
        options_(spec.options),
        request_(RequestOf(spec, input)),
        allow_missing_batches_(options_.Boolean(kAllowMissingTableBatches)),
        limits_{.rows = MaxRowsPerFile(options_, services.session)} {
    // As for a new table, so that `weir check` finds what it can.
    layout_.emplace(input.schema, spec.partition_by, spec.partition_by_location, options_, session_);
  }

  bool overlaps_batches() const override { return true; }

  void Open(const SinkContext& context) override {
    workers_ = context.workers;
    const TableLayout& table = committer_.emplace(files_, request_, context, allow_missing_batches_).layout();
    fitter_.emplace(request_, table, session_);
    layout_.emplace(table.schema, table.partition_columns, Location{}, options_, session_);
    files_.MakeFolders(request_.place);
  }

  std::unique_ptr<SinkBatch> Begin(BatchId id) override {
    if (committer_->HeldAtStart(id)) return std::make_unique<DiscardedBatch>();
    return std::make_unique<DeltaBatch>(BatchWriter::Setup{.files = files_,
                                                           .syncers = Syncers(workers_),
                                                           .encoder = *layout_->encoder,
                                                           .partitioning = layout_->partitioning,
                                                           .folder = request_.place,
                                                           .batch = id,
                                                           .writer_id = UniqueName(),
                                                           .workers = workers_,
                                                           .limits = limits_,
                                                           .in_place = true},
                                        *fitter_, *committer_);
  }

 private:
  FileSystem& files_;
  Session session_;
  Options options_;
  TableRequest request_;
  bool allow_missing_batches_;
  FileLimits limits_;
  size_t workers_ = 1;
  std::optional<TableCommitter> committer_;
  std::optional<RowFitter> fitter_;
  std::optional<FileLayout> layout_;
};

}  // namespace
}  // namespace weir::delta

namespace weir {

std::unique_ptr<Sink> MakeDeltaSink(const SinkSpec& spec, const SinkInput& input, const SinkServices& services) {
  spec.options.RejectUnknown(delta::kOptions);
  if (spec.path.empty()) Fail("INVALID_SINK", "the delta sink has no folder", "add `path:`");
  if (input.streaming && input.mode != OutputMode::kAppend) {
    FailAt(spec.format_location, "STREAMING_OUTPUT_MODE.UNSUPPORTED_DATASOURCE",
           "the delta sink only adds rows, so it needs the append output mode",
           "use `output_mode: append`, with a watermark if the query aggregates");
  }
  return std::make_unique<delta::DeltaSink>(spec, input, services);
}

}  // namespace weir
