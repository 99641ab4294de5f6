// The `_bp` of an op whose gradient is a formula in other ops.
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/formulas/FormulaGradient.h"

namespace sd::ops {
namespace {

class DerivedGradient final : public BuiltInDefinition {
 public:
  DerivedGradient(const OpDefinition& forward, const Signature& counts)
      : BuiltInDefinition(forward, counts), forward_(forward) {}

  Role roleOf(int input, int inputCount, const Parameters& parameters) const override {
    return input == inputCount - 1 ? Role::Operand : forward_.roleOf(input, inputCount - 1, parameters);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    Shapes results;
    forward_.infer({call.inputs.first(call.size() - 1), call.parameters}, results);
    requireShape(call.inputs.back(), results[0], "the upstream gradient");
    for (int i = 0; i < call.size() - 1; ++i) {
      if (roleOf(i, call.size(), call.parameters) == Role::Operand)
        outputs.emplace(call.inputs[i].as(call.inputs[i].type));
    }
  }

  void lower(const BoundCall& call) const override {
    for (size_t i = 0; i < call.outputs.size(); ++i) requireFloatGradient(call.inputs[i].type, call.outputs[i]);
    BuiltInDefinition::lower(call);
  }

  Flow flow() const override { return Flow::Formula; }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const std::vector<Expression> operands(inputs.begin(), inputs.end() - 1);
    Shapes results;
    forward_.infer({shapesOf(operands), parameters}, results);
    Expression g = inputs.back();
    if (results[0].ranked && g.shape().ranked && g.shape().rank() != results[0].rank())
      g = withRankOf(g, call(forward_, operands, parameters));

    Backward step{forward_, operands, parameters, {}, {g}, std::vector(operands.size(), true)};
    forward_.flow() == Flow::Formula ? stepThroughFormula(step) : forward_.gradient(step);
    std::erase_if(step.gradients, [](const auto& gradient) { return !gradient.has_value(); });
    return step.gradients;
  }

 private:
  const OpDefinition& forward_;
};

}  // namespace

void BuiltInDefinition::deriveGradientOp(int outputs) {
  gradientOp_ = std::make_unique<DerivedGradient>(
      *this, Signature{.inputs = descriptor_.getNumberOfInputs() + 1,
                       .optionalInputs = DescriptorChecks::optionalInputsOf(descriptor_),
                       .outputs = outputs});
}

}  // namespace sd::ops
