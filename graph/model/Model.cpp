#include "graph/model/Model.h"

#include <algorithm>
#include <utility>

#include "loops/program/Weight.h"

namespace sd::graph {

Value Value::computed(const PartialShape& shape) {
  Value value{"", VariableType::Array, shape.type};
  if (shape.ranked && !shape.shapeless) value.extents.emplace(shape.extents.begin(), shape.extents.end());
  return value;
}

NDArray Value::elements() const { return weight == nullptr ? *array : weight->plain(); }

NDArray Value::inDeclaredType(const NDArray& result) const {
  return result.dataType() == type ? result : result.cast(type);
}

PartialShape Value::shape() const {
  if (kind == VariableType::Constant) return PartialShape(*array);
  return extents.has_value() ? PartialShape(type, *extents) : PartialShape::unranked(type);
}

void Value::requirePossibleShape() const {
  Extents smallest = extents.value_or(Extents());
  std::replace(smallest.begin(), smallest.end(), kUnknown, Long{1});
  static_cast<void>(ShapeInfo(type, smallest));
}

std::vector<bool> Model::neededFor(const std::vector<int>& results) const {
  std::vector<bool> needed(values.size());
  for (const int result : results) needed[result] = true;
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (!computesAny(*node, needed)) continue;
    for (const int input : node->inputs) needed[input] = true;
  }
  return needed;
}

bool Model::computesAny(const Node& node, const std::vector<bool>& needed) const {
  return std::any_of(node.outputs.begin(), node.outputs.end(), [&](int output) {
    return output != kNone && needed[output] && values[output].kind == VariableType::Array;
  });
}

std::vector<bool> Model::removeNodesNotNeededFor(const std::vector<int>& results) {
  std::vector<bool> needed = neededFor(results);
  std::erase_if(nodes, [&](const Node& node) { return !computesAny(node, needed); });
  return needed;
}

std::vector<PartialShape> Model::shapesOf(ListView<int> indices) const {
  std::vector<PartialShape> shapes;
  shapes.reserve(indices.size());
  for (const int index : indices) shapes.push_back(values[index].shape());
  return shapes;
}

std::string_view Model::nameOf(const Node& node) const {
  for (const int output : node.outputs) {
    if (output != kNone && !values[output].name.empty()) return values[output].name;
  }
  return {};
}

uint32_t Model::typedAsArrays(const Node& node) const {
  uint32_t bits = 0;
  for (size_t i = 0; i < std::min<size_t>(node.inputs.size(), 32); ++i)
    bits |= static_cast<uint32_t>(!values[node.inputs[i]].extents.has_value()) << i;
  return bits;
}

std::vector<Value> inferOutputs(const Node& node, ListView<PartialShape> inputs) {
  ops::Shapes shapes;
  ops::inferChecked(*node.op, {inputs, node.parameters}, shapes);
  std::vector<Value> outputs;
  outputs.reserve(shapes.size());
  for (int i = 0; i < shapes.size(); ++i) outputs.push_back(Value::computed(shapes[i]));
  return outputs;
}

std::vector<Value> inferOutputs(const Model& model, const Node& node) {
  return inferOutputs(node, model.shapesOf(node.inputs));
}

void NamedModel::declareExtents(int index, const std::optional<Extents>& declared) {
  if (!declared.has_value() || declared->size() > kMaxRank || values[index].kind != VariableType::Array) return;
  Extents merged = values[index].extents.value_or(*declared);
  if (merged.size() != declared->size()) return;
  for (size_t axis = 0; axis < merged.size(); ++axis) {
    if (merged[axis] == kUnknown) merged[axis] = (*declared)[axis];
  }
  declaredExtents[index] = std::move(merged);
}

std::optional<Extents> NamedModel::reportedExtents(int index) const {
  const auto declared = declaredExtents.find(index);
  return declared == declaredExtents.end() ? values[index].extents : declared->second;
}

std::vector<int> NamedModel::outputsOrEnds() const {
  if (!outputs.empty()) return outputs;
  std::vector<bool> isRead(values.size());
  for (const Node& node : nodes) {
    for (const int input : node.inputs) isRead[input] = true;
  }
  std::vector<int> ends;
  for (int value = 0; value < std::ssize(values); ++value) {
    if (values[value].kind == VariableType::Array && !isRead[value]) ends.push_back(value);
  }
  return ends;
}

std::vector<int> NamedModel::findAll(const std::vector<std::string>& names) const {
  std::vector<int> indices;
  indices.reserve(names.size());
  for (const std::string& name : names) indices.push_back(find(name));
  return indices;
}

int NamedModel::find(std::string_view name) const {
  const auto found = indexByName.find(std::string(name));
  if (found != indexByName.end() && found->second != kNone) return found->second;
  omissions.requireKept(name);
  // The later outputs of a TensorFlow node, `name:1` and so on, were left out with the first.
  omissions.requireKept(name.substr(0, name.rfind(':')));
  refuse("the graph has no variable '", name, "'");
}

void NamedModel::requireRoom(size_t newValues, size_t newNodes) const {
  if (values.size() + newValues > kMaxVariables) refuse("a graph has at most ", kMaxVariables, " variables");
  if (nodes.size() + newNodes > kMaxNodes) refuse("a graph has at most ", kMaxNodes, " nodes");
}

int NamedModel::addNamed(Value value, std::string_view stem) {
  requireRoom(1, 0);
  std::string name = std::exchange(value.name, "");
  for (size_t number = values.size(); name.empty(); number += values.size() + 1) {
    name = std::string(stem) + '_' + std::to_string(number);
    if (indexByName.contains(name)) name.clear();
  }
  const int index = add(std::move(value));
  try {
    rename(index, std::move(name));
  } catch (...) {
    values.pop_back();
    throw;
  }
  return index;
}

std::vector<int> NamedModel::addNode(Node node) {
  const std::vector<Value> inferred = inferOutputs(*this, node);
  requireRoom(inferred.size(), 1);
  std::vector<int> wanted;
  for (const Value& output : inferred) {
    const bool isWanted = node.op->wantsOutput(node.parameters, static_cast<int>(node.outputs.size()));
    node.outputs.push_back(isWanted ? wanted.emplace_back(addNamed(output, node.op->name())) : kNone);
  }
  if (!wanted.empty()) nodes.push_back(std::move(node));
  return wanted;
}

std::vector<int> NamedModel::extendBy(Model longer, std::vector<int> results, std::string_view stem) {
  requireRoom(longer.values.size() - values.size(), longer.nodes.size() - nodes.size());
  const std::vector<bool> needed = longer.neededFor(results);
  const auto oldValues = static_cast<int>(values.size());
  std::vector<int> places(longer.values.size(), kNone);
  const auto move = [&](int& index) {
    if (index >= oldValues && places[index] == kNone) {
      if (indexByName.contains(longer.values[index].name)) longer.values[index].name.clear();
      places[index] = addNamed(longer.values[index], stem);
    }
    if (index >= oldValues) index = places[index];
  };
  for (Node& node : std::span(longer.nodes).subspan(nodes.size())) {
    if (!longer.computesAny(node, needed)) continue;
    std::ranges::for_each(node.inputs, move);
    std::ranges::for_each(node.outputs, move);
    nodes.push_back(std::move(node));
  }
  std::ranges::for_each(results, move);
  return results;
}

void NamedModel::reserveOmittedNames() {
  for (const Omissions::Group& group : omissions.groups) {
    for (const std::string& name : group.names) indexByName.emplace(name, kNone);
  }
}

void NamedModel::rename(int index, std::string name) {
  if (name.empty() || name.size() > kMaxNameBytes)
    refuse("a name must have 1 to ", kMaxNameBytes, " bytes, not ", name.size());
  if (name.find('\0') != std::string::npos) refuse("a name must not contain a zero byte");
  if (name == values[index].name) return;
  if (!indexByName.emplace(name, index).second) refuse("the graph already has a variable '", name, "'");
  indexByName.erase(std::exchange(values[index].name, std::move(name)));
}

}  // namespace sd::graph
