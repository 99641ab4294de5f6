#include "graph/autodiff/Differentiate.h"

#include <algorithm>
#include <utility>

#include "graph/model/NodeBuilder.h"
#include "libnd4j/Types.h"
#include "ops/Registry.h"

namespace sd::graph {
namespace {

using ops::BuiltIn;
using ops::Expression;
using ops::Expressions;
using ops::Flow;

/// What the ops' gradients emit becomes nodes of the model.
class BackwardPass final : public NodeBuilder {
 public:
  BackwardPass(Model& forward, const std::vector<Seed>& seeds, const std::vector<int>& wanted)
      : NodeBuilder(forward), varies_(model.values.size()), gradients_(model.values.size(), kNone) {
    for (const int value : wanted) varies_[requireFloat(value, "a gradient")] = true;
    for (const Node& node : model.nodes) markVarying(node);
    const size_t forwardNodes = model.nodes.size();
    for (const auto [value, gradient] : seeds) {
      if (varies_[requireFloat(value, "a loss")])
        accumulate(value, gradient == kNone ? filledLike(value, 1) : gradient);
    }
    sweep(0, forwardNodes);
  }

  int sumSoFar(int value) const { return gradients_[value]; }

  int gradientOf(int value) {
    const int sum = gradients_[value] == kNone ? filledLike(value, 0) : gradients_[value];
    const int gradient = at(sum).as(typeOf(value)).value;
    return gradients_[value] = gradient;
  }

 private:
  DataType typeOf(int value) const { return model.values[value].type; }
  Expression at(int value) { return {*this, value}; }

  void addNode(Node node) override { markVarying(model.nodes.emplace_back(std::move(node))); }

  int addValue(Value value) override {
    if (value.kind == VariableType::Array) value.name = label_;
    varies_.push_back(false);
    gradients_.push_back(kNone);
    return model.add(std::move(value));
  }

  int requireFloat(int index, const char* role) const {
    const Value& value = model.values[index];
    if (!isFloat(value.type))
      refuseWith(ND4J_STATUS_VALIDATION, role, " needs a float type, but '", value.name, "' is ", value.type);
    return index;
  }

  bool flowsInto(const Node& node, size_t input) const {
    return varies_[node.inputs[input]] && node.roleOf(input) == ops::Role::Operand;
  }

  bool flowsThrough(const Node& node) const {
    bool flows = false;
    for (size_t i = 0; i < node.inputs.size(); ++i) flows = flows || flowsInto(node, i);
    return flows && node.op->flow() != Flow::Stopped;
  }

  void markVarying(const Node& node) {
    if (!flowsThrough(node)) return;
    for (const int output : node.outputs) {
      if (output != kNone && isFloat(typeOf(output))) varies_[output] = true;
    }
  }

  int filledLike(int value, double fill) {
    return call(BuiltIn::assign, {at(value), ops::ExpressionOrNumber(fill).beside(at(value))}).value;
  }

  /// Terms of 16 bits add up in float32, since a bfloat16 stops counting at 256.
  void accumulate(int value, int term) {
    term = withRankOf(at(term), at(value)).value;
    const int before = gradients_[value];
    const int sum = before == kNone ? term : (at(before).as(computeType(typeOf(value))) + at(term)).value;
    gradients_[value] = sum;
  }

  bool isReached(int output) const { return output != kNone && gradients_[output] != kNone; }

  void sweep(size_t first, size_t end) {
    for (size_t index = end; index-- > first;) {
      const std::vector<int>& outputs = model.nodes[index].outputs;
      const auto reached = std::find_if(outputs.begin(), outputs.end(), [&](int output) { return isReached(output); });
      if (reached == outputs.end() || !flowsThrough(model.nodes[index])) continue;
      // The list of nodes grows under it.
      const Node node = model.nodes[index];
      // The nodes of a formula are named after the node that the formula stands for.
      if (first != 0) {
        stepBack(node);
        continue;
      }
      const std::string& name = model.values[*reached].name;
      label_ = name.empty() ? "" : "gradient through " + name;
      model.naming(node, [&] { stepBack(node); });
    }
  }

  void stepBack(const Node& node) {
    ops::Backward step{*node.op, expressionsOf(node.inputs), node.parameters, {}, {}, {}};
    const ops::OpDefinition* usersOwn = ops::usersGradientOp(*node.op);
    if (usersOwn == nullptr && node.op->flow() == Flow::Refused) refuse("the op ", node.op->name(), " has no gradient");
    if (usersOwn == nullptr && node.op->flow() == Flow::Formula) return stepThroughParts(node, step.inputs);

    for (size_t i = 0; i < node.inputs.size(); ++i) step.wanted.push_back(flowsInto(node, i));
    for (const int output : node.outputs) {
      step.outputs.push_back(output == kNone ? std::nullopt : std::optional(at(output)));
      step.upstream.push_back(output == kNone ? std::nullopt : std::optional(at(gradientOf(output))));
    }
    usersOwn == nullptr ? node.op->gradient(step) : step.applyGradientOp(*usersOwn);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (step.wanted[i] && step.gradients[i].has_value()) accumulate(node.inputs[i], step.gradients[i]->value);
    }
  }

  /// The parts take over the node's upstream gradients. Of their own values, only those that a gradient reads will run.
  void stepThroughParts(const Node& node, ListView<Expression> inputs) {
    const size_t first = model.nodes.size();
    const Expressions outputs = node.op->formula(inputs, node.parameters);
    const size_t end = model.nodes.size();
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (isReached(node.outputs[i])) accumulate(outputs[i]->value, gradients_[node.outputs[i]]);
    }
    sweep(first, end);
  }

  /// For each value: whether it depends on a wanted one, and the sum of its gradient's terms so far.
  std::vector<bool> varies_;
  std::vector<int> gradients_;
  /// The name of the values being added, for messages.
  std::string label_;
};

}  // namespace

std::vector<int> differentiate(Model& model, const std::vector<int>& losses, const std::vector<int>& wanted) {
  std::vector<Seed> seeds(losses.size());
  std::transform(losses.begin(), losses.end(), seeds.begin(), [](int loss) { return Seed{loss}; });
  BackwardPass pass(model, seeds, wanted);
  std::vector<int> gradients(wanted.size());
  std::transform(wanted.begin(), wanted.end(), gradients.begin(), [&](int value) { return pass.gradientOf(value); });
  return gradients;
}

std::vector<int> propagate(Model& model, const std::vector<Seed>& seeds, const std::vector<int>& wanted) {
  const BackwardPass pass(model, seeds, wanted);
  std::vector<int> gradients(wanted.size());
  std::transform(wanted.begin(), wanted.end(), gradients.begin(), [&](int value) { return pass.sumSoFar(value); });
  return gradients;
}

}  // namespace sd::graph
