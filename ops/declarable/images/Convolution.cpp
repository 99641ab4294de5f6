// Convolutions and transposed ones. A convolution ties three arrays together: images, weights and results. The sum of
// the results times their gradient is linear in each of the three, so its slope along any one follows from the other
// two. Those three slopes are the convolution and its two gradients, and they are each other's gradients too.

#include "loops/kernels/Convolution.h"

#include "libnd4j/Types.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/images/Sliding.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

enum ConvolutionPart { kImages, kWeights, kResults };

constexpr std::array kPartOps{BuiltIn::conv_images, BuiltIn::conv_weights, BuiltIn::conv_results};

/// The shapes of the three arrays, as far as they are known.
class ConvolutionShapes {
 public:
  ConvolutionShapes(const schema::Convolution& p, const PartialShape& data, const PartialShape& weights)
      : p_(p), rank_(weights.ranked ? weights.rank() : data.rank()) {
    if (!weights.ranked && !data.ranked) return;
    if (rank_ < 3 || rank_ > 2 + Slides::kAxes) refuse("it takes images of 1 to 3 dimensions, with 3 to 5 axes in all");
    if (p.groups < 1 && p.groups != -1) refuse("there must be at least one group, not ", p.groups);
    weights_ = extentsOfRank(weights, rank_, "like the images");
  }

  bool isRanked() const { return weights_.size() > 0; }
  int channelAxis() const { return p_.channelsLast ? rank_ - 1 : 1; }

  AxisValues resultsOf(const PartialShape& images) const {
    AxisValues extents = extentsOfRank(images, rank_, "like the weights");
    groupsOf(extents[channelAxis()]);
    extents[channelAxis()] = weights_[0];
    for (int axis = 0; axis < rank_ - 2; ++axis)
      extents[placeOf(axis)] = slideOf(axis).windowsIn(extents[placeOf(axis)]);
    return extents;
  }

  AxisValues imagesOf(const PartialShape& results) const {
    AxisValues extents = extentsOfRank(results, rank_, "like the weights");
    Long& channels = extents[channelAxis()];
    if (channels != kUnknown && weights_[0] != kUnknown && channels != weights_[0])
      refuse("the images have ", channels, " channels, but the weights are for ", weights_[0]);
    if (p_.groups == -1) refuse("a transposed convolution needs its number of groups");
    if (weights_[1] == kUnknown || __builtin_mul_overflow(weights_[1], p_.groups, &channels)) channels = kUnknown;
    groupsOf(channels);
    for (int axis = 0; axis < rank_ - 2; ++axis) {
      Long& extent = extents[placeOf(axis)];
      extent = SlideParameters::numberFor(p_.size, axis, rank_ - 2,
                                          p_.size.empty() ? slideOf(axis).extentFrom(extent) : 0, "sizes");
      if (!p_.size.empty() && extent < 0) refuse("an image's extent cannot be ", extent);
    }
    return extents;
  }

  /// Any number of windows will do, since those past the image meet only padding.
  void requireTied(const PartialShape& images, const PartialShape& results) const {
    AxisValues extents = extentsOfRank(images, rank_, "like the weights");
    const AxisValues given = extentsOfRank(results, rank_, "like the weights");
    groupsOf(extents[channelAxis()]);
    extents[channelAxis()] = weights_[0];
    for (int axis = 0; axis < rank_ - 2; ++axis) extents[placeOf(axis)] = given[placeOf(axis)];
    requireShape(results, PartialShape(results.type, extents), "the convolution's result");
  }

  void lower(Lowering& lowering, ConvolutionPart written, DataType type, const std::array<Tensor, 3>& parts) const {
    const auto& [images, weights, results] = parts;
    ConvolutionJob job{computeType(type), {},     groupsOf(images.extent(channelAxis())), p_.channelsLast, images,
                       weights,           results};
    for (int axis = 0; axis < rank_ - 2; ++axis)
      job.slides.along(axis, rank_ - 2) =
          slideOf(axis).over(images.extent(placeOf(axis)), results.extent(placeOf(axis)));
    if (written == kImages) return lowerImageGradient(lowering, job);
    written == kWeights ? lowerWeightGradient(lowering, job) : lowerConvolution(lowering, job);
  }

 private:
  int placeOf(int axis) const { return axis + (p_.channelsLast ? 1 : 2); }

  SlideParameters slideOf(int axis) const {
    SlideParameters slide = SlideParameters::of(p_, axis, rank_ - 2, weights_[2 + axis]);
    slide.outputPadding = SlideParameters::numberFor(p_.outputPadding, axis, rank_ - 2, 0, "output paddings");
    slide.check();
    return slide;
  }

  /// Refuses channels that the weights do not suit.
  Long groupsOf(Long channels) const {
    const Long inGroup = weights_[1];
    if (channels == kUnknown || inGroup == kUnknown) return p_.groups;
    const Long groups = p_.groups != -1 ? p_.groups : std::max(channels / std::max(inGroup, Long{1}), Long{1});
    if (channels % groups != 0 || channels / groups != inGroup)
      refuse("the images have ", channels, " channels, but the weights are for ", inGroup,
             groups == 1 ? "" : concatenate(" in each of ", groups, " groups"));
    if (weights_[0] != kUnknown && weights_[0] % groups != 0)
      refuse("the weights' first extent, ", weights_[0], ", is no multiple of the ", groups, " groups");
    return groups;
  }

  const schema::Convolution& p_;
  int rank_;
  AxisValues weights_;
};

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
