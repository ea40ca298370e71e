#pragma once

#include "engine/clients/child/command_function.h"
#include "server/query_file/query_file.h"
#include "server/query_file/setting.h"

// The keys of a query file that name users' programs. docs/user-code.md describes them.
namespace weir {

// A view's `transform_with_state`.
struct TransformSpec {
  child::ProgramSpec program;
  std::vector<ColumnName> key;
  Type schema;  // A struct.
  plan::Transform::TimeMode time_mode = plan::Transform::TimeMode::kNone;
  std::optional<ColumnName> event_time_column;
  Location location;
};

// As a query file and the protocol spell it.
std::string_view TimeModeName(plan::Transform::TimeMode mode);

// Adds an entry of `functions` to `file`.
void ReadFunction(const Setting& entry, QueryFile& file);
std::shared_ptr<const TransformSpec> ReadTransform(const std::string& view, const Setting& setting);

}  // namespace weir
