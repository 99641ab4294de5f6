#include "fitting/Variables.h"

#include <algorithm>

namespace sd::fitting {

std::vector<int> variablesBehind(const graph::Model& model, const std::vector<int>& losses) {
  std::vector<bool> reached(model.values.size());
  for (const int loss : losses) {
    const graph::Value& value = model.values[loss];
    if (!isFloat(value.type)) refuse("a loss needs a float type, but '", value.name, "' is ", value.type);
    reached[loss] = true;
  }
  for (auto node = model.nodes.rbegin(); node != model.nodes.rend(); ++node) {
    if (node->op->flow() == ops::Flow::Stopped || !model.computesAny(*node, reached)) continue;
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      const int input = node->inputs[i];
      if (node->roleOf(i) == ops::Role::Operand && isFloat(model.values[input].type)) reached[input] = true;
    }
  }
  std::vector<int> variables;
  for (int index = 0; index < std::ssize(reached); ++index) {
    if (reached[index] && model.values[index].kind == graph::VariableType::Variable) variables.push_back(index);
  }
  if (variables.empty()) refuse("the loss depends on no float variable, so there is nothing to fit");
  return variables;
}

}  // namespace sd::fitting
