#include "formats/import/Draft.h"

#include "ops/formulas/Folding.h"

namespace sd::importers {

using graph::Value;
using graph::VariableType;
using ops::Expression;
using ops::Expressions;

Expression Draft::add(Value value) {
  if (std::ssize(model_.values) == graph::kMaxVariables)
    refuse("a graph has at most ", graph::kMaxVariables, " variables");
  stems_.push_back(stem_);
  return {*this, model_.add(std::move(value))};
}

Expression Draft::constant(const NDArray& array) { return add(Value::holding("", VariableType::Constant, array)); }

Expressions Draft::apply(const ops::OpDefinition& op, ListView<Expression> inputs, const ops::Parameters& parameters,
                         ListView<Expression> /*likes*/) {
  const std::vector<PartialShape> shapes = shapesOf(inputs);
  const ops::Call call{shapes, parameters};
  ops::Shapes inferred;
  ops::inferChecked(op, call, inferred);
  Expressions outputs;
  if (ops::areShortLists(inferred) && ops::isFoldable(op, call)) {
    ops::Results results;
    ops::fold(op, call, results);
    for (int i = 0; i < results.size(); ++i) outputs.emplace_back(constant(results[i]->dup()));
    return outputs;
  }
  graph::Node node{&op, {}, {}, parameters};
  for (const Expression& input : inputs) node.inputs.push_back(input.value);
  for (int i = 0; i < inferred.size(); ++i)
    node.outputs.push_back(outputs.emplace_back(add(Value::computed(inferred[i])))->value);
  model_.nodes.push_back(std::move(node));
  return outputs;
}

Expression Draft::named(const Expression& value, std::string_view name) {
  const Expression own = model_.values[value.value].name.empty() ? value : call(ops::BuiltIn::identity, {value});
  model_.values[own.value].name = name;
  return own;
}

graph::NamedModel Draft::finish(graph::Omissions omissions) && {
  std::vector<int> named;
  for (int value = 0; value < std::ssize(model_.values); ++value) {
    if (!model_.values[value].name.empty()) named.push_back(value);
  }
  std::vector<bool> kept = model_.removeNodesNotNeededFor(named);
  for (const graph::Node& node : model_.nodes) {
    for (const int output : node.outputs) kept[output] = true;
  }

  graph::NamedModel model;
  model.requireRoom(0, model_.nodes.size());
  // The file's names are reserved first, so that none is taken by a value that is given one.
  for (const Value& value : model_.values) model.indexByName.emplace(value.name, graph::kNone);
  model.omissions = std::move(omissions);
  model.reserveOmittedNames();
  std::vector<int> places(kept.size());
  for (size_t value = 0; value < kept.size(); ++value) {
    if (!kept[value]) continue;
    Value& own = model_.values[value];
    if (!own.name.empty() && own.array != nullptr && own.kind != VariableType::Variable)
      own.training = graph::Training::Frozen;
    model.indexByName.erase(own.name);
    places[value] = model.addNamed(std::move(own), stems_[value]);
  }
  for (graph::Node& node : model_.nodes) {
    for (auto* side : {&node.inputs, &node.outputs}) {
      for (int& value : *side) value = places[value];
    }
  }
  model.nodes = std::move(model_.nodes);
  return model;
}

}  // namespace sd::importers
