// Decomposes a node into nodes that SameDiff runs with the same meaning.
#pragma once

#include "graph/model/Model.h"

namespace sd::graph::flat {

/// Empty if SameDiff takes the node as it is, or in no form. Otherwise the last node has its output, and the values
/// between them, which have no names, are added to `model`.
std::vector<Node> decompose(Model& model, const Node& node);

/// Whether SameDiff would load a node, and then give it another meaning. Such a node must be saved so that it cannot.
bool isMisread(const Model& model, const Node& node);

}  // namespace sd::graph::flat
