#include "checkpoint/entries.h"

#include <nlohmann/json.hpp>

#include "engine/core/error.h"

namespace weir {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(QueryMetadata, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CommitEntry, input_watermarks, side_outputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceRange, format, start, end, last_active)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OffsetEntry, batch, output_mode, clock, late_watermark, watermark, sources,
                                   idle_inputs, models, previous_commit)

template <class Entry>
std::string EncodeEntry(const Entry& entry) {
  return nlohmann::json(entry).dump() + "\n";
}

template <class Entry>
Entry DecodeEntry(std::string_view text, const std::string& path) {
  try {
    return nlohmann::json::parse(text).get<Entry>();
  } catch (const nlohmann::json::exception& error) {
    throw Error({.code = "CHECKPOINT_DAMAGED",
                 .place = path,
                 .cause = fmt::format("the entry cannot be understood: {}", error.what()),
                 .remedy = "restore the checkpoint from a copy, or start a new one"});
  }
}

template std::string EncodeEntry(const QueryMetadata&);
template std::string EncodeEntry(const CommitEntry&);
template std::string EncodeEntry(const OffsetEntry&);
template QueryMetadata DecodeEntry(std::string_view, const std::string&);
template CommitEntry DecodeEntry(std::string_view, const std::string&);
template OffsetEntry DecodeEntry(std::string_view, const std::string&);

}  // namespace weir
