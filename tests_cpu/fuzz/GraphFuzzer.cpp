// libFuzzer's target for files in the format SD_FORMAT: any bytes are refused, or else load, run, differentiate and
// save again.
#include <NativeOps.h>
#include <sd/sdops.h>

namespace {

using sd::graph::FileFormat;
using sd::graph::Graph;
using sd::graph::VariableType;

void exercise(const Graph& graph) {
  sd::graph::Request request;
  sd::graph::NamedArrays feeds;
  for (const sd::graph::Variable& variable : graph.variables()) {
    const bool computed = variable.variableType() == VariableType::Array;
    if (computed) request.outputs = {variable.name()};
    if (isFloat(variable.dataType())) (computed ? request.losses : request.gradients).push_back(variable.name());
    if (variable.variableType() != VariableType::Placeholder) continue;
    std::vector<sd::Long> extents = variable.extents().value_or(std::vector<sd::Long>{2, 2});
    std::replace(extents.begin(), extents.end(), -1, 2);
    feeds.emplace(variable.name(), sd::NDArray(variable.dataType(), extents));
  }
  if (request.losses.empty()) request.gradients.clear();
  // Views can ask for any amount of work in no memory.
  for (const sd::graph::Variable& variable : graph.variables()) {
    double elements = 1;
    for (const sd::Long extent : variable.extents().value_or(std::vector<sd::Long>()))
      elements *= static_cast<double>(std::max<sd::Long>(extent, 1));
    if (elements > 1e5) return;
  }
  graph.prepare(request).run(feeds);
}

}  // namespace

// A graph may ask for more memory than there is, which is to be refused like any other fault.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" SD_EXPORT const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=64";
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  constexpr FileFormat kFormat = FileFormat::SD_FORMAT;
  if (kFormat == FileFormat::FlatBuffers)
    deleteResultWrapper(executeFlatGraphSized(nullptr, bytes, static_cast<Nd4jLong>(size)));
  std::optional<Graph> graph;
  try {
    graph = Graph::fromBytes({bytes, size}, kFormat);
    exercise(*graph);
  } catch (const sd::Error&) {
    // A refusal is a right outcome.
  }
  // What loaded must load again once it is saved.
  if (!graph.has_value()) return 0;
  Graph::fromBytes(graph->toBytes());
  try {
    Graph::fromBytes(graph->toBytes(FileFormat::Onnx), FileFormat::Onnx);
  } catch (const sd::Error&) {
    // An export may be refused.
  }
  return 0;
}
