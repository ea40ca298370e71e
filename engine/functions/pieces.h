#pragma once

#include <absl/functional/function_ref.h>

#include "engine/functions/kernel.h"

// Expressions such as repeat(s, n) make much from little, and do so for a whole chunk at once. These evaluate a chunk
// within a bound on memory, by trying again with fewer rows. One row that needs too much fails with ROW_TOO_LARGE.
namespace weir {

// It may be abandoned halfway, and called again for some of the same rows.
using Evaluation = absl::FunctionRef<Chunk(const Chunk& rows, const EvalContext& context)>;

// Calls `use` with each piece of `input`, in order, and its values. Nearly always there is one piece.
void EvaluateInPieces(const Chunk& input, const EvalContext& context, Evaluation evaluate,
                      absl::FunctionRef<void(const Chunk& piece, Chunk values)> use);

// The values of all pieces together, which have a bound of their own.
Chunk EvaluateAndJoin(const Chunk& input, const EvalContext& context, Evaluation evaluate);

}  // namespace weir
