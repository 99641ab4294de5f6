// What one request comes to: the nodes that it needs, those of the backward pass included.
#pragma once

#include "graph/Model.h"

namespace sd::graph {

/// A run's array for a placeholder or a variable. If it has a weight, that has the elements.
struct Source {
  NDArray array;
  std::shared_ptr<Weight> weight = {};
};

using Sources = std::vector<Source>;

struct Subgraph : Model {
  /// Drops the nodes that the results do not need.
  Subgraph(Model whole, std::vector<int> wanted);

  Subgraph(const Subgraph&) = delete;
  Subgraph& operator=(const Subgraph&) = delete;
  ~Subgraph() = default;

  /// The placeholders and variables that are needed. A run takes their arrays in this order.
  std::vector<int> sources;
  std::vector<int> results;
  /// For each value: the node that permutes it, if nothing else reads its elements; and otherwise null.
  std::vector<const Node*> permuters;

  /// Runs the built-in nodes that read only constants, once and for all, unless that would take more memory.
  void foldConstants();

  /// The first GPU among the sources' arrays and the constants. Constants follow it there; sources must be there
  /// already.
  Device deviceOf(const Sources& arrays) const;

 private:
  void prune();
  void findPermuters();

  Device constantsDevice_ = Device::host();
};

}  // namespace sd::graph
