#pragma once

#include "engine/core/buffer.h"
#include "engine/core/options.h"
#include "engine/values/json_string.h"

// How values are spelled for a child.
namespace weir::child {

// For JsonWriteSettings. Unlike the JSON sink, it loses nothing.
inline Options LosslessSpelling() {
  return {{"ignoreNullFields", "false"},
          {"timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX"},
          {"timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"}};
}

inline std::string JsonString(std::string_view text) {
  Buffer json;
  WriteEscapedJsonString(text, json);
  return std::string(json.view());
}

// Appends a JSON array, with `append(index)` for each item.
template <class Append>
void AppendJsonArray(size_t count, Buffer& out, Append append) {
  out.Append('[');
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) out.Append(',');
    append(i);
  }
  out.Append(']');
}

}  // namespace weir::child
