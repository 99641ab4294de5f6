// softmax(x) and log_softmax(x), along the axis in I argument 0, or along the last.
#include <algorithm>

#include "libnd4j/Types.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

Long givenAxis(const Arguments& arguments) { return integerOr(arguments, 0, -1); }

/// A scalar is a row of one.
AxisSet axisOf(const Call& call) {
  const PartialShape& x = call.inputs[0];
  return AxisSet().set(normalizeAxis(givenAxis(call.arguments), x.ranked ? std::max(x.rank(), 1) : kMaxRank));
}

/// It takes x, g and perhaps the forward result, which spares it that work.
class SoftmaxGradient final : public BuiltInDefinition {
 public:
  SoftmaxGradient(const OpDefinition& forward, const OpRow& row)
      : BuiltInDefinition(gradientNameOf(forward), {.inputs = 2, .optionalInputs = 1, .inplace = true}),
        forward_(forward),
        forwardFunctor_(functorNamed(row.functor)),
        functor_(functorNamed(std::string(row.functor) + "Gradient")),
        formula_(row.dx) {}

  Role roleOf(int input, int inputCount, const Arguments& /*arguments*/) const override {
    return input == 0 && inputCount > 2 ? Role::Prototype : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    axisOf(call);
    requireShape(call.inputs[1], x, "the upstream gradient");
    if (call.size() > 2) requireShape(call.inputs[2], x, "the forward result");
    outputs.emplace(x.as(x.type));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    const PartialShape& x = call.inputs[0];
    requireFloatGradient(x.type, lowering.outputs[0]);
    if (lowering.outputs[0]->isEmpty()) return;
    const DataType type = computeType(promote(x.type, call.inputs[1].type));
    const NDArray& z = call.size() > 2 ? call.array(2) : lowering.temporary(x.as(type).dense());
    if (call.size() == 2) lowering.run(RowJob{forwardFunctor_, type, {&call.array(0)}, axisOf(call), &z});
    const auto likeX = [&](const NDArray& array) { return &lowering.withUnitAxes(array, x.extents); };
    lowering.run(RowJob{functor_, type, {likeX(z), likeX(call.array(1))}, axisOf(call), likeX(*lowering.outputs[0])});
  }

  bool fuses(const Call& /*call*/) const override { return true; }
  Flow flow() const override { return Flow::Decomposed; }

  Expressions decompose(ListView<Expression> inputs, const Arguments& arguments) const override {
    const Long axis = givenAxis(arguments);
    const Expression z = inputs.size() > 2 ? withRankOf(inputs[2], inputs[0]) : call(forward_, {inputs[0]}, arguments);
    const auto total = [&](const Expression& terms) { return z.shape().isScalar() ? terms : terms.sum({axis}, true); };
    return {formula_({z, z, z, z, withRankOf(inputs[1], z), {}, total})};
  }

 private:
  const OpDefinition& forward_;
  FunctorId forwardFunctor_;
  FunctorId functor_;
  Formula formula_;
};

class Softmax final : public BuiltInDefinition {
 public:
  explicit Softmax(const OpRow& row)
      : BuiltInDefinition(row, {.inputs = 1, .inplace = true}), functor_(functorNamed(row.functor)) {
    gradientOp_ = std::make_unique<SoftmaxGradient>(*this, row);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    axisOf(call);
    outputs.emplace(call.inputs[0].as(floatType(call.inputs[0].type)));
  }

  void lower(Lowering& lowering) const override {
    const PartialShape& x = lowering.call.inputs[0];
    if (lowering.outputs[0]->isEmpty()) return;
    lowering.run(RowJob{functor_,
                        computeType(floatType(x.type)),
                        {x.array},
                        axisOf(lowering.call),
                        &lowering.withUnitAxes(*lowering.outputs[0], x.extents)});
  }

  bool fuses(const Call& /*call*/) const override { return true; }
  bool gradientReadsOutputs() const override { return true; }

  void gradient(Backward& backward) const override {
    backward.gradients[0] =
        call(*gradientOp(), {backward.inputs[0], backward.g(), *backward.outputs[0]}, backward.arguments);
  }

 private:
  FunctorId functor_;
};

}  // namespace

Definition defineSoftmax(const OpRow& row) { return std::make_unique<Softmax>(row); }

}  // namespace sd::ops
