#include "graph/passes/Passes.h"
#include "ops/formulas/Folding.h"

namespace sd::graph {
namespace {

/// A small array may widen. A large one must not, or a quantised table would become one of floats.
constexpr Long kSmallBytes = 64 << 10;

void foldNode(Model& model, const Node& node) {
  std::vector<PartialShape> inputs;
  Long elements = kMaxRank;
  Long bytes = kSmallBytes;
  for (const int input : node.inputs) {
    const Value& value = model.values[input];
    if (value.kind != VariableType::Constant) return;
    inputs.emplace_back(*value.array).typedAsArray = !value.extents.has_value();
    elements += value.array->lengthOf();
    bytes += value.array->lengthOf() * sizeOf(value.type);
  }
  const ops::Call call{inputs, node.parameters};
  if (!node.op->isBuiltIn() || !ops::isFoldable(*node.op, call)) return;
  ops::Shapes shapes;
  ops::inferChecked(*node.op, call, shapes);
  for (int i = 0; i < shapes.size(); ++i) {
    if (node.outputs[i] == kNone) continue;
    if (!shapes[i].isComplete() || shapes[i].length() > elements) return;
    elements -= shapes[i].length();
    bytes -= shapes[i].length() * sizeOf(shapes[i].type);
    if (bytes < 0) return;
  }
  ops::Results results;
  ops::fold(*node.op, call, results);
  for (int i = 0; i < results.size(); ++i) {
    if (node.outputs[i] == kNone) continue;
    Value& output = model.values[node.outputs[i]];
    // Only a dense matrix can be packed.
    const bool isTurned = results[i]->rankOf() > 1 && !results[i]->shape().isDense();
    output.array = std::make_shared<const NDArray>(output.inDeclaredType(isTurned ? results[i]->dup() : *results[i]));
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
