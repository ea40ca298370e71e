#include "engine/functions/evaluator.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>

#include "engine/functions/pieces.h"
#include "engine/functions/vectorise.h"

namespace weir {

// The distinct parts of some expressions, as numbered steps. The input columns are the first steps.
class Evaluator::Program {
 public:
  struct Step {
    ExprPtr expr;
    std::vector<size_t> args;
    bool is_light = true;  // It cannot fail, and costs less than gathering its input would.
  };

  Program(std::span<const ExprPtr> exprs, std::span<const ColumnId> inputs) : steps(inputs.size()) {
    for (size_t i = 0; i < inputs.size(); ++i) columns_.try_emplace(inputs[i], i);
    for (const ExprPtr& expr : exprs) results.push_back(Add(expr));
  }

  std::vector<Step> steps;
  std::vector<size_t> results;

 private:
  size_t Add(const ExprPtr& expr) {
    if (expr->kind == ExprKind::kColumn) {
      const auto found = columns_.find(expr->column);
      Require(found != columns_.end(), "an expression reads only the columns of its input");
      return found->second;
    }
    if (const auto seen = seen_.find(expr.get()); seen != seen_.end()) return seen->second;
    for (size_t i = 0; expr->kind == ExprKind::kLambda && i + 1 < expr->args.size(); ++i) {
      if (columns_.try_emplace(expr->args[i]->column, steps.size()).second) steps.emplace_back();
    }
    std::vector<size_t> args;
    for (const ExprPtr& arg : expr->args) args.push_back(Add(arg));
    return seen_[expr.get()] = FindOrAppend(expr, args);
  }

  size_t FindOrAppend(const ExprPtr& expr, const std::vector<size_t>& args) {
    constexpr size_t kMaxCompared = 64;  // A list of thousands of literals must not take quadratic time.
    std::vector<size_t>& candidates = by_args_[args];
    for (const size_t step : candidates) {
      if (SameExpr(*steps[step].expr, *expr)) return step;
    }
    if (candidates.size() < kMaxCompared) candidates.push_back(steps.size());
    const bool has_light_args = std::ranges::all_of(args, [&](size_t arg) { return steps[arg].is_light; });
    steps.push_back({expr, args, has_light_args && IsLightOperation(*expr)});
    return steps.size() - 1;
  }

  static bool IsLightOperation(const Expr& expr) {
    constexpr std::string_view kTests[] = {"=", "<", "<=", ">", ">=", "not", "isnull", "isnotnull"};
    if (expr.kind != ExprKind::kCall) return expr.kind == ExprKind::kLiteral;
    return std::ranges::find(kTests, expr.name) != std::end(kTests) && !expr.args[0]->type.IsNested();
  }

  absl::flat_hash_map<ColumnId, size_t> columns_;
  absl::flat_hash_map<const Expr*, size_t> seen_;
  absl::flat_hash_map<std::vector<size_t>, std::vector<size_t>> by_args_;
};

// The values computed so far for some rows: a chunk's, or those of its parent that a branch or lambda runs on.
class Evaluator::Frame {
 public:
  Frame(const Program& program, const Chunk& input, const EvalContext& context)
      : program_(program), context_(context), rows_(input.rows) {
    values_.reserve(input.columns.size());
    for (size_t i = 0; i < input.columns.size(); ++i) values_[i] = input.columns[i];
  }
  Frame(Frame& parent, std::span<const RowIndex> rows)
      : program_(parent.program_),
        context_(parent.context_),
        rows_(rows.size()),
        parent_(&parent),
        parent_rows_(rows) {}

  ColumnPtr Get(size_t step) {
    if (const auto known = values_.find(step); known != values_.end()) return known->second;
    ColumnPtr value = InAncestor(step) ? Take(parent_->Get(step), parent_rows_) : Compute(step);
    return values_[step] = std::move(value);
  }

  // The value of `step` for just `rows`, which are distinct and ascending.
  ColumnPtr GetFor(size_t step, std::span<const RowIndex> rows) {
    return rows.size() == rows_ ? Get(step) : Frame(*this, rows).Get(step);
  }

  Chunk GetAll(std::span<const size_t> steps) {
    Chunk output{.rows = rows_};
    output.columns.reserve(steps.size());
    for (const size_t step : steps) output.columns.push_back(Get(step));
    return output;
  }

  Selection Select(std::span<const size_t> conditions) {
    Selection rows = AllRows(rows_);
    for (const size_t step : conditions) {
      const ColumnPtr passes = GetFor(step, rows);
      const bool* values = passes->values<bool>();
      const size_t mask = passes->row_mask();
      size_t kept = 0;
      for (size_t i = 0; i < rows.size(); ++i) {
        rows[kept] = rows[i];
        kept += static_cast<size_t>(values[i & mask]) & static_cast<size_t>(!passes->IsNull(i));
      }
      rows.resize(kept);
    }
    return rows;
  }

 private:
  using Step = Program::Step;

  class Lambdas final : public LambdaRunner {
   public:
    Lambdas(Frame& frame, const Step& call) : frame_(frame), call_(call) {}

    ColumnPtr Run(size_t index, std::span<const ColumnPtr> parameters,
                  std::span<const RowIndex> outer_rows) const override {
      const Step& lambda = frame_.program_.steps[call_.args[index]];
      Frame inner(frame_, outer_rows);
      for (size_t i = 0; i + 1 < lambda.args.size(); ++i) inner.values_[lambda.args[i]] = parameters[i];
      return inner.Get(lambda.args.back());
    }

   private:
    Frame& frame_;
    const Step& call_;
  };

  // Collects the values of a CASE or COALESCE, each branch giving some of the rows.
  class Branches {
   public:
    explicit Branches(size_t rows) : positions_(rows) {}

    void Add(ColumnPtr values) {
      first_ += parts_.empty() ? 0 : parts_.back()->size();
      parts_.push_back(std::move(values));
    }
    void Choose(RowIndex row, size_t row_of_last_part) { positions_[row] = first_ + row_of_last_part; }
    void AddAll(ColumnPtr values, std::span<const RowIndex> rows) {
      const size_t mask = values->row_mask();
      Add(values->is_constant() && rows.size() < positions_.size() ? Slice(values, 0, 1) : std::move(values));
      for (size_t i = 0; i < rows.size(); ++i) Choose(rows[i], i & mask);
    }
    ColumnPtr Merge(const Type& type) const {
      return parts_.size() == 1 ? Retype(parts_[0], type) : Take(Concatenate(type, parts_), positions_);
    }

   private:
    std::vector<ColumnPtr> parts_;
    Selection positions_;
    size_t first_ = 0;
  };

  // The answers so far of an AND or an OR. A row is settled by the first argument whose value is `decisive`.
  class Verdicts {
   public:
    Verdicts(size_t rows, bool decisive) : states_(rows), flip_(decisive ? 0 : 1) {}

    // `row_of(k)` is the row that value k belongs to.
    template <class RowOf>
    void Add(const Column& values, RowOf row_of) {
      static constexpr uint8_t kNotNull = 0;
      const uint8_t* truths = values.values<uint8_t>();
      const uint8_t* nulls = values.nulls() != nullptr ? values.nulls() : &kNotNull;
      const size_t mask = values.row_mask();
      const size_t null_mask = values.nulls() != nullptr ? mask : 0;
      const uint8_t flip = flip_;  // Locals, as a store of a byte might change anything else.
      uint8_t* states = states_.data();
      for (size_t k = 0, count = values.size(); k < count; ++k) {
        const uint8_t null = nulls[k & null_mask];
        states[row_of(k)] |= null * kUnknown | ((truths[k & mask] ^ flip) & ~null & 1) * kSettled;
      }
    }

    size_t CountOpen() const {
      size_t settled = 0;
      for (const uint8_t state : states_) settled += state & kSettled;
      return states_.size() - settled;
    }

    Selection Open() const {
      Selection rows(states_.size());
      size_t count = 0;
      for (RowIndex row = 0; row < rows.size(); ++row) {
        rows[count] = row;
        count += ~states_[row] & kSettled;
      }
      rows.resize(count);
      return rows;
    }

    ColumnPtr Finish() const {
      const MutableColumnPtr result = Column::Make(TypeId::kBoolean, states_.size());
      const std::span<const uint8_t> states = states_;
      const uint8_t flip = flip_;
      std::ranges::transform(states, result->mutable_values<uint8_t>(),
                             [flip](uint8_t s) { return (s & kSettled) ^ flip; });
      if (std::memchr(states.data(), kUnknown, states.size()) == nullptr) return result;
      std::ranges::transform(states, result->mutable_nulls(), [](uint8_t state) { return state == kUnknown; });
      return result;
    }

   private:
    static constexpr uint8_t kSettled = 1;
    static constexpr uint8_t kUnknown = 2;

    std::vector<uint8_t> states_;
    uint8_t flip_;
  };

  // Whether a step that only `wanted` rows need is best evaluated for all.
  bool IsWorthAllRows(size_t step, size_t wanted) const {
    return wanted == rows_ || (program_.steps[step].is_light && wanted > rows_ / 4);
  }

  bool InAncestor(size_t step) const {
    return parent_ != nullptr && (parent_->values_.contains(step) || parent_->InAncestor(step));
  }

  ColumnPtr Compute(size_t index) {
    const Step& step = program_.steps[index];
    const Expr& expr = *step.expr;
    if (rows_ == 0) return Column::Make(expr.type);
    switch (expr.kind) {
      case ExprKind::kLiteral:
        return Column::Repeat(expr.literal, 0, rows_);
      case ExprKind::kField:
        return StructField(Get(step.args[0]), expr.field);
      case ExprKind::kCase:
        return Case(step);
      case ExprKind::kCoalesce:
        return Coalesce(step);
      case ExprKind::kAnd:
      case ExprKind::kOr:
        return Logical(step, /*decisive=*/expr.kind == ExprKind::kOr);
      default:
        return Call(step);
    }
  }

  ColumnPtr Call(const Step& step) {
    std::vector<ColumnPtr> args;
    args.reserve(step.args.size());
    try {
      while (args.size() < step.args.size())
        args.push_back(IsLambda(step, args.size()) ? nullptr : Get(step.args[args.size()]));
    } catch (const Error&) {
      if (ColumnPtr result = CallPastNulls(step, std::move(args))) return result;
      throw;
    }
    return RunKernel(step, std::move(args));
  }

  // In Spark, a function whose result is null after a null argument never evaluates the later ones, so their errors do
  // not count on such rows. `args` are those before the one that failed. Returns nullptr if the error does count.
  ColumnPtr CallPastNulls(const Step& step, std::vector<ColumnPtr> args) {
    Selection reached;
    Selection positions(rows_, kNoRow);
    for (size_t row = 0; row < rows_; ++row) {
      if (std::ranges::any_of(args, [row](const ColumnPtr& arg) { return arg && arg->IsNull(row); })) continue;
      positions[row] = reached.size();
      reached.push_back(row);
    }
    if (reached.size() == rows_) return nullptr;
    for (size_t i = args.size(); i < step.args.size(); ++i) {
      args.push_back(IsLambda(step, i) ? nullptr : ZeroWhereAbsent(GetFor(step.args[i], reached), positions));
    }
    ColumnPtr result = RunKernel(step, std::move(args));
    for (size_t row = 0; row < rows_; ++row) {
      if (positions[row] == kNoRow && !result->IsNull(row)) return nullptr;
    }
    return result;
  }

  // Not null, since that alone would make a result null.
  static ColumnPtr ZeroWhereAbsent(const ColumnPtr& values, Selection positions) {
    std::ranges::replace(positions, kNoRow, static_cast<RowIndex>(values->size()));
    const std::array<ColumnPtr, 2> parts = {values, Column::Make(values->type(), 1)};
    return Take(Concatenate(values->type(), parts), positions);
  }

  static bool IsLambda(const Step& call, size_t index) { return call.expr->args[index]->kind == ExprKind::kLambda; }

  ColumnPtr RunKernel(const Step& step, std::vector<ColumnPtr> args) {
    const Expr& expr = *step.expr;
    const bool constant = expr.volatility != Volatility::kPerRow && rows_ > 1 &&
                          std::ranges::all_of(args, [](const ColumnPtr& arg) { return arg && arg->is_constant(); });
    for (size_t i = 0; constant && i < args.size(); ++i) args[i] = Column::Repeat(args[i], 0, 1);
    try {
      const ColumnPtr result = expr.kernel({args, constant ? 1 : rows_, expr.type, context_, Lambdas(*this, step)});
      return constant ? Column::Repeat(result, 0, rows_) : result;
    } catch (Error& error) {
      error.Locate(expr.location);
      throw;
    }
  }

  // Removes from `open` the rows at which a condition is true, and returns them.
  Selection TakeWhereTrue(size_t condition, Selection& open) {
    const bool all_rows = IsWorthAllRows(condition, open.size());
    const ColumnPtr verdicts = all_rows ? Get(condition) : GetFor(condition, open);
    const vectorise::Reader<bool> truths(*verdicts);
    Selection taken(open.size());
    Selection left(open.size());
    size_t count = 0;
    for (size_t k = 0; k < open.size(); ++k) {
      const size_t at = all_rows ? open[k] : k;
      taken[count] = left[k - count] = open[k];
      count += static_cast<size_t>(truths[at]) & static_cast<size_t>(!verdicts->IsNull(at));
    }
    taken.resize(count);
    left.resize(open.size() - count);
    open = std::move(left);
    return taken;
  }

  static bool AreAllTrue(const Column& truths) {
    const size_t stored = truths.is_constant() ? 1 : truths.size();
    return std::memchr(truths.values<bool>(), 0, stored) == nullptr &&
           (truths.nulls() == nullptr || std::all_of(truths.nulls(), truths.nulls() + stored, std::logical_not()));
  }

  ColumnPtr Case(const Step& step) {
    if (step.args.size() > 1 && rows_ > 0 && AreAllTrue(*Get(step.args[0])))
      return Retype(Get(step.args[1]), step.expr->type);
    Branches branches(rows_);
    Selection open = AllRows(rows_);
    for (size_t i = 0; i + 1 < step.args.size() && !open.empty(); i += 2) {
      const Selection taken = TakeWhereTrue(step.args[i], open);
      if (!taken.empty()) branches.AddAll(GetFor(step.args[i + 1], taken), taken);
    }
    if (!open.empty()) branches.AddAll(GetFor(step.args.back(), open), open);
    return branches.Merge(step.expr->type);
  }

  ColumnPtr Coalesce(const Step& step) {
    Branches branches(rows_);
    Selection open = AllRows(rows_);
    for (size_t i = 0; i < step.args.size() && !open.empty(); ++i) {
      const ColumnPtr values = GetFor(step.args[i], open);
      branches.AddAll(values, open);
      size_t kept = 0;
      for (size_t k = 0; values->nulls() != nullptr && k < open.size(); ++k) {
        if (values->IsNull(k)) open[kept++] = open[k];
      }
      open.resize(kept);
    }
    return branches.Merge(step.expr->type);
  }

  ColumnPtr Logical(const Step& step, bool decisive) {
    Verdicts verdicts(rows_, decisive);
    for (const size_t arg : step.args) {
      const size_t open = arg == step.args[0] ? rows_ : verdicts.CountOpen();
      if (open == 0) break;
      if (IsWorthAllRows(arg, open)) {
        verdicts.Add(*Get(arg), [](size_t k) { return k; });
      } else {
        const Selection rows = verdicts.Open();
        verdicts.Add(*GetFor(arg, rows), [at = rows.data()](size_t k) { return at[k]; });
      }
    }
    return verdicts.Finish();
  }

  const Program& program_;
  const EvalContext& context_;
  size_t rows_;
  Frame* parent_ = nullptr;
  std::span<const RowIndex> parent_rows_;
  absl::flat_hash_map<size_t, ColumnPtr> values_;  // By step. A branch needs few of a large program's.
};

Evaluator::Evaluator(std::span<const ExprPtr> exprs, std::span<const ColumnId> inputs)
    : program_(std::make_unique<const Program>(exprs, inputs)) {}
Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

Chunk Evaluator::Evaluate(const Chunk& input, const EvalContext& context) const {
  return SelectAndEvaluate(input, 0, context);
}

Selection Evaluator::Select(const Chunk& input, const EvalContext& context) const {
  Selection all;
  Selection of_piece;
  const auto select = [&](const Chunk& piece, const EvalContext& place) {
    of_piece = Frame(*program_, piece, place).Select(program_->results);
    return Chunk();
  };
  size_t first = 0;
  EvaluateInPieces(input, context, select, [&](const Chunk& piece, const Chunk& /*values*/) {
    if (first == 0) all.swap(of_piece);
    for (const RowIndex row : of_piece) all.push_back(first + row);
    first += piece.rows;
  });
  return all;
}

Chunk Evaluator::SelectAndEvaluate(const Chunk& input, size_t conditions, const EvalContext& context) const {
  const std::span<const size_t> steps = program_->results;
  return EvaluateAndJoin(input, context, [&](const Chunk& piece, const EvalContext& place) {
    Frame frame(*program_, piece, place);
    if (conditions == 0) return frame.GetAll(steps);
    const Selection rows = frame.Select(steps.first(conditions));
    if (rows.size() == piece.rows) return frame.GetAll(steps.subspan(conditions));
    return Frame(frame, rows).GetAll(steps.subspan(conditions));
  });
}

ColumnPtr EvaluateConstant(const ExprPtr& expr) {
  if (expr->kind == ExprKind::kLiteral) return expr->literal;
  return Evaluator({&expr, 1}, {}).Evaluate({.rows = 1}, {}).columns[0];
}

}  // namespace weir
