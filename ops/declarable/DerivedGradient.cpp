// The `_bp` of an op whose gradient is a formula in other ops.
#include "ops/Eager.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class DerivedGradient final : public BuiltInDefinition {
 public:
  DerivedGradient(const OpDefinition& forward, const Signature& counts)
      : BuiltInDefinition(gradientNameOf(forward), counts), forward_(forward) {}

  Role roleOf(int input, int inputCount, const Arguments& arguments) const override {
    return input == inputCount - 1 ? Role::Operand : forward_.roleOf(input, inputCount - 1, arguments);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    Shapes results;
    forward_.infer({call.inputs.first(call.size() - 1), call.arguments}, results);
    requireShape(call.inputs.back(), results[0], "the upstream gradient");
    for (int i = 0; i < call.size() - 1; ++i) {
      if (roleOf(i, call.size(), call.arguments) == Role::Operand)
        outputs.emplace(call.inputs[i].as(call.inputs[i].type));
    }
  }

  void lower(Lowering& lowering) const override {
    requireDistinctElements({lowering.outputs.data(), lowering.outputs.size()});
    for (size_t i = 0; i < lowering.outputs.size(); ++i)
      requireFloatGradient(lowering.call.inputs[i].type, lowering.outputs[i]);
    lowerByDecomposition(*this, lowering);
  }

  Flow flow() const override { return Flow::Decomposed; }

  Expressions decompose(ListView<Expression> inputs, const Arguments& arguments) const override {
    const std::vector<Expression> operands(inputs.begin(), inputs.end() - 1);
    std::vector<PartialShape> shapes;
    shapes.reserve(operands.size());
    for (const Expression& operand : operands) shapes.push_back(operand.shape());
    Shapes results;
    forward_.infer({shapes, arguments}, results);
    Expression g = inputs.back();
    if (results[0].ranked && g.shape().ranked && g.shape().rank() != results[0].rank())
      g = withRankOf(g, call(forward_, operands, arguments));

    Backward step{forward_, operands, arguments, {}, {g}, std::vector(operands.size(), true)};
    forward_.gradient(step);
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
                       .outputs = outputs,
                       .iArguments = descriptor_.getNumberOfIArgs()});
}

}  // namespace sd::ops
