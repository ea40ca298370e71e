#include "state/description.h"

#include <algorithm>

#include "engine/core/error.h"
#include "engine/core/text.h"

namespace weir {
namespace {

struct StoredTable {
  std::string_view description;
  std::vector<ValueParts::Part> parts;
};

std::vector<StoredTable> Decode(std::string_view encoded) {
  std::vector<StoredTable> tables;
  for (ByteReader in(encoded); !in.AtEnd();) {
    StoredTable& table = tables.emplace_back(StoredTable{in.ReadSized()});
    for (uint64_t left = in.ReadVarint(); left > 0; --left)
      table.parts.push_back({std::string(in.ReadSized()), in.ReadVarint()});
  }
  return tables;
}

bool Follows(const StoredTable& stored, const TableSpec& table) {
  if (stored.description != table.description) return false;
  ValueParts* parts = table.payload->parts();
  return parts != nullptr ? parts->Follow(stored.parts) : stored.parts.empty();
}

}  // namespace

std::string EncodeDescription(std::span<const TableSpec> tables) {
  Buffer out;
  for (const TableSpec& table : tables) {
    const ValueParts* parts = table.payload->parts();
    const std::vector<ValueParts::Part> stored = parts != nullptr ? parts->Stored() : std::vector<ValueParts::Part>{};
    out.AppendSized(table.description);
    out.AppendVarint(stored.size());
    for (const ValueParts::Part& part : stored) {
      out.AppendSized(part.name);
      out.AppendVarint(part.words);
    }
  }
  return std::string(out.view());
}

std::string DescriptionText(std::string_view encoded) {
  std::string text;
  for (const StoredTable& table : Decode(encoded)) {
    std::vector<std::string> names;
    for (const ValueParts::Part& part : table.parts) {
      if (!part.name.empty()) names.push_back(part.name);
    }
    text += fmt::format("  {}{}\n", table.description,
                        names.empty() ? "" : fmt::format(", keeping [{}]", JoinText(names, ", ")));
  }
  return text.empty() ? "  no state\n" : text;
}

void FollowDescription(std::string_view encoded, std::span<const TableSpec> tables, const std::string& path) {
  if (std::ranges::equal(Decode(encoded), tables, Follows)) return;
  throw Error({.code = "STATE_SCHEMA_NOT_COMPATIBLE",
               .place = path,
               .cause = fmt::format("the query no longer fits its stored state\nstored:\n{}now:\n{}",
                                    DescriptionText(encoded), DescriptionText(EncodeDescription(tables))),
               .remedy = "change the query back, or start afresh with a new checkpoint and output folder"});
}

}  // namespace weir
