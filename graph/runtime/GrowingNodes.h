#pragma once

#include "graph/model/Subgraph.h"

namespace sd::graph {

/// How a node's plan depends on the length of a decoder's past keys, which grows with each token.
enum class Growth {
  None,    ///< not at all, as in any graph that is no decoder
  InMask,  ///< it helps to make a mask, which all layers read
  InLayer  ///< it joins or views a past, attends to it, or works on its shape
};

/// For each node. `followsFromShapes` tells for each value whether shapes and constants determine its elements.
std::vector<Growth> growthOfNodes(const Subgraph& graph, const std::vector<bool>& followsFromShapes);

}  // namespace sd::graph
