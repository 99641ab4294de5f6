// ND4J's convolutions, and the ops around them.

#include "ops/declarable/images/Interpolation.h"
#include "ops/declarable/images/Sliding.h"
#include "ops/declarable/nn/ChannelNorms.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/Dialect.h"
#include "ops/nd4j/formulas/Formulas.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

/// The I arguments of a convolution: the kernel's sizes, the strides, the paddings and the dilations, and then the
/// padding mode, whether the channels come last, and the weights' format.
class ConvolutionCall {
 public:
  ConvolutionCall(const ListCall& c, size_t dimensions) : c_(c), rank_(dimensions) {
    const Long mode = c.i(4 * rank_);
    if (mode < 0 || mode > (rank_ == 1 ? 2 : 1)) refuse("there is no padding mode ", mode);
    p = {c.integers(rank_, rank_),
         mode == 0 ? c.integers(2 * rank_, rank_) : ListView<Long>(),
         c.integers(3 * rank_, rank_),
         1,
         c.iOr(4 * rank_ + 1, 0) != 0,
         static_cast<Long>(std::array{PaddingMode::Given, PaddingMode::Centred, PaddingMode::Causal}[mode])};
  }

  schema::Convolution p;

  /// ND4J's formats are [taps..., a, b], [b, a, taps...] and [b, taps..., a]. This gives the second.
  Expression reordered(const Expression& weights) const {
    const Long format = c_.iOr(4 * rank_ + 2, 0);
    if (format < 0 || format > 2) refuse("there is no format of weights ", format);
    const auto last = static_cast<int>(rank_) + 1;
    std::vector<int> axes{format == 0 ? last : 0, format == 0 ? last - 1 : last};
    for (int axis = 0; axis < last - 1; ++axis) axes.push_back(axis + static_cast<int>(format / 2));
    return format == 1 ? weights : weights.permute(axes);
  }

  /// The op's own weights must have the sizes in its arguments, where those are positive.
  Expression checked(const Expression& given) const {
    const Expression weights = reordered(given);
    AxisValues extents({kUnknown, kUnknown});
    for (const Long taps : c_.integers(0, rank_)) extents.push_back(taps > 0 ? taps : kUnknown);
    extentsOfRank(weights.shape(), extents.size(), "for the weights");
    requireShape(weights.shape(), PartialShape(weights.dataType(), extents), "the weights");
    return weights;
  }

  /// The bias is the input of that number, if the call has it.
  Expression apply(BuiltIn op, const Expression& x, const Expression& weights, size_t bias) const {
    return bias < c_.inputs.size() ? call(op, {x, weights, c_[bias].reshape({-1})}, p) : call(op, {x, weights}, p);
  }

  Expression depthwise(size_t bias) {
    const Expression weights = checked(c_[1]).permute({1, 0, 2, 3});
    const Long channels = weights.shape().extents[0];
    p.groups = channels == kUnknown ? -1 : channels;
    return apply(
        BuiltIn::conv, c_[0],
        reshapedTo(weights, {lengthBetween(weights, 0, 2), integersBeside(weights, {1}), extentsBetween(weights, 2)}),
        bias);
  }

 private:
  const ListCall& c_;
  size_t rank_;
};

template <BuiltIn Op, size_t Dimensions>
Expression convolved(const ListCall& c) {
  const ConvolutionCall own(c, Dimensions);
  return own.apply(Op, c[0], own.checked(c[1]), 2);
}

/// The depthwise weights may be followed by pointwise ones, and then by a bias.
Expression separable(const ListCall& c) {
  ConvolutionCall own(c, 2);
  if (c.inputs.size() < 3 || (c.inputs.size() == 3 && c[2].shape().rank() != 4)) return own.depthwise(2);
  const Expression spatial = own.depthwise(c.inputs.size());
  own.p = {.channelsLast = own.p.channelsLast};
  return own.apply(BuiltIn::conv, spatial, own.reordered(c[2]), 3);
}

/// The upstream gradient is its second input.
Expressions separableGradients(const ListCall& c) {
  std::vector<Expression> inputs(c.inputs.begin(), c.inputs.end());
  std::rotate(inputs.begin() + 1, inputs.begin() + 2, inputs.end());
  return formulaNamed("separable_conv").gradientOp()->formula(inputs, c.arguments);
}

schema::Resize repeating(size_t dimensions, bool channelsFirst) {
  std::vector<Long> axes;
  for (size_t axis = 0; axis < dimensions; ++axis) axes.push_back(static_cast<Long>(axis) + (channelsFirst ? 2 : 1));
  return tensorFlowResize(axes, ResizeFilter::Nearest, false, false);
}

Expression imageExtents(const Expression& x, const schema::Resize& p) {
  extentsOfRank(x.shape(), static_cast<int>(p.axes.size()) + 2, "for the batch, the channels and the image");
  return extentsBetween(x, p.axes.front(), p.axes.back() + 1);
}

/// The I arguments are the factors, and whether the channels come first.
template <size_t Dimensions>
Expression upsampled(const ListCall& c) {
  const schema::Resize p = repeating(Dimensions, c.iOr(Dimensions, 0) != 0);
  const ListView<Long> factors = c.integers(0, Dimensions);
  if (std::ranges::min(factors) < 1 || std::ranges::max(factors) > 1 << 20)
    refuse("the factors must be from 1 to 2^20, not ", factors);
  return call(BuiltIn::resize, {c[0], imageExtents(c[0], p) * integersBeside(c[0], factors)}, p);
}

template <size_t Dimensions>
Expression upsamplingGradient(const ListCall& c) {
  const schema::Resize p = repeating(Dimensions, c.iOr(0, 0) != 0);
  return call(*builtIn(BuiltIn::resize).gradientOp(), {c[0], c[1], imageExtents(c[1], p)}, p);
}

/// ND4J takes the statistics for the batch's own, so x gets the gradient of training, and they get none.
Expressions batchNormGradients(const ListCall& c) {
  const schema::BatchNorm p = decodeNamed(builtIn(BuiltIn::batchnorm), c.arguments, 3).as<schema::BatchNorm>();
  const Expression& x = c[0];
  const Expression& g = c.inputs.back();
  const Expression z = call(BuiltIn::batchnorm, c.inputs.first(c.inputs.size() - 1), p);
  requireShape(g.shape(), z.shape(), "the upstream gradient");
  const auto aligned = [&](const Expression& own) {
    return p.axes.size() > 1 ? own : alongAxis(own, x, p.axes.empty() ? -1 : p.axes[0]);
  };
  const Expression mean = aligned(c[1]);
  const Expression inverse = (aligned(c[2]) + p.epsilon).rsqrt();
  const Expression scale = p.hasGain ? inverse * aligned(c[3]) : inverse;
  const Expression distance = x - mean;
  const Expression ofBias = sumTo(g, mean);
  const Expression ofGain = sumTo(g * distance, mean) * inverse;
  const Expression count = samplesOf(x, mean, x.dataType());
  const Expression slope = -scale * ofGain * inverse / count;
  const Expression shift = -(scale * ofBias + slope * sumTo(distance, mean)) / count;
  Expressions all{g * scale + (distance * slope + shift), c[1].filledWith(0), c[2].filledWith(0)};
  if (p.hasGain) all.emplace_back(reshapedLike(ofGain, c[1]));
  if (p.hasBias) all.emplace_back(reshapedLike(ofBias, c[1]));
  return all;
}

/// The T arguments are the bias, alpha and beta, and the I argument how far the window reaches each way.
Expression responseNormalized(const ListCall& c) {
  const Long radius = c.i(0);
  return responseNormByRadius(c[0], radius, c.t(1), c.t(2), c.t(0));
}

/// An index counts through one image, with its channels.
Expressions pooledWithIndices(const ListCall& c) {
  const schema::Pool p = decodeNamed(builtIn(BuiltIn::maxpool2d), c.arguments, 1).as<schema::Pool>();
  const Expression& x = c[0];
  const Expression numbers =
      call(BuiltIn::reshape, {call(BuiltIn::range, {lengthBetween(x, 1).sum()}), extentsBetween(x, 1)});
  const Expression places = call(BuiltIn::broadcast_to, {numbers.as(DataType::DOUBLE), x.shapeOf()});
  return {call(BuiltIn::max_pool, {x}, p), call(BuiltIn::max_pool_pick, {x, places}, p).as(c.dOr(DataType::INT64))};
}

/// A square block's side is the I argument.
template <BuiltIn Op>
Expression withSquareBlock(const ListCall& c) {
  return call(Op, {c[0], integersBeside(c[0], {c.i(0), c.i(0)}), c[1]});
}

/// The three limits are further inputs, or else arguments.
Expression suppressed(const ListCall& c) {
  const ListView<double> t = c.arguments.t;
  const schema::Suppression p{c.inputs.size() > 2 ? 0 : c.i(0), t.empty() ? 0.5 : t[0],
                              t.size() < 2 ? -HUGE_VAL : t[1]};
  return call(BuiltIn::select_boxes, c.inputs, p).as(DataType::INT32);
}

/// The windows of images [batch, height, width, channels], as [batch, rows, columns, taps down, taps across, channels].
/// With a padding mode, they are padded as TensorFlow's SAME has it.
Expression windowsOf(const ListCall& c, schema::Im2Col p) {
  extentsOfRank(c[0].shape(), 4, "for the batch, the height, the width and the channels");
  std::vector<Long> padding{0, 0};
  for (int axis = 0; axis < 2 && p.paddingMode != 0; ++axis) {
    const schema::Pool window{p.kernel, p.strides, {}, p.dilation, static_cast<Long>(PaddingMode::Same)};
    const SlideParameters slide = SlideParameters::of(window, axis, 2, SlideParameters::tapsIn(p.kernel, axis));
    const Long extent = c.extents(0)[axis + 1];
    padding[axis] = slide.over(extent, slide.windowsIn(extent)).padding;
  }
  p.padding = padding;
  return call(BuiltIn::im2col, {c[0].permute({0, 3, 1, 2})}, p).permute({0, 4, 5, 2, 3, 1});
}

/// The I arguments are the windows' sizes, the strides, the dilations, and whether the padding is SAME.
Expression imagePatches(const ListCall& c) {
  const Expression windows = windowsOf(c, {c.integers(0, 2), c.integers(2, 2), {0, 0}, c.integers(4, 2), c.i(6)});
  return reshapedTo(windows, {extentsBetween(windows, 0, 3), lengthBetween(windows, 3)});
}

/// Grey-scale dilation. I argument 0 says whether the padding is SAME. The dilations and the strides have a number for
/// each of the four axes, and are further I arguments, or inputs 3 and 2.
Expression dilatedImages(const ListCall& c) {
  const auto forImageAxes = [&](size_t input, size_t argument) {
    const std::vector<Long> given = c.size() > 2 ? c.elements(input) : std::vector<Long>();
    const ListView<Long> all = c.size() > 2 ? ListView<Long>(given) : c.integers(argument, 4);
    if (all.size() != 4) refuse("it takes 4 strides and 4 dilations");
    return std::vector{all[1], all[2]};
  };
  const AxisValues taps = extentsOfRank(c[1].shape(), 3, "for the height, the width and the channels");
  const schema::Im2Col p{{taps[0], taps[1]}, forImageAxes(2, 5), {0, 0}, forImageAxes(3, 1), c.i(0), -HUGE_VAL};
  return (windowsOf(c, p) + c[1]).max({3, 4});
}

}  // namespace

std::vector<FormulaOp> defineImageFormulas() {
  constexpr auto kWithBp = ListFormula::kWithBp;
  constexpr Signature kWithBias{2, 1};
  return {
      listedFormula("conv1d", kWithBias, convolved<BuiltIn::conv, 1>, kWithBp),
      listedFormula("conv2d", kWithBias, convolved<BuiltIn::conv, 2>, kWithBp),
      listedFormula("conv3dnew", kWithBias, convolved<BuiltIn::conv, 3>, kWithBp),
      listedFormula("deconv2d", kWithBias, convolved<BuiltIn::conv_transpose, 2>, kWithBp),
      listedFormula("deconv3d", kWithBias, convolved<BuiltIn::conv_transpose, 3>, kWithBp),
      listedFormula("depthwise_conv2d", kWithBias, SD_OF(ConvolutionCall(c, 2).depthwise(2)), kWithBp),
      listedFormula("sconv2d", {2, 2}, separable),
      listedFormula("sconv2d_bp", {3, 2, -1}, separableGradients),
      unlistedFormula("separable_conv", {2, 2}, separable, kWithBp),
      listedFormula("upsampling2d", {1}, upsampled<2>),
      listedFormula("upsampling2d_bp", {2}, upsamplingGradient<2>),
      listedFormula("upsampling3d", {1}, upsampled<3>),
      listedFormula("upsampling3d_bp", {2}, upsamplingGradient<3>),
      listedFormula("batchnorm_bp", {4, 2, -1}, batchNormGradients),
      listedFormula("lrn", {1}, responseNormalized, kWithBp),
      listedFormula("max_pool_with_argmax", {1, 0, 2}, pooledWithIndices),
      listedFormula("mirror_pad", {2}, SD_OF(call(BuiltIn::pad, c.inputs, schema::Pad{.mode = c.i(0) == 0 ? 1 : 2}))),
      listedFormula("batch_to_space", {2}, withSquareBlock<BuiltIn::batch_to_space_nd>),
      listedFormula("space_to_batch", {2}, withSquareBlock<BuiltIn::space_to_batch_nd>),
      listedFormula("non_max_suppression", {2, 3}, suppressed),
      listedFormula("non_max_suppression_v3", {2, 3}, suppressed),
      listedFormula("extract_image_patches", {1}, imagePatches),
      listedFormula("dilation2d", {2, 2}, dilatedImages),
  };
}

}  // namespace sd::ops::nd4j
