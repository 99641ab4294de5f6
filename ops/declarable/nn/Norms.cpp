// standardize, layer_norm and rms_norm.
#include "libnd4j/Types.h"
#include "loops/kernels/Rows.h"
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

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::Norm>();
    const Tensor& x = call.input(0);
    lowerRows(call.lowering, {functor_,
                              computeType(promote(x.dataType(), call.inputs[1].type)),
                              {x, call.input(1).reshaped(x.extents())},
                              knownAxes(call, 2, p.axes).set(),
                              call.output(),
                              {p.epsilon}});
  }

  Flow flow() const override { return Flow::Formula; }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::Norm>();
    const auto mean = [&](const Expression& terms) {
      std::vector<Expression> withAxes(inputs.begin() + 1, inputs.end());
      withAxes[0] = terms;
      return call(BuiltIn::reduce_mean, withAxes, schema::Reduction{p.axes, true});
    };
    const auto centred = [&](const Expression& terms) { return centres_ ? terms - mean(terms) : terms; };
    const Expression distance = centred(inputs[0]);
    const Expression square = mean(distance.square()) + p.epsilon;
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

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 || hasWeights_ ? Role::Operand : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    ReducedAxes::of(call, axesInput(call), call.as<schema::Norm>().axes);
    DataType type = x.type;
    for (const PartialShape& weight : call.inputs.subspan(1, weightCount(call.size()))) {
      type = promote(type, weight.type);
      if (!x.ranked || !weight.ranked) continue;
      if (weight.rank() > x.rank()) refuse("a weight of ", weight, " has more axes than ", x);
      requireShape(broadcastShapes(x, PartialShape(type, alignedExtents(call, weight)), type), x, "the weighted array");
    }
    outputs.emplace(x.as(floatType(type)));
  }

  void lower(const BoundCall& call) const override {
    const PartialShape& x = call.inputs[0];
    if (call.output().isEmpty()) return;
    const auto& p = call.as<schema::Norm>();
    const AxisSet axes = knownAxes(call, axesInput(call), p.axes).set();
    DataType type = floatType(x.type);
    InlineVector<Tensor, 2> weights(2);
    bool alongRows = true;
    for (int i = 1; i <= weightCount(call.size()); ++i) {
      const AxisValues extents = alignedExtents(call, call.inputs[i]);
      for (int axis = 0; axis < x.rank(); ++axis)
        alongRows = alongRows && extents[axis] == (axes[axis] ? x.extents[axis] : 1);
      weights.emplace(call.input(i).reshaped(extents));
      type = promote(type, call.inputs[i].type);
    }
    type = computeType(type);
    Lowering& lowering = call.lowering;
    const Tensor& z = call.output();
    if (alongRows) return lowerRows(lowering, {functor_, type, {call.input(0)}, axes, z, {p.epsilon}, weights.items()});

    const Tensor plain = lowering.temporary(x.as(type).dense());
    lowerRows(lowering, {functor_, type, {call.input(0)}, axes, plain, {p.epsilon}});
    const Tensor scaled = weights.size() > 1 ? lowering.temporary(plain.shape) : z;
    lowering.run(binaryJob(multiply_, plain, weights[0], scaled));
    if (weights.size() > 1) lowering.run(binaryJob(add_, scaled, weights[1], z));
  }

  void gradient(Backward& backward) const override {
    const std::vector<Expression>& inputs = backward.inputs;
    const auto& p = backward.parameters.as<schema::Norm>();
    const int weights = weightCount(static_cast<int>(inputs.size()));
    const auto channelsOf = [&](int weight) { return Channels(inputs[0], inputs[weight], p.channelsFirst); };
    Expression g = backward.g();
    if (weights > 1 && backward.wanted[2]) backward.gradients[2] = channelsOf(2).total(g);
    if (weights > 0) {
      const Channels channels = channelsOf(1);
      if (backward.wanted[1]) {
        const Expression x = inputs[0].as(computeType(promote(inputs[0].dataType(), g.dataType())));
        backward.gradients[1] =
            channels.total(weighted(g, call(centres_ ? BuiltIn::standardize : BuiltIn::rms_norm, {x}, p)));
      }
      g = channels.times(g);
    }
    const BuiltIn slope = centres_ ? BuiltIn::standardize_dx : BuiltIn::rms_norm_dx;
    if (backward.wanted[0]) backward.gradients[0] = call(slope, backward.withParameters({inputs[0], g}), p);
  }

 private:
  int weightCount(int inputCount) const { return hasWeights_ ? inputCount - 1 : 0; }
  int axesInput(const Call& call) const { return hasWeights_ ? call.size() : 1; }

  static AxisValues alignedExtents(const Call& call, const PartialShape& weight) {
    return Channels::extentsOf(call.inputs[0], weight, call.as<schema::Norm>().channelsFirst);
  }

  FunctorId functor_;
  FunctorId multiply_ = functorNamed("Multiply");
  FunctorId add_ = functorNamed("Add");
  bool centres_;
  bool hasWeights_;
};

}  // namespace

Definition defineStandardize(const OpRow& row) {
  return std::make_unique<Normalization>(row, Signature{.inputs = 1, .optionalInputs = 1, .inplace = true}, true,
                                         false);
}
Definition defineStandardizeDx(const OpRow& row) { return std::make_unique<NormalizedGradient>(row, true); }
Definition defineRmsNormDx(const OpRow& row) { return std::make_unique<NormalizedGradient>(row, false); }
Definition defineLayerNorm(const OpRow& row) {
  return std::make_unique<Normalization>(row, Signature{.inputs = 2, .optionalInputs = 1, .inplace = true}, true, true);
}
Definition defineRmsNorm(const OpRow& row) {
  return std::make_unique<Normalization>(row, Signature{.inputs = 1, .optionalInputs = 1, .inplace = true}, false,
                                         true);
}

}  // namespace sd::ops
