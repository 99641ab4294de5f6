#pragma once

#include "graph/runtime/Segments.h"

namespace sd::graph {

/// Words that are equal only for segments that do the same to their inputs, and so can share plans. It is empty if that
/// cannot be told.
std::vector<Long> formOf(const Subgraph& graph, const Segment& segment);

}  // namespace sd::graph
