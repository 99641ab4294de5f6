#include "graph/model/TrainingMode.h"

#include "ops/BuiltIns.h"

namespace sd::graph {

bool isInTraining(const NamedModel& model, const Node& node, bool isStep) {
  const bool isBatchNorm = node.op == &builtIn(ops::BuiltIn::batchnorm);
  if (!isBatchNorm && node.op != &builtIn(ops::BuiltIn::dropout_layer)) return false;
  const bool alwaysTrains =
      isBatchNorm ? node.parameters.as<schema::BatchNorm>().trains : node.parameters.as<schema::Dropout>().trains;
  return model.trainingMode.value_or(alwaysTrains || (isStep && node.outputs[0] >= model.loadedValues));
}

/// A file may give a statistic another name, type or shape on its way. Each node comes after those that it reads.
std::array<int, 2> statisticsOf(const Model& model, const Node& batchNorm) {
  using enum ops::BuiltIn;
  std::array arrays{batchNorm.inputs[1], batchNorm.inputs[2]};
  for (int& value : arrays) {
    for (auto node = model.nodes.rbegin();
         node != model.nodes.rend() && model.values[value].kind == VariableType::Array; ++node) {
      const bool passesOn =
          node->op == &builtIn(identity) || node->op == &builtIn(cast) || node->op == &builtIn(reshape);
      if (passesOn && node->outputs[0] == value) value = node->inputs[0];
    }
    const Value& source = model.values[value];
    if (source.array == nullptr || source.kind == VariableType::Placeholder || !isFloat(source.type)) value = kNone;
  }
  return arrays;
}

std::vector<int> movingStatistics(const NamedModel& model, int loss) {
  const std::vector<bool> needed = model.neededFor({loss});
  std::vector<int> arrays;
  for (const Node& node : model.nodes) {
    if (node.op != &builtIn(ops::BuiltIn::batchnorm) || !needed[node.outputs[0]] || !isInTraining(model, node, true))
      continue;
    for (const int array : statisticsOf(model, node)) {
      if (array != kNone && std::ranges::count(arrays, array) == 0) arrays.push_back(array);
    }
  }
  return arrays;
}

}  // namespace sd::graph
