#include "engine/ml/stage.h"

#include <cmath>

#include "engine/core/text.h"

namespace weir::ml {

void FittedStage::Expect(bool holds, std::string_view array) const {
  if (!holds) Fail("MODEL_DAMAGED", fmt::format("`{}` of {} is missing or unfit", array, params.kind().name));
}

const std::vector<double>& FittedStage::Array(std::string_view name) const {
  const auto found = arrays.find(name);
  Expect(found != arrays.end(), name);
  return found->second;
}

const std::vector<double>& FittedStage::Array(std::string_view name, size_t size) const {
  Expect(Array(name).size() == size, name);
  return Array(name);
}

size_t FittedStage::Count(std::string_view name, size_t most) const {
  const double count = Array(name, 1)[0];
  Expect(count >= 0 && count <= static_cast<double>(most) && count == std::floor(count), name);
  return static_cast<size_t>(count);
}

LinearMap FittedStage::Map() const {
  LinearMap map{Array("weights"), Array("intercepts")};
  Expect(map.outputs() > 0 && map.weights.size() % map.outputs() == 0, "weights");
  return map;
}

FittedStage FittedStage::OfMap(const Params& params, LinearMap map) {
  return {params, {{"weights", std::move(map.weights)}, {"intercepts", std::move(map.intercepts)}}};
}

std::span<const StageKind> StageKinds() {
  static const auto kinds = [] {
    std::vector<StageKind> all;
    for (const auto add : {AddCategoryStages, AddColumnStages, AddScalingStages, AddTextStages, AddLinearModels,
                           AddGeneralizedLinearModel, AddNaiveBayes, AddKMeans, AddTreeModels, AddAls}) {
      add(all);
    }
    return all;
  }();
  return kinds;
}

const StageKind& StageKindNamed(std::string_view name, const Location& location) {
  std::vector<std::string> known;
  for (const StageKind& kind : StageKinds()) {
    if (EqualsIgnoringCase(kind.name, name)) return kind;
    known.emplace_back(kind.name);
  }
  FailAt(location, "UNKNOWN_STAGE", fmt::format("there is no stage {}", Quoted(name)), SuggestName(name, known));
}

InvalidPolicy::InvalidPolicy(const Params& params) : stage_(params.kind().name) {
  const std::string& choice = params.Text("handleInvalid");
  choice_ = choice == "keep" ? Choice::kKeep : choice == "skip" ? Choice::kSkip : Choice::kError;
}

void InvalidPolicy::Handle(size_t row, std::string_view column, std::string_view what, Selection& skipped) const {
  if (choice_ == Choice::kError) {
    Fail("INVALID_MODEL_INPUT", fmt::format("{} finds {} in `{}`", stage_, what, column),
         "mend or leave out such rows in SQL, or train with another `handleInvalid` on that stage");
  }
  if (skips()) skipped.push_back(static_cast<RowIndex>(row));
}

}  // namespace weir::ml
