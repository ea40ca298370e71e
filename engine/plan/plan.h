#pragma once

#include <variant>

#include "engine/functions/registry.h"
#include "engine/plan/scan.h"

// The logical plan: an immutable tree that knows nothing of SQL text or query files. Subtrees may be shared, as when a
// view is read twice, but the two inputs of a join never have a ColumnId in common: see Renamed.
namespace weir {

struct Attribute {
  ColumnId id{};
  std::string name;
  Type type;

  static Attribute New(std::string name, Type type) { return {NewColumnId(), std::move(name), std::move(type)}; }
  ExprPtr Ref() const { return ColumnRef(id, type, name); }
};

struct Plan;
class StateHandler;
using PlanPtr = std::shared_ptr<const Plan>;

enum class OutputMode : uint8_t { kAppend, kUpdate, kComplete };

namespace plan {

// Output: `request.columns`.
struct Scan {
  std::shared_ptr<const Relation> relation;
  ScanRequest request;
};

// Rows of expressions that read no column. One row of no columns is the input of a SELECT without FROM.
struct Values {
  std::vector<std::vector<ExprPtr>> rows;
};

// Output: one BIGINT.
struct Range {
  int64_t start = 0;
  int64_t end = 0;
  int64_t step = 1;
};

struct Filter {
  ExprPtr condition;
};

// Output: an attribute for each expression. A plain column may keep its id.
struct Project {
  std::vector<ExprPtr> exprs;
};

// Each input row once for every projection, as grouping sets need. Output: new attributes.
struct Expand {
  std::vector<std::vector<ExprPtr>> projections;
};

// Output: some of the input's columns (all, until the optimizer prunes them), then the generator's.
struct Generate {
  GeneratorCall generator;
};

// Each row once for every window that holds its time; rows with a null time are left out.
// Output: the input's columns, then struct<start,end>. `time` is a timestamp, or the struct of an earlier window.
struct TimeWindow {
  ExprPtr time;
  int64_t size = 0;  // Microseconds, like the next two.
  int64_t slide = 0;
  int64_t offset = 0;
};

// Gives each row the session [time, end); rows where either is null, or that is empty, are left out. An Aggregate that
// has this column as a key merges the sessions that touch. Output: as TimeWindow.
struct SessionWindow {
  ExprPtr time;
  ExprPtr end;
};

// Output: an attribute for each key, then for each call. With no keys, there is always one row.
struct Aggregate {
  std::vector<ExprPtr> keys;
  std::vector<AggregateCall> calls;
};

enum class JoinKind : uint8_t {
  kInner,  // These four output the left's columns, then the right's.
  kLeft,
  kRight,
  kFull,
  kSingle,  // kLeft, but a second match is the error SCALAR_SUBQUERY_TOO_MANY_ROWS.
  kSemi,    // These two output the left's columns.
  kAnti,
  kMark,  // The left's columns, then a BOOLEAN, never null: whether the row has a match.
};

struct Join {
  JoinKind kind = JoinKind::kInner;
  ExprPtr condition;  // TRUE for a cross join.
};

// All rows of all inputs, which have the output's types by position. Output: new attributes.
struct Union {};

struct Sort {
  std::vector<SortKey> keys;
};

struct Limit {
  int64_t offset = 0;
  int64_t count = INT64_MAX;
};

// One end of an OVER frame.
struct FrameBound {
  enum class Kind : uint8_t { kUnbounded, kCurrentRow, kOffset };

  Kind kind = Kind::kUnbounded;
  int64_t rows = 0;  // kOffset in a ROWS frame: negative for PRECEDING.
  ExprPtr value;     // kOffset in a RANGE frame: the sort key at the bound, such as `ts - INTERVAL 5 MINUTES`.
};

struct OverCall {
  enum class Kind : uint8_t {
    kAggregate,
    kRowNumber,
    kRank,
    kDenseRank,
    kPercentRank,
    kCumeDist,
    kNtile,     // `number` buckets.
    kShift,     // args: value, default. From `number` rows on: lead is positive and lag negative.
    kNthValue,  // args: value. The `number`th of the frame, from 1.
  };

  Kind kind = Kind::kAggregate;
  AggregateCall aggregate;
  std::vector<ExprPtr> args;
  int64_t number = 0;
  bool ignore_nulls = false;
  bool range_frame = true;
  FrameBound lower;
  FrameBound upper;
};

// That a filter keeps only the first `places` by one of an Over's calls, all of which are ranks.
struct TopPlaces {
  size_t call = 0;
  int64_t places = 0;
};

// Window functions that share PARTITION BY and ORDER BY. Output: the input's columns, then one for each call.
struct Over {
  std::vector<ExprPtr> partition;
  std::vector<SortKey> order;
  std::vector<OverCall> calls;
  std::optional<TopPlaces> top;  // Set by the optimizer.
};

// Marks `column` as event time. All durations are in microseconds.
struct Watermark {
  std::string name;  // Of the source or view, under which its progress is kept in the checkpoint.
  ColumnId column{};
  int64_t delay = 0;
  std::optional<int64_t> max_ahead;
  std::optional<int64_t> idle_after;
  bool per_partition = false;  // Whether it follows the slowest of the source's partitions.
};

// Keeps the first row for each value of `keys`.
struct Deduplicate {
  std::vector<ColumnId> keys;
  bool within_watermark = false;
};

// Spark's transformWithState: a user's handler gets the rows of each value of `keys` in the order of the input, with
// that key's state and timers. Output: new attributes, which say nothing of the keys.
struct Transform {
  enum class TimeMode : uint8_t { kNone, kProcessingTime, kEventTime };

  std::vector<ExprPtr> keys;
  std::vector<ExprPtr> columns;  // Of the handler's rows.
  TimeMode time_mode = TimeMode::kNone;
  std::optional<size_t> event_time;  // The output column that carries event time on.
  std::shared_ptr<const StateHandler> handler;
};

// The rows of the first input, then those that the second makes of them, then of those, until it makes none.
// Both have the output's types by position. Output: new attributes.
struct Recursion {
  ColumnId table{};  // Only ties it to its PreviousLevel.
  int64_t max_levels = 0;
  int64_t max_rows = 0;
};

// Within the second input of a Recursion: the rows that it gave last.
struct PreviousLevel {
  ColumnId table{};
};

using Operation =
    std::variant<Scan, Values, Range, Filter, Project, Expand, Generate, TimeWindow, SessionWindow, Aggregate, Join,
                 Union, Sort, Limit, Over, Watermark, Deduplicate, Transform, Recursion, PreviousLevel>;

}  // namespace plan

struct Plan {
  plan::Operation operation;
  std::vector<PlanPtr> inputs;
  std::vector<Attribute> output;  // Where an operation does not say, its input's.
  Location location;
  bool streaming = false;  // Whether it reads a stream.

  template <class Operation>
  const Operation* As() const {
    return std::get_if<Operation>(&operation);
  }
  const Plan& input() const { return *inputs[0]; }
  std::vector<ColumnId> ids() const;
  std::vector<ExprPtr> refs() const;
  Type row_type() const;  // The output as a struct.
};

PlanPtr MakePlan(plan::Operation operation, std::vector<PlanPtr> inputs, std::vector<Attribute> output,
                 Location location = {});
// For an operation that outputs its one input's columns, and then `added`.
PlanPtr Extend(const PlanPtr& input, plan::Operation operation, std::vector<Attribute> added = {},
               Location location = {});
// Reads every column.
PlanPtr MakeScan(std::shared_ptr<const Relation> relation);
// The same rows under new ids, for each use of a table or view.
PlanPtr Renamed(const PlanPtr& input);

// Calls `visit` with a reference to each expression that an operation holds, so that it can be read or replaced.
void ForEachExpr(plan::Operation& operation, const std::function<void(ExprPtr&)>& visit);

}  // namespace weir
