// Ops that run one functor on each element, and their `_bp` ops.
#include <algorithm>

#include "libnd4j/Types.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/nn/Targets.h"

namespace sd::ops {
namespace {

class Elementwise : public BuiltInDefinition {
 public:
  explicit Elementwise(const OpRow& row) : Elementwise(row, functorNamed(row.functor)) {}

  const FunctorId functor;
  const FunctorTraits traits;
  const std::array<bool, 2> passesGradient;
  /// Such an op reads its targets before it runs, and so does not fuse.
  const bool takesProbabilities;

  int operands() const { return traits.inputs - traits.conditions; }
  ElementInputs inputsOf(const Call& call) const { return {call.inputs.first(traits.inputs), traits.conditions}; }
  bool hasFormulas() const { return formulas_[0] != nullptr; }

  Attributes attributesOf(const Call& call, int firstInput) const {
    return call.attributes(firstInput, traits.attributes, defaults_);
  }

  /// An operand's gradient from its formula. Any attributes that are inputs follow the functor's.
  Expression gradientAt(ListView<Expression> inputs, const Expression& g, const Arguments& arguments,
                        int operand) const {
    DataType type = floatType(g.dataType());
    for (const Expression& input : inputs.subspan(traits.conditions).first(operands()))
      type = promote(type, input.dataType());
    std::vector<Expression> cast(inputs.begin(), inputs.end());
    for (Expression& input : std::span(cast).subspan(traits.conditions)) input = input.as(computeType(type));
    std::vector<Expression> attributes(cast.begin() + traits.inputs, cast.end());
    const Attributes given = attributesOf({{}, arguments}, 0);
    while (std::ssize(attributes) < traits.attributes)
      attributes.push_back(numberLike(given[attributes.size()], cast[0]));
    const Point point{cast[0],
                      cast[traits.conditions],
                      cast[traits.inputs - 1],
                      call(*this, cast, {.t = arguments.t}),
                      g.as(computeType(type)),
                      attributes};
    return sumTo(formulas_[operand](point), inputs[traits.conditions + operand]);
  }

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input < traits.conditions ? Role::Condition : input < traits.inputs ? Role::Operand : Role::Parameter;
  }

  [[gnu::flatten]] void infer(const Call& call, Shapes& outputs) const final {
    const PartialShape& result = outputs.emplace(resultShape(inputsOf(call), traits.resultType));
    if (isLoss_) checkLoss(call, result);
  }

  [[gnu::flatten]] void lower(Lowering& lowering) const override {
    const ElementInputs inputs = inputsOf(lowering.call);
    const NDArray& z = *lowering.outputs[0];
    if (takesProbabilities) requireProbabilities(lowering.call.array(1));
    if (comparesAcrossSigns(traits.resultType, inputs)) return compareAcrossSigns(kernelsOf(functor), inputs, z);
    Job job = forwardJob(kernelsOf(functor), inputs, z);
    if (traits.attributes > 0) job.attributes = attributesOf(lowering.call, traits.inputs);
    lowering.run(job);
  }

  bool fuses(const Call& call) const final {
    return !takesProbabilities && !comparesAcrossSigns(traits.resultType, inputsOf(call));
  }

  Flow flow() const final {
    if (!sd::isArithmetic(traits.resultType)) return Flow::Stopped;
    return traits.differentiable || hasFormulas() ? Flow::Gradient : Flow::Refused;
  }

  void gradient(Backward& backward) const final {
    if (traits.differentiable) return backward.applyGradientOp(*gradientOp());
    for (int operand = 0; operand < operands(); ++operand) {
      if (const int input = traits.conditions + operand; backward.wanted[input])
        backward.gradients[input] = gradientAt(backward.inputs, backward.g(), backward.arguments, operand);
    }
  }

  bool isArithmetic() const override { return sd::isArithmetic(traits.resultType); }

 private:
  Elementwise(const OpRow& row, FunctorId id);

  [[gnu::noinline]] void checkLoss(const Call& call, const PartialShape& result) const {
    // A column of targets beside a vector of predictions would compare each with all.
    const PartialShape& x = call.inputs[0];
    if (x.isComplete() && result.isComplete() && x.length() != result.length())
      refuse("the targets would stretch the predictions to ", result, "; reshape one to the other's shape");
    if (const ListView<double> t = call.arguments.t; traits.attributes > 0 && !t.empty() && !(t[0] > 0))
      refuse("the threshold must be above 0, not ", t[0]);
  }

  bool isLoss_;
  Attributes defaults_;
  std::array<Formula, 2> formulas_;
};

/// It takes the forward op's inputs and g. With two operands, its B arguments say which gradients are wanted.
class ElementwiseGradient : public BuiltInDefinition {
 public:
  explicit ElementwiseGradient(const Elementwise& forward)
      : BuiltInDefinition(gradientNameOf(forward), {.inputs = forward.traits.inputs + 1,
                                                    .optionalInputs = forward.traits.attributes,
                                                    .outputs = forward.operands(),
                                                    .inplace = forward.operands() == 1}),
        forward_(forward) {
    if (forward.operands() > 1) descriptor_.setOutputsOptional();
  }

  Role roleOf(int input, int inputCount, const Arguments& arguments) const final {
    if (input >= forward_.traits.inputs) return input == forward_.traits.inputs ? Role::Operand : Role::Parameter;
    for (int output = 0; output < forward_.operands(); ++output) {
      if (wantsOutput(arguments, output) && (forward_.traits.gradientReads[output] >> input & 1) != 0)
        return forward_.roleOf(input, inputCount, arguments);
    }
    return Role::Prototype;
  }

  void infer(const Call& call, Shapes& outputs) const final {
    const ElementInputs inputs = forward_.inputsOf(call);
    requireShape(call.inputs[forward_.traits.inputs], resultShape(inputs, ResultType::Promoted),
                 "the upstream gradient");
    for (const PartialShape& operand : inputs.all.subspan(inputs.conditions)) outputs.emplace(operand.as(operand.type));
  }

  void lower(Lowering& lowering) const final {
    const Call& call = lowering.call;
    if (forward_.takesProbabilities) requireProbabilities(call.array(1));
    Job job = gradientJob(kernelsOf(forward_.functor), forward_.inputsOf(call), call.array(forward_.traits.inputs),
                          lowering.outputs[0], lowering.outputs.size() > 1 ? lowering.outputs[1] : nullptr);
    if (forward_.traits.attributes > 0) job.attributes = forward_.attributesOf(call, forward_.traits.inputs + 1);
    lowering.run(job);
  }

  bool fuses(const Call& /*call*/) const final { return !forward_.takesProbabilities; }

  std::optional<int> inputSummedTo(int output) const final {
    return forward_.passesGradient.at(output) ? std::optional(forward_.traits.inputs) : std::nullopt;
  }

  Flow flow() const override { return forward_.hasFormulas() ? Flow::Decomposed : Flow::Refused; }

  Expressions decompose(ListView<Expression> inputs, const Arguments& arguments) const final {
    Expressions outputs(forward_.operands());
    std::vector<Expression> forwardInputs(inputs.begin(), inputs.end());
    forwardInputs.erase(forwardInputs.begin() + forward_.traits.inputs);
    for (int i = 0; i < forward_.operands(); ++i) {
      if (wantsOutput(arguments, i))
        outputs[i] = forward_.gradientAt(forwardInputs, inputs[forward_.traits.inputs], arguments, i);
    }
    return outputs;
  }

 private:
  const Elementwise& forward_;
};

Elementwise::Elementwise(const OpRow& row, FunctorId id)
    : BuiltInDefinition(row, {.inputs = traitsOf(id).inputs,
                              .optionalInputs = traitsOf(id).attributes,
                              .inplace = traitsOf(id).inputs == 1}),
      functor(id),
      traits(traitsOf(id)),
      passesGradient(row.passesGradient),
      takesProbabilities(row.takesProbabilities),
      isLoss_(row.isLoss),
      defaults_(row.attributes),
      formulas_{row.dx, row.dy} {
  if (traits.inputs == 2 && traits.resultType != ResultType::Logical) descriptor_.setResultType(traits.resultType);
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
class Assign final : public Elementwise {
 public:
  explicit Assign(const OpRow& row) : Elementwise(row) { gradientOp_ = std::make_unique<AssignGradient>(*this); }

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 0 ? Role::Prototype : Role::Operand;
  }

  bool isArithmetic() const override { return false; }

  void lower(Lowering& lowering) const override { lowering.run(copyJob(lowering.call.array(1), *lowering.outputs[0])); }
};

}  // namespace

Definition defineElementwise(const OpRow& row) { return std::make_unique<Elementwise>(row); }
Definition defineAssign(const OpRow& row) { return std::make_unique<Assign>(row); }

}  // namespace sd::ops
