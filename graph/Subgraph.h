// What one request comes to: the nodes that it needs, those of the backward pass included.
#pragma once

#include "graph/Model.h"

namespace sd::graph {

struct Subgraph : Model {
  /// Drops the nodes that the results do not need.
  Subgraph(Model whole, std::vector<int> wanted);

  /// The placeholders and variables that are needed. A run takes their arrays in this order.
  std::vector<int> sources;
  std::vector<int> results;

  /// Runs the built-in nodes that read only constants, once and for all, unless that would take more memory.
  void foldConstants();

  /// The first GPU among the sources' arrays and the constants. Constants follow it there; sources must be there
  /// already.
  Device deviceOf(const std::vector<NDArray>& arrays) const;

 private:
  void prune();

  Device constantsDevice_ = Device::host();
};

}  // namespace sd::graph
