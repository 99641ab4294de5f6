#include "cli/Commands.h"

namespace sd::cli {

std::string planOf(const Options& options) {
  const graph::Graph graph = graph::Graph::load(options.model);
  return graph.prepare(requestOf(graph, options)).describePlan(completeFeeds(graph, options));
}

}  // namespace sd::cli
