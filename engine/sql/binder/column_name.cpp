#include "engine/sql/binder/column_name.h"

#include "engine/core/text.h"

namespace weir::sql {
namespace {

// A simple CASE repeats its subject, so a name could otherwise grow far longer than its query.
constexpr size_t kMaxNameBytes = 1 << 16;

class Speller {
 public:
  explicit Speller(const FactsByNode& facts) : facts_(facts) {}

  const NodeFacts& FactsOf(const Node& node) const {
    static const NodeFacts kNone;
    const auto found = facts_.find(&node);
    return found == facts_.end() ? kNone : found->second;
  }

  std::string Spell(const Node& node) const { return SpellWhole(node).substr(0, kMaxNameBytes); }

 private:
  std::string SpellWhole(const Node& node) const {
    switch (node.kind) {
      case NodeKind::kLiteral:
        return node.text;
      case NodeKind::kName:
      case NodeKind::kPosition:
      case NodeKind::kStar:
        return FactsOf(node).spelling;
      case NodeKind::kOperator:
      case NodeKind::kCall:
        return SpellCall(node);
      case NodeKind::kCast:
      case NodeKind::kTryCast:
        return fmt::format("{}({} AS {})", node.kind == NodeKind::kCast ? "CAST" : "TRY_CAST", First(node),
                           node.type.ToSql());
      case NodeKind::kField:
        return First(node) + (TypeOf(*node.args[0]).Is(TypeId::kMap) ? "[" + node.text + "]" : "." + node.text);
      case NodeKind::kSubscript:
        return SpellSubscript(node);
      case NodeKind::kVariantPath:
        return fmt::format("variant_get({}, {})", First(node), node.text);
      case NodeKind::kRow:
        return SpellRow(node, "");
      case NodeKind::kLambda:
        return fmt::format("lambdafunction({}, {})", First(node),
                           JoinText(Names(node.names.size(), "namedlambdavariable()"), ", "));
      case NodeKind::kAlias:
        return First(node) + " AS " + node.names[0];
      case NodeKind::kSubquery:
        return "scalarsubquery()";
      case NodeKind::kExists:
        return "exists()";
      case NodeKind::kInSubquery:
        return fmt::format("({} IN (listquery()))",
                           node.args[0]->kind == NodeKind::kRow ? SpellRow(*node.args[0], "'") : First(node));
      default:
        return First(node);
    }
  }

  std::string First(const Node& node) const { return Spell(*node.args[0]); }
  const Type& TypeOf(const Node& node) const { return node.value ? node.value->type : FactsOf(node).type; }

  Names SpellEach(const Nodes& nodes) const {
    Names spellings;
    for (const NodePtr& node : nodes) spellings.push_back(Spell(*node));
    return spellings;
  }

  std::string SpellSubscript(const Node& node) const {
    const bool is_field = !TypeOf(*node.args[0]).Is(TypeId::kMap) && TypeOf(*node.args[1]).Is(TypeId::kString);
    return First(node) + (is_field ? "." + Spell(*node.args[1]) : "[" + Spell(*node.args[1]) + "]");
  }

  std::string SpellRow(const Node& node, std::string_view quote) const {
    const std::vector<Field>& fields = TypeOf(node).fields();
    Names parts = SpellEach(node.args);
    for (size_t i = 0; i < std::min(parts.size(), fields.size()); ++i) {
      parts[i] = fmt::format("{0}{1}{0}, {2}", quote, fields[i].name, parts[i]);
    }
    return fmt::format("named_struct({})", JoinText(parts, ", "));
  }

  static std::string Fill(std::string_view pattern, const std::string& function, std::span<const std::string> args) {
    std::string text;
    for (size_t i = 0; i < pattern.size(); ++i) {
      const char next = i + 1 < pattern.size() ? pattern[i + 1] : '\0';
      if (pattern[i] != '$' || !(IsDigit(next) || std::string_view("fFv*+").find(next) != std::string_view::npos)) {
        text += pattern[i];
        continue;
      }
      ++i;
      if (next == 'f') text += function;
      if (next == 'v') text += "namedlambdavariable()";
      if (next == 'F') text += AsciiUpper(function);
      if (next == '*' || next == '+') text += JoinText(args.subspan(next == '+' && !args.empty() ? 1 : 0), ", ");
      if (IsDigit(next) && static_cast<size_t>(next - '0') < args.size()) text += args[next - '0'];
    }
    return text;
  }

  static std::string SpellCase(const Names& args) {
    std::string text = "CASE";
    for (size_t i = 0; i + 1 < args.size(); i += 2) text += fmt::format(" WHEN {} THEN {}", args[i], args[i + 1]);
    return text + (args.size() % 2 == 1 ? " ELSE " + args.back() : "") + " END";
  }

  // Spark has other expressions for adding to dates and times, and names the columns after them.
  std::string_view TimeArithmeticSpelling(const Node& node, Names& args) const {
    const auto is_time = [&](size_t i) {
      return TypeOf(*node.args[i]).IsTimestamp() || TypeOf(*node.args[i]).Is(TypeId::kDate);
    };
    if (is_time(0) == is_time(1) || (is_time(1) && node.text == "-")) return node.spelling;
    if (is_time(1)) std::swap(args[0], args[1]);
    const Type& amount = TypeOf(*node.args[is_time(1) ? 0 : 1]);
    if (amount.IsIntegral()) return node.text == "+" ? "date_add($*)" : "date_sub($*)";
    if (!amount.Is(TypeId::kDayTimeInterval) || !TypeOf(node).Is(TypeId::kDate)) return "$0 $f $1";
    return node.text == "+" ? "date_add($0, extractansiintervaldays($1))"
                            : "date_add($0, (- extractansiintervaldays($1)))";
  }

  std::string SpellOperator(const Node& node, Names args) const {
    if (node.text == "when") return SpellCase(args);
    if (node.text == "+" || node.text == "-") {
      const std::string_view spelling = TimeArithmeticSpelling(node, args);
      return Fill(spelling, node.text, args);
    }
    if ((node.text == "and" || node.text == "or") &&
        !node.spelling.empty()) {  // LIKE ALL or ANY shows only its subject.
      const Node& test = *node.args[0];
      return Fill(node.spelling, node.text, Names{First(test.text == "not" ? *test.args[0] : test)});
    }
    const std::string_view spelling = node.spelling.empty() ? SpellingOf(node.text, args.size()) : node.spelling;
    if (node.text != "and" && node.text != "or" && node.text != "concat") return Fill(spelling, node.text, args);
    std::string chain = args[0];
    for (size_t i = 1; i < args.size() && chain.size() < kMaxNameBytes; ++i)
      chain = Fill(spelling, node.text, Names{chain, args[i]});
    return chain;
  }

  // Where Spark picks another expression by the arguments' types or by a clause, the name is that one's.
  std::string_view CallSpelling(const Node& node, const Names& args) const {
    const std::string& name = node.text;
    if (name == "string_agg" && !node.clauses->within_group.empty()) {
      return args.size() == 1 ? "listagg($0, NULL)" : "listagg($*)";
    }
    if (args.size() == 2) {
      const Type& first = TypeOf(*node.args[0]);
      const bool is_time = first.IsTimestamp() || first.Is(TypeId::kDate);
      if ((name == "to_char" || name == "to_varchar") && is_time) return "date_format($*)";
      if ((name == "lpad" || name == "rpad") && first.Is(TypeId::kBinary)) return "$f($*, X'00')";
      if (name == "mode" && args[1] == "true") return "mode() WITHIN GROUP (ORDER BY $0 DESC)";
    }
    return SpellingOf(name, args.size());
  }

  std::string SpellCall(const Node& node) const {
    Names args = SpellEach(node.args);
    if (node.kind == NodeKind::kOperator) return SpellOperator(node, std::move(args));
    const CallClauses& clauses = *node.clauses;
    if (node.text == "count" && args.size() == 1 && args[0].empty()) args[0] = "1";
    if (clauses.distinct && !args.empty()) args[0].insert(0, "DISTINCT ");
    std::string text = Fill(CallSpelling(node, args), node.text, args);
    if (!clauses.within_group.empty()) text += SpellWithinGroup(node);
    if (clauses.filter) text += fmt::format(" FILTER (WHERE {})", Spell(*clauses.filter));
    if (node.text == "nth_value" && clauses.ignore_nulls.value_or(false)) text += " ignore nulls";
    if (const WindowSpec* window = FactsOf(node).window) text += SpellWindow(*window, node.text, args);
    return text;
  }

  std::string SpellOrder(const std::vector<SortItem>& order) const {
    Names keys;
    for (const SortItem& item : order) {
      keys.push_back(fmt::format("{} {} NULLS {}", Spell(*item.value), item.descending ? "DESC" : "ASC",
                                 item.nulls_first ? "FIRST" : "LAST"));
    }
    return "ORDER BY " + JoinText(keys, ", ");
  }

  std::string SpellWithinGroup(const Node& node) const {
    const std::vector<SortItem>& order = node.clauses->within_group;
    if (!node.text.starts_with("percentile") && node.text != "mode") return " WITHIN GROUP (" + SpellOrder(order) + ")";
    const bool descending = order[0].descending != (node.text == "mode");
    return fmt::format(" WITHIN GROUP (ORDER BY {}{})", Spell(*order[0].value), descending ? " DESC" : "");
  }

  std::string SpellEdge(const FrameEdge& edge) const {
    constexpr std::string_view kWords[] = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING",
                                           "UNBOUNDED FOLLOWING"};
    return (edge.offset ? Spell(*edge.offset) : "").append(kWords[static_cast<size_t>(edge.kind)]);
  }

  std::string SpellFrame(const WindowSpec& window, const std::string& function, const Names& args) const {
    using enum FrameEdge::Kind;
    if (function == "lag" || function == "lead") {
      return fmt::format("ROWS BETWEEN {0}{1} FOLLOWING AND {0}{1} FOLLOWING", function == "lag" ? "-" : "",
                         args.size() > 1 ? args[1] : "1");
    }
    const bool ranks = function.ends_with("rank") || function == "row_number" || function == "ntile";
    const bool ordered = !window.order.empty();
    const Frame frame = window.frame.value_or(
        Frame{ordered && !ranks, {kUnboundedPreceding}, {ordered ? kCurrentRow : kUnboundedFollowing}});
    return fmt::format("{} BETWEEN {} AND {}", frame.range ? "RANGE" : "ROWS", SpellEdge(frame.lower),
                       SpellEdge(frame.upper));
  }

  std::string SpellWindow(const WindowSpec& window, const std::string& function, const Names& args) const {
    Names parts;
    if (!window.partition.empty()) parts.push_back("PARTITION BY " + JoinText(SpellEach(window.partition), ", "));
    if (!window.order.empty()) parts.push_back(SpellOrder(window.order));
    parts.push_back(SpellFrame(window, function, args));
    return " OVER (" + JoinText(parts, " ") + ")";
  }

  const FactsByNode& facts_;
};

}  // namespace

std::string DefaultColumnName(const Node& node, const FactsByNode& facts) {
  const Speller speller(facts);
  const bool is_cast = node.kind == NodeKind::kCast || node.kind == NodeKind::kTryCast;
  const Node& value = is_cast ? *node.args[0] : node;
  if (value.kind == NodeKind::kVariantPath && !value.names.empty()) return value.names[0];
  const NodeFacts& known = speller.FactsOf(value);
  const bool is_function = known.spelling.ends_with("()");
  if (value.kind == NodeKind::kName && !is_function && (!is_cast || known.plain_column)) return value.names.back();
  return speller.Spell(node);
}

std::string FieldNameOf(const Node& node) {
  if (node.kind == NodeKind::kAlias || node.kind == NodeKind::kName) return node.names.back();
  if (node.kind == NodeKind::kField) return node.text;
  const bool has_key =
      node.kind == NodeKind::kSubscript && node.args[1]->value && node.args[1]->value->type.Is(TypeId::kString);
  return has_key ? node.args[1]->text : "";
}

}  // namespace weir::sql
