#include "graph/runtime/GrowingNodes.h"

#include "libnd4j/Types.h"
#include "loops/kernels/Attention.h"
#include "ops/BuiltIns.h"

namespace sd::graph {
namespace {

bool isOp(const Node& node, ops::BuiltIn op) { return node.op == &builtIn(op); }

/// The placeholders that have an open extent, and are joined to something.
std::vector<bool> possiblePasts(const Subgraph& graph) {
  std::vector<bool> isPast(graph.values.size());
  for (const Node& node : graph.nodes) {
    if (!isOp(node, ops::BuiltIn::concat)) continue;
    const Value& first = graph.values[node.inputs[0]];
    isPast[node.inputs[0]] =
        first.kind == VariableType::Placeholder && isFloat(first.type) && !first.shape().isComplete();
  }
  return isPast;
}

/// A mask may take its shape from a whole layer's result, which is no part of it.
void markMasks(const Subgraph& graph, std::vector<bool> isInMask, std::vector<Growth>& growth) {
  const std::vector<int> readCounts = graph.readCounts();
  for (size_t index = graph.nodes.size(); index-- > 0;) {
    const Node& node = graph.nodes[index];
    if (!graph.computesAny(node, isInMask)) continue;
    growth[index] = Growth::InMask;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (node.roleOf(i) != ops::Role::Prototype || readCounts[node.inputs[i]] == 0) isInMask[node.inputs[i]] = true;
    }
  }
}

}  // namespace

std::vector<Growth> growthOfNodes(const Subgraph& graph, const std::vector<bool>& followsFromShapes) {
  // For each value: whether its shape grows, or else it follows from one that does.
  std::vector<bool> grows = possiblePasts(graph);
  std::vector<bool> isMask(graph.values.size());
  std::vector<Growth> growth(graph.nodes.size());
  bool decodes = false;
  for (size_t index = 0; index < graph.nodes.size() && graph.wanted.empty(); ++index) {
    const Node& node = graph.nodes[index];
    bool readsGrowingShape = false;
    bool readsGrowingNumbers = false;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const int input = node.inputs[i];
      if (grows[input])
        (followsFromShapes[input] && node.roleOf(i) != ops::Role::Parameter ? readsGrowingNumbers : readsGrowingShape) =
            true;
    }
    const bool isArithmetic = graph.computesAny(node, followsFromShapes);
    if (!readsGrowingShape && !(readsGrowingNumbers && isArithmetic)) continue;
    growth[index] = Growth::InLayer;
    if (isOp(node, ops::BuiltIn::attention)) {
      decodes = true;
      if (node.inputs.size() > Attention::kMask) isMask[node.inputs[Attention::kMask]] = true;
    }
    const bool passesOn = isArithmetic || !(isOp(node, ops::BuiltIn::attention) || isOp(node, ops::BuiltIn::matmul));
    for (const int output : node.outputs) {
      if (output != kNone) grows[output] = passesOn;
    }
  }
  if (!decodes) return std::vector<Growth>(graph.nodes.size());
  markMasks(graph, std::move(isMask), growth);
  return growth;
}

}  // namespace sd::graph
