#include "fitting/Widening.h"

#include "graph/model/Feeds.h"
#include "libnd4j/Types.h"

namespace sd::fitting {
namespace {

DataType widest(DataType type) { return isFloat(type) ? DataType::DOUBLE : type; }

/// Puts back a node whose inputs are float64 now. `declared` has the values as the user's graph has them.
void putBackInFloat64(Editor& editor, graph::Model& model, graph::Node node,
                      const std::vector<graph::Value>& declared) {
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
  const ops::Schema* schema = node.parameters.schema();
  for (size_t i = 0; schema != nullptr && i < schema->fields.size(); ++i) {
    const ops::FieldPointer field = node.parameters.field(*schema, i);
    if (DataType* const* type = std::get_if<DataType*>(&field)) **type = widest(**type);
  }
  editor.putBack(std::move(node));
  // The data may tell more of the shapes than the placeholders did.
  const graph::Node& added = model.nodes.back();
  const std::vector<graph::Value> inferred = model.naming(added, [&] { return inferOutputs(model, added); });
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == graph::kNone) continue;
    graph::Value& output = model.values[outputs[i]];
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

void widen(Formula& formula, const Data& data) {
  graph::Model& model = formula.model;
  const std::vector<graph::Value> declared = model.values;
  const std::vector<bool> needed = model.neededFor({formula.result});
  Editor editor(formula);
  std::vector<graph::Node> nodes = editor.takeNodes();
  for (size_t index = 0; index < declared.size(); ++index) {
    const graph::Value& value = declared[index];
    if (needed[index] && value.kind == graph::VariableType::Constant)
      model.values[index] = graph::Value::holding(value.name, value.kind, inFloat64(*value.array));
  }
  for (const int index : formula.data) {
    const NDArray& fed = data.arrays.at(declared[index].name);
    if (needed[index]) sourceArray(declared[index], &fed, nullptr);
    if (data.isBatched()) {
      editor.replace(index, editor[index].as(widest(declared[index].type)));
      continue;
    }
    model.values[index].type = widest(fed.dataType());
    model.values[index].extents.emplace(fed.extents().begin(), fed.extents().end());
  }
  for (graph::Node& node : nodes) putBackInFloat64(editor, model, std::move(node), declared);
  for (int& term : formula.terms) term = editor[term].value;
}

}  // namespace sd::fitting
