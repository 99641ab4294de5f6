// What one request comes to: the nodes that it needs, those of the backward pass included.
#pragma once

#include "graph/model/Model.h"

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

  /// The placeholders and variables that are needed. A run takes their arrays in this order.
  std::vector<int> sources;
  std::vector<int> results;
  /// For a product that is only permuted: its axes, from the slowest to the fastest, in the order that makes that view
  /// dense. A reshape of it is then a view too.
  std::unordered_map<int, Extents> axisOrders;

  /// Does the work that pays only for a graph that runs many times.
  void optimize();

  /// The first GPU among the sources' arrays and the constants. Constants follow it there; sources must be there
  /// already.
  Device deviceOf(const Sources& arrays) const;

 private:
  /// Runs the built-in nodes that read only constants, once and for all, unless that would take more memory.
  void foldConstants();
  void shareConstants();
  void prune();
  void chooseAxisOrders();

  Device constantsDevice_ = Device::host();
};

}  // namespace sd::graph
