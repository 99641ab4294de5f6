// Runs nodes one by one into new arrays, with no plan.
#pragma once

#include <functional>
#include <unordered_map>

#include "graph/model/Model.h"
#include "libnd4j/Placement.h"

namespace sd::graph {

/// Gives `take` each of the node's outputs, in its declared type. One may be a view of an input.
void evaluateNode(const Model& model, const Node& node, ListView<const NDArray*> inputs, Device device,
                  const std::function<void(int output, const NDArray& array)>& take);

using ArraysByValue = std::unordered_map<int, NDArray>;

/// `given` has what the nodes read, but for constants and each other's outputs. No two results share memory with each
/// other or with those. `timed` sees each node and the nanoseconds that it took.
std::vector<NDArray> interpret(const Model& model, ListView<const Node*> nodes, ArraysByValue given,
                               ListView<int> results, Device device,
                               const std::function<void(const Node&, Long)>& timed = {});

}  // namespace sd::graph
