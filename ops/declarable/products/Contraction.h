#pragma once

#include "ops/declarable/products/Equation.h"
#include "ops/formulas/Expression.h"

namespace sd::ops {

/// The equation's result, as products of two arrays at a time. The operands have one type and known extents. Up to
/// eight are multiplied in the order that takes the fewest multiplications, and any more by the cheapest pair first.
Expression contract(const Equation& equation, ListView<Expression> operands);

}  // namespace sd::ops
