#pragma once

#include "graph/model/Model.h"

namespace sd::graph {

/// Reads past copies, and runs a norm or a GELU that is spelt out in other ops as the one op that it is. Every value
/// stays, for whoever else reads it. A norm of 16-bit floats is then computed in float32. A value in `wanted` needs its
/// gradient, so nothing is routed round it.
void simplify(Model& model, ListView<int> wanted);

}  // namespace sd::graph
