#include "graph/runtime/Subgraph.h"

#include <algorithm>
#include <map>

#include "graph/runtime/Interpreter.h"
#include "libnd4j/PackedShape.h"
#include "loops/program/Weight.h"
#include "ops/Eager.h"

namespace sd::graph {

Subgraph::Subgraph(Model whole, std::vector<int> wanted) : Model(std::move(whole)), results(std::move(wanted)) {
  prune();
}

void Subgraph::prune() {
  const std::vector<bool> needed = neededFor(results);
  std::erase_if(nodes, [&](const Node& node) { return !computesAny(node, needed); });
  sources.clear();
  for (size_t index = 0; index < values.size(); ++index) {
    Value& value = values[index];
    const bool isConstant = value.kind == VariableType::Constant;
    if (needed[index] && !isConstant && value.kind != VariableType::Array) sources.push_back(static_cast<int>(index));
    // A run is given the sources' arrays.
    if (!needed[index] || !isConstant) value.array = nullptr;
    if (value.array == nullptr) value.weight = nullptr;
    if (value.array != nullptr && constantsDevice_.isHost()) constantsDevice_ = value.array->device();
  }
}

void Subgraph::chooseAxisOrders() {
  std::vector<int> reads(values.size());
  std::vector<bool> takesAnyLayout(values.size());
  for (const int result : results) ++reads[result];
  for (const Node& node : nodes) {
    for (size_t i = 0; i < node.inputs.size(); ++i)
      reads[node.inputs[i]] += node.roleOf(i) == ops::Role::Prototype ? 0 : 1;
    for (const int output : node.outputs) {
      if (output != kNone) takesAnyLayout[output] = node.op->writesAnyLayout();
    }
  }
  for (const Node& node : nodes) {
    if (node.inputs.empty() || !takesAnyLayout[node.inputs[0]] || reads[node.inputs[0]] != 1) continue;
    std::vector<PartialShape> inputs;
    for (const int input : node.inputs) inputs.push_back(values[input].shape());
    const AxisValues order = naming(node, [&] { return node.op->permutation({inputs, node.arguments}); });
    // With dense rows, a product gives the same bits in any layout.
    if (order.size() > 1 && order[order.size() - 1] == order.size() - 1)
      axisOrders.emplace(node.inputs[0], Extents(order.begin(), order.end()));
  }
}

void Subgraph::optimize() {
  foldConstants();
  prune();
  chooseAxisOrders();
  shareConstants();
}

void Subgraph::foldConstants() {
  for (const Node& node : nodes) {
    std::vector<const NDArray*> inputs;
    Long room = kMaxRank;
    for (const int input : node.inputs) {
      if (values[input].kind == VariableType::Constant)
        room += inputs.emplace_back(values[input].array.get())->lengthOf();
    }
    if (inputs.size() < node.inputs.size() || !node.op->isBuiltIn()) continue;
    try {
      ops::Shapes shapes;
      ops::outputShapes({*node.op, inputs, node.arguments}, shapes);
      for (int i = 0; i < shapes.size() && room >= 0; ++i) room -= node.outputs[i] == kNone ? 0 : shapes[i].length();
      if (room < 0) continue;
      evaluateNode(*this, node, inputs, Device::host(), [&](int output, const NDArray& array) {
        values[output].array = std::make_shared<const NDArray>(array);
        values[output].kind = VariableType::Constant;
      });
    } catch (const Error&) {
      // A run reports it, if it needs more of the node than its shape.
    }
  }
}

void Subgraph::shareConstants() {
  // Equal lists share one array, by which the planner knows them.
  std::map<std::pair<PackedShape, std::vector<Long>>, std::shared_ptr<const NDArray>> lists;
  for (Value& value : values) {
    if (value.array == nullptr) continue;
    const NDArray& array = *value.array;
    if (Weight::suits(array)) value.weight = std::make_shared<Weight>(array);
    if (isInteger(array.dataType()) && array.lengthOf() <= kMaxRank && array.device().isHost())
      value.array = lists.try_emplace({PackedShape(array.shape()), array.toVector<Long>()}, value.array).first->second;
  }
}

Device Subgraph::deviceOf(const Sources& arrays) const {
  const auto first =
      std::find_if(arrays.begin(), arrays.end(), [](const Source& source) { return !source.array.device().isHost(); });
  if (first == arrays.end()) return constantsDevice_;
  const Device device = first->array.device();
  for (size_t i = 0; i < arrays.size(); ++i) {
    const NDArray& array = arrays[i].array;
    if (array.device() == device || (array.device().isHost() && array.lengthOf() <= 1)) continue;
    refuse("the arrays are on different devices: '", values[sources[first - arrays.begin()]].name, "' is on ", device,
           ", and '", values[sources[i]].name, "' on ", array.device());
  }
  return device;
}

}  // namespace sd::graph
