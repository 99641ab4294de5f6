#include <map>
#include <set>

#include "formats/samediff/Tables.h"
#include "graph/model/Feeds.h"
#include "graph/passes/Passes.h"
#include "graph/runtime/Interpreter.h"

namespace sd::graph::flat {
namespace {

/// The values that the file's output mode asks for. Implicit outputs are those of nodes that nothing reads.
std::vector<int> outputsOf(const NamedModel& model) {
  const FlatGraphT& graph = model.origin->graph;
  const OutputMode mode = graph.configuration == nullptr ? OutputMode::IMPLICIT : graph.configuration->outputMode;
  if (!model.omissions.unsupported.empty() && (mode != OutputMode::EXPLICIT || !model.omissions.outputs.empty()))
    refuseWith(ND4J_STATUS_BAD_GRAPH, "the graph has unsupported ops: ", model.omissions.listed());
  std::set<Id> named;
  for (const auto& id : graph.outputs) {
    if (mode == OutputMode::EXPLICIT || mode == OutputMode::EXPLICIT_AND_IMPLICIT) named.emplace(id->first, id->second);
  }
  std::vector<bool> isRead(model.values.size());
  for (const Node& node : model.nodes) {
    for (const int input : node.inputs) isRead[input] = true;
  }
  std::vector<int> outputs;
  for (size_t index = 0; index < model.values.size(); ++index) {
    const std::optional<Id>& id = model.origin->values[index].id;
    if (!id.has_value()) continue;
    const bool isComputed = model.values[index].kind == VariableType::Array;
    const bool inSpace = mode == OutputMode::VARIABLE_SPACE && (isComputed || model.values[index].array != nullptr);
    const bool isImplicit = mode != OutputMode::EXPLICIT && isComputed && !isRead[index];
    if (named.erase(*id) > 0 || inSpace || isImplicit) outputs.push_back(static_cast<int>(index));
  }
  if (!named.empty()) refuse("the graph's output ", named.begin()->first, ':', named.begin()->second, " is missing");
  return outputs;
}

}  // namespace

std::vector<uint8_t> execute(const NamedModel& model) {
  const Origin& origin = *model.origin;
  Subgraph graph{static_cast<const Model&>(model), outputsOf(model)};
  removeDeadNodes(graph);
  ArraysByValue sources;
  for (const int source : graph.sources())
    sources.emplace(source, sourceArray(model.values[source], nullptr, model.values[source].array.get()));
  std::vector<const Node*> nodes;
  for (const Node& node : graph.nodes) nodes.push_back(&node);

  std::map<int, Long> nanosecondsById;
  const auto time = [&](const Node& node, Long nanoseconds) {
    nanosecondsById[origin.values[*std::max_element(node.outputs.begin(), node.outputs.end())].node] += nanoseconds;
  };
  const std::vector<NDArray> arrays = interpret(graph, nodes, std::move(sources), graph.results, Device::host(), time);

  FlatResultT result;
  result.id = origin.graph.id;
  for (size_t i = 0; i < arrays.size(); ++i) {
    const int index = graph.results[i];
    result.variables.emplace_back(encode(model.values[index], *origin.values[index].id))->ndarray = encode(arrays[i]);
  }
  for (const auto& node : origin.graph.nodes) {
    FlatTimingT& timing = *result.timing.emplace_back(std::make_unique<FlatTimingT>());
    timing.id = node->id;
    timing.name = node->name;
    timing.timing = std::make_unique<LongPairT>();
    timing.timing->first = timing.timing->second = nanosecondsById[node->id];
  }
  return toBytes(result);
}

}  // namespace sd::graph::flat
