#include "engine/ml/spark/spark_model.h"

#include <nlohmann/json.hpp>

#include "engine/core/text.h"
#include "engine/io/path.h"
#include "engine/ml/spark/saved_stage.h"

namespace weir::ml {
namespace {

using Json = nlohmann::json;

constexpr int kMaxNesting = 16;
constexpr uint64_t kMaxMetadataBytes = uint64_t{64} << 20;

Json ReadMetadata(FileSystem& files, const std::string& folder) {
  const FileInfo part = SavedParts(files, JoinPath(folder, "metadata")).front();
  if (part.size > kMaxMetadataBytes) Fail("MODEL_TOO_LARGE", "the metadata is over 64 MiB");
  const Buffer text = ReadWholeFile(files, JoinPath(folder, "metadata/" + part.name));
  return Json::parse(text.view(), [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxNesting) Fail("MODEL_DAMAGED", "the metadata is nested too deeply");
    return true;
  });
}

Params::Items ItemsOf(const Json& value) {
  if (!value.is_array()) return {value.is_string() ? value.get<std::string>() : value.dump()};
  Params::Items items;
  for (const Json& item : value) items.push_back(JoinText(ItemsOf(item), ","));
  return items;
}

const StageKind& KindOf(const std::string& full_name) {
  for (const StageKind& kind : StageKinds()) {
    if (full_name.starts_with("org.apache.spark.ml.") && full_name.ends_with(fmt::format(".{}", kind.fitted_class))) {
      return kind;
    }
  }
  Fail("UNSUPPORTED_STAGE", fmt::format("weir cannot apply {}", full_name),
       "save the fitted PipelineModel, or a tuner's `bestModel`, and do in SQL what other stages do");
}

std::vector<FittedStage> ReadStage(FileSystem& files, const std::string& folder, const Json& metadata) {
  Params params(KindOf(metadata.at("class").get<std::string>()));
  for (const char* map : {"defaultParamMap", "paramMap"}) {
    for (const auto& [name, value] : metadata.at(map).items()) {
      if (params.Takes(name)) params.Set(name, ItemsOf(value));
    }
  }
  SavedStage stage{files, folder};
  for (const auto& [name, value] : metadata.items()) {
    if (value.is_number()) stage.facts[name] = value.get<double>();
  }
  return stage.Read(params.Complete());
}

void ReadFolder(FileSystem& files, const std::string& folder, int depth, std::vector<FittedStage>& stages);

void ReadPipeline(FileSystem& files, const std::string& folder, const Json& metadata, int depth,
                  std::vector<FittedStage>& stages) {
  if (depth > kMaxNesting) Fail("MODEL_DAMAGED", "the pipelines are nested too deeply");
  const auto uids = metadata.at("paramMap").at("stageUids").get<std::vector<std::string>>();
  for (size_t index = 0; index < uids.size(); ++index) {
    if (uids[index].find('/') != std::string::npos) Fail("MODEL_DAMAGED", "a stage's uid has a slash");
    const std::string name = fmt::format("stages/{:0{}}_{}", index, std::to_string(uids.size()).size(), uids[index]);
    ReadFolder(files, JoinPath(folder, name), depth + 1, stages);
  }
}

void ReadFolder(FileSystem& files, const std::string& folder, int depth, std::vector<FittedStage>& stages) {
  try {
    const Json metadata = ReadMetadata(files, folder);
    const auto version = metadata.at("sparkVersion").get<std::string>();
    if (version.starts_with("1.") || version.starts_with("2.")) {
      Fail("UNSUPPORTED_STAGE", "it was saved by a Spark before 3.0", "train it again in a newer Spark");
    }
    if (metadata.at("class").get<std::string>() == "org.apache.spark.ml.PipelineModel") {
      return ReadPipeline(files, folder, metadata, depth, stages);
    }
    std::ranges::move(ReadStage(files, folder, metadata), std::back_inserter(stages));
  } catch (const Json::exception& error) {
    throw Error({.code = "MODEL_DAMAGED",
                 .place = folder,
                 .cause = fmt::format("the metadata cannot be understood: {}", error.what())});
  } catch (const Error& error) {
    Error::Details details = error.details();
    if (details.place.empty()) details.place = folder;
    throw Error(std::move(details));
  }
}

}  // namespace

std::vector<FittedStage> ReadSparkModel(FileSystem& files, const std::string& folder) {
  std::vector<FittedStage> stages;
  ReadFolder(files, folder, 0, stages);
  return stages;
}

}  // namespace weir::ml
