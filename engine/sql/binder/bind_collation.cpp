// COLLATE, where its effect can be had by comparing other strings: the keys of the collation.

#include <algorithm>

#include "engine/core/text.h"
#include "engine/sql/binder/expression_binder.h"
#include "engine/sql/word_list.h"

namespace weir::sql {
namespace {

constexpr std::string_view kComparisons = "= != < <= > >= <=> between in equal_null";
constexpr std::string_view kSearches = "contains startswith endswith like";

bool IsCollate(const Node& node) {
  return (node.kind == NodeKind::kOperator || node.kind == NodeKind::kCall) && node.text == "collate" &&
         node.args.size() == 2 && node.args[1]->value && node.args[1]->value->type.Is(TypeId::kString);
}

// In upper case; empty if no argument has one.
std::string CollationOfArguments(const Node& call) {
  std::string collation;
  for (const NodePtr& arg : call.args) {
    if (!IsCollate(*arg)) continue;
    const std::string name = AsciiUpper(arg->args[1]->text);
    if (!collation.empty() && name != collation) {
      FailAt(arg->location, "COLLATION_MISMATCH.EXPLICIT", fmt::format("{} cannot meet {}", collation, name));
    }
    collation = name;
  }
  return collation;
}

}  // namespace

ExprPtr ExpressionBinder::BindCollationKey(const Node& node, const std::string& collation) {
  const ExprPtr value = Bind(IsCollate(node) ? *node.args[0] : node);
  return statement_.Invoke("collation_key", {value, StringLiteral(collation)}, node.location);
}

ExprPtr ExpressionBinder::BindSortValue(const Node& node) {
  return IsCollate(node) ? BindCollationKey(node, node.args[1]->text) : Bind(node);
}

ExprPtr ExpressionBinder::BindCollated(const Node& call) {
  if (IsCollate(call) && EqualsIgnoringCase(call.args[1]->text, "UTF8_BINARY")) {
    return BindCollationKey(call, call.args[1]->text);
  }
  if (call.text == "collate") {
    FailAt(call.location, "UNSUPPORTED_FEATURE.COLLATION",
           "a collation may stand only on an operand of a comparison, or on a key of ORDER BY",
           "to group or join without regard to case, use lower()");
  }
  const std::string collation = CollationOfArguments(call);
  const bool searches = collation == "UTF8_LCASE" && call.args.size() == 2 && ListsWord(kSearches, call.text);
  if (collation.empty() || !(searches || ListsWord(kComparisons, call.text))) return nullptr;
  Exprs keys;
  for (const NodePtr& arg : call.args) keys.push_back(BindCollationKey(*arg, collation));
  return statement_.Invoke(call.text, std::move(keys), call.location);
}

}  // namespace weir::sql
