#include "cli/Commands.h"

namespace sd::cli {

std::string planOf(const Options& options) {
  const graph::Graph graph = loadModel(options);
  return graph.prepare(requestOf(graph, options)).describePlan(completeFeeds(graph, options));
}

}  // namespace sd::cli
