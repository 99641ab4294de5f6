#pragma once

#include "graph/Model.h"

namespace sd::fitting {

/// The float variables into which a gradient flows from the losses, in the graph's order. Refuses if there are none.
std::vector<int> variablesBehind(const graph::Model& model, const std::vector<int>& losses);

}  // namespace sd::fitting
