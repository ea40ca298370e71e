#include "engine/formats/avro/avro_format.h"

#include <mutex>

#include "engine/formats/avro/container.h"
#include "engine/formats/avro/file_encoder.h"
#include "engine/formats/avro/sql_types.h"
#include "engine/formats/avro/value_reader.h"
#include "engine/formats/file_morsel.h"
#include "engine/formats/records/row_builder.h"
#include "engine/formats/records/varint.h"
#include "engine/io/compression.h"
#include "engine/values/session_keys.h"

namespace weir {
namespace {

constexpr OptionSpec kRebaseMode{"datetimeRebaseMode", "CORRECTED",
                                 "The calendar of old dates in files that name none: CORRECTED, LEGACY, EXCEPTION"};
constexpr OptionSpec kRebaseModeKey{"spark.sql.avro.datetimeRebaseModeInRead", kRebaseMode.default_value};
constexpr OptionSpec kIgnoreExtension{"ignoreExtension", "true", "Only true: use pathGlobFilter to choose files"};
constexpr OptionSpec kMode{"mode", "", "Ignored, as in Spark: a damaged block fails its file"};

constexpr uint64_t kMorselBytes = uint64_t{1} << 20;
constexpr size_t kChunkBytes = size_t{4} << 20;

AvroSchemaPtr SchemaOf(const AvroHeader& header, const std::string& path) {
  const auto text = header.metadata.find("avro.schema");
  try {
    return std::make_shared<const AvroSchema>(text == header.metadata.end() ? "" : text->second);
  } catch (const Error& error) {
    FailDamagedAvro(path, 0, error.details().cause);
  }
}

// Gives the file as the place of errors that have none.
template <class Work>
auto InFile(const std::string& path, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    Error::Details details = error.details();
    if (details.place.empty()) details.place = path;
    throw Error(std::move(details));
  }
}

// nullopt while it is half written.
std::optional<AvroHeader> WholeHeader(const ReadableFile& file, const FileRange& range) {
  try {
    return AvroHeader::Read(file, range.path, range.end);
  } catch (const Error& error) {
    if (error.code() != kCutShortCode) throw;
    return std::nullopt;
  }
}

// The calendar of a file's old dates: by Spark's marks in its header, or else by the options.
class Calendars {
 public:
  Calendars(const Options& options, const Session& session) : zone_(session.zone) {
    const std::initializer_list<std::string_view> modes = {"CORRECTED", "LEGACY", "EXCEPTION"};
    unmarked_ =
        static_cast<RebaseMode>(OptionOrKey(&Options::Choice, options, kRebaseMode, session, kRebaseModeKey, modes));
  }

  Rebase Of(const AvroHeader& header) const {
    const auto& marks = header.metadata;
    const auto version = marks.find("org.apache.spark.version");
    if (version == marks.end()) return {unmarked_, zone_};
    const bool legacy = version->second < "3.0.0" || marks.contains("org.apache.spark.legacyDateTime");
    const auto zone = marks.find("org.apache.spark.timeZone");
    return {legacy ? RebaseMode::kLegacy : RebaseMode::kCorrected,
            zone == marks.end() ? zone_ : TimeZone::Find(zone->second).value_or(zone_)};
  }

 private:
  TimeZone zone_;
  RebaseMode unmarked_;
};

// What the morsels of one file share.
struct FileScan {
  struct Top {
    AvroHeader header;
    std::shared_ptr<const AvroReadPlan> plan;
  };

  // The morsel that is first to start reads the header for all.
  const Top& ReadTop(const ReadableFile& file) {
    const std::lock_guard lock(mutex);
    if (top) return *top;
    AvroHeader header = AvroHeader::Read(file, range.path, range.end);
    auto plan = InFile(range.path, [&] {
      return std::make_shared<const AvroReadPlan>(SchemaOf(header, range.path), layout.parsed, settings,
                                                  calendars.Of(header));
    });
    return top.emplace(Top{std::move(header), std::move(plan)});
  }

  FileSystem& files;
  FileRange range;
  const AvroSettings& settings;
  const Calendars& calendars;
  RowLayout layout;
  ScanRequest request;
  std::mutex mutex;
  std::optional<Top> top;

  std::string_view path() const { return range.path; }
};

class OpenMorsel {
 public:
  OpenMorsel(FileScan& scan, uint64_t begin, uint64_t end)
      : path_(scan.range.path),
        file_(scan.files.OpenToRead(path_)),
        top_(scan.ReadTop(*file_)),
        blocks_(*file_, top_.header, scan.range, begin, end),
        rows_(scan.layout) {}

  std::optional<Chunk> Next() {
    for (size_t bytes = 0; !rows_.full() && bytes < kChunkBytes && (block_.count > 0 || NextBlock());) {
      rows_.Retain(block_.records);
      bytes += block_.records->size();
      try {
        InFile(path_, [&] { ReadRecords(); });
      } catch (const Error& error) {
        if (error.code() != kMalformedCode) throw;
        FailDamagedAvro(path_, block_.offset, error.details().cause);
      }
    }
    if (rows_.size() == 0) return std::nullopt;
    rows_.Retain(top_.plan);
    return rows_.Finish();
  }

 private:
  bool NextBlock() {
    std::optional<AvroBlock> block = blocks_.Next();
    if (!block) return false;
    block_ = std::move(*block);
    at_ = block_.records->data();
    return true;
  }

  void ReadRecords() {
    const char* end = block_.records->view().end();
    for (; block_.count > 0 && !rows_.full(); --block_.count) {
      const size_t row = rows_.AddRow();
      at_ = ReadAvroValue(*top_.plan, at_, end, rows_.fields(), row);
      if (rows_.fields().IsNull(row)) rows_.ReplaceWithNulls(row);
    }
    if (block_.count == 0 && at_ != end) Fail(kMalformedCode, "an Avro block goes on after its last record");
  }

  const std::string& path_;
  std::unique_ptr<ReadableFile> file_;
  const FileScan::Top& top_;
  AvroBlockReader blocks_;
  RowBuilder rows_;
  AvroBlock block_;  // Its count is of the records that are left.
  const char* at_ = nullptr;
};

class AvroDecoder final : public FileDecoder {
 public:
  AvroDecoder(const Options& options, const Session& session)
      : settings_(options, session), calendars_(options, session), policy_({}, session, ParseMode::kFailFast) {
    policy_.corrupt_column.clear();
    if (!options.Boolean(kIgnoreExtension)) options.Reject(kIgnoreExtension, "true; set pathGlobFilter to *.avro");
  }

  // As in Spark, the first file's schema stands for all.
  Type InferSchema(FileSystem& files, std::span<const FileRange> ranges) const override {
    if (settings_.schema) return ColumnsOf(*settings_.schema);
    std::exception_ptr first_damage;
    for (const FileRange& range : ranges) {
      try {
        const AvroHeader header = AvroHeader::Read(*files.OpenToRead(range.path), range.path, range.end);
        return InFile(range.path, [&] { return ColumnsOf(*SchemaOf(header, range.path)); });
      } catch (const Error& error) {
        if (!error.code().starts_with("FAILED_READ_FILE") || error.details().transient) throw;
        if (!first_damage) first_damage = std::current_exception();
      }
    }
    if (first_damage) std::rethrow_exception(first_damage);
    return Type::Struct({});
  }

  void CheckSchema(const Type& schema) const override {
    if (settings_.schema) AvroReadPlan(settings_.schema, schema, settings_).root();
  }

  std::optional<uint64_t> EndOfWholeRecords(FileSystem& files, const FileRange& range) const override {
    const std::unique_ptr<ReadableFile> file = files.OpenToRead(range.path);
    try {
      const std::optional<AvroHeader> header = WholeHeader(*file, range);
      return header ? EndOfWholeAvroBlocks(*file, *header, range) : range.begin;
    } catch (const Error& error) {
      if (error.details().transient) throw;
      return range.end;  // The batch reports the damage.
    }
  }

  void RequireWhole(FileSystem& files, const FileRange& range) const override {
    if (EndOfWholeRecords(files, range) != range.end) FailCutShortAvro(range.path);
  }

  Morsels Read(FileSystem& files, const FileRange& range, const Type& schema, const ScanRequest& request,
               const BadRecordHandler&) const override {
    const std::shared_ptr<FileScan> scan(
        new FileScan{files, range, settings_, calendars_, RowLayout(schema, request.columns, policy_), request});
    Morsels morsels;
    for (uint64_t begin = range.begin; begin < range.end;) {
      const uint64_t end = range.end - begin < kMorselBytes + kMorselBytes / 4 ? range.end : begin + kMorselBytes;
      morsels.push_back(std::make_unique<FileMorsel<OpenMorsel, FileScan>>(scan, begin, end));
      begin = end;
    }
    return morsels;
  }

 private:
  Type ColumnsOf(const AvroSchema& schema) const {
    Type type = SqlTypeOf(schema.root(), settings_);
    if (type.Is(TypeId::kStruct)) return type;
    Fail(kAvroMismatchCode, fmt::format("the rows of an Avro file must be records, not {}", schema.root().ToString()));
  }

  AvroSettings settings_;
  Calendars calendars_;
  MalformedPolicy policy_;
};

}  // namespace

FileFormat AvroFormat() {
  static const std::vector<OptionSpec> kReadOptions = [] {
    std::vector<OptionSpec> options = AvroReadOptions();
    options.insert(options.end(), {kRebaseMode, kIgnoreExtension, kMode});
    return options;
  }();
  return {"avro", kReadOptions, AvroFileWriteOptions(),
          [](const Options& options, const Session& session) -> std::unique_ptr<FileDecoder> {
            return std::make_unique<AvroDecoder>(options, session);
          },
          MakeAvroEncoder};
}

}  // namespace weir
