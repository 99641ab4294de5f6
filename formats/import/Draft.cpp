#include "formats/import/Draft.h"

#include <algorithm>
#include <deque>

#include "ops/Eager.h"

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

Expressions Draft::apply(const ops::OpDefinition& op, ListView<Expression> inputs, const Arguments& arguments,
                         ListView<Expression> /*likes*/) {
  graph::Node node{&op, {}, {}, arguments};
  for (const Expression& input : inputs) node.inputs.push_back(input.value);
  std::vector<Value> values = inferOutputs(model_, node);
  if (std::optional<Expressions> known = folded(node, values)) return *std::move(known);
  Expressions outputs;
  for (Value& value : values) node.outputs.push_back(outputs.emplace_back(add(std::move(value)))->value);
  model_.nodes.push_back(std::move(node));
  return outputs;
}

std::optional<Expressions> Draft::folded(const graph::Node& node, const std::vector<Value>& outputs) {
  const auto isShortList = [](const Value& output) {
    return !isFloat(output.type) && output.shape().isComplete() && output.shape().length() <= kMaxRank;
  };
  if (!std::all_of(outputs.begin(), outputs.end(), isShortList)) return std::nullopt;
  std::deque<NDArray> prototypes;
  std::vector<const NDArray*> inputs;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const PartialShape input = shapeOf(node.inputs[i]);
    const bool lendsShape = node.roleOf(i) == ops::Role::Prototype && input.isComplete();
    if (input.array == nullptr && !lendsShape) return std::nullopt;
    inputs.push_back(lendsShape ? &prototypes.emplace_back(NDArray::withoutData(input.dense())) : input.array);
  }
  ops::Results results;
  ops::evaluate({*node.op, inputs, node.arguments}, false, results);
  Expressions constants;
  for (int i = 0; i < results.size(); ++i) constants.emplace_back(constant(*results[i]));
  return constants;
}

Expression Draft::named(const Expression& value, std::string_view name) {
  const Expression own = model_.values[value.value].name.empty() ? value : call(ops::BuiltIn::identity, {value});
  model_.values[own.value].name = name;
  return own;
}

graph::NamedModel Draft::finish(graph::Omissions omissions) && {
  std::vector<bool> kept(model_.values.size());
  for (size_t value = 0; value < kept.size(); ++value) kept[value] = !model_.values[value].name.empty();
  const auto isKept = [&](const graph::Node& node) {
    return std::any_of(node.outputs.begin(), node.outputs.end(), [&](int output) { return kept[output]; });
  };
  for (auto node = model_.nodes.rbegin(); node != model_.nodes.rend(); ++node) {
    if (!isKept(*node)) continue;
    for (const auto* side : {&node->inputs, &node->outputs}) {
      for (const int value : *side) kept[value] = true;
    }
  }
  std::erase_if(model_.nodes, std::not_fn(isKept));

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
