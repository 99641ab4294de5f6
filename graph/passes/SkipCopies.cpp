#include <numeric>

#include "graph/passes/Passes.h"
#include "ops/BuiltIns.h"

namespace sd::graph {

void skipCopies(Subgraph& graph) {
  std::vector<int> sources(graph.values.size());
  std::iota(sources.begin(), sources.end(), 0);
  std::vector<bool> isWanted(graph.values.size());
  for (const int value : graph.wanted) isWanted[value] = true;
  for (Node& node : graph.nodes) {
    for (int& input : node.inputs) input = sources[input];
    if (node.op != &builtIn(ops::BuiltIn::identity)) continue;
    const int copy = node.outputs[0];
    if (copy != kNone && !isWanted[copy] && graph.values[copy].type == graph.values[node.inputs[0]].type)
      sources[copy] = node.inputs[0];
  }
}

}  // namespace sd::graph
