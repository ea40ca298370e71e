#pragma once

#include "engine/functions/evaluator.h"
#include "engine/functions/vectorise.h"
#include "engine/operators/aggregate.h"
#include "engine/operators/aggregate_layout.h"
#include "engine/operators/keyed.h"
#include "engine/operators/windows.h"
#include "engine/plan/event_time.h"

// The steps of an aggregate that come before its state. In a cluster, they run where the rows are read.
namespace weir {

std::optional<size_t> FindWindowKey(const Plan& aggregate);
// The part of the plan whose rows the aggregate's operator takes.
const PlanPtr& AggregatedRows(const Plan& aggregate);

// The stored key of a group. Where there is a window or an event time, that time comes first.
class GroupKey {
 public:
  GroupKey(const Plan& plan, bool closes) : exprs_(plan.As<plan::Aggregate>()->keys) {
    if (AssignsWindows(plan)) {
      grid_.emplace(plan.input());
      window_position_ = *FindWindowKey(plan);
      exprs_.erase(exprs_.begin() + window_position_);
      exprs_.insert(exprs_.begin(), OfTime("window_end", [grid = *grid_](int64_t time) { return grid.LastEnd(time); }));
      lateness_ = exprs_[0];
      if (slides()) exprs_[0] = OfTime("pane", [grid = *grid_](int64_t time) { return grid.PaneStart(time); });
    } else if (closes) {
      lateness_ = TimeOf(exprs_[*FindEventTime(exprs_, plan.input())]);
      exprs_.insert(exprs_.begin(), lateness_);
    }
    type_ = TypesOf(exprs_);
  }

  // For sliding windows the first is the pane, which the window's end replaces when panes are added to the state.
  const std::vector<ExprPtr>& exprs() const { return exprs_; }
  // The time at which a row's last group closes; nullptr if the key has no time.
  const ExprPtr& lateness() const { return lateness_; }
  const std::optional<WindowGrid>& grid() const { return grid_; }
  bool slides() const { return grid_ && grid_->slides(); }

  static int64_t TimeIn(const Key& key) { return key.data[0] == 0 ? kNever : LoadUnaligned<int64_t>(key.data + 1); }
  static Key WithTime(const Key& key, int64_t time, Arena& arena) {
    char* bytes = arena.Room(key.size);
    char* end = CopyBytes(bytes, key.bytes());
    StoreUnaligned(bytes + 1, time);
    return Key::Of(arena.Take(end));
  }

  // The plan's key columns.
  std::vector<ColumnPtr> Decode(const StateShard& shard, std::span<char* const> records) const {
    std::vector<ColumnPtr> columns = DecodeKeys(type_, shard, records).columns;
    if (!lateness_) return columns;
    const ColumnPtr time = columns[0];
    columns.erase(columns.begin());
    if (grid_) columns.insert(columns.begin() + window_position_, grid_->WindowsEndingAt(time));
    return columns;
  }

 private:
  template <class Fn>
  ExprPtr OfTime(std::string name, Fn fn) const {
    return MakeCall(std::move(name), grid_->time()->type, {grid_->time()}, MapRows(fn));
  }

  std::vector<ExprPtr> exprs_;
  ExprPtr lateness_;
  std::optional<WindowGrid> grid_;
  size_t window_position_ = 0;
  Type type_;
};

// Turns rows into their groups' keys and the inputs of the calls. Thread-safe.
class Grouping {
 public:
  Grouping(const Plan& aggregate, const GroupKey& key, const AggregateLayout& layout, bool closes);

  // Leaves out the rows that are late by `state`, and those that have no window.
  std::pair<Chunk, Chunk> Split(const Chunk& chunk, const KeyedState& state, Batch& batch, const Lane& lane) const;

 private:
  Chunk Admit(Chunk chunk, const KeyedState& state, Batch& batch, const Lane& lane) const;

  const GroupKey& key_;
  bool closes_;
  Type input_type_;
  Evaluator lateness_;
  Evaluator columns_;
};

// One worker's groups since it last added them to the state. While they stay in its cache, this is far cheaper than
// sending each row to its shard.
class PartialGroups {
 public:
  // Those that go to one shard.
  struct Share {
    std::vector<Key> keys;
    std::vector<char*> records;
  };

  static constexpr size_t kMost = 1 << 15;  // Past this, they no longer stay there.

  explicit PartialGroups(const AggregateLayout* layout) : layout_(*layout), table_(layout->bytes()) {}
  ~PartialGroups() { Clear(); }

  size_t size() const { return table_.size(); }
  // False once nearly every row has made a group of its own. Groups that own memory, such as sets, cost far more to
  // make and to merge, and so must save far more.
  bool pays() const {
    const size_t groups = cleared_groups_ + size();
    return rows_ < kRowsToJudge || (layout_.owns_memory() ? 16 * groups < rows_ : 4 * groups < 3 * rows_);
  }

  void Add(const Chunk& keys, std::span<const ColumnPtr> inputs) {
    // A global aggregate has one key for all rows.
    encoded_.Encode(keys.columns, keys.columns.empty() ? 1 : keys.rows, Encoding::kKey);
    HashKeys(encoded_, keys_);
    records_.resize(keys.rows);
    table_.FindOrInsert(keys_, records_.data());
    if (keys.columns.empty()) std::ranges::fill(records_, records_[0]);
    layout_.Update(records_, inputs);
    rows_ += keys.rows;
  }

  // Sorts the groups by shard. A pane goes to each of its windows that ends after `closed_to`.
  void Divide(const StateTable& state, const GroupKey& group_key, int64_t closed_to) {
    shares_.resize(state.shard_count());
    const auto add = [&](const Key& key, char* record) {
      Share& share = shares_[state.ShardOf(key)];
      share.keys.push_back(key);
      share.records.push_back(record);
    };
    table_.VisitAll([&](std::span<char* const> records) {
      for (char* record : records) {
        const Key key = table_.KeyOf(record);
        if (!group_key.slides()) {
          add(key, record);
          continue;
        }
        group_key.grid()->ForEachEnd(GroupKey::TimeIn(key), [&](int64_t end) {
          if (end > closed_to) add(GroupKey::WithTime(key, end, window_keys_), record);
        });
      }
    });
  }
  const Share& share(size_t shard) const { return shares_[shard]; }

  void Clear() {
    if (layout_.owns_memory()) {
      table_.VisitAll([this](std::span<char* const> records) {
        for (char* record : records) layout_.Destroy(record);
      });
    }
    cleared_groups_ += size();
    table_.Clear();
    window_keys_ = {};
    for (Share& share : shares_) {
      share.keys.clear();
      share.records.clear();
    }
  }

 private:
  static constexpr size_t kRowsToJudge = 8 * kChunkRows;

  const AggregateLayout& layout_;
  RecordTable table_;
  size_t rows_ = 0;
  size_t cleared_groups_ = 0;
  EncodedRows encoded_;
  std::vector<Key> keys_;
  std::vector<char*> records_;
  std::vector<Share> shares_;
  Arena window_keys_;
};

}  // namespace weir
