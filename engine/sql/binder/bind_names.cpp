// Column names, aliases, fields and stars.

#include <algorithm>

#include "engine/core/text.h"
#include "engine/functions/casts/coercion.h"
#include "engine/sql/binder/expression_binder.h"

namespace weir::sql {
namespace {

// Functions that may be written without parentheses.
constexpr std::string_view kBareFunctions[] = {"current_date", "current_timestamp", "current_user", "user",
                                               "session_user"};

size_t FindField(const Type& structure, const std::string& name, const Statement& statement, const Location& location) {
  std::optional<size_t> found;
  Names known;
  for (const Field& field : structure.fields()) {
    if (statement.SameName(field.name, name)) {
      if (found) FailAt(location, "AMBIGUOUS_REFERENCE_TO_FIELDS", fmt::format("two fields are named `{}`", name));
      found = known.size();
    }
    known.push_back(field.name);
  }
  if (!found)
    FailAt(location, "FIELD_NOT_FOUND", fmt::format("there is no field `{}`", name), SuggestName(name, known));
  return *found;
}

NamedExprs FieldsOf(const ExprPtr& structure) {
  NamedExprs fields;
  for (const Field& field : structure->type.fields())
    fields.push_back({field.name, MakeField(structure, fields.size())});
  return fields;
}

ExprPtr StructOf(const NamedExprs& fields) {
  Names names;
  Exprs values;
  for (const NamedExpr& field : fields) {
    names.push_back(field.name);
    values.push_back(field.value);
  }
  return MakeStruct(std::move(names), std::move(values));
}

}  // namespace

ExprPtr ExpressionBinder::BindName(const Node& node) {
  const std::optional<NameMatch> match = Resolve(node.names, node.location);
  if (!match) return BindBareFunction(node);
  ExprPtr value = AsComputed(match->value);
  std::string spelling = match->spelling.empty() ? node.names[match->parts - 1] : match->spelling;
  for (const std::string& name : std::span(node.names).subspan(match->parts)) {
    spelling += value->type.Is(TypeId::kMap) ? "[" + name + "]" : "." + name;
    value = Member(value, name, node.location);
  }
  facts_[&node] = {.spelling = std::move(spelling), .plain_column = match->parts == node.names.size()};
  return value;
}

ExprPtr ExpressionBinder::BindPosition(const Node& node) {
  const Attributes columns = input_.columns();
  const Attribute& column = columns[IndexAtPosition(*node.args[0], columns.size(), "GROUP_BY_POS_OUT_OF_RANGE")];
  facts_[&node].spelling = column.name;
  return column.Ref();
}

size_t IndexAtPosition(const Node& integer, size_t count, std::string_view error) {
  const int32_t position = integer.value->literal->Get<int32_t>(0);
  if (position < 1 || static_cast<size_t>(position) > count) {
    FailAt(integer.location, error, fmt::format("there is no item {} in a list of {}", position, count));
  }
  return position - 1;
}

std::optional<NameMatch> ExpressionBinder::Resolve(const Names& name, const Location& location) {
  for (auto parameter = lambda_parameters_.rbegin(); parameter != lambda_parameters_.rend(); ++parameter) {
    if (statement_.SameName(parameter->name, name[0]))
      return NameMatch{.value = parameter->value, .spelling = "namedlambdavariable()"};
  }
  if (clause_.precedence != Clause::Precedence::kColumns) {
    std::optional<NameMatch> alias = FindAlias(name, location);
    if (alias && AliasComesFirst(name, *alias, location)) return alias;
  }
  std::optional<NameMatch> match = input_.Find(name, statement_, location);
  const std::optional<Attribute>& window = block_.time_window();
  if (!match && window && statement_.SameName(window->name, name[0])) match = NameMatch{window->Ref()};
  if (!match) {
    match = FindAlias(name, location);
    if (match && clause_.lateral == Clause::Lateral::kRefused) {
      FailAt(location, "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS",
             fmt::format("an aggregate or a window function cannot read the alias `{}`", name[0]),
             "write out its expression, or compute it in a subquery");
    }
  }
  if (match || queries_.outer() == nullptr) return match;
  match = queries_.outer()->Resolve(name, location);
  if (!match) return match;
  if (std::exchange(match->is_outer, true)) {
    FailAt(location, "UNRESOLVED_COLUMN.IN_SUBQUERY",
           fmt::format("`{}` is two queries out, and a subquery sees only the one around it", JoinText(name, ".")),
           "join the tables instead");
  }
  match->spelling = fmt::format("outer({}{}{})", match->table, match->table.empty() ? "" : ".", name[match->parts - 1]);
  return match;
}

std::optional<NameMatch> ExpressionBinder::FindAlias(const Names& name, const Location& location) const {
  if (clause_.aliases == nullptr) return std::nullopt;
  ExprPtr found;
  for (const NamedExpr& alias : *clause_.aliases) {
    if (!statement_.SameName(alias.name, name[0]) || (name.size() > 1 && !alias.value->type.IsNested())) continue;
    if (found && !Same(found, alias.value)) {
      FailAt(location, "AMBIGUOUS_REFERENCE", fmt::format("two items of the SELECT list are named `{}`", name[0]),
             "give one of them another alias");
    }
    found = alias.value;
  }
  if (!found) return std::nullopt;
  return NameMatch{.value = found, .spelling = fmt::format("lateralAliasReference({})", name[0])};
}

bool ExpressionBinder::AliasComesFirst(const Names& name, const NameMatch& alias, const Location& location) const {
  const auto is_key = [&](const ExprPtr& value) {
    return std::ranges::any_of(*clause_.keys, [&](const ExprPtr& key) { return Same(key, value); });
  };
  if (clause_.precedence == Clause::Precedence::kAliases || (alias.value->name == name[0] && is_key(alias.value)))
    return true;
  const std::optional<NameMatch> column = input_.Find(name, statement_, location);
  return !column || !is_key(column->value);
}

// For a name that is no column's.
ExprPtr ExpressionBinder::BindBareFunction(const Node& node) {
  const std::string name = AsciiLower(JoinText(node.names, "."));
  if (name == "grouping__id" && clause_.aggregates) return block_.AddGroupingCall({}, false, node.location);
  if (std::ranges::find(kBareFunctions, name) != std::end(kBareFunctions)) {
    facts_[&node].spelling = name + "()";
    return BindCall({.kind = NodeKind::kOperator, .location = node.location, .text = name});
  }
  Names aliases;
  for (const NamedExpr& alias : Concatenated(lambda_parameters_, clause_.aliases ? *clause_.aliases : NamedExprs{})) {
    aliases.push_back(alias.name);
  }
  input_.Unresolved(node.names, node.location, std::move(aliases));
}

ExprPtr ExpressionBinder::Member(const ExprPtr& value, const std::string& name, const Location& location) const {
  const Type& type = value->type;
  if (type.Is(TypeId::kStruct)) return MakeField(value, FindField(type, name, statement_, location));
  if (type.Is(TypeId::kArray) && type.element().Is(TypeId::kStruct)) {
    const Field& field = type.element().fields()[FindField(type.element(), name, statement_, location)];
    return statement_.Invoke("array_field", {value, StringLiteral(field.name)}, location);
  }
  if (type.Is(TypeId::kMap)) return statement_.Invoke("subscript", {value, StringLiteral(name)}, location);
  FailAt(location,
         type.Is(TypeId::kArray) ? "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE" : "INVALID_EXTRACT_BASE_FIELD_TYPE",
         fmt::format("a value of type {} has no field `{}`", type.ToSql(), name));
}

NamedExprs ExpressionBinder::ExpandStar(const Node& star) {
  std::vector<std::span<const std::string>> excluded;
  NamedExprs columns = StarColumns(star);
  for (const NodePtr& name : star.args) {
    const std::optional<NameMatch> match = input_.Find(name->names, statement_, name->location);
    const std::span<const std::string> path = std::span(name->names).subspan(match ? match->parts - 1 : 0);
    if (match && path.size() == 1 &&
        std::erase_if(columns, [&](const NamedExpr& c) { return Same(c.value, match->value); })) {
      continue;
    }
    excluded.push_back(path);
  }
  columns = Without(std::move(columns), excluded, star.location);
  Names names;
  for (const NamedExpr& column : columns) names.push_back(column.name);
  facts_[&star].spelling = JoinText(names, ", ");
  return columns;
}

NamedExprs ExpressionBinder::StarColumns(const Node& star) {
  NamedExprs columns;
  for (const ScopeColumn& column : input_.scope) {
    if (column.metadata) continue;
    if (star.names.empty() ? !column.hidden
                           : star.names.size() == 1 && statement_.SameName(column.table, star.names[0])) {
      columns.push_back({column.attribute.name, column.attribute.Ref()});
    }
  }
  if (star.names.empty() || !columns.empty()) return columns;
  const std::optional<NameMatch> match = Resolve(star.names, star.location);
  if (!match && queries_.outer() != nullptr) return queries_.outer()->StarColumns(star);
  ExprPtr value = match ? match->value : nullptr;
  for (size_t i = match ? match->parts : SIZE_MAX; i < star.names.size(); ++i) {
    value = Member(value, star.names[i], star.location);
  }
  if (!value || !value->type.Is(TypeId::kStruct)) {
    FailAt(star.location, "CANNOT_RESOLVE_STAR_EXPAND",
           fmt::format("`{}` is neither a table nor a struct", JoinText(star.names, ".")));
  }
  return FieldsOf(value);
}

// Leaves out the columns, or the fields within them, that `paths` name.
NamedExprs ExpressionBinder::Without(NamedExprs columns, const std::vector<std::span<const std::string>>& paths,
                                     const Location& location) const {
  if (paths.empty()) return columns;
  Names known;
  for (const NamedExpr& column : columns) known.push_back(column.name);
  for (const auto& path : paths) {
    if (std::ranges::any_of(known, [&](const std::string& name) { return statement_.SameName(name, path[0]); }))
      continue;
    FailAt(location, "UNRESOLVED_COLUMN.WITH_SUGGESTION", fmt::format("there is no `{}` to leave out", path[0]),
           SuggestName(path[0], known));
  }
  NamedExprs kept;
  for (NamedExpr& column : columns) {
    std::vector<std::span<const std::string>> within;
    for (const auto& path : paths) {
      if (statement_.SameName(column.name, path[0])) within.push_back(path.subspan(1));
    }
    if (std::ranges::any_of(within, [](const auto& path) { return path.empty(); })) continue;
    if (!within.empty()) {
      const bool has_fields = column.value->type.Is(TypeId::kStruct);
      column.value = StructOf(Without(has_fields ? FieldsOf(column.value) : NamedExprs{}, within, location));
    }
    kept.push_back(std::move(column));
  }
  return kept;
}

}  // namespace weir::sql
