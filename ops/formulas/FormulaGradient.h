#pragma once

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// Gives the gradients of an op, by emitting its formula and then going back through that formula's
/// ops. A float operand that no output depends on gets zeros.
void stepThroughFormula(Backward& backward);

}  // namespace sd::ops
