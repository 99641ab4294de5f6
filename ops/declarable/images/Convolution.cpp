// Convolutions and transposed ones. A convolution ties three arrays together: images, weights and results. The sum of
// the results times their gradient is linear in each of the three, so its slope along any one follows from the other
// two. Those three slopes are the convolution and its two gradients, and they are each other's gradients too.

#include "libnd4j/Types.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/images/ConvolutionShapes.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

constexpr std::array kPartOps{BuiltIn::conv_images, BuiltIn::conv_weights, BuiltIn::conv_results};

/// The slope along one part. The op takes all three, of which that one lends only its shape and type.
class ConvolutionSlope final : public BuiltInDefinition {
 public:
  ConvolutionSlope(const OpRow& row, ConvolutionPart part) : BuiltInDefinition(row, {.inputs = 3}), part_(part) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == part_ ? Role::Prototype : Role::Operand;
  }

  bool wantsChannelsLast(const Parameters& parameters) const override {
    return !parameters.as<schema::Convolution>().channelsLast;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const ConvolutionShapes shapes(call.as<schema::Convolution>(), call.inputs[kImages], call.inputs[kWeights]);
    if (shapes.isRanked()) shapes.requireTied(call.inputs[kImages], call.inputs[kResults]);
    outputs.emplace(call.inputs[part_].as(call.inputs[part_].type));
  }

  void lower(const BoundCall& call) const override {
    requireFloatGradient(call.inputs[part_].type, call.outputs[0]);
    std::array parts{call.input(kImages), call.input(kWeights), call.input(kResults)};
    parts[part_] = call.output();
    ConvolutionShapes(call.as<schema::Convolution>(), call.inputs[kImages], call.inputs[kWeights])
        .lower(call.lowering, part_, floatType(promoteAll(call.inputs)), parts);
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    std::vector<Expression> parts = backward.inputs;
    parts[part_] = backward.g();
    for (const int other : {kImages, kWeights, kResults}) {
      if (other != part_ && backward.wanted[other])
        backward.gradients[other] = call(kPartOps[other], parts, backward.parameters);
    }
  }

 private:
  ConvolutionPart part_;
};

/// The op takes x, the weights, and perhaps a bias. x is the images, or if it is transposed the results.
class ConvolutionOp final : public BuiltInDefinition {
 public:
  ConvolutionOp(const OpRow& row, bool isTransposed)
      : BuiltInDefinition(row, {.inputs = 2, .optionalInputs = 1}), isTransposed_(isTransposed) {
    deriveGradientOp(-1);
  }

  Role roleOf(int /*input*/, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return Role::Operand;
  }

  bool wantsChannelsLast(const Parameters& parameters) const override {
    return !parameters.as<schema::Convolution>().channelsLast;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const ConvolutionShapes shapes(call.as<schema::Convolution>(), call.inputs[0], call.inputs[1]);
    const DataType type = floatType(promoteAll(call.inputs));
    if (!shapes.isRanked()) {
      outputs.emplace(PartialShape::unranked(type));
      return;
    }
    const AxisValues extents = isTransposed_ ? shapes.imagesOf(call.inputs[0]) : shapes.resultsOf(call.inputs[0]);
    if (call.size() > 2) requireShape(call.inputs[2], PartialShape(type, {extents[shapes.channelAxis()]}), "the bias");
    outputs.emplace(PartialShape(type, extents));
  }

  void lower(const BoundCall& call) const override {
    static const FunctorId kAdd = functorNamed("Add");
    const Tensor& z = call.output();
    if (z.isEmpty()) return;
    const ConvolutionShapes shapes(call.as<schema::Convolution>(), call.inputs[0], call.inputs[1]);
    const DataType type = computeType(floatType(promoteAll(call.inputs)));
    const Need images{.type = type, .layout = Layout::Pixels, .channelAxis = shapes.channelAxis()};
    const Tensor sums = call.size() > 2 ? call.lowering.temporary(images.shapeFor(type, z.extents())) : z;
    isTransposed_ ? shapes.lower(call.lowering, kImages, type, {sums, call.input(1), call.input(0)})
                  : shapes.lower(call.lowering, kResults, type, {call.input(0), call.input(1), sums});
    if (call.size() == 2) return;
    std::vector<Long> alongChannels(z.rank(), 1);
    alongChannels[shapes.channelAxis()] = z.extent(shapes.channelAxis());
    const Tensor bias = call.input(2).reshaped(alongChannels);
    call.lowering.run(binaryJob(kAdd, sums, bias, z));
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    const Expression& x = backward.inputs[0];
    const Expression& g = backward.g();
    const std::array parts{isTransposed_ ? g : x, backward.inputs[1], isTransposed_ ? x : g};
    if (backward.wanted[0])
      backward.gradients[0] = call(kPartOps[isTransposed_ ? kResults : kImages], parts, backward.parameters);
    if (backward.wanted[1]) backward.gradients[1] = call(kPartOps[kWeights], parts, backward.parameters);
    if (backward.inputs.size() == 2 || !backward.wanted[2]) return;
    const Expression& bias = backward.inputs[2];
    const Long axis = backward.parameters.as<schema::Convolution>().channelsLast ? -1 : 1;
    backward.gradients[2] = reshapedLike(sumTo(g, alongAxis(bias, g, axis)), bias);
  }

 private:
  bool isTransposed_;
};

}  // namespace

Definition defineConvolution(const OpRow& row) { return std::make_unique<ConvolutionOp>(row, false); }
Definition defineTransposedConvolution(const OpRow& row) { return std::make_unique<ConvolutionOp>(row, true); }
Definition defineConvolutionImages(const OpRow& row) { return std::make_unique<ConvolutionSlope>(row, kImages); }
Definition defineConvolutionWeights(const OpRow& row) { return std::make_unique<ConvolutionSlope>(row, kWeights); }
Definition defineConvolutionResults(const OpRow& row) { return std::make_unique<ConvolutionSlope>(row, kResults); }

}  // namespace sd::ops
