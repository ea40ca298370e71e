#include "engine/operators/grouping.h"

namespace weir {
namespace {

std::vector<ExprPtr> Joined(std::vector<ExprPtr> exprs, const std::vector<ExprPtr>& more) {
  exprs.insert(exprs.end(), more.begin(), more.end());
  return exprs;
}

}  // namespace

std::optional<size_t> FindWindowKey(const Plan& aggregate) {
  if (aggregate.input().As<plan::TimeWindow>() == nullptr) return std::nullopt;
  const std::vector<ExprPtr>& keys = aggregate.As<plan::Aggregate>()->keys;
  const auto found =
      std::ranges::find(keys, aggregate.input().output.back().id, [](const ExprPtr& key) { return key->column; });
  return found == keys.end() ? std::nullopt : std::optional<size_t>(found - keys.begin());
}

const PlanPtr& AggregatedRows(const Plan& aggregate) {
  return AssignsWindows(aggregate) ? aggregate.input().inputs[0] : aggregate.inputs[0];
}

Grouping::Grouping(const Plan& aggregate, const GroupKey& key, const AggregateLayout& layout, bool closes)
    : key_(key),
      closes_(closes),
      input_type_(AggregatedRows(aggregate)->row_type()),
      lateness_({&key.lateness(), key.lateness() ? 1U : 0U}, AggregatedRows(aggregate)->ids()),
      columns_(Joined(key.exprs(), layout.inputs()), AggregatedRows(aggregate)->ids()) {}

std::pair<Chunk, Chunk> Grouping::Split(const Chunk& chunk, const KeyedState& state, Batch& batch,
                                        const Lane& lane) const {
  const Chunk columns = columns_.Evaluate(Admit(chunk, state, batch, lane), batch.Context(lane));
  if (columns.rows == 0) return {};
  const size_t keys = key_.exprs().size();
  return {ColumnsOf(columns, 0, keys), ColumnsOf(columns, keys, columns.columns.size() - keys)};
}

Chunk Grouping::Admit(Chunk chunk, const KeyedState& state, Batch& batch, const Lane& lane) const {
  if (!key_.lateness()) return chunk;
  const ColumnPtr times = lateness_.Evaluate(chunk, batch.Context(lane)).columns[0];
  std::optional<Selection> rows = closes_ ? state.OnTimeRows(*times, chunk, input_type_, batch, lane) : std::nullopt;
  if (key_.grid() && times->nulls() != nullptr) {
    if (!rows) rows = AllRows(chunk.rows);
    std::erase_if(*rows, [&](RowIndex row) { return times->IsNull(row); });
  }
  return rows ? Take(chunk, *rows) : chunk;
}

}  // namespace weir
