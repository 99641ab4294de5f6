// Ops that run one functor on each element, and their `_bp` ops.
#include <algorithm>

#include "libnd4j/Types.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/nn/Extremes.h"

namespace sd::ops {
namespace {

class ElementwiseOp : public BuiltInDefinition {
 public:
  explicit ElementwiseOp(const OpRow& row) : ElementwiseOp(row, functorNamed(row.functor)) {}

  const FunctorId functor;
  const FunctorTraits traits;
  const std::array<bool, 2> passesGradient;
  const bool takesProbabilities;

  int operands() const { return traits.inputs - traits.conditions; }
  ElementInputs inputsOf(const Call& call) const { return {call.inputs.first(traits.inputs), traits.conditions}; }
  bool hasFormulas() const { return derivatives_[0] != nullptr; }

  /// The functor's attributes are the op's parameters, which are doubles. Inputs from `firstInput` on take their
  /// places.
  [[gnu::noinline]] Attributes attributesOf(const Call& call, int firstInput) const {
    Attributes values{};
    for (int i = 0; i < traits.attributes; ++i)
      values[i] = call.knownNumber(firstInput + i, *static_cast<const double*>(call.parameters.addressOf(schema(), i)));
    return values;
  }

  /// An operand's gradient from its formula. Any attributes that are inputs follow the functor's.
  Expression gradientAt(ListView<Expression> inputs, const Expression& g, const Parameters& parameters,
                        int operand) const {
    DataType type = floatType(g.dataType());
    for (const Expression& input : inputs.subspan(traits.conditions).first(operands()))
      type = promote(type, input.dataType());
    std::vector<Expression> cast(inputs.begin(), inputs.end());
    for (Expression& input : std::span(cast).subspan(traits.conditions)) input = input.as(computeType(type));
    std::vector<Expression> attributes(cast.begin() + traits.inputs, cast.end());
    const Attributes given = attributesOf({{}, parameters}, 0);
    while (std::ssize(attributes) < traits.attributes)
      attributes.push_back(numberLike(given[attributes.size()], cast[0]));
    const Point point{cast[0],
                      cast[traits.conditions],
                      cast[traits.inputs - 1],
                      call(*this, cast, parameters),
                      g.as(computeType(type)),
                      attributes};
    return sumTo(derivatives_[operand](point), inputs[traits.conditions + operand]);
  }

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input < traits.conditions ? Role::Condition : input < traits.inputs ? Role::Operand : Role::Parameter;
  }

  [[gnu::flatten]] void infer(const Call& call, Shapes& outputs) const final {
    const PartialShape& result = outputs.emplace(resultShape(inputsOf(call), traits.resultType));
    if (isLoss_) checkLoss(call, result);
  }

  [[gnu::flatten]] void lower(const BoundCall& call) const override {
    if (takesProbabilities) checkProbabilities(call.lowering, call.input(1));
    lowerElementwise(call.lowering, kernelsOf(functor), inputsOf(call), call.tensors, call.output(),
                     traits.attributes > 0 ? attributesOf(call, traits.inputs) : Attributes());
  }

  bool readsParametersAtLaunch() const final { return true; }
  const Kernels* elementLoops() const final { return &kernelsOf(functor); }

  Flow flow() const final {
    if (!sd::isArithmetic(traits.resultType)) return Flow::Stopped;
    return traits.differentiable || hasFormulas() ? Flow::Gradient : Flow::Refused;
  }

  void gradient(Backward& backward) const final {
    if (traits.differentiable) return backward.applyGradientOp(*gradientOp());
    for (int operand = 0; operand < operands(); ++operand) {
      if (const int input = traits.conditions + operand; backward.wanted[input])
        backward.gradients[input] = gradientAt(backward.inputs, backward.g(), backward.parameters, operand);
    }
  }

  bool isArithmetic() const override { return sd::isArithmetic(traits.resultType); }

 private:
  ElementwiseOp(const OpRow& row, FunctorId id);

  [[gnu::noinline]] void checkLoss(const Call& call, const PartialShape& result) const {
    // A column of targets beside a vector of predictions would compare each with all.
    const PartialShape& x = call.inputs[0];
    if (x.isComplete() && result.isComplete() && x.length() != result.length())
      refuse("the targets would broadcast the predictions to ", result, "; reshape one to the other's shape");
    if (const double threshold = attributesOf({{}, call.parameters}, 0)[0]; traits.attributes > 0 && !(threshold > 0))
      refuse("the threshold must be above 0, not ", threshold);
  }

  bool isLoss_;
  std::array<Derivative, 2> derivatives_;
};

/// The op takes the forward op's inputs and g. With two operands, either gradient may be left out.
class ElementwiseGradient : public BuiltInDefinition {
 public:
  explicit ElementwiseGradient(const ElementwiseOp& forward)
      : BuiltInDefinition(forward, {.inputs = forward.traits.inputs + 1,
                                    .optionalInputs = forward.traits.attributes,
                                    .outputs = forward.operands(),
                                    .inplace = forward.operands() == 1}),
        forward_(forward) {
    if (forward.operands() > 1) descriptor_.setOutputsOptional();
  }

  Role roleOf(int input, int inputCount, const Parameters& parameters) const final {
    if (input >= forward_.traits.inputs) return input == forward_.traits.inputs ? Role::Operand : Role::Parameter;
    for (int output = 0; output < forward_.operands(); ++output) {
      if (wantsOutput(parameters, output) && (forward_.traits.gradientReads[output] >> input & 1) != 0)
        return forward_.roleOf(input, inputCount, parameters);
    }
    return Role::Prototype;
  }

  void infer(const Call& call, Shapes& outputs) const final {
    const ElementInputs inputs = forward_.inputsOf(call);
    requireShape(call.inputs[forward_.traits.inputs], resultShape(inputs, ResultType::Promoted),
                 "the upstream gradient");
    for (const PartialShape& operand : inputs.all.subspan(inputs.conditions)) outputs.emplace(operand.as(operand.type));
  }

  void lower(const BoundCall& call) const final {
    if (forward_.takesProbabilities) checkProbabilities(call.lowering, call.input(1));
    const int conditions = forward_.traits.conditions;
    const Tensor& g = call.input(forward_.traits.inputs);
    std::array<const Tensor*, 2> gradients{call.outputs[0], call.outputs.size() > 1 ? call.outputs[1] : nullptr};
    for (int i = 0; i < 2 && !call.lowering.isEager(); ++i) {
      // In a program, a plain copy of g costs nothing.
      if (gradients[i] == nullptr || !forward_.passesGradient[i] || !isFloat(call.inputs[conditions + i].type) ||
          gradients[i]->dataType() != g.dataType() || gradients[i]->length() != g.length())
        continue;
      call.lowering.copy(g, *std::exchange(gradients[i], nullptr));
    }
    Job job =
        gradientJob(kernelsOf(forward_.functor), forward_.inputsOf(call), call.tensors, g, gradients[0], gradients[1]);
    if (forward_.traits.attributes > 0) job.attributes = forward_.attributesOf(call, forward_.traits.inputs + 1);
    call.lowering.run(job);
  }

  bool readsParametersAtLaunch() const final { return true; }

  Flow flow() const override { return forward_.hasFormulas() ? Flow::Formula : Flow::Refused; }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const final {
    Expressions outputs(forward_.operands());
    std::vector<Expression> forwardInputs(inputs.begin(), inputs.end());
    forwardInputs.erase(forwardInputs.begin() + forward_.traits.inputs);
    for (int i = 0; i < forward_.operands(); ++i) {
      if (wantsOutput(parameters, i))
        outputs[i] = forward_.gradientAt(forwardInputs, inputs[forward_.traits.inputs], parameters, i);
    }
    return outputs;
  }

 private:
  const ElementwiseOp& forward_;
};

ElementwiseOp::ElementwiseOp(const OpRow& row, FunctorId id)
    : BuiltInDefinition(row, {.inputs = traitsOf(id).inputs,
                              .optionalInputs = traitsOf(id).attributes,
                              .inplace = traitsOf(id).inputs == 1}),
      functor(id),
      traits(traitsOf(id)),
      passesGradient(row.passesGradient),
      takesProbabilities(row.takesProbabilities),
      isLoss_(row.isLoss),
      derivatives_{row.dx, row.dy} {
  if (traits.inputs == 2 && traits.resultType != ResultType::Logical) descriptor_.setResultType(traits.resultType);
  if (!traits.takesFloats) descriptor_.setAllowedInputTypes({ALL_INTS, DataType::BOOL});
  if (traits.differentiable) gradientOp_ = std::make_unique<ElementwiseGradient>(*this);
}

/// dy is the sum that every formula ends in, so this cannot be decomposed in turn.
class AssignGradient final : public ElementwiseGradient {
 public:
  using ElementwiseGradient::ElementwiseGradient;

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    if (!backward.upstream[1].has_value()) return;
    const Expression& g = backward.inputs[2];
    backward.gradients[2] = call(BuiltIn::assign, {g, backward.upstream[1]->as(g.dataType())});
  }
};

/// y goes straight to the output's type, and x is not read.
class Assign final : public ElementwiseOp {
 public:
  explicit Assign(const OpRow& row) : ElementwiseOp(row) { gradientOp_ = std::make_unique<AssignGradient>(*this); }

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Prototype : Role::Operand;
  }

  bool isArithmetic() const override { return false; }

  void lower(const BoundCall& call) const override { call.lowering.copy(call.input(1), call.output()); }
};

}  // namespace

Definition defineElementwise(const OpRow& row) { return std::make_unique<ElementwiseOp>(row); }
Definition defineAssign(const OpRow& row) { return std::make_unique<Assign>(row); }

}  // namespace sd::ops
