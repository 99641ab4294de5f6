#pragma once

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// Gives the gradients of an op with one output, by emitting its formula and then going back through that formula's
/// ops. An operand that the output does not depend on gets zeros.
void stepThroughFormula(Backward& backward);

}  // namespace sd::ops
