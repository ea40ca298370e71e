#pragma once

#include "engine/operators/operator.h"
#include "engine/plan/plan.h"

// The operators that handle each chunk by itself.
namespace weir {

// A filter and then a projection, as one step so that they share subexpressions.
OperatorPtr MakeCompute(std::vector<ExprPtr> conditions, std::span<const ExprPtr> outputs, const Plan& input_plan,
                        OperatorPtr input);
// Sets each lane's `rows_before` anew, since joins, generators and pieces push several chunks for one that was read.
OperatorPtr MakeNumbering(OperatorPtr input);
OperatorPtr MakeExpand(const Plan& plan, OperatorPtr input);
OperatorPtr MakeGenerate(const Plan& plan, OperatorPtr input);
OperatorPtr MakeUnion(std::vector<OperatorPtr> inputs);

}  // namespace weir
