// The part of Block that aggregates.

#include <algorithm>

#include "engine/sql/binder/block.h"

namespace weir::sql {
namespace {

bool Contains(const Exprs& exprs, const ExprPtr& wanted) {
  return std::ranges::any_of(exprs, [&](const ExprPtr& expr) { return Same(expr, wanted); });
}

Exprs WithoutRepeats(const Exprs& exprs) {
  Exprs unique;
  ExprIndex index;
  for (const ExprPtr& expr : exprs) {
    if (std::ranges::any_of(index.Candidates({&expr, 1}), [&](size_t i) { return Same(unique[i], expr); })) continue;
    index.Add({&expr, 1}, unique.size());
    unique.push_back(expr);
  }
  return unique;
}

// Also `a + b` for `b + a`.
bool SameValue(const Expr& a, const Expr& b) {
  if (SameExpr(a, b)) return true;
  const bool commutes = a.kind == ExprKind::kCall && (a.name == "+" || a.name == "*" || a.name == "=");
  return commutes && a.args.size() == 2 && a.name == b.name && SameExpr(*WithArgs(a, {a.args[1], a.args[0]}), b);
}

// Whether `key` is the first terms of `chain`, as `a || b` is of `a || b || c`.
bool StartsChain(const Expr& key, const Expr& chain) {
  const bool chains =
      key.kind == ExprKind::kAnd || key.kind == ExprKind::kOr || (key.kind == ExprKind::kCall && key.name == "concat");
  return chains && key.args.size() > 1 && key.args.size() < chain.args.size() &&
         SameExpr(key, *WithArgs(chain, {chain.args.begin(), chain.args.begin() + key.args.size()}));
}

}  // namespace

ExprPtr Block::AddAggregate(AggregateCall call) {
  const Exprs operands = Concatenated(call.args, {call.filter});
  for (const size_t i : aggregate_index_.Candidates(operands)) {
    const AggregateCall& known = aggregates_[i];
    if (known.name == call.name && known.type == call.type && Same(known.args, call.args) &&
        Same(known.filter, call.filter)) {
      return aggregate_columns_[i].Ref();
    }
  }
  spanning_columns_.push_back(aggregate_columns_.emplace_back(Attribute::New(call.name, call.type)));
  aggregate_index_.Add(operands, aggregates_.size());
  aggregates_.push_back(std::move(call));
  return aggregate_columns_.back().Ref();
}

ExprPtr Block::AddGroupingCall(Exprs args, bool single, const Location& location) {
  const Attribute column = Attribute::New("grouping", single ? TypeId::kTinyInt : TypeId::kBigInt);
  grouping_calls_.push_back({std::move(args), column, location});
  spanning_columns_.push_back(column);
  return column.Ref();
}

void Block::Group(const Exprs& keys, const std::vector<Exprs>& sets, const Location& location) {
  Exprs originals = WithoutRepeats(keys);
  for (const ExprPtr& key : originals) {
    if (SpansRows(*key))
      FailAt(location, "GROUP_BY_AGGREGATE", "GROUP BY cannot hold an aggregate or a window function");
    if (key->type.Contains(TypeId::kVariant)) {
      FailAt(location, "GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "rows cannot be grouped by a VARIANT",
             "cast it to another type");
    }
  }
  plan::Operation operation = plan::Aggregate{originals, aggregates_};
  ForEachExpr(operation, [&](ExprPtr& expr) { expr = Materialize(expr); });
  if (!sets.empty()) originals = ExpandSets(operation, originals, sets);
  const Attributes columns = NewAttributes(std::get<plan::Aggregate>(operation).keys);
  plan_ = MakePlan(std::move(operation), {plan_}, Concatenated(columns, aggregate_columns_), location);
  for (size_t i = 0; i < originals.size(); ++i) {
    key_index_.Add({&originals[i], 1}, keys_.size());
    keys_.emplace_back(originals[i], columns[i].Ref());
  }
  for (Deferred& deferred : deferred_) deferred.values.clear();
  grouped_ = true;
}

// Repeats each row for every set, with nulls for the keys outside it. The set's number and the value of each grouping()
// call become keys too. Returns what the keys stand for, all but that number.
Exprs Block::ExpandSets(plan::Operation& aggregate, const Exprs& keys, const std::vector<Exprs>& sets) {
  kGroupingColumns.Check(keys.size(), plan_->location);
  const Exprs key_values = std::exchange(std::get<plan::Aggregate>(aggregate).keys, {});
  const Exprs carried = Refs(plan_->output);
  statement_.CountColumns(sets.size() * carried.size(), plan_->location);
  plan::Expand expand;
  for (const Exprs& set : sets) {
    Exprs row;
    for (size_t i = 0; i < keys.size(); ++i) {
      row.push_back(Contains(set, keys[i]) ? key_values[i] : NullLiteral(keys[i]->type));
    }
    for (const GroupingCall& call : grouping_calls_) row.push_back(GroupingValue(call, keys, set));
    row.push_back(IntLiteral(expand.projections.size()));
    expand.projections.push_back(Concatenated(std::move(row), carried));
  }
  const Attributes output = NewAttributes(expand.projections[0]);
  const size_t key_count = output.size() - carried.size();
  Replacements copies;
  for (size_t i = 0; i < carried.size(); ++i) copies[carried[i]->column] = output[key_count + i].Ref();
  ForEachExpr(aggregate, [&](ExprPtr& expr) { expr = Substitute(expr, copies); });
  std::get<plan::Aggregate>(aggregate).keys = Refs({output.begin(), output.begin() + key_count});
  plan_ = MakePlan(std::move(expand), {plan_}, output);

  Exprs originals = keys;
  for (const GroupingCall& call : grouping_calls_) originals.push_back(call.column.Ref());
  return originals;
}

ExprPtr Block::GroupingValue(const GroupingCall& call, const Exprs& keys, const Exprs& set) {
  if (call.column.type.Is(TypeId::kTinyInt)) {
    if (!Contains(keys, call.args[0])) {
      FailAt(call.location, "GROUPING_COLUMN_MISMATCH", "the argument of `grouping` must be one of the GROUP BY keys");
    }
    return Literal<int8_t>(TypeId::kTinyInt, Contains(set, call.args[0]) ? 0 : 1);
  }
  if (!call.args.empty() && !Same(call.args, keys)) {
    FailAt(call.location, "GROUPING_ID_COLUMN_MISMATCH",
           "`grouping_id` takes all the GROUP BY keys in order, or nothing");
  }
  uint64_t absent = 0;
  for (const ExprPtr& key : keys) absent = absent << 1 | (Contains(set, key) ? 0 : 1);
  return Literal(TypeId::kBigInt, static_cast<int64_t>(absent));
}

// The same chain with its first terms nested, where those are a key; else nullptr.
ExprPtr Block::NestLeadingKey(const Expr& chain) const {
  if (chain.args.size() < 3) return nullptr;
  for (const auto& [key, column] : keys_) {
    if (StartsChain(*key, chain))
      return WithArgs(chain, Concatenated({key}, Exprs(chain.args.begin() + key->args.size(), chain.args.end())));
  }
  return nullptr;
}

// A literal is a key only where that very one was named, by its position or alias.
ExprPtr Block::FindKey(const ExprPtr& expr) const {
  for (const size_t i : key_index_.Candidates({&expr, 1})) {
    const auto& [key, column] = keys_[i];
    if (key->kind == ExprKind::kLiteral ? key == expr : SameValue(*key, *expr)) return column;
  }
  return nullptr;
}

}  // namespace weir::sql
