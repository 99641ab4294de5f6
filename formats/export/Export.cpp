#include "formats/export/Export.h"

#include <unordered_set>

#include "formats/export/Exporter.h"
#include "graph/model/ModelRegion.h"
#include "graph/model/TrainingMode.h"

namespace sd::exporters {
namespace {

using graph::kNone;
using graph::NamedModel;
using graph::Value;
using graph::VariableType;

/// Only a layer that its file exported in training mode keeps that, and only while nobody has set the mode.
graph::Model forInference(const NamedModel& named) {
  graph::Model model = named;
  for (graph::Node& node : model.nodes) {
    if (!graph::trainsInSteps(named, node).has_value()) continue;
    const auto stopTraining = [&](auto parameters) {
      parameters.trains = false;
      node.parameters = parameters;
    };
    node.op == &builtIn(BuiltIn::batchnorm) ? stopTraining(node.parameters.as<schema::BatchNorm>())
                                            : stopTraining(node.parameters.as<schema::Dropout>());
  }
  return model;
}

/// While a file's outputs stay, so do its inputs that no node reads, since its callers feed them.
std::vector<bool> valuesToWrite(const NamedModel& model, const std::vector<int>& outputs) {
  std::vector<bool> isRead(model.values.size());
  for (const graph::Node& node : model.nodes) {
    for (const int input : node.inputs) isRead[input] = true;
  }
  std::vector<bool> written = model.neededFor(outputs);
  for (int index = 0; index < model.loadedValues && !model.hasSetOutputs; ++index) {
    const Value& value = model.values[index];
    if (value.kind == VariableType::Placeholder && value.array == nullptr && !isRead[index]) written[index] = true;
  }
  return written;
}

/// Drops the nodes that no needed value comes from, and marks what the others read.
void removeUnneededNodes(OnnxGraph& graph, std::vector<bool>& needed) {
  for (const int output : graph.outputs) needed[output] = true;
  std::vector<OnnxNode> kept;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::ranges::none_of(node->outputs, [&](int output) { return needed[output]; })) continue;
    for (const int input : node->inputs) {
      if (input != kNone) needed[input] = true;
    }
    for (Attribute& attribute : node->attributes) {
      if (auto* inner = std::get_if<Subgraph>(&attribute.value)) removeUnneededNodes(*inner->graph, needed);
    }
    kept.push_back(std::move(*node));
  }
  graph.nodes.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
}

class Translation {
 public:
  explicit Translation(const NamedModel& model) : model_(model), values_(exporter_.model.values) {
    for (const std::string& name : model.omissions.outputs) model.omissions.requireKept(name);
    const std::vector<int> outputs = model.outputsOrEnds();
    if (outputs.empty()) refuse("an ONNX model needs an output, and the graph has none");
    emitAll(valuesToWrite(model, outputs));
    for (const int output : outputs) addOutput(output);
    for (const auto& [index, expression] : emitted_) name(expression, index);
  }

  OnnxModel finish() && {
    OnnxModel& result = exporter_.model;
    std::vector<bool> needed(values_.size());
    for (const int input : result.graph.inputs) needed[input] = true;
    removeUnneededNodes(result.graph, needed);
    for (int index = 0; index < std::ssize(values_); ++index) {
      if (needed[index] && values_[index].array != nullptr) result.stored.push_back(index);
      for (size_t number = index; values_[index].name.empty(); number += values_.size()) {
        const std::string name = concatenate('_', number);
        if (!model_.indexByName.contains(name)) values_[index].name = name;
      }
    }
    return std::move(result);
  }

 private:
  void emitAll(const std::vector<bool>& written) {
    std::vector<int> all;
    std::vector<int> sources;
    std::vector<Expression> given;
    for (int index = 0; index < std::ssize(written); ++index) {
      const Value& value = model_.values[index];
      if (written[index]) all.push_back(index);
      if (!written[index] || value.kind == VariableType::Array || value.kind == VariableType::Constant) continue;
      Value source{value.name, value.kind, value.type, value.extents};
      if (value.array != nullptr) source.array = std::make_shared<const NDArray>(value.elements());
      sources.push_back(index);
      given.push_back(exporter_.add(std::move(source)));
      if (value.kind == VariableType::Placeholder) exporter_.model.graph.inputs.push_back(given.back().value);
    }
    const ops::Expressions expressions = emitModel(forInference(model_), sources, all, exporter_, given);
    for (size_t i = 0; i < all.size(); ++i) emitted_.emplace(all[i], *expressions[i]);
  }

  /// Several values of the model may have become one, which keeps the first name that it gets.
  void name(const Expression& expression, int index) {
    Value& value = values_[expression.value];
    if (value.name.empty() && named_.insert(index).second) value.name = model_.values[index].name;
  }

  void addOutput(int index) {
    if (named_.contains(index)) return;
    const Value& own = model_.values[index];
    Expression output = emitted_.at(index);
    if (own.kind == VariableType::Array &&
        (!values_[output.value].name.empty() || values_[output.value].array != nullptr))
      output = exporter_.addNode("Identity", {output}, {}, {output.shape()})[0];
    name(output, index);
    named_.insert(index);
    std::optional<graph::Extents>& extents = values_[output.value].extents;
    if (!extents.has_value() || model_.declaredExtents.contains(index)) extents = model_.reportedExtents(index);
    exporter_.model.graph.outputs.push_back(output.value);
  }

  const NamedModel& model_;
  Exporter exporter_;
  std::vector<Value>& values_;
  /// By the model's values, in their order.
  std::map<int, Expression> emitted_;
  /// The model's values whose names have been given.
  std::unordered_set<int> named_;
};

}  // namespace

OnnxModel toOnnx(const NamedModel& model) { return Translation(model).finish(); }

}  // namespace sd::exporters
