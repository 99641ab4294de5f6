// libFuzzer's target for graph files: any bytes are refused, or else load, run, differentiate and save again.
#include <NativeOps.h>
#include <sd/sdops.h>

namespace {

using sd::graph::Graph;
using sd::graph::VariableType;

void exercise(const Graph& graph) {
  sd::graph::Request request;
  sd::graph::NamedArrays feeds;
  for (const sd::graph::Variable& variable : graph.variables()) {
    const bool computed = variable.variableType() == VariableType::Array;
    if (computed) request.outputs = {variable.name()};
    if (isFloat(variable.dataType())) (computed ? request.losses : request.gradients).push_back(variable.name());
    if (variable.variableType() == VariableType::Placeholder)
      feeds.emplace(variable.name(), sd::NDArray(variable.dataType(), {2, 2}));
  }
  if (request.losses.empty()) request.gradients.clear();
  graph.prepare(request).run(feeds);
}

}  // namespace

// A graph may ask for more memory than there is, which is to be refused like any other fault.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" SD_EXPORT const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=64";
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  deleteResultWrapper(executeFlatGraphSized(nullptr, bytes, static_cast<Nd4jLong>(size)));
  std::optional<Graph> graph;
  try {
    graph = Graph::fromBytes({bytes, size});
    exercise(*graph);
  } catch (const sd::Error&) {
    // A refusal is a right outcome.
  }
  // What loaded must load again once it is saved.
  if (graph.has_value()) Graph::fromBytes(graph->toBytes());
  return 0;
}
