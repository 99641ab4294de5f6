#include "fitting/Variables.h"

#include <algorithm>

namespace sd::fitting {

std::vector<int> arraysBehind(const graph::Model& model, const std::vector<int>& losses) {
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
  std::vector<int> arrays;
  for (int index = 0; index < std::ssize(reached); ++index) {
    if (reached[index] && model.values[index].array != nullptr) arrays.push_back(index);
  }
  return arrays;
}

std::vector<int> variablesBehind(const graph::Model& model, const std::vector<int>& losses) {
  std::vector<int> variables = arraysBehind(model, losses);
  std::erase_if(variables, [&](int index) { return model.values[index].kind != graph::VariableType::Variable; });
  if (variables.empty())
    refuse("the loss depends on no float variable, so there is nothing to fit; setTrainable unfreezes an array");
  return variables;
}

void requireDecided(const std::vector<std::string>& undecided) {
  constexpr size_t kMostNamed = 50;
  if (undecided.empty()) return;
  std::string names;
  for (const std::string& name : std::span(undecided).first(std::min(undecided.size(), kMostNamed)))
    names += (names.empty() ? "'" : ", '") + name + "'";
  if (undecided.size() > kMostNamed) names += concatenate(" and ", undecided.size() - kMostNamed, " more");
  refuse("the imported model does not show whether these arrays are parameters or buffers, such as masks: ", names,
         ". Call setTrainable(name, true or false) on the graph for each, or in C sdGraphSetTrainable; a * in the name "
         "stands for any text");
}

}  // namespace sd::fitting
