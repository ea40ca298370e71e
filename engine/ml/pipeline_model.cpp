#include "engine/ml/pipeline_model.h"

#include <algorithm>

#include "engine/core/text.h"

namespace weir::ml {
namespace {

bool Lists(std::span<const std::string> names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& each) { return EqualsIgnoringCase(each, name); });
}

// Writes `predictedLabel`, so that nobody need know how the classes were numbered.
FittedStage Labeller(const FittedStage& classifier, std::vector<std::string> names) {
  Params params(StageKindNamed("IndexToString"));
  params.Set("inputCol", {classifier.params.Text("predictionCol")});
  params.Set("outputCol", {"predictedLabel"});
  names.emplace_back("__unknown");  // As Spark calls the class of the invalid labels that were kept.
  params.Set("labels", std::move(names));
  return {params};
}

}  // namespace

const FittedStage* LastModel(std::span<const FittedStage> stages) {
  const FittedStage* last = nullptr;
  for (const FittedStage& stage : stages) {
    if (stage.params.kind().task != Task::kFeatures) last = &stage;
  }
  return last;
}

std::vector<std::string> ClassNames(std::span<const FittedStage> stages, const FittedStage& classifier) {
  if (classifier.params.kind().task != Task::kClassification) return {};
  const auto indexer = std::ranges::find_if(stages, [&](const FittedStage& stage) {
    return Lists(stage.params.OutputColumns(), classifier.params.Text("labelCol"));
  });
  return indexer == stages.end() ? std::vector<std::string>{} : indexer->labels;
}

PipelineModel::PipelineModel(std::span<const FittedStage> stages) {
  if (stages.empty()) Fail("MODEL_DAMAGED", "the pipeline has no stage");
  const FittedStage* model = LastModel(stages);
  // One stage of several columns has become several stages.
  const FittedStage* first_result = model != nullptr ? model : &stages.back();
  while (model == nullptr && first_result != stages.data() &&
         &first_result[-1].params.kind() == &first_result->params.kind()) {
    --first_result;
  }
  for (const FittedStage& stage : std::span(first_result, std::to_address(stages.end()))) {
    std::ranges::copy(stage.params.OutputColumns(), std::back_inserter(results_));
  }
  if (model == &stages.back() && !ClassNames(stages, *model).empty()) {
    const FittedStage labeller = Labeller(*model, ClassNames(stages, *model));
    stages_.push_back(labeller.params.kind().make(labeller));
    results_.push_back(labeller.params.Text("outputCol"));
  }

  inputs_ = results_;
  for (size_t index = stages.size(); index-- > 0;) {
    const Params& params = stages[index].params;
    if (std::ranges::none_of(params.OutputColumns(), [&](const std::string& name) { return Lists(inputs_, name); })) {
      continue;
    }
    stages_.push_back(params.kind().make(stages[index]));
    std::ranges::copy(params.InputColumns(), std::back_inserter(inputs_));
  }
  std::ranges::reverse(stages_);
}

Type PipelineModel::ResultType(const Type& row_type) const {
  Frame frame = Frame::Empty(row_type);
  for (const auto& stage : stages_) stage->Apply(frame);
  std::vector<Field> fields;
  fields.reserve(results_.size());
  for (const std::string& name : results_) fields.push_back({name, frame.Values(name)->type()});
  return Type::Struct(std::move(fields));
}

ColumnPtr PipelineModel::Predict(const ColumnPtr& rows, const Type& result) const {
  Frame frame(rows->type(), rows->children(), rows->size());
  frame.KeepColumns(inputs_);
  Selection nulls;
  for (RowIndex row = 0; rows->nulls() != nullptr && row < rows->size(); ++row) {
    if (rows->IsNull(row)) nulls.push_back(row);
  }
  frame.DropRows(nulls);
  for (const auto& stage : stages_) stage->Apply(frame);
  if (frame.rows() == 0) return Column::Nulls(result, rows->size());

  std::vector<ColumnPtr> fields;
  for (const Field& field : result.fields()) {
    const bool given = std::ranges::count(results_, field.name) > 0;
    fields.push_back(given ? frame.Values(field.name) : Flatten(Column::Nulls(field.type, frame.rows())));
  }
  ColumnPtr predictions = Column::MakeStruct(result, std::move(fields), frame.rows());
  if (!frame.kept()) return predictions;
  Selection places(rows->size(), kNoRow);
  for (RowIndex row = 0; row < frame.rows(); ++row) places[(*frame.kept())[row]] = row;
  return TakeOrNull(predictions, places);
}

}  // namespace weir::ml
