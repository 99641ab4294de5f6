#include "graph/passes/Passes.h"
#include "ops/formulas/Folding.h"

namespace sd::graph {
namespace {

void foldNode(Model& model, const Node& node) {
  std::vector<PartialShape> inputs;
  Long room = kMaxRank;
  for (const int input : node.inputs) {
    const Value& value = model.values[input];
    if (value.kind != VariableType::Constant) return;
    inputs.emplace_back(*value.array).typedAsArray = !value.extents.has_value();
    room += value.array->lengthOf();
  }
  const ops::Call call{inputs, node.parameters};
  if (!node.op->isBuiltIn() || !ops::isFoldable(*node.op, call)) return;
  ops::Shapes shapes;
  ops::inferChecked(*node.op, call, shapes);
  for (int i = 0; i < shapes.size(); ++i) {
    if (node.outputs[i] == kNone) continue;
    if (!shapes[i].isComplete() || shapes[i].length() > room) return;
    room -= shapes[i].length();
  }
  ops::Results results;
  ops::fold(*node.op, call, results);
  for (int i = 0; i < results.size(); ++i) {
    if (node.outputs[i] == kNone) continue;
    Value& output = model.values[node.outputs[i]];
    output.array = std::make_shared<const NDArray>(output.inDeclaredType(*results[i]));
    output.kind = VariableType::Constant;
  }
}

}  // namespace

void foldConstants(Subgraph& graph) {
  for (const Node& node : graph.nodes) {
    try {
      foldNode(graph, node);
    } catch (const Error&) {
      // A run reports it, if it needs more of the node than its shape.
    }
  }
}

}  // namespace sd::graph
