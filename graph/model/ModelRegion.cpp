#include "graph/model/ModelRegion.h"

namespace sd::graph {

ModelRegion::ModelRegion(NamedModel model, std::vector<std::string> inputNames, std::vector<std::string> resultNames)
    : model_(std::move(model)),
      inputNames_(std::move(inputNames)),
      resultNames_(std::move(resultNames)),
      inputs_(model_.findAll(inputNames_)),
      results_(model_.findAll(resultNames_)) {
  std::vector<bool> needed = model_.neededFor(results_);
  for (const int input : inputs_) {
    // A constant from outside comes with each `emit`, so the region keeps no copy.
    Value& value = model_.values[input];
    if (value.kind == VariableType::Array) refuse("the region computes its input '", value.name, "'");
    value.kind = VariableType::Placeholder;
    value.array = nullptr;
    needed[input] = false;
  }
  for (size_t index = 0; index < needed.size(); ++index) {
    const Value& value = model_.values[index];
    if (needed[index] && value.kind != VariableType::Array && value.array == nullptr)
      refuse("the region needs '", value.name, "', which is none of its inputs");
  }
  for (const Node& node : model_.nodes) {
    if (!node.op->isBuiltIn()) refuse("a region cannot hold the user's op ", node.op->name());
  }
}

ops::Expressions ModelRegion::emit(ops::Builder& builder, ListView<ops::Expression> inputs) const {
  return emitModel(model_, inputs_, results_, builder, inputs);
}

ops::Expressions emitModel(const Model& model, ListView<int> inputs, const std::vector<int>& results,
                           ops::Builder& builder, ListView<ops::Expression> given) {
  if (given.size() != inputs.size()) refuse("a region takes ", inputs.size(), " inputs, not ", given.size());
  const std::vector<bool> needed = model.neededFor(results);
  ops::Expressions emitted(model.values.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value& input = model.values[inputs[i]];
    if (input.kind == VariableType::Constant) continue;
    const PartialShape shape = given[i].shape();
    if (shape.type != input.type ||
        (shape.ranked && input.extents.has_value() && shape.rank() != std::ssize(*input.extents)))
      refuse("the region's input '", input.name, "' is ", input.shape(), ", not ", shape);
    emitted[inputs[i]] = given[i];
  }
  const auto expressionOf = [&](int value) {
    if (!emitted[value].has_value())
      emitted[value] = builder.weight(model.values[value].array, model.values[value].weight);
    return *emitted[value];
  };
  for (const Node& node : model.nodes) {
    if (!model.computesAny(node, needed)) continue;
    std::vector<ops::Expression> operands;
    std::ranges::transform(node.inputs, std::back_inserter(operands), expressionOf);
    const ops::Expressions outputs =
        model.naming(node, [&] { return builder.apply(*node.op, operands, node.parameters, {}); });
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] != kNone) emitted[node.outputs[i]] = outputs.at(i)->as(model.values[node.outputs[i]].type);
    }
  }
  ops::Expressions all;
  std::ranges::transform(results, std::back_inserter(all), expressionOf);
  return all;
}

}  // namespace sd::graph
