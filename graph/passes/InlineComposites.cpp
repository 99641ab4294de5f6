#include "graph/passes/Passes.h"
#include "graph/passes/Rewriter.h"

namespace sd::graph {
namespace {

bool canInline(const Model& model, const Node& node) {
  for (size_t i = 0; i < node.inputs.size() && node.op->isComposite(); ++i) {
    if (node.roleOf(i) == ops::Role::Parameter && model.values[node.inputs[i]].kind != VariableType::Constant)
      return false;
  }
  return node.op->isComposite();
}

}  // namespace

/// A formula may call other composites, which the next round takes.
void inlineComposites(Subgraph& graph) {
  while (std::ranges::any_of(graph.nodes, [&](const Node& node) { return canInline(graph, node); })) {
    Rewriter::rewrite(graph, [&](Rewriter& rewriter, const Node& node) {
      return canInline(graph, node) ? node.op->formula(rewriter.expressionsOf(node.inputs), node.parameters)
                                    : ops::Expressions();
    });
  }
}

}  // namespace sd::graph
