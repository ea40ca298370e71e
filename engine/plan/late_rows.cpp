#include "engine/plan/late_rows.h"

#include <algorithm>

#include "engine/plan/event_time.h"

namespace weir {

bool DropsLateRows(const Plan& plan, OutputMode mode) {
  // As in Spark, sessions do so in complete mode too, where other aggregates keep every row.
  if (plan.As<plan::Aggregate>() && FindSessionKey(plan)) return ClosesStateByWatermark(plan, OutputMode::kAppend);
  if (plan.As<plan::Deduplicate>() == nullptr && !IsStreamStreamJoin(plan)) return ClosesStateByWatermark(plan, mode);
  return std::ranges::any_of(plan.inputs, [](const PlanPtr& input) { return AnyEventTime(*input) != nullptr; });
}

void LateRowLayout::Add(const Plan& plan, OutputMode mode) {
  for (const PlanPtr& input : plan.inputs) {
    Add(*input, mode);
    if (!DropsLateRows(plan, mode)) continue;
    const bool adds_window = input->As<plan::TimeWindow>() != nullptr || input->As<plan::SessionWindow>() != nullptr;
    const Type row = (adds_window ? input->input() : *input).row_type();
    const std::vector<size_t> places = Places(row);
    for (size_t i = 0, known = fields_.size(); i < places.size(); ++i) {
      if (places[i] >= known) fields_.push_back(row.fields()[i]);
    }
  }
}

std::vector<size_t> LateRowLayout::Places(const Type& row) const {
  std::vector<size_t> places;
  for (const Field& field : row.fields()) {
    size_t place = 0;
    while (place < fields_.size() && (fields_[place] != field || std::ranges::count(places, place) > 0)) ++place;
    places.push_back(place);
  }
  return places;
}

Type LateRowLayout::type() const {
  std::vector<Field> distinct;
  for (const Field& field : fields_) {
    std::string name = field.name;
    for (int number = 2; Type::Struct(distinct).FindField(name); ++number)
      name = fmt::format("{}_{}", field.name, number);
    distinct.push_back({name, field.type});
  }
  return Type::Struct(std::move(distinct));
}

Chunk LateRowLayout::Arrange(const Column& rows) const {
  Chunk arranged{.rows = rows.size()};
  for (const Field& field : fields_) arranged.columns.push_back(Column::Nulls(field.type, rows.size()));
  const std::vector<size_t> places = Places(rows.type());
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] < fields_.size()) arranged.columns[places[i]] = rows.children()[i];
  }
  return arranged;
}

}  // namespace weir
