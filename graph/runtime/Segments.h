// Cuts a graph where a shape depends on data, so that each piece can be planned once its inputs are there.
#pragma once

#include "graph/model/Subgraph.h"

namespace sd::graph {

/// Nodes that run together. A run keeps its arrays in one list: the sources, and then each segment's outputs.
struct Segment {
  struct Input {
    int value;
    /// In the run's list.
    int place;
    /// Whether a shape may depend on its elements. They are then read on the host, and select the plan.
    bool isParameter = false;
  };

  struct Output {
    int value;
    /// Its block in a workspace. Outputs that are never needed at the same time share one.
    int block = 0;
  };

  /// A user's op or a loop works on arrays, and its shapes may depend on anything. So such ops run one by one, with no
  /// plan.
  bool isPlanned = true;
  std::vector<const Node*> nodes = {};
  /// For each node: whether a shape depends on its outputs, which the planner must then work out.
  std::vector<bool> mustFold = {};
  std::vector<Input> inputs = {};
  std::vector<Output> outputs = {};
  /// The places that no later segment reads, and that are no results.
  std::vector<int> released = {};
};

struct Segments {
  /// The segments point into the graph's nodes.
  Segments(const Subgraph& graph, ListView<int> sources);

  /// In the order in which they run.
  std::vector<Segment> all;
  /// For each result. No two are the same.
  std::vector<int> resultPlaces;
  int placeCount = 0;
};

}  // namespace sd::graph
