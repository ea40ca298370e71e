#pragma once

#include "engine/operators/execution.h"

namespace weir {

OperatorPtr MakeTransform(const Plan& plan, const ExecutionOptions& options, OperatorPtr input);

}  // namespace weir
