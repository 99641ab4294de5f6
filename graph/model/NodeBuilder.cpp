#include "graph/model/NodeBuilder.h"

namespace sd::graph {

using ops::Expression;

ops::Expressions NodeBuilder::apply(const ops::OpDefinition& op, ListView<Expression> inputs,
                                    const Arguments& arguments, ListView<Expression> likes) {
  Node node{&op, {}, {}, arguments};
  for (const Expression& input : inputs) node.inputs.push_back(input.value);
  std::vector<Value> values = likes.empty() ? inferOutputs(model, node) : std::vector<Value>();
  for (const Expression& like : likes) values.push_back(Value::computed(like.shape()));
  ops::Expressions outputs;
  for (Value& value : values) {
    const bool wanted = op.wantsOutput(arguments, static_cast<int>(outputs.size()));
    node.outputs.push_back(wanted ? addValue(std::move(value)) : kNone);
    outputs.push_back(wanted ? std::optional(Expression(*this, node.outputs.back())) : std::nullopt);
  }
  addNode(std::move(node));
  return outputs;
}

Expression NodeBuilder::constant(const NDArray& array) {
  return {*this, addValue(Value::holding("", VariableType::Constant, array))};
}

Expression integersBeside(const Expression& other, ListView<Long> values) {
  return other.builder->constant(NDArray::create<Long>({std::ssize(values)}, {values.begin(), values.end()}));
}

}  // namespace sd::graph
