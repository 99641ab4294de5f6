#include "graph/autodiff/Differentiate.h"
#include "graph/passes/Passes.h"

namespace sd::graph {

void appendGradients(Subgraph& graph) {
  if (graph.wanted.empty()) return;
  if (graph.losses.empty()) refuse("gradients need a loss, but neither the request nor the graph names one");
  for (const int gradient : differentiate(graph, graph.losses, graph.wanted)) graph.results.push_back(gradient);
}

}  // namespace sd::graph
