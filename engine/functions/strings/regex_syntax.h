#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace weir {

// A pattern of java.util.regex, rewritten to mean the same to PCRE2 with its options UTF and UCP.
struct TranslatedRegex {
  std::string pcre;
  size_t groups = 0;  // Not counting the whole match.
  std::map<std::string, size_t, std::less<>> group_numbers;
  bool continues = false;              // It has \G, the end of the previous match.
  std::optional<std::string> literal;  // The one text that it matches, if it is as plain as that.
};

TranslatedRegex TranslateJavaRegex(std::string_view pattern);

[[noreturn]] void RejectRegex(std::string_view pattern, std::string_view cause);

}  // namespace weir
