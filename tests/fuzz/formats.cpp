// What others write: files and messages. An input has three parts: options, a line each as NAME=VALUE; a schema, which
// is inferred if it is empty; and the bytes.
#include "engine/formats/format.h"
#include "engine/formats/messages/message_codec.h"
#include "engine/formats/messages/protobuf_messages.h"
#include "engine/formats/protobuf/message_type.h"
#include "engine/values/type_text.h"
#include "tests/fuzz/targets.h"
#include "tests/support/crashing_file_system.h"
#include "tests/support/test_files.h"

namespace weir::fuzz {
namespace {

Options TakeOptions(std::string_view& input) {
  Options options;
  for (std::string_view lines = TakePart(input); !lines.empty();) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    const size_t equals = line.find('=');
    options.Add({std::string(line.substr(0, equals)), std::string(line.substr(equals + 1))});
  }
  return options;
}

// All columns, or every other one, so that both reading and skipping are tried.
std::vector<size_t> SomeColumns(const Type& schema, size_t step) {
  std::vector<size_t> columns;
  for (size_t i = step - 1; i < schema.fields().size(); i += step) columns.push_back(i);
  return columns;
}

// A few bytes may rightly stand for billions of rows, so it reads only the first.
void ReadFirstChunks(const Morsels& morsels) {
  size_t left = 3;
  for (const auto& morsel : morsels) {
    while (const std::optional<Chunk> chunk = morsel->Next()) {
      TouchValues(*chunk);
      if (--left == 0) return;
    }
  }
}

void FuzzFile(std::string_view format, std::string_view input) {
  const Session session = PowerlessSession();
  const auto decoder = FindFileFormat(format)->make_decoder(TakeOptions(input), session);
  const std::string_view declared = TakePart(input);
  CrashingFileSystem files;
  const FileRange range{"/input", 0, input.size()};
  WriteFile(files, range.path, input);
  decoder->EndOfWholeRecords(files, range);
  const Type schema = declared.empty() ? decoder->InferSchema(files, {&range, 1}) : ParseSchema(declared);
  if (!schema.Is(TypeId::kStruct)) return;
  decoder->CheckSchema(schema);
  const ScanRequest request{.columns = SomeColumns(schema, input.size() % 4 == 0 ? 2 : 1)};
  const BadRecordHandler set_aside = input.size() % 2 == 0 ? BadRecordHandler() : [](const BadRecord&) {};
  ReadFirstChunks(decoder->Read(files, range, schema, request, set_aside));
}

// The message comes twice, as a parser keeps what it has learnt from the last.
ColumnPtr Twice(std::string_view message) { return Column::Repeat(Column::Scalar(TypeId::kBinary, message), 0, 2); }

// Formats that can name a schema registry are left out.
void FuzzMessages(std::string_view input) {
  constexpr std::string_view kFormats[] = {"json", "csv", "debezium-json"};
  MessageSpec spec{.format = std::string(kFormats[TakeChoice(input, std::size(kFormats))])};
  spec.options = TakeOptions(input);
  spec.schema = ParseSchema(TakePart(input));
  if (!spec.schema->Is(TypeId::kStruct)) return;
  const Session session = PowerlessSession();
  CrashingFileSystem files;
  const MessageDecoder decoder(spec, {session, files});
  TouchValues(decoder.Decode(*Twice(input), SomeColumns(decoder.schema(), 1), input.size() % 2 == 0).rows);
}

// Options, the name of a type, a message after its size, and a FileDescriptorSet.
void FuzzProtobuf(std::string_view input) {
  const Options options = TakeOptions(input);
  const std::string name(TakePart(input));
  ByteReader rest(input);
  const std::string_view message = rest.ReadSized();
  const auto format = BareProtobufValues(LoadProtoSchema(rest.rest(), name, options));
  const RowLayout layout(format->schema(), MalformedPolicy({}, PowerlessSession(), ParseMode::kFailFast));
  TouchValues(DecodeMessages(*format, layout, *Twice(message)).rows);
}

}  // namespace

std::vector<Target> FormatTargets() {
  return {{"csv", [](std::string_view input) { FuzzFile("csv", input); }},
          {"json", [](std::string_view input) { FuzzFile("json", input); }},
          {"libsvm", [](std::string_view input) { FuzzFile("libsvm", input); }},
          {"parquet", [](std::string_view input) { FuzzFile("parquet", input); }},
          {"avro", [](std::string_view input) { FuzzFile("avro", input); }},
          {"protobuf", FuzzProtobuf},
          {"messages", FuzzMessages}};
}

}  // namespace weir::fuzz
