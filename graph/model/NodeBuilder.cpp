#include "graph/model/NodeBuilder.h"

namespace sd::graph {

using ops::Expression;

ops::Expressions NodeBuilder::apply(const ops::OpDefinition& op, ListView<Expression> inputs,
                                    const ops::Parameters& parameters, ListView<Expression> likes) {
  Node node{&op, {}, {}, parameters};
  for (const Expression& input : inputs) node.inputs.push_back(input.value);
  std::vector<Value> values = likes.empty() ? inferOutputs(model, node) : std::vector<Value>();
  for (const Expression& like : likes) values.push_back(Value::computed(like.shape()));
  ops::Expressions outputs;
  for (Value& value : values) {
    const bool wanted = op.wantsOutput(parameters, static_cast<int>(outputs.size()));
    node.outputs.push_back(wanted ? addValue(std::move(value)) : kNone);
    outputs.push_back(wanted ? std::optional(Expression(*this, node.outputs.back())) : std::nullopt);
  }
  addNode(std::move(node));
  return outputs;
}

Expression NodeBuilder::constant(const NDArray& array) {
  return {*this, addValue(Value::holding("", VariableType::Constant, array))};
}

std::vector<Expression> NodeBuilder::expressionsOf(ListView<int> values) {
  std::vector<Expression> expressions;
  expressions.reserve(values.size());
  for (const int value : values) expressions.emplace_back(*this, value);
  return expressions;
}

}  // namespace sd::graph
