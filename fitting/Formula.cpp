#include "fitting/Formula.h"

#include "graph/Differentiate.h"
#include "graph/Feeds.h"
#include "graph/Internals.h"
#include "libnd4j/Types.h"

namespace sd::fitting {

using graph::Value;
using graph::VariableType;
using ops::Expression;

namespace {

DataType widest(DataType type) { return isFloat(type) ? DataType::DOUBLE : type; }

/// Puts back a node whose inputs are float64 now. `declared` has the values as the user's graph has them.
void putBackInFloat64(Editor& editor, graph::Model& model, graph::Node node, const std::vector<Value>& declared) {
  const std::vector<int> outputs = node.outputs;
  if (!node.op->isBuiltIn()) {
    // A user's op may know only the types that it was given.
    for (int& input : node.inputs) input = editor[input].as(declared[input].type).value;
    model.nodes.push_back(std::move(node));
    for (const int output : outputs) {
      if (output != graph::kNone) editor.replace(output, editor[output].as(widest(declared[output].type)));
    }
    return;
  }
  if (isAny(node, {ops::BuiltIn::cast}))
    node.arguments.i = {static_cast<Long>(widest(dataTypeFromNumber(node.arguments.i[0])))};
  if (!node.arguments.d.empty()) node.arguments.d = {widest(node.arguments.d[0])};
  editor.putBack(std::move(node));
  // The data may tell more of the shapes than the placeholders did.
  const graph::Node& added = model.nodes.back();
  const std::vector<Value> inferred = model.naming(added, [&] { return inferOutputs(model, added); });
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == graph::kNone) continue;
    Value& output = model.values[outputs[i]];
    output.type = widest(output.type);
    if (i < inferred.size() && inferred[i].extents.has_value()) output.extents = inferred[i].extents;
  }
}

}  // namespace

double epsilonOf(DataType type) {
  if (isNarrowFloat(type)) return type == DataType::HALF ? 0x1p-10 : 0x1p-7;
  return type == DataType::FLOAT32 ? 0x1p-23 : 0x1p-52;
}

NDArray inFloat64(const NDArray& array) {
  return array.dataType() == widest(array.dataType()) ? array.detach() : array.detach().cast(DataType::DOUBLE);
}

Formula::Formula(graph::Model whole, const std::vector<int>& given, const std::vector<int>& fitted, const Data& fed)
    : model(std::move(whole)) {
  const std::vector<Value> declared = model.values;
  const std::vector<bool> needed = model.neededFor(given);
  arguments = model.add({"", VariableType::Placeholder, DataType::DOUBLE, graph::Extents{kUnknown}});
  Editor editor(*this);
  std::vector<graph::Node> nodes = editor.takeNodes();
  std::erase_if(nodes, [&](const graph::Node& node) { return !model.computesAny(node, needed); });
  for (int index = 0; index < std::ssize(declared); ++index) {
    const Value& value = declared[index];
    if (value.kind == VariableType::Array) continue;
    if (const auto feed = fed.arrays.find(value.name); feed != fed.arrays.end()) {
      const ListView<Long> extents = feed->second.extents();
      model.values[index] = {value.name, VariableType::Placeholder, value.type, value.extents};
      if (needed[index]) sourceArray(value, &feed->second, nullptr);
      if (!fed.isBatched()) {
        model.values[index].type = widest(feed->second.dataType());
        model.values[index].extents.emplace(extents.begin(), extents.end());
      }
      editor.replace(index, editor[index].as(widest(model.values[index].type)));
      data.push_back(index);
    } else if (needed[index] && value.array == nullptr) {
      refuse("the placeholder '", value.name, "' has no array in the data: it takes ", value.shape());
    } else if (needed[index]) {
      model.values[index] = Value::holding(value.name, VariableType::Constant, inFloat64(value.elements()));
    }
  }
  for (const int variable : fitted) {
    editor.replace(variable, editor.newArgument(DataType::DOUBLE, *declared[variable].extents));
    parameters.push_back(editor[variable].value);
  }
  for (graph::Node& node : nodes) putBackInFloat64(editor, model, std::move(node), declared);
  for (const int term : given) terms.push_back(editor[term].value);
  result = editor.joined(terms).value;
  prune();
}

std::vector<bool> followersOf(const graph::Model& model, ListView<int> sources) {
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
  const std::vector<bool> needed = model.neededFor(kept);
  std::erase_if(model.nodes, [&](const graph::Node& node) { return !model.computesAny(node, needed); });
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
  const Expression shape = constant(NDArray::create<Long>({std::ssize(extents)}, extents));
  return call(ops::BuiltIn::reshape, {(*this)[formula_.arguments].block({first}, {length}), shape}).as(type);
}

Expression Editor::joined(ListView<int> values) {
  // A node of a file has a limited number of inputs.
  constexpr size_t kMostParts = 512;
  std::vector<Expression> parts;
  for (const int value : values) {
    if (parts.size() == kMostParts) parts = {call(ops::BuiltIn::concat, parts, {.i = {0}})};
    parts.push_back((*this)[value].as(DataType::DOUBLE).reshape({-1}));
  }
  return parts.size() == 1 ? parts[0] : call(ops::BuiltIn::concat, parts, {.i = {0}});
}

std::vector<int> Editor::gradients(const Expression& loss, const std::vector<int>& wanted) {
  return graph::differentiate(formula_.model, {loss.value}, wanted);
}

}  // namespace sd::fitting
