#include "engine/ml/model_file.h"

#include <xxhash.h>

#include "checkpoint/sealed_file.h"
#include "engine/io/path.h"
#include "engine/ml/spark/spark_model.h"

namespace weir::ml {
namespace {

constexpr FileKind kModelFile{"model", 1};
constexpr uint64_t kMaxModelBytes = uint64_t{4} << 30;

void WriteTexts(std::span<const std::string> texts, Buffer& out) {
  out.AppendVarint(texts.size());
  for (const std::string& text : texts) out.AppendSized(text);
}

std::vector<std::string> ReadTexts(ByteReader& in) {
  std::vector<std::string> texts;
  for (uint64_t count = in.ReadVarint(); count > 0; --count) texts.emplace_back(in.ReadSized());
  return texts;
}

void WriteStage(const FittedStage& stage, Buffer& out) {
  out.AppendSized(stage.params.kind().name);
  out.AppendVarint(stage.params.values().size());
  for (const auto& [name, items] : stage.params.values()) {
    out.AppendSized(name);
    WriteTexts(items, out);
  }
  out.AppendVarint(stage.arrays.size());
  for (const auto& [name, numbers] : stage.arrays) {
    out.AppendSized(name);
    out.AppendSized({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)});
  }
  WriteTexts(stage.labels, out);
}

FittedStage ReadStage(ByteReader& in) {
  Params params(StageKindNamed(in.ReadSized()));
  for (uint64_t count = in.ReadVarint(); count > 0; --count) {
    const std::string_view name = in.ReadSized();
    params.Set(name, ReadTexts(in));
  }
  FittedStage stage{params.Complete().front()};
  for (uint64_t count = in.ReadVarint(); count > 0; --count) {
    std::vector<double>& numbers = stage.arrays[std::string(in.ReadSized())];
    for (ByteReader bytes(in.ReadSized()); !bytes.AtEnd();) numbers.push_back(bytes.ReadFixed<double>());
  }
  stage.labels = ReadTexts(in);
  return stage;
}

}  // namespace

EncodedModel::EncodedModel(std::span<const FittedStage> stages) {
  Buffer out;
  for (const FittedStage& stage : stages) WriteStage(stage, out);
  if (out.size() > kMaxModelBytes) Fail("MODEL_TOO_LARGE", "the model would take over 4 GiB");
  bytes_ = out.view();
}

EncodedModel EncodedModel::Read(FileSystem& files, const std::string& path) {
  const auto refuse = [&](std::string code, std::string cause, std::string remedy) {
    return Error({.code = std::move(code), .place = path, .cause = std::move(cause), .remedy = std::move(remedy)});
  };
  const std::optional<FileInfo> info = files.Stat(path);
  if (!info) throw refuse("PATH_NOT_FOUND", "the model is missing", "make it with `weir train`, or save it in Spark");
  if (info->is_folder) return EncodedModel(ReadSparkModel(files, path));
  if (info->size > kMaxModelBytes) throw refuse("MODEL_TOO_LARGE", "the file is over 4 GiB", "");
  try {
    return EncodedModel(ReadSealedFile(files, path, kModelFile));
  } catch (const Error& error) {
    const std::string& cause = error.details().cause;
    if (error.code() == "CHECKPOINT_TOO_NEW") throw refuse("MODEL_TOO_NEW", cause, "use the weir that wrote it");
    if (error.code() == "CHECKPOINT_DAMAGED") throw refuse("MODEL_DAMAGED", cause, "copy or train the model again");
    throw;
  }
}

std::string EncodedModel::version() const { return fmt::format("{:016x}", XXH3_64bits(bytes_.data(), bytes_.size())); }

std::vector<FittedStage> EncodedModel::Decode() const {
  std::vector<FittedStage> stages;
  for (ByteReader in(bytes_); !in.AtEnd();) stages.push_back(ReadStage(in));
  return stages;
}

void EncodedModel::Write(FileSystem& files, const std::string& path) const {
  files.MakeFolders(ParentFolder(path));
  WriteSealedFile(files, path, kModelFile, bytes_, IfExists::kReplace);
}

}  // namespace weir::ml
