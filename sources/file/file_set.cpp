#include "sources/file/file_set.h"

#include <algorithm>

#include "engine/formats/column_names.h"
#include "engine/formats/spark_log/spark_log.h"
#include "engine/io/path.h"
#include "engine/plan/field_use.h"
#include "engine/plan/file_metadata.h"
#include "engine/values/session_keys.h"
#include "sources/file/constant_columns.h"
#include "sources/file/forwarding_reader.h"
#include "sources/file/partition_columns.h"

namespace weir {
namespace {

constexpr OptionSpec kIgnoreMissing{"ignoreMissingFiles", "false",
                                    "Whether to skip files that were removed or replaced after they were listed."};
constexpr OptionSpec kIgnoreCorrupt{"ignoreCorruptFiles", "false", "Whether to skip the rest of a damaged file."};

// Ends early at an error that is to be ignored.
class TolerantReader final : public ForwardingReader {
 public:
  using Test = std::function<bool(const Error&)>;

  TolerantReader(std::unique_ptr<ChunkReader> inner, Test is_ignored)
      : ForwardingReader(std::move(inner)), is_ignored_(std::move(is_ignored)) {}

  std::optional<Chunk> Next() override {
    try {
      return ForwardingReader::Next();
    } catch (const Error& error) {
      if (!is_ignored_(error)) throw;
      return std::nullopt;
    }
  }

 private:
  Test is_ignored_;
};

ColumnPtr MetadataOf(const std::string& path, const MarkedRange& range) {
  const std::string uri = UriOfPath(path, "file:");
  const auto number = [](uint64_t value) { return Column::Scalar(TypeId::kBigInt, static_cast<int64_t>(value)); };
  return Column::MakeStruct(
      FileMetadataField().type,
      {Column::Scalar<std::string_view>(TypeId::kString, uri), Column::Scalar(TypeId::kString, LastName(uri)),
       number(range.mark.end), number(range.begin), number(range.bytes()),
       Column::Scalar(TypeId::kTimestamp, range.mark.modified - range.mark.modified % kMicrosPerMilli)},
      1);
}

std::unique_ptr<FileDecoder> MakeDecoder(const FileFormat& format, const SourceSpec& spec, const Session& session,
                                         std::span<const OptionSpec> own_options) {
  std::vector<OptionSpec> known{kBadRecordsPath, kIgnoreMissing, kIgnoreCorrupt};
  for (const auto options : {format.read_options, FileLister::KnownOptions(), own_options}) {
    known.insert(known.end(), options.begin(), options.end());
  }
  spec.options.RejectUnknown(known);
  return format.make_decoder(spec.options, session);
}

}  // namespace

FileSet::FileSet(const FileFormat& format, const SourceSpec& spec, const SourceServices& services,
                 std::span<const OptionSpec> own_options)
    : services_(services),
      decoder_(MakeDecoder(format, spec, services.session, own_options)),
      lister_(spec, services),
      ignore_missing_(OptionOrKey(&Options::Boolean, spec.options, kIgnoreMissing, services.session,
                                  session_key::kIgnoreMissingFiles)),
      ignore_corrupt_(OptionOrKey(&Options::Boolean, spec.options, kIgnoreCorrupt, services.session,
                                  session_key::kIgnoreCorruptFiles)) {}

void FileSet::SettleSchema(const SourceSpec& spec, std::span<const ListedFile> present,
                           std::span<const FileRange> samples) {
  std::vector<Field> partitions = InferPartitionColumns(lister_, present, services_.session);
  if (spec.schema) {
    DeclareSchema(*spec.schema, std::move(partitions));
    return;
  }
  InferSchema(samples, std::move(partitions));
  if (schema_.fields().empty() && present.empty()) {
    Fail("UNABLE_TO_INFER_SCHEMA", "there are no files under this path to infer a schema from",
         "give the columns, as in `schema: id INT, name STRING`");
  }
}

void FileSet::DeclareSchema(const Type& declared, std::vector<Field> partitions) {
  RejectRepeatedColumns(declared, services_.session);
  std::vector<Field> fields = declared.fields();
  for (Field& partition : partitions) {
    if (const std::optional<size_t> column = FindColumn(declared, partition.name)) {
      partition = declared.fields()[*column];
      std::erase(fields, partition);
    }
  }
  decoder_->CheckSchema(Type::Struct(fields));
  for (Field& partition : partitions) {
    partition_columns_.push_back(fields.size());
    fields.push_back(std::move(partition));
  }
  schema_ = Type::Struct(std::move(fields));
}

// A column that is both in the files and in the folders keeps its place, and takes the folder's value.
void FileSet::InferSchema(std::span<const FileRange> samples, std::vector<Field> partitions) {
  inferred_ = InferFromSoundFiles(samples);
  std::vector<Field> fields = inferred_->fields();
  for (Field& partition : partitions) {
    const size_t column = FindColumn(*inferred_, partition.name).value_or(fields.size());
    fields.resize(std::max(fields.size(), column + 1));
    fields[column] = std::move(partition);
    partition_columns_.push_back(column);
  }
  schema_ = Type::Struct(std::move(fields));
}

Type FileSet::InferFromSoundFiles(std::span<const FileRange> samples) const {
  std::vector<FileRange> sound(samples.begin(), samples.end());
  for (bool sifted = false;; sifted = true) {
    try {
      return decoder_->InferSchema(services_.files, sound);
    } catch (const Error& error) {
      if (sifted || !IsIgnored(error)) throw;
    }
    std::erase_if(sound, [&](const FileRange& range) {
      try {
        decoder_->InferSchema(services_.files, {&range, 1});
        return false;
      } catch (const Error& error) {
        return IsIgnored(error);
      }
    });
  }
}

Morsels FileSet::Read(FileSystem& files, const MarkedRange& range, const ScanRequest& request) const {
  if (range.bytes() == 0) return {};
  const FileRange bytes{.path = lister_.FullPath(range.path), .begin = range.begin, .end = range.mark.end};
  std::vector<ColumnPtr> constants = PartitionRow(range.path);
  if (!request.columns.empty() && request.columns.back() == constants.size()) {
    constants.push_back(MetadataOf(bytes.path, range));
  }
  return ReadWithConstants(schema_, constants, request, [&](const Type& stored, ScanRequest stored_request) {
    if (!inferred_) return Decode(files, bytes, stored, stored_request);
    // The files also hold any inferred column that their folders override.
    std::vector<size_t> places;
    for (size_t column = 0; column < constants.size(); ++column) {
      if (constants[column] == nullptr) places.push_back(column);
    }
    stored_request.use = MoveColumns(stored_request.use.get(), stored_request.columns, places);
    for (size_t& column : stored_request.columns) column = places[column];
    for (ColumnTest& test : stored_request.tests) test.column = places[test.column];
    return Decode(files, bytes, *inferred_, stored_request);
  });
}

Morsels FileSet::Decode(FileSystem& files, const FileRange& range, const Type& schema,
                        const ScanRequest& request) const {
  Morsels morsels;
  try {
    morsels = decoder_->Read(files, range, schema, request, services_.set_aside);
  } catch (const Error& error) {
    if (!IsIgnored(error)) throw;
  }
  if (!ignore_missing_ && !ignore_corrupt_) return morsels;
  return WrapMorsels<TolerantReader>(std::move(morsels), [this](const Error& error) { return IsIgnored(error); });
}

bool FileSet::IsIgnored(const Error& error) const {
  const std::string& code = error.code();
  if (code == "PATH_NOT_FOUND" || code == "SOURCE_FILE_CHANGED") return ignore_missing_;
  return ignore_corrupt_ && !error.details().transient &&
         (code.starts_with("FAILED_READ_FILE") || code.starts_with("CANNOT_READ_FILE_FOOTER"));
}

// A stream that started on an empty folder knows no partition columns, so each file's folders are matched by name.
std::vector<ColumnPtr> FileSet::PartitionRow(const std::string& path) const {
  const std::vector<Field>& fields = schema_.fields();
  std::vector<ColumnPtr> row(fields.size());
  for (const size_t column : partition_columns_) row[column] = Column::Nulls(fields[column].type, 1);
  for (const PartitionValue& value : lister_.PartitionValuesOf(path)) {
    if (const std::optional<size_t> column = FindColumn(schema_, value.column)) {
      row[*column] = ParsePartitionValue(value, fields[*column].type, lister_.FullPath(path), services_.session);
    }
  }
  return row;
}

std::optional<size_t> FileSet::FindColumn(const Type& schema, const std::string& name) const {
  const std::optional<size_t> column = schema.FindField(name);
  if (column && services_.session.case_sensitive && schema.fields()[*column].name != name) return std::nullopt;
  return column;
}

}  // namespace weir
