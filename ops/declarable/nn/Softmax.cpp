// softmax(x) and log_softmax(x).
#include <algorithm>

#include "libnd4j/Types.h"
#include "loops/kernels/Rows.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

Long givenAxis(const Parameters& parameters) { return parameters.as<schema::Softmax>().axis; }

/// A scalar is a row of one.
AxisSet axisOf(const Call& call) {
  const PartialShape& x = call.inputs[0];
  return AxisSet().set(normalizeAxis(givenAxis(call.parameters), x.ranked ? std::max(x.rank(), 1) : kMaxRank));
}

/// The op takes x, g and perhaps the forward result, which spares it that work.
class SoftmaxGradient final : public BuiltInDefinition {
 public:
  SoftmaxGradient(const OpDefinition& forward, const OpRow& row)
      : BuiltInDefinition(forward, {.inputs = 2, .optionalInputs = 1, .inplace = true}),
        forward_(forward),
        forwardFunctor_(functorNamed(row.functor)),
        functor_(functorNamed(std::string(row.functor) + "Gradient")),
        derivative_(row.dx) {}

  Role roleOf(int input, int inputCount, const Parameters& /*parameters*/) const override {
    return input == 0 && inputCount > 2 ? Role::Prototype : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    axisOf(call);
    requireShape(call.inputs[1], x, "the upstream gradient");
    if (call.size() > 2) requireShape(call.inputs[2], x, "the forward result");
    outputs.emplace(x.as(x.type));
  }

  void lower(const BoundCall& call) const override {
    const PartialShape& x = call.inputs[0];
    requireFloatGradient(x.type, call.outputs[0]);
    if (call.output().isEmpty()) return;
    const DataType type = computeType(promote(x.type, call.inputs[1].type));
    const Tensor z = call.size() > 2 ? call.input(2).reshaped(x.extents) : call.lowering.temporary(x.as(type).dense());
    if (call.size() == 2) lowerRows(call.lowering, {forwardFunctor_, type, {call.input(0)}, axisOf(call), z});
    lowerRows(call.lowering, {functor_, type, {z, call.input(1).reshaped(x.extents)}, axisOf(call), call.output()});
  }

  Flow flow() const override { return Flow::Formula; }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const Long axis = givenAxis(parameters);
    const Expression z = inputs.size() > 2 ? withRankOf(inputs[2], inputs[0]) : call(forward_, {inputs[0]}, parameters);
    const auto total = [&](const Expression& terms) { return z.shape().isScalar() ? terms : terms.sum({axis}, true); };
    return {derivative_({z, z, z, z, withRankOf(inputs[1], z), {}, total})};
  }

 private:
  const OpDefinition& forward_;
  FunctorId forwardFunctor_;
  FunctorId functor_;
  Derivative derivative_;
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

  void lower(const BoundCall& call) const override {
    const Tensor& x = call.input(0);
    lowerRows(call.lowering, {functor_, computeType(floatType(x.dataType())), {x}, axisOf(call), call.output()});
  }

  bool gradientReadsOutputs() const override { return true; }

  void gradient(Backward& backward) const override {
    backward.gradients[0] =
        call(*gradientOp(), {backward.inputs[0], backward.g(), *backward.outputs[0]}, backward.parameters);
  }

 private:
  FunctorId functor_;
};

}  // namespace

Definition defineSoftmax(const OpRow& row) { return std::make_unique<Softmax>(row); }

}  // namespace sd::ops
