#include "formats/export/Exporter.h"

#include "formats/export/Form.h"
#include "ops/formulas/Folding.h"

namespace sd::exporters {
namespace {

/// Gives a variable another value while it lasts.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  ~Override() { variable_ = before_; }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& variable_;
  T before_;
};

/// Whether the op's formula serves for extents that are not known, as it must where gradients go through it.
bool hasGeneralFormula(const ops::OpDefinition& op) { return op.isComposite() || op.flow() == ops::Flow::Formula; }

}  // namespace

Expression Exporter::add(graph::Value value) {
  if (std::ssize(model.values) == graph::kMaxVariables)
    refuse("a graph has at most ", graph::kMaxVariables, " variables");
  model.values.push_back(std::move(value));
  return {*this, static_cast<int>(model.values.size()) - 1};
}

Expression Exporter::constant(const NDArray& array) {
  return add(graph::Value::holding("", graph::VariableType::Constant, array.to(Device::host())));
}

ops::Expressions Exporter::apply(const ops::OpDefinition& op, ListView<Expression> inputs,
                                 const ops::Parameters& parameters, ListView<Expression> /*likes*/) {
  if (!op.isBuiltIn()) refuse("the user's op ", op.name(), " has no ONNX form");
  const std::vector<PartialShape> shapes = shapesOf(inputs);
  const ops::Call call{shapes, parameters};
  ops::Shapes inferred;
  ops::inferChecked(op, call, inferred);
  ops::Expressions outputs(inferred.size());

  // Arithmetic on shapes and single numbers is worked out now. Larger arrays stay as the model has them.
  if ((ops::areShortLists(inferred) || ops::hasAtMost(1, inferred)) && ops::isFoldable(op, call)) {
    ops::Results folded;
    ops::fold(op, call, folded);
    for (int i = 0; i < folded.size(); ++i) {
      if (folded[i].has_value()) outputs[i] = constant(folded[i]->dup());
    }
    return outputs;
  }

  std::vector<PartialShape> results;
  for (int i = 0; i < inferred.size(); ++i) results.push_back(inferred[i].as(inferred[i].type));
  const int firstNew = static_cast<int>(model.values.size());
  const ops::Expressions translated = translate(op, inputs, parameters, results);
  for (size_t i = 0; i < results.size(); ++i) {
    if (!op.wantsOutput(parameters, static_cast<int>(i))) continue;
    outputs[i] = translated.at(i)->as(results[i].type);
    graph::Value& value = model.values[outputs[i]->value];
    if (outputs[i]->value >= firstNew && value.array == nullptr && results[i].ranked)
      value = graph::Value::computed(results[i]);
  }
  return outputs;
}

/// A refusal names the op that the graph has, and not one that its form or formula uses.
ops::Expressions Exporter::translate(const ops::OpDefinition& op, ListView<Expression> inputs,
                                     const ops::Parameters& parameters, ListView<PartialShape> results) {
  const Override deeper(depth_, depth_ + 1);
  try {
    if (const Form* form = formOf(op)) return form->write({*form, op, inputs, parameters, results});
    if (hasGeneralFormula(op)) return op.formula(inputs, parameters);
    throw NoForm{depth_ == 1 ? "" : concatenate(", since ", op.name(), " has none")};
  } catch (const NoForm& lack) {
    if (depth_ > 1) throw;
    refuse("the op ", op.name(), " has no ONNX form", lack.detail);
  }
}

std::vector<Expression> Exporter::addNode(std::string_view op, const Inputs& inputs, Attributes attributes,
                                          ListView<PartialShape> results) {
  OnnxNode node{op, {}, {}, std::move(attributes)};
  for (const std::optional<Expression>& input : inputs)
    node.inputs.push_back(input.has_value() ? input->value : graph::kNone);
  while (!node.inputs.empty() && node.inputs.back() == graph::kNone) node.inputs.pop_back();
  std::vector<Expression> outputs;
  for (const PartialShape& result : results) {
    node.outputs.push_back(outputs.emplace_back(add(graph::Value::computed(result))).value);
    makers_[node.outputs.back()] = graph_->nodes.size();
  }
  graph_->nodes.push_back(std::move(node));
  return outputs;
}

/// ONNX wants each result computed inside the subgraph, so each goes through an Identity.
Subgraph Exporter::subgraph(ListView<PartialShape> arguments,
                            const std::function<ops::Expressions(std::vector<Expression>)>& emit) {
  auto inner = std::make_shared<OnnxGraph>();
  const Override inside(graph_, inner.get());
  const Override outermost(depth_, 0);
  std::vector<Expression> given;
  for (const PartialShape& shape : arguments)
    inner->inputs.push_back(given.emplace_back(add(graph::Value::computed(shape))).value);
  for (const std::optional<Expression>& result : emit(given))
    inner->outputs.push_back(addNode("Identity", {result}, {}, {result->shape()})[0].value);
  return {inner};
}

std::vector<Expression> Exporter::inputsOfMaker(const Expression& value, std::string_view op) {
  const auto place = makers_.find(value.value);
  if (place == makers_.end() || place->second >= graph_->nodes.size()) return {};
  const OnnxNode& node = graph_->nodes[place->second];
  std::vector<Expression> inputs;
  if (node.op != op || node.outputs[0] != value.value) return inputs;
  for (const int input : node.inputs) inputs.emplace_back(*this, input);
  return inputs;
}

}  // namespace sd::exporters
