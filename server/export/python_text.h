#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace weir {

// A Python literal that holds exactly `text`, which is UTF-8. One of several lines keeps them.
inline std::string PythonString(std::string_view text) {
  const bool is_block = text.find('\n') != std::string_view::npos;
  std::string out = is_block ? "\"\"\"\\\n" : "\"";
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool may_close = byte == '"' && (!is_block || i + 1 == text.size() || text[i + 1] == '"');
    if (may_close || byte == '\\') out += '\\';
    const bool is_control = (byte < ' ' && byte != '\n') || byte == 0x7F;
    out += is_control ? fmt::format("\\x{:02x}", byte) : std::string(1, text[i]);
  }
  return out + (is_block ? "\"\"\"" : "\"");
}

}  // namespace weir
