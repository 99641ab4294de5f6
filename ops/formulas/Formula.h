// What follows from an op's formula: its shapes, its kernels and its results.
#pragma once

#include <functional>

#include "ops/formulas/Expression.h"

namespace sd::ops {

using Formula = std::function<Expressions(ListView<Expression> inputs)>;

/// Runs a formula on shapes alone. Short lists of integers are worked out on the way, since later shapes follow from
/// them.
void inferFormula(const Formula& formula, ListView<PartialShape> inputs, Shapes& outputs);

/// Runs a formula op by op.
std::vector<std::optional<NDArray>> evaluateFormula(const Formula& formula, ListView<NDArray> inputs, Device device);

/// Runs the op's formula op by op, on inputs that have their arrays. An unwanted output is empty.
std::vector<std::optional<NDArray>> evaluateFormula(const OpDefinition& op, const Call& call, Device device);

/// Lowers the ops of the op's formula. A large eager call on a CPU is planned and fused first, as a graph would be.
void lowerFormula(const OpDefinition& op, const BoundCall& call);

}  // namespace sd::ops
