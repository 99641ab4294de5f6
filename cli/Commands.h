// What the sdops command does, through the library's public API. Each throws what it cannot do.
#pragma once

#include <sd/sdops.h>

namespace sd::cli {

struct Options {
  std::filesystem::path model;
  /// Each is NAME=FILE.
  std::vector<std::string> inputs;
  /// The values to compute, in place of the model's outputs.
  std::vector<std::string> fetches;
  std::filesystem::path output;
  /// Each is NAME=EXTENTS, as in "ids=1x128".
  std::vector<std::string> shapes;
  double seconds = 2;
  Device device = Device::host();
  bool usesBFloat16 = false;
  Long loopLimit = graph::kDefaultLoopLimit;
};

void run(const Options& options);
void convert(const Options& options);
void bench(const Options& options);
std::string planOf(const Options& options);

/// The model, with the options' settings and on their device.
inline graph::Graph loadModel(const Options& options) {
  graph::Graph graph = graph::Graph::load(options.model);
  graph.setBFloat16Products(options.usesBFloat16);
  graph.setLoopLimit(options.loopLimit);
  return graph.to(options.device);
}

/// The value and the rest of NAME=REST. The name may have a '=' too.
std::pair<graph::Variable, std::string> splitAssignment(const graph::Graph& graph, const std::string& text);
graph::NamedArrays feedsOf(const graph::Graph& graph, const Options& options);
/// As `feedsOf`, with made-up arrays for the other inputs.
graph::NamedArrays completeFeeds(const graph::Graph& graph, const Options& options);
graph::Request requestOf(const graph::Graph& graph, const Options& options);

}  // namespace sd::cli
