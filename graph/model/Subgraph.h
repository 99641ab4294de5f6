#pragma once

#include <set>

#include "graph/model/Model.h"

namespace sd::graph {

/// A copy of a model for one request, which the passes rewrite and a run executes.
struct Subgraph : Model {
  std::vector<int> results;
  /// The values for which the gradient of the losses' sum is wanted. A pass appends those gradients to `results`.
  std::vector<int> wanted = {};
  std::vector<int> losses = {};
  /// The outputs of the dropouts and batch norms that are to take their training form.
  std::set<int> inTraining = {};
  /// Whether neighbouring nodes run together.
  bool fuses = true;
  /// As in Lowering.
  bool allowsBFloat16 = false;

  /// For each value: how often the results and the losses, and the nodes that they need, read its elements.
  std::vector<int> readCounts() const;

  /// The placeholders and variables that the nodes read or that are results, in order.
  std::vector<int> sources() const;
};

}  // namespace sd::graph
