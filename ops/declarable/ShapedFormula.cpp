#include "ops/declarable/ShapedFormula.h"

#include "ops/formulas/FormulaGradient.h"

namespace sd::ops {
namespace {

class ShapedGradient final : public BuiltInDefinition {
 public:
  explicit ShapedGradient(const ShapedFormula& forward)
      : BuiltInDefinition(forward, {.inputs = -1, .outputs = -1}), forward_(forward) {}

  Role roleOf(int input, int inputCount, const Parameters& parameters) const override {
    const int own = inputCount - forward_.outputCount(parameters);
    return input >= own ? Role::Operand : forward_.roleOf(input, own, parameters);
  }

  bool isComposite() const override { return forward_.isComposite(); }
  bool hasEffects() const override { return forward_.hasEffects(); }
  Flow flow() const override { return Flow::Formula; }

  void infer(const Call& call, Shapes& outputs) const override {
    const int own = call.size() - forward_.outputCount(call.parameters);
    if (own < 1) refuse("it takes the op's inputs, and then a gradient for each output");
    Shapes results;
    inferChecked(forward_, {call.inputs.first(own), call.parameters}, results);
    for (int i = 0; i < results.size(); ++i) requireShape(call.inputs[own + i], results[i], "the upstream gradient");
    for (int i = 0; i < own; ++i) {
      if (hasGradient(i, call.inputs.first(own), call.parameters))
        outputs.emplace(call.inputs[i].as(call.inputs[i].type));
    }
    if (outputs.size() == 0) requireFloatGradient(call.inputs[0].type);
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto upstream = inputs.end() - forward_.outputCount(parameters);
    Backward step{forward_, {inputs.begin(), upstream}, parameters, {}, {upstream, inputs.end()}, {}};
    forward_.differentiate(step);
    const std::vector<PartialShape> shapes = shapesOf(step.inputs);
    Expressions gradients;
    for (int i = 0; i < std::ssize(shapes); ++i) {
      if (hasGradient(i, shapes, parameters)) gradients.push_back(step.gradients[i]);
    }
    return gradients;
  }

  bool hasGradient(int input, ListView<PartialShape> inputs, const Parameters& parameters) const {
    return isFloat(inputs[input].type) &&
           forward_.roleOf(input, static_cast<int>(inputs.size()), parameters) == Role::Operand;
  }

 private:
  const ShapedFormula& forward_;
};

}  // namespace

ShapedFormula::ShapedFormula(const OpRow& row, const Signature& counts) : BuiltInDefinition(row, counts) {
  gradientOp_ = std::make_unique<ShapedGradient>(*this);
}

void ShapedFormula::differentiate(Backward& backward) const { stepThroughFormula(backward); }

void ShapedFormula::gradient(Backward& backward) const {
  const auto& op = static_cast<const ShapedGradient&>(*gradientOp());
  const std::vector<PartialShape> shapes = shapesOf(backward.inputs);
  std::vector<Expression> inputs = backward.inputs;
  for (const std::optional<Expression>& gradient : backward.upstream) inputs.push_back(gradient.value());
  const std::vector<Expression> gradients = callForAll(op, inputs, backward.parameters);
  auto next = gradients.begin();
  for (int i = 0; i < std::ssize(shapes); ++i) {
    if (op.hasGradient(i, shapes, backward.parameters)) backward.gradients[i] = *next++;
  }
}

std::vector<Expression> stepsOf(const Expression& sequence) {
  constexpr Long kMostAtOnce = 1024;
  const Long count = knownExtents(sequence)[0];
  if (count <= kMostAtOnce) return count == 0 ? std::vector<Expression>() : sequence.unstack();
  std::vector<Expression> steps;
  for (const Expression& half : sequence.splitInto(integersBeside(sequence, {count / 2, -1})))
    std::ranges::copy(stepsOf(half), std::back_inserter(steps));
  return steps;
}

AxisValues knownExtents(const Expression& x) {
  const PartialShape shape = x.shape();
  if (!shape.isComplete()) refuse("a second derivative needs all extents to be known, unlike those of ", shape);
  return shape.extents;
}

}  // namespace sd::ops
