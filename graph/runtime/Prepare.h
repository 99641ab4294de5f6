#pragma once

#include "graph/model/Subgraph.h"

namespace sd::graph {

/// Takes the graph through all passes, and so the regions of its nodes. Those then know their inputs' shapes and the
/// constants among them, and keep their plans from one turn of a loop to the next.
Subgraph prepared(Subgraph graph);

}  // namespace sd::graph
