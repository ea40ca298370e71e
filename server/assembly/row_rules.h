#pragma once

#include "server/query_file/query_file.h"

namespace weir {

// Throws if there is none. There are several where a view has columns of the same name.
std::vector<Attribute> FindColumns(std::span<const Attribute> columns, const ColumnName& column,
                                   const Session& session);

// `plan` with a watermark and without duplicates, as `rules` asks. `name` is the watermark's, in the checkpoint.
PlanPtr ApplyRowRules(PlanPtr plan, const RowRules& rules, const std::string& name, const Session& session);

}  // namespace weir
