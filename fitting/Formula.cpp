#include "fitting/Formula.h"

#include "graph/autodiff/Differentiate.h"
#include "graph/model/Internals.h"
#include "graph/passes/Passes.h"

namespace sd::fitting {

using graph::Value;
using graph::VariableType;
using ops::Expression;

namespace {

graph::Model withoutComposites(graph::Model model) {
  graph::Subgraph graph{std::move(model), {}};
  inlineComposites(graph);
  return std::move(static_cast<graph::Model&>(graph));
}

}  // namespace

Formula::Formula(graph::Model whole, const std::vector<int>& given, const std::vector<int>& fitted,
                 const graph::NamedArrays& fed)
    : model(withoutComposites(std::move(whole))) {
  const std::vector<bool> needed = model.neededFor(given);
  for (int index = 0; index < std::ssize(needed); ++index) {
    Value& value = model.values[index];
    if (value.kind == VariableType::Array || value.kind == VariableType::Constant) continue;
    if (fed.contains(value.name)) {
      value = {value.name, VariableType::Placeholder, value.type, value.extents};
      data.push_back(index);
    } else if (needed[index] && value.array == nullptr) {
      refuse("the placeholder '", value.name, "' has no array in the data: it takes ", value.shape());
    } else if (needed[index]) {
      // A constant on the host follows a run to any device.
      value = Value::holding(value.name, VariableType::Constant, value.elements().to(Device::host()));
    }
  }
  arguments = model.add({"", VariableType::Placeholder, DataType::DOUBLE, graph::Extents{kUnknown}});
  Editor editor(*this);
  std::vector<graph::Node> nodes = editor.takeNodes();
  for (const int variable : fitted) {
    const Value value = model.values[variable];
    editor.replace(variable, editor.newArgument(value.type, *value.extents));
    parameters.push_back(editor[variable].value);
  }
  for (graph::Node& node : nodes) editor.putBack(std::move(node));
  for (const int term : given) terms.push_back(editor[term].value);
  result = editor.joined(terms).value;
  prune();
}

graph::NamedModel copyToFeed(graph::SharedModel& shared, const graph::NamedArrays& fed) {
  const std::scoped_lock lock(shared.mutex);
  for (const auto& [name, array] : fed) {
    const VariableType kind = shared.model.values[shared.model.find(name)].kind;
    if (kind != VariableType::Placeholder && kind != VariableType::Variable)
      refuse("the graph has no placeholder or variable '", name, "' to feed");
  }
  graph::NamedModel copy = shared.model;
  // Fits and scores need a function of each row alone, and the same one at each run.
  copy.trainingMode = false;
  return copy;
}

std::vector<bool> dependentsOf(const graph::Model& model, ListView<int> sources) {
  std::vector<bool> follows(model.values.size());
  for (const int source : sources) follows[source] = true;
  for (const graph::Node& node : model.nodes) {
    bool reads = false;
    for (size_t i = 0; i < node.inputs.size(); ++i)
      reads = reads || (follows[node.inputs[i]] && node.roleOf(i) != ops::Role::Prototype);
    for (const int output : node.outputs) {
      if (reads && output != graph::kNone) follows[output] = true;
    }
  }
  return follows;
}

void Formula::prune() {
  std::vector<int> kept = parameters;
  kept.push_back(result);
  model.removeNodesNotNeededFor(kept);
}

std::pair<graph::Graph, std::vector<std::string>> Formula::toGraph(std::vector<int> values) const {
  values.insert(values.begin(), arguments);
  const size_t count = values.size();
  values.insert(values.end(), data.begin(), data.end());
  const auto shared = std::make_shared<graph::SharedModel>();
  values = shared->model.extendBy(model, std::move(values), "(fit)");
  std::vector<std::string> names;
  for (const int value : std::span(values).first(count)) names.push_back(shared->model.values[value].name);
  return {graph::Internals::graphOf(shared), names};
}

Expression Editor::operator[](int value) {
  const auto found = replacements_.find(value);
  return {*this, found == replacements_.end() ? value : found->second};
}

void Editor::putBack(graph::Node node) {
  for (int& input : node.inputs) input = (*this)[input].value;
  formula_.model.nodes.push_back(std::move(node));
}

Expression Editor::newArgument(DataType type, ListView<Long> extents) {
  const Long length = ShapeInfo(type, extents).length();
  const Long first = std::exchange(formula_.argumentCount, formula_.argumentCount + length);
  return (*this)[formula_.arguments].block({first}, {length}).reshape(extents).as(type);
}

Expression Editor::joined(ListView<int> values) {
  // A node of a file has a limited number of inputs.
  constexpr size_t kMostParts = 512;
  std::vector<Expression> parts;
  for (const int value : values) {
    if (parts.size() == kMostParts) parts = {call(ops::BuiltIn::concat, parts)};
    parts.push_back((*this)[value].as(DataType::DOUBLE).reshape({-1}));
  }
  return parts.size() == 1 ? parts[0] : call(ops::BuiltIn::concat, parts);
}

std::vector<int> Editor::gradients(const Expression& loss, const std::vector<int>& wanted) {
  return graph::differentiate(formula_.model, {loss.value}, wanted);
}

}  // namespace sd::fitting
