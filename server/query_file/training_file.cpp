#include "server/query_file/training_file.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/io/path.h"
#include "engine/values/number_text.h"
#include "server/query_file/setting.h"

namespace weir {
namespace {

ml::Params::Items ReadItems(const Setting& setting) {
  ml::Params::Items items;
  for (const Setting& item : setting.Items()) {
    items.push_back(item.Is(YamlNode::Kind::kList) ? JoinText(ReadItems(item), ",") : item.Text());
  }
  return items;
}

// `Name: {parameters}`, or the name alone.
std::vector<ml::Params> ReadStage(const Setting& item) {
  if (item.Is(YamlNode::Kind::kScalar)) {
    return ml::Params(ml::StageKindNamed(item.Text(), item.location()), item.location()).Complete();
  }
  const std::vector<Setting> entries = item.Entries();
  if (entries.size() != 1) item.Reject("a list of stages, each with one name, such as `- KMeans: {k: 3}`");
  const Setting& stage = entries[0];
  ml::Params params(ml::StageKindNamed(stage.name(), stage.name_location()), stage.name_location());
  for (const Setting& entry : stage.Entries()) {
    params.Set(entry.name(), ReadItems(entry), entry.name_location(), entry.location());
  }
  return params.Complete();
}

void ReadSplit(const Setting& setting, TrainingFile& file) {
  const Section section(setting, {"test", "seed", "column"});
  if (const Setting* share = section.Find("test")) {
    file.split.test_share = ParseDouble(share->Text()).value_or(-1);
    if (!(file.split.test_share >= 0 && file.split.test_share < 1)) share->Reject("a share from 0, and below 1");
  }
  if (const Setting* seed = section.Find("seed")) file.split.seed = seed->Integer(0, INT64_MAX);
  if (const Setting* column = section.Find("column")) {
    if (section.Find("test") != nullptr || section.Find("seed") != nullptr) setting.Reject("by `column` or by chance");
    file.split_column = {column->Text(), column->location()};
  }
}

}  // namespace

TrainingFile ReadTrainingFile(const std::string& path, Variables& variables) {
  const QueryText text = ReadQueryText(path);
  const YamlNodePtr root = ParseYaml(text.file, text.text);
  const Section top(
      Setting(text.file, root->location, *root, variables),
      {"name", "config", "params", "functions", "models", "tables", "views", "sql", "split", "pipeline", "model"});
  top.Get("sql");
  YamlNode query = *root;
  std::erase_if(query.entries, [](const YamlNode::Entry& entry) {
    return entry.key->text == "split" || entry.key->text == "pipeline" || entry.key->text == "model";
  });
  TrainingFile file{.query = ParseQueryFile(text, query, variables)};
  if (const Setting* split = top.Find("split")) ReadSplit(*split, file);
  for (const Setting& stage : top.Get("pipeline").Items()) file.pipeline.push_back(ReadStage(stage));
  if (file.pipeline.empty()) top.Get("pipeline").Reject("a list of one or more stages");
  file.model_path = ResolvePath(text.folder, top.Get("model").Text(), top.Get("model").location());
  return file;
}

}  // namespace weir
