#include "server/assembly/row_rules.h"

#include <algorithm>

#include "engine/core/text.h"

namespace weir {
namespace {

bool IsEventTime(const Type& type) {
  if (!type.Is(TypeId::kStruct)) return type.Is(TypeId::kTimestamp);
  const std::optional<size_t> end = type.FindField("end");
  return end && type.fields()[*end].type.Is(TypeId::kTimestamp);
}

PlanPtr AddWatermark(const PlanPtr& input, const WatermarkSpec& spec, const std::string& name, const Session& session) {
  const std::vector<Attribute> found = FindColumns(input->output, spec.column, session);
  const Location& location = spec.column.location;
  if (found.size() > 1) {
    FailAt(location, "AMBIGUOUS_REFERENCE", fmt::format("several columns are named `{}`", spec.column.name),
           "give them different names");
  }
  if (!input->streaming) return input;  // As in Spark, where nothing in a batch is late.
  if (!IsEventTime(found[0].type)) {
    FailAt(location, "EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE",
           fmt::format("a watermark needs a TIMESTAMP, but `{}` is {}", spec.column.name, found[0].type.ToSql()),
           "make a TIMESTAMP of it in a view, and put the watermark on the view");
  }
  return Extend(input,
                plan::Watermark{name, found[0].id, spec.delay, spec.max_ahead, spec.idle_after,
                                spec.per_partition.value_or(false)},
                {}, location);
}

PlanPtr DropDuplicates(const PlanPtr& input, const DropDuplicatesSpec& spec, const Session& session) {
  if (spec.within_watermark && !input->streaming) {
    FailAt(spec.location, "UNSUPPORTED_FEATURE", "`within_watermark` needs a stream, and these rows are static",
           "remove `within_watermark`");
  }
  plan::Deduplicate deduplicate{.within_watermark = spec.within_watermark};
  if (!spec.columns) deduplicate.keys = input->ids();
  for (const ColumnName& column : spec.columns.value_or(std::vector<ColumnName>{})) {
    for (const Attribute& key : FindColumns(input->output, column, session)) {
      if (std::ranges::count(deduplicate.keys, key.id) == 0) deduplicate.keys.push_back(key.id);
    }
  }
  return Extend(input, std::move(deduplicate), {}, spec.location);
}

}  // namespace

std::vector<Attribute> FindColumns(std::span<const Attribute> columns, const ColumnName& column,
                                   const Session& session) {
  std::vector<Attribute> found;
  std::vector<std::string> names;
  for (const Attribute& attribute : columns) {
    names.push_back(attribute.name);
    if (session.case_sensitive ? attribute.name == column.name : EqualsIgnoringCase(attribute.name, column.name)) {
      found.push_back(attribute);
    }
  }
  if (found.empty()) {
    FailAt(column.location, "UNRESOLVED_COLUMN", fmt::format("there is no column `{}`", column.name),
           SuggestName(column.name, names));
  }
  return found;
}

PlanPtr ApplyRowRules(PlanPtr plan, const RowRules& rules, const std::string& name, const Session& session) {
  if (rules.watermark) plan = AddWatermark(plan, *rules.watermark, name, session);
  if (rules.drop_duplicates) plan = DropDuplicates(plan, *rules.drop_duplicates, session);
  return plan;
}

}  // namespace weir
