#pragma once

#include <memory>
#include <span>

#include "state/payload.h"

// What a query's tables hold, as every changelog and snapshot records it. docs/state.md gives the format.
namespace weir {

struct TableSpec {
  // What the keys and payloads mean, but for the payload's parts. Stored state is only ever loaded into a table with
  // the same description.
  std::string description;
  std::shared_ptr<const Payload> payload;
  std::string name;  // For reports.
};

std::string EncodeDescription(std::span<const TableSpec> tables);
// For people: a line for each table.
std::string DescriptionText(std::string_view encoded);

// Has the tables' payloads read values as the file at `path` stores them. Throws STATE_SCHEMA_NOT_COMPATIBLE, showing
// both descriptions, if they cannot.
void FollowDescription(std::string_view encoded, std::span<const TableSpec> tables, const std::string& path);

}  // namespace weir
