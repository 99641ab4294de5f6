#include "graph/model/TrainingMode.h"

#include "ops/BuiltIns.h"

namespace sd::graph {

namespace {

/// Empty for a node that is no dropout and no batch norm.
std::optional<bool> alwaysTrains(const Node& node) {
  if (node.op == &builtIn(ops::BuiltIn::batchnorm)) return node.parameters.as<schema::BatchNorm>().trains;
  if (node.op == &builtIn(ops::BuiltIn::dropout_layer)) return node.parameters.as<schema::Dropout>().trains;
  return std::nullopt;
}

}  // namespace

std::optional<bool> trainsInSteps(const NamedModel& model, const Node& node) {
  const std::optional<bool> always = alwaysTrains(node);
  if (!always.has_value() || node.outputs[0] == kNone) return std::nullopt;
  if (model.trainingMode.has_value()) return model.trainingMode;
  if (!*always && node.outputs[0] >= model.loadedValues) return true;
  return model.values[node.outputs[0]].trainedInSteps;
}

bool isInTraining(const NamedModel& model, const Node& node, bool isStep) {
  const std::optional<bool> inSteps = trainsInSteps(model, node);
  if (!inSteps.has_value()) return alwaysTrains(node).value_or(false);
  return *inSteps && (isStep || model.trainingMode.has_value());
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
