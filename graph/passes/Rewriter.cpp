#include "graph/passes/Rewriter.h"

#include <algorithm>
#include <utility>

namespace sd::graph {

Rewriter::Rewriter(Subgraph& graph)
    : NodeBuilder(graph), isWanted_(graph.values.size()), makers_(graph.values.size(), kNone) {
  for (const int value : graph.wanted) isWanted_[value] = true;
}

void Rewriter::rewrite(Subgraph& graph, const Rule& rule) {
  Rewriter rewriter(graph);
  std::vector<Node> nodes = std::exchange(graph.nodes, {});
  graph.nodes.reserve(nodes.size());
  for (Node& node : nodes) {
    const size_t firstNode = graph.nodes.size();
    const auto firstValue = static_cast<int>(graph.values.size());
    rewriter.name_ = graph.nameOf(node);
    const ops::Expressions outputs = graph.naming(node, [&] { return rule(rewriter, node); });
    outputs.empty() ? rewriter.addNode(std::move(node)) : rewriter.replace(node, outputs, firstNode, firstValue);
  }
}

const Node* Rewriter::makerOf(int value) const {
  return makers_[value] == kNone ? nullptr : &model.nodes[makers_[value]];
}

int Rewriter::addValue(Value value) {
  if (value.kind == VariableType::Array) value.name = name_;
  makers_.push_back(kNone);
  return model.add(std::move(value));
}

void Rewriter::addNode(Node node) {
  for (const int output : node.outputs) {
    if (output != kNone) makers_[output] = static_cast<int>(model.nodes.size());
  }
  model.nodes.push_back(std::move(node));
}

/// A new node that makes an output's expression makes the output itself instead. Any other expression is copied.
void Rewriter::replace(const Node& node, const ops::Expressions& outputs, size_t firstNode, int firstValue) {
  std::vector<int> sources;
  for (const std::optional<ops::Expression>& output : outputs)
    sources.push_back(output.has_value() ? output->value : kNone);
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const int source = sources.at(i);
    const int target = node.outputs[i];
    if (target == kNone) continue;
    if (source < firstValue || makers_[source] == kNone || model.values[source].type != model.values[target].type) {
      addNode({&builtIn(ops::BuiltIn::identity), {source}, {target}});
      continue;
    }
    for (Node& added : std::span(model.nodes).subspan(firstNode)) {
      std::ranges::replace(added.inputs, source, target);
      std::ranges::replace(added.outputs, source, target);
    }
    std::ranges::replace(sources, source, target);
    makers_[target] = std::exchange(makers_[source], kNone);
  }
}

}  // namespace sd::graph
