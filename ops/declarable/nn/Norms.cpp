// standardize, layer_norm and rms_norm. The axes are the I arguments, and T argument 0 is added to the mean square.
#include "libnd4j/Types.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/nn/Channels.h"
#include "ops/declarable/reductions/ReducedAxes.h"

namespace sd::ops {
namespace {

/// Its inputs are x, the gradient of x normalised, and perhaps the axes. It has no name in the registry.
class NormalizedGradient final : public BuiltInDefinition {
 public:
  NormalizedGradient(const OpRow& row, bool centres)
      : BuiltInDefinition(row, {.inputs = 2, .optionalInputs = 1}),
        functor_(functorNamed(row.functor)),
        centres_(centres) {}

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[1], call.inputs[0], "the upstream gradient");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    lowering.run(RowJob{functor_,
                        computeType(promote(call.inputs[0].type, call.inputs[1].type)),
                        {&call.array(0), &call.array(1)},
                        knownAxes(call, 2).set(),
                        lowering.outputs[0],
                        {epsilonOf(call.arguments)}});
  }

  bool fuses(const Call& /*call*/) const override { return true; }
  Flow flow() const override { return Flow::Decomposed; }

  Expressions decompose(ListView<Expression> inputs, const Arguments& arguments) const override {
    const auto mean = [&](const Expression& terms) {
      std::vector<Expression> withAxes(inputs.begin() + 1, inputs.end());
      withAxes[0] = terms;
      return call(BuiltIn::reduce_mean, withAxes, {.i = arguments.i, .b = {true}});
    };
    const auto centred = [&](const Expression& terms) { return centres_ ? terms - mean(terms) : terms; };
    const Expression distance = centred(inputs[0]);
    const Expression square = mean(distance.square()) + epsilonOf(arguments);
    const Expression scale = select(square == 0, 0, select(square == 0, 1, square).rsqrt());
    return {(centred(inputs[1]) - distance * scale * mean(inputs[1] * distance * scale)) * scale};
  }

 private:
  FunctorId functor_;
  bool centres_;
};

/// After x come a gain and a bias, if it has weights, and otherwise perhaps the axes.
class Normalization final : public BuiltInDefinition {
 public:
  Normalization(const OpRow& row, const Signature& counts, bool centres, bool hasWeights)
      : BuiltInDefinition(row, counts),
        functor_(functorNamed(row.functor)),
        centres_(centres),
        hasWeights_(hasWeights) {
    deriveGradientOp(hasWeights ? -1 : 1);
  }

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 0 || hasWeights_ ? Role::Operand : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    ReducedAxes::of(call, axesInput(call));
    DataType type = x.type;
    for (const PartialShape& weight : call.inputs.subspan(1, weightCount(call.size()))) {
      type = promote(type, weight.type);
      if (!x.ranked || !weight.ranked) continue;
      if (weight.rank() > x.rank()) refuse("a weight of ", weight, " has more axes than ", x);
      requireShape(broadcastShapes(x, PartialShape(type, alignedExtents(x, weight, call.arguments)), type), x,
                   "the weighted array");
    }
    outputs.emplace(x.as(floatType(type)));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    const PartialShape& x = call.inputs[0];
    if (lowering.outputs[0]->isEmpty()) return;
    const AxisSet axes = knownAxes(call, axesInput(call)).set();
    const NDArray& z = lowering.withUnitAxes(*lowering.outputs[0], x.extents);
    DataType type = floatType(x.type);
    std::vector<const NDArray*> weights;
    bool alongRows = true;
    for (int i = 1; i <= weightCount(call.size()); ++i) {
      const AxisValues extents = alignedExtents(x, call.inputs[i], call.arguments);
      for (int axis = 0; axis < x.rank(); ++axis)
        alongRows = alongRows && extents[axis] == (axes[axis] ? x.extents[axis] : 1);
      weights.push_back(&lowering.withUnitAxes(call.array(i), extents));
      type = promote(type, call.inputs[i].type);
    }
    const Attributes epsilon{epsilonOf(call.arguments)};
    if (alongRows) return lowering.run(RowJob{functor_, computeType(type), {x.array}, axes, &z, epsilon, weights});
    const NDArray& plain = lowering.temporary(x.as(computeType(type)).dense());
    lowering.run(RowJob{functor_, computeType(type), {x.array}, axes, &plain, epsilon});
    const auto weigh = [&](FunctorId functor, const NDArray& before, const NDArray* weight, const NDArray& after) {
      const std::array inputs{PartialShape(before), PartialShape(*weight)};
      lowering.run(forwardJob(kernelsOf(functor), {inputs}, after));
    };
    const NDArray& scaled = weights.size() > 1 ? lowering.temporary(plain.shape()) : z;
    weigh(multiply_, plain, weights[0], scaled);
    if (weights.size() > 1) weigh(add_, scaled, weights[1], z);
  }

  bool fuses(const Call& /*call*/) const override { return true; }

  void gradient(Backward& backward) const override {
    const std::vector<Expression>& inputs = backward.inputs;
    const Arguments plain{.t = backward.arguments.t, .i = backward.arguments.i};
    const int weights = weightCount(static_cast<int>(inputs.size()));
    const auto channelsOf = [&](int weight) {
      return Channels(inputs[0], inputs[weight], putsChannelsFirst(backward.arguments, centres_));
    };
    Expression g = backward.g();
    if (weights > 1 && backward.wanted[2]) backward.gradients[2] = channelsOf(2).total(g);
    if (weights > 0) {
      const Channels channels = channelsOf(1);
      if (backward.wanted[1]) {
        const Expression x = inputs[0].as(computeType(promote(inputs[0].dataType(), g.dataType())));
        backward.gradients[1] =
            channels.total(weighted(g, call(centres_ ? BuiltIn::standardize : BuiltIn::rms_norm, {x}, plain)));
      }
      g = channels.times(g);
    }
    const BuiltIn slope = centres_ ? BuiltIn::standardize_dx : BuiltIn::rms_norm_dx;
    if (backward.wanted[0]) backward.gradients[0] = call(slope, backward.withParameters({inputs[0], g}), plain);
  }

 private:
  int weightCount(int inputCount) const { return hasWeights_ ? inputCount - 1 : 0; }
  int axesInput(const Call& call) const { return hasWeights_ ? call.size() : 1; }

  AxisValues alignedExtents(const PartialShape& x, const PartialShape& weight, const Arguments& arguments) const {
    return Channels::extentsOf(x, weight, putsChannelsFirst(arguments, centres_));
  }

  FunctorId functor_;
  FunctorId multiply_ = functorNamed("Multiply");
  FunctorId add_ = functorNamed("Add");
  bool centres_;
  bool hasWeights_;
};

}  // namespace

Definition defineStandardize(const OpRow& row) {
  return std::make_unique<Normalization>(
      row, Signature{.inputs = 1, .optionalInputs = 1, .inplace = true, .iArguments = -2}, true, false);
}
Definition defineStandardizeDx(const OpRow& row) { return std::make_unique<NormalizedGradient>(row, true); }
Definition defineRmsNormDx(const OpRow& row) { return std::make_unique<NormalizedGradient>(row, false); }
Definition defineLayerNorm(const OpRow& row) {
  return std::make_unique<Normalization>(
      row, Signature{.inputs = 2, .optionalInputs = 1, .inplace = true, .iArguments = -2}, true, true);
}
Definition defineRmsNorm(const OpRow& row) {
  return std::make_unique<Normalization>(
      row, Signature{.inputs = 1, .optionalInputs = 1, .inplace = true, .iArguments = -2}, false, true);
}

}  // namespace sd::ops
