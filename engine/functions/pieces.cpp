#include "engine/functions/pieces.h"

#include <algorithm>

#include "engine/core/allowance.h"
#include "engine/core/error.h"
#include "engine/core/row_size.h"

namespace weir {
namespace {

// For a chunk of the usual size, 128 MiB while it is evaluated and 2 GiB of values. A longer one gets more.
constexpr size_t kWorkBytesPerRow = size_t{64} << 10;
constexpr size_t kValueBytesPerRow = size_t{1} << 20;

// nullopt if it needs fewer rows at once.
std::optional<Chunk> TryToEvaluate(const Chunk& rows, const EvalContext& context, Evaluation evaluate) {
  const bool divisible = rows.rows > 1;
  try {
    const Allowance allowance(divisible ? std::max(rows.rows, kChunkRows) * kWorkBytesPerRow : kMaxRowBytes);
    return evaluate(rows, context);
  } catch (const Allowance::Spent&) {
    if (!divisible) FailRowTooLarge();
  } catch (const Error& error) {
    if (!divisible || error.code() != "COLLECTION_SIZE_LIMIT_EXCEEDED") throw;
  }
  return std::nullopt;
}

// Without the steps on the way to them, which values keep alive.
Chunk DetachWithin(const Chunk& values, size_t& bytes_left) {
  try {
    const Allowance allowance(bytes_left);
    Chunk detached = values;
    for (ColumnPtr& column : detached.columns) column = column->is_constant() ? column : Detach(*column);
    bytes_left = Allowance::Left();
    return detached;
  } catch (const Allowance::Spent&) {
    Fail("ROW_TOO_LARGE", "the values to group, sort or join by take over the limit of 1 MiB a row on average",
         "use a hash or a part of each");
  }
}

}  // namespace

void EvaluateInPieces(const Chunk& input, const EvalContext& context, Evaluation evaluate,
                      absl::FunctionRef<void(const Chunk& piece, Chunk values)> use) {
  if (Allowance::IsActive()) return use(input, evaluate(input, context));  // A caller is cutting the pieces.
  if (std::optional<Chunk> values = TryToEvaluate(input, context, evaluate)) return use(input, std::move(*values));
  const auto fewer = [](size_t rows) { return (rows + 3) / 4; };
  EvalContext piece_context = context;
  for (size_t first = 0, rows = fewer(input.rows); first < input.rows;) {
    const Chunk piece = Slice(input, first, std::min(rows, input.rows - first));
    piece_context.lane.rows_before = context.lane.rows_before + first;
    if (std::optional<Chunk> values = TryToEvaluate(piece, piece_context, evaluate)) {
      use(piece, std::move(*values));
      first += piece.rows;
    } else {
      rows = fewer(piece.rows);
    }
  }
}

Chunk EvaluateAndJoin(const Chunk& input, const EvalContext& context, Evaluation evaluate) {
  Chunk whole;
  std::vector<Chunk> parts;
  size_t bytes_left = std::max(input.rows, kChunkRows) * kValueBytesPerRow;
  EvaluateInPieces(input, context, evaluate, [&](const Chunk& piece, Chunk values) {
    if (piece.rows == input.rows) {
      whole = std::move(values);
    } else {
      parts.push_back(DetachWithin(values, bytes_left));
    }
  });
  if (parts.empty()) return whole;
  std::vector<Field> fields;
  for (const ColumnPtr& column : parts[0].columns) fields.push_back({"", column->type()});
  return Concatenate(Type::Struct(std::move(fields)), parts);
}

}  // namespace weir
