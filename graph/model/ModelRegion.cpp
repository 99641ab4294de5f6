#include "graph/model/ModelRegion.h"

namespace sd::graph {

ModelRegion::ModelRegion(Model model, std::vector<int> inputs, std::vector<int> results)
    : model_(std::move(model)), inputs_(std::move(inputs)), results_(std::move(results)) {
  model_.removeNodesNotNeededFor(results_);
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
