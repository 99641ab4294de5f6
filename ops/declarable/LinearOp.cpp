#include "ops/declarable/LinearOp.h"

#include "ops/ElementJobs.h"

namespace sd::ops {
namespace {

template <class T>
std::vector<T> withoutSecond(ListView<T> all) {
  std::vector<T> rest{all[0]};
  rest.insert(rest.end(), all.begin() + 2, all.end());
  return rest;
}

class LinearGradient final : public BuiltInDefinition {
 public:
  LinearGradient(const LinearOp& forward, const Signature& counts)
      : BuiltInDefinition(forward, {.inputs = counts.inputs + 1, .optionalInputs = counts.optionalInputs}),
        forward_(forward) {}

  Role roleOf(int input, int inputCount, const Parameters& parameters) const override {
    if (input > 1) return forward_.roleOf(input - 1, inputCount - 1, parameters);
    return input == 1 ? Role::Operand : forward_.gradientReadsOperands() ? Role::Condition : Role::Prototype;
  }

  bool readsParametersAtLaunch() const override { return forward_.readsParametersAtLaunch(); }

  void infer(const Call& call, Shapes& outputs) const override {
    Shapes results;
    forward_.infer({withoutSecond(call.inputs), call.parameters}, results);
    const PartialShape& g = call.inputs[1];
    if (results[0].ranked) extentsOfRank(g, results[0].rank(), "like the result");
    requireShape(g, results[0], "the upstream gradient");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(const BoundCall& call) const override {
    requireFloatGradient(call.inputs[0].type, call.outputs[0]);
    if (call.output().isEmpty()) return;
    const std::vector<PartialShape> inputs = withoutSecond(call.inputs);
    const std::vector<Tensor> tensors = withoutSecond(call.tensors);
    forward_.lowerGradient({{inputs, call.parameters}, call.lowering, tensors, {}}, call.input(0), call.input(1),
                           call.output());
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    const Expression change =
        forward_.changeAt(withoutSecond<Expression>(backward.inputs), backward.g(), backward.parameters);
    backward.gradients[1] = change.as(backward.inputs[1].dataType());
  }

 private:
  const LinearOp& forward_;
};

}  // namespace

LinearOp::LinearOp(const OpRow& row, const Signature& counts) : BuiltInDefinition(row, counts) {
  gradientOp_ = std::make_unique<LinearGradient>(*this, counts);
}

Role LinearOp::roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const {
  return input == 0 ? Role::Operand : Role::Parameter;
}

void LinearOp::lower(const BoundCall& call) const {
  if (!call.output().isEmpty()) lowerForward(call, call.input(0), call.output());
}

Expression LinearOp::changeAt(std::vector<Expression> inputs, const Expression& change,
                              const Parameters& parameters) const {
  inputs[0] = change;
  return call(*this, inputs, parameters);
}

}  // namespace sd::ops
