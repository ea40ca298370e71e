#include "server/api/json.h"

#include <nlohmann/json.hpp>

#include "engine/core/text.h"
#include "server/query_file/yaml_tree.h"

namespace weir {
namespace {

using Json = nlohmann::json;

// The library takes a NUL for the end of the text.
bool IsJson(std::string_view text) { return text.find('\0') == text.npos && Json::accept(text); }

std::string NodeAsJson(const YamlNode& node) {
  std::vector<std::string> parts;
  for (const YamlNodePtr& item : node.items) parts.push_back(NodeAsJson(*item));
  for (const auto& [key, value] : node.entries) parts.push_back(JsonString(key->text) + ":" + NodeAsJson(*value));
  switch (node.kind) {
    case YamlNode::Kind::kList:
      return "[" + JoinText(parts, ",") + "]";
    case YamlNode::Kind::kMap:
      return "{" + JoinText(parts, ",") + "}";
    case YamlNode::Kind::kScalar:
      return node.style == YamlNode::Style::kPlain && IsJson(node.text) ? node.text : JsonString(node.text);
    default:
      return "null";
  }
}

}  // namespace

std::string JsonString(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string YamlAsJson(const std::string& file, std::string_view yaml) { return NodeAsJson(*ParseYaml(file, yaml)); }

std::string JsonAsYaml(std::string text) {
  constexpr size_t kPairBytes = 12;
  if (text.find("\\u") == std::string::npos || !IsJson(text)) return text;
  std::string yaml;
  for (std::string_view rest = text; !rest.empty();) {
    const bool is_pair = rest.starts_with("\\u") && (rest[2] | ' ') == 'd' && rest[3] >= '8';
    const std::string_view piece = rest.substr(0, is_pair ? kPairBytes : rest[0] == '\\' ? 2 : 1);
    yaml += is_pair ? Json::parse(fmt::format("\"{}\"", piece)).get<std::string>() : std::string(piece);
    rest.remove_prefix(piece.size());
  }
  return yaml;
}

SqlRequest ReadSqlRequest(std::string_view json) {
  const auto require = [](bool holds) {
    if (holds) return;
    Fail("INVALID_REQUEST",
         fmt::format(R"(the body must be {{"sql": TEXT}}, perhaps with a "limit" from 0 to {})", SqlRequest::kMaxLimit),
         "or send the SQL alone, as text/plain");
  };
  const Json body = Json::parse(json, nullptr, /*allow_exceptions=*/false);
  require(body.is_object() && body.contains("sql") && body["sql"].is_string());
  require(body.size() == 1 + body.count("limit"));
  SqlRequest request{.sql = body["sql"].get<std::string>()};
  if (!body.contains("limit")) return request;
  require(body["limit"].is_number_unsigned() && body["limit"].get<uint64_t>() <= SqlRequest::kMaxLimit);
  request.limit = body["limit"].get<size_t>();
  return request;
}

}  // namespace weir
