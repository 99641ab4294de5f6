#include "graph/model/ModelRegion.h"

namespace sd::graph {

ModelRegion::ModelRegion(NamedModel model, std::vector<std::string> inputNames, std::vector<std::string> resultNames)
    : model_(std::move(model)),
      inputNames_(std::move(inputNames)),
      resultNames_(std::move(resultNames)),
      inputs_(model_.findAll(inputNames_)),
      results_(model_.findAll(resultNames_)),
      needed_(model_.neededFor(results_)) {
  for (const int input : inputs_) {
    // A constant from outside comes with each `emit`, so the region keeps no copy.
    Value& value = model_.values[input];
    if (value.kind == VariableType::Array) refuse("the region computes its input '", value.name, "'");
    value.kind = VariableType::Placeholder;
    value.array = nullptr;
    needed_[input] = false;
  }
  for (size_t index = 0; index < needed_.size(); ++index) {
    const Value& value = model_.values[index];
    if (needed_[index] && value.kind != VariableType::Array && value.array == nullptr)
      refuse("the region needs '", value.name, "', which is none of its inputs");
  }
  for (const Node& node : model_.nodes) {
    if (!node.op->isBuiltIn()) refuse("a region cannot hold the user's op ", node.op->name());
  }
}

ops::Expressions ModelRegion::emit(ops::Builder& builder, ListView<ops::Expression> inputs) const {
  if (inputs.size() != inputs_.size()) refuse("a region takes ", inputs_.size(), " inputs, not ", inputs.size());
  ops::Expressions emitted(model_.values.size());
  for (size_t i = 0; i < inputs.size(); ++i) emitted[inputs_[i]] = inputs[i];
  const auto expressionOf = [&](int value) {
    if (!emitted[value].has_value()) emitted[value] = builder.constant(*model_.values[value].array);
    return *emitted[value];
  };
  for (const Node& node : model_.nodes) {
    if (!model_.computesAny(node, needed_)) continue;
    std::vector<ops::Expression> operands;
    std::ranges::transform(node.inputs, std::back_inserter(operands), expressionOf);
    const ops::Expressions outputs =
        model_.naming(node, [&] { return builder.apply(*node.op, operands, node.parameters, {}); });
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] != kNone) emitted[node.outputs[i]] = outputs.at(i)->as(model_.values[node.outputs[i]].type);
    }
  }
  ops::Expressions results;
  std::ranges::transform(results_, std::back_inserter(results), expressionOf);
  return results;
}

}  // namespace sd::graph
