// What one request comes to: the nodes that it needs, those of the backward pass included.
#pragma once

#include <functional>

#include "graph/Model.h"

namespace sd::graph {

/// Appends the backward pass for the sum of the losses' elements, and returns each wanted value's gradient.
std::vector<int> differentiate(Model& model, const std::vector<int>& losses, const std::vector<int>& wanted);

struct Recipe : Model {
  /// Drops the nodes that the results do not need.
  Recipe(Model whole, std::vector<int> wanted);

  /// The values that are needed, and are no node's output. A run takes their arrays in this order.
  std::vector<int> sources;
  std::vector<int> results;

  /// The first GPU among the sources' arrays. Constants follow it there; other arrays must be there already.
  Device deviceOf(const std::vector<NDArray>& arrays) const;

  /// Runs node by node into new arrays, with no plan. `timed` sees each node and the nanoseconds that it took.
  std::vector<NDArray> interpret(const std::vector<NDArray>& arrays,
                                 const std::function<void(const Node&, Long)>& timed = {}) const;
};

/// A scalar stays on the host, from where it travels as a kernel argument.
inline NDArray placed(const NDArray& array, Device device) { return array.lengthOf() == 1 ? array : array.to(device); }

}  // namespace sd::graph
