#pragma once

#include "sd/Arguments.h"

namespace sd::ops {

/// B argument 1 of a gather, which asks for TensorFlow's rule. libnd4j has a use of its own for B argument 0.
inline bool refusesNegativeIndices(const Arguments& arguments) { return arguments.b.size() > 1 && arguments.b[1]; }

}  // namespace sd::ops
