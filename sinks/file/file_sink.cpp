#include "sinks/file/file_sink.h"

#include "engine/core/clock.h"
#include "engine/formats/path_option.h"
#include "engine/values/duration_option.h"
#include "sinks/file/rolling_sink.h"
#include "sinks/noop/noop_sink.h"
#include "sinks/shared_sink.h"

namespace weir {
namespace {

constexpr OptionSpec kMaxFileSize{"maxFileSize", "1g", "A file that has passed this size takes no more rows."};
constexpr OptionSpec kRollAtSize{"rollAtSize", "128m", "Keeps files open across batches until they hold this much."};
constexpr OptionSpec kRollAfter{"rollAfter", "10m", "Keeps files open across batches for this long."};
constexpr OptionSpec kRetention{"retention", "", "How long a file stays in the folder's `_spark_metadata` log."};
constexpr OptionSpec kAllowMissingBatches{
    "allowMissingBatches", "false", "Whether to go on in a folder that lacks batches which the checkpoint has done."};

// So that a file passes a small size limit by little.
constexpr uint64_t kFewestBlocksInFullFile = 8;
constexpr int64_t kLongestRoll = 365 * kMicrosPerDay;

class FileSink final : public Sink, public SharedSink {
 public:
  explicit FileSink(std::unique_ptr<FileOutput> output) : output_(std::move(output)) {}

  bool overlaps_batches() const override { return true; }
  void Open(const SinkContext& context) override { output_->Open(context); }

  std::unique_ptr<SinkBatch> Begin(BatchId id) override {
    if (commit_failed_) {
      output_->Recover();
      commit_failed_ = false;
    }
    if (output_->Holds(id)) return std::make_unique<DiscardedBatch>();
    return std::make_unique<OpenBatch>(*this, id);
  }

  void OpenForParts(size_t workers) override { output_->OpenForParts(workers); }
  std::unique_ptr<SinkBatch> BeginPart(BatchId id, std::string& receipt) override {
    return std::make_unique<Part>(*output_, id, receipt);
  }
  void AddParts(BatchId id, std::span<const std::string> receipts) override { output_->AddParts(id, receipts); }

 private:
  class Part final : public SinkBatch {
   public:
    Part(FileOutput& output, BatchId id, std::string& receipt)
        : output_(output), receipt_(receipt), writer_(output.NewWriter(id)) {}

    void Append(const Chunk& rows, const Lane& lane) override { writer_->Append(rows, lane.worker); }
    void Commit() override { receipt_ = output_.FinishPart(*writer_); }

   private:
    FileOutput& output_;
    std::string& receipt_;
    std::unique_ptr<BatchWriter> writer_;
  };

  class OpenBatch final : public SinkBatch {
   public:
    OpenBatch(FileSink& sink, BatchId id) : sink_(sink), id_(id), writer_(sink.output_->NewWriter(id)) {}

    void Append(const Chunk& rows, const Lane& lane) override { writer_->Append(rows, lane.worker); }
    void Commit() override {
      Require(!sink_.commit_failed_, "no batch is committed after one that failed");
      try {
        sink_.output_->Commit(id_, *writer_);
      } catch (...) {
        sink_.commit_failed_ = true;
        throw;
      }
    }

   private:
    FileSink& sink_;
    BatchId id_;
    std::unique_ptr<BatchWriter> writer_;
  };

  std::unique_ptr<FileOutput> output_;
  std::atomic<bool> commit_failed_ = false;
};

uint64_t SizeOption(const Options& options, const OptionSpec& option) {
  const int64_t bytes = *options.Bytes(option);
  if (bytes <= 0) options.Reject(option, "a size such as 64k, 128m or 1g");
  return bytes;
}

std::optional<RollPolicy> RollPolicyOf(const Options& options) {
  if (!options.Has(kRollAtSize) && !options.Has(kRollAfter)) return std::nullopt;
  return RollPolicy{.bytes = SizeOption(options, kRollAtSize),
                    .age = std::min(*DurationOption(options, kRollAfter, kMicrosPerMilli), kLongestRoll)};
}

FileLimits LimitsOf(const Options& options, const Session& session, const std::optional<RollPolicy>& roll) {
  FileLimits limits{.bytes = SizeOption(options, kMaxFileSize), .rows = MaxRowsPerFile(options, session)};
  limits.block_bytes = std::min(limits.bytes, roll ? roll->bytes : UINT64_MAX) / kFewestBlocksInFullFile;
  return limits;
}

void RequireWritable(const FileFormat& format, const SinkSpec& spec, const SinkInput& input) {
  if (format.make_encoder == nullptr) {
    FailAt(spec.format_location, "INVALID_SINK", fmt::format("the {} format can only be read", format.name),
           "choose another format, such as parquet");
  }
  std::vector<OptionSpec> known{kPathOption, kMaxFileSize, kMaxRecordsOption,   kRollAtSize,
                                kRollAfter,  kRetention,   kAllowMissingBatches};
  known.insert(known.end(), format.write_options.begin(), format.write_options.end());
  spec.options.RejectUnknown(known);
  if (input.streaming && input.mode != OutputMode::kAppend) {
    FailAt(spec.format_location, "STREAMING_OUTPUT_MODE.UNSUPPORTED_DATASOURCE",
           fmt::format("the {} sink only adds rows, so it cannot take the {} output mode", format.name,
                       input.mode == OutputMode::kUpdate ? "update" : "complete"),
           "use `output_mode: append`, with a watermark if the query aggregates, or the console or memory sink");
  }
}

}  // namespace

std::unique_ptr<Sink> MakeFileSink(const FileFormat& format, const SinkSpec& spec, const SinkInput& input,
                                   const SinkServices& services) {
  RequireWritable(format, spec, input);
  const std::optional<RollPolicy> roll = RollPolicyOf(spec.options);
  FileSinkSettings settings{.folder = PathOrOption(spec.path, spec.options, services.session),
                            .limits = LimitsOf(spec.options, services.session, roll),
                            .retention = DurationOption(spec.options, kRetention, kMicrosPerMilli),
                            .allow_missing_batches = spec.options.Boolean(kAllowMissingBatches)};
  if (settings.folder.empty()) {
    Fail("INVALID_SINK", fmt::format("the {} sink has no folder", format.name), "add `path:`");
  }
  auto output = std::make_unique<FileOutput>(format, std::move(settings), spec, input, services);
  if (roll && input.streaming) return MakeRollingSink(std::move(output), *roll);
  return std::make_unique<FileSink>(std::move(output));
}

}  // namespace weir
