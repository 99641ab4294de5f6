#pragma once

#include "graph/runtime/LoweredGraph.h"

namespace sd::graph {

/// Moves into each product the elementwise jobs that follow from it, and then perhaps a job on its rows, such as a
/// norm. They can then run on each block of the product while that is in the cache.
void attachEpilogues(LoweredGraph& graph);

}  // namespace sd::graph
