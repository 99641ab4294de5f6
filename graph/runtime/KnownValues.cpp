#include "graph/runtime/KnownValues.h"

#include "graph/runtime/Interpreter.h"

namespace sd::graph {

/// Equal lists share one array, so its address stands for its elements.
bool KnownValues::consider(const Node& node, const std::function<const PackedShape&(int)>& shapeOf) {
  const auto add = [&](auto words) {
    description_.push_back(std::ssize(words));
    description_.insert(description_.end(), words.begin(), words.end());
  };
  description_.clear();
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const NDArray* known = (*this)[node.inputs[i]].get();
    if (known == nullptr && node.roleOf(i) != ops::Role::Prototype) return false;
    description_.push_back(reinterpret_cast<intptr_t>(known));
    if (known != nullptr) continue;
    const PackedShape& shape = shapeOf(node.inputs[i]);
    add(ListView<Long>({static_cast<Long>(shape.dataType()), shape.isShapeless()}));
    add(shape.extents());
  }
  const Arguments& arguments = node.arguments;
  // Floats and types are rare among such nodes' arguments, so one that has them counts as unlike any other.
  const Node* unlike = arguments.t.empty() && arguments.d.empty() ? nullptr : &node;
  add(ListView<Long>(
      {reinterpret_cast<intptr_t>(node.op), reinterpret_cast<intptr_t>(unlike), model_.typedAsArrays(node)}));
  add(ListView<Long>(arguments.i));
  add(ListView<bool>(arguments.b));
  for (const int output : node.outputs)
    description_.push_back(output == kNone ? 0 : static_cast<Long>(model_.values[output].type));
  return node.op->isBuiltIn();
}

bool KnownValues::recall(const Node& node) {
  const auto found = steps_.find(description_);
  if (found == steps_.end()) return false;
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.outputs[i] != kNone) evaluated_[node.outputs[i]] = evaluated_[found->second->outputs[i]];
  }
  return true;
}

bool KnownValues::evaluate(const Node& node, ListView<PartialShape> inputs, const ops::Shapes& outputs) {
  for (int i = 0; i < outputs.size(); ++i) {
    if (outputs[i].length() > kMaxRank) return false;
  }
  std::vector<const NDArray*> arrays;
  for (const PartialShape& input : inputs) {
    if (!arrays.emplace_back(input.array)->device().isHost()) return false;
  }
  evaluateNode(model_, node, arrays, Device::host(),
               [&](int output, const NDArray& array) { evaluated_[output] = std::make_shared<const NDArray>(array); });
  steps_.emplace(description_, &node);
  return true;
}

}  // namespace sd::graph
