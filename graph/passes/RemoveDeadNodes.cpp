#include "graph/passes/Passes.h"

namespace sd::graph {

void removeDeadNodes(Subgraph& graph) {
  const std::vector<bool> needed = graph.removeNodesNotNeededFor(graph.results);
  for (size_t index = 0; index < graph.values.size(); ++index) {
    Value& value = graph.values[index];
    if (needed[index] && value.kind == VariableType::Constant) continue;
    // A run is given the arrays of placeholders and variables.
    value.array = nullptr;
    value.weight = nullptr;
  }
}

}  // namespace sd::graph
