// The rules of TensorFlow's convolutions, and of the ops around them.

#include "formats/import/Idioms.h"
#include "formats/tensorflow/TensorFlow.h"
#include "ops/declarable/images/Interpolation.h"
#include "ops/declarable/images/Sliding.h"
#include "ops/declarable/nn/ChannelNorms.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::importers::tensorflow {
namespace {

bool hasChannelsLast(const Node& n) { return !n.get<std::string_view>("data_format", "").starts_with("NC"); }

/// TensorFlow's lists have `width` numbers for each axis. Those of the batch and the channels must be `usual`.
std::vector<Long> ofImageAxes(const Node& n, const char* attribute, Long usual = 1, size_t width = 1) {
  const std::vector<Long> all = n.list(attribute);
  if (all.empty()) return {};
  if (all.size() < 3 * width || all.size() % width != 0) refuse("its attribute ", attribute, " has too few numbers");
  const size_t channels = hasChannelsLast(n) ? all.size() / width - 1 : 1;
  std::vector<Long> own;
  for (size_t end = 0; end < width; ++end) {
    for (size_t axis = 0; axis < all.size() / width; ++axis) {
      const Long number = all[axis * width + end];
      if (axis != 0 && axis != channels) {
        own.push_back(number);
      } else if (number != usual) {
        throw Lack{concatenate("the attribute ", attribute, " along the batch or the channels")};
      }
    }
  }
  return own;
}

Long paddingModeOf(const Node& n) {
  return static_cast<Long>(n.get<std::string_view>("padding") == "SAME" ? ops::PaddingMode::Same
                                                                        : ops::PaddingMode::Given);
}

/// The weights tell the groups.
schema::Convolution convolutionOf(const Node& n) {
  return {ofImageAxes(n, "strides"),   ofImageAxes(n, "explicit_paddings", 0, 2),
          ofImageAxes(n, "dilations"), -1,
          hasChannelsLast(n),          paddingModeOf(n)};
}

/// TensorFlow's weights are [taps..., inputs, outputs].
Expression outputsFirst(const Node& n, const Expression& weights) {
  return n.list("strides").size() == 5 ? weights.permute({4, 3, 0, 1, 2}) : weights.permute({3, 2, 0, 1});
}

Outputs convolution(const Node& n) {
  return call(n.op, {n[0], outputsFirst(n, n[1])}, convolutionOf(n)).as(n[0].dataType());
}

Outputs depthwiseConvolution(const Node& n) {
  const Expression weights =
      ops::reshapedTo(n[1], {ops::extentsBetween(n[1], 0, 2), integersBeside(n[1], {1}), ops::lengthBetween(n[1], 2)});
  return call(n.op, {n[0], outputsFirst(n, weights)}, convolutionOf(n));
}

/// The first input is the result's shape, or only its height and width.
Outputs transposedConvolution(const Node& n) {
  Expression shape = n[0].as(kIndex);
  if (shape.shape().length() == 2) {
    const Expression channels = ops::extentsBetween(n[1], 2, 3);
    shape = ops::extentsBetween(n[2], 0, 1)
                .concat(0, {hasChannelsLast(n) ? shape : channels, hasChannelsLast(n) ? channels : shape});
  }
  const Expression images = call(BuiltIn::broadcast_to, {n.constant(NDArray(n[2].dataType(), {})), shape});
  return call(n.op, {images, outputsFirst(n, n[1]), n[2]}, convolutionOf(n));
}

Outputs pool(const Node& n) {
  const schema::Pool p{.kernel = ofImageAxes(n, "ksize"),
                       .strides = ofImageAxes(n, "strides"),
                       .padding = ofImageAxes(n, "explicit_paddings", 0, 2),
                       .paddingMode = paddingModeOf(n),
                       .channelsLast = hasChannelsLast(n)};
  return call(n.op, {n[0]}, p).as(n[0].dataType());
}

/// The later outputs are the statistics that go on, with a corrected variance, and then those that were used.
Outputs fusedBatchNorm(const Node& n) {
  const Long axis = hasChannelsLast(n) ? -1 : 1;
  const double epsilon = n.number("epsilon", 1e-4F);
  if (!n.flag("is_training", true))
    return {n[0].batchNorm(n[3], n[4], n[1], n[2], epsilon, axis).as(n[0].dataType()), n[3], n[4], n[3], n[4]};
  const std::vector<Expression> all = n[0].batchNormTraining(n[1], n[2], epsilon, axis);
  const Expression count = ops::samplesOf(n[0], n[1], all[2].dataType());
  const double share = n.number("exponential_avg_factor", 1);
  const auto moved = [&](const Expression& before, const Expression& own) {
    return share == 1 ? own : before + (own - before) * share;
  };
  return {all[0].as(n[0].dataType()), moved(n[3], all[1]), moved(n[4], ops::correctedVariance(all[2], count)), all[1],
          all[2]};
}

Outputs responseNorm(const Node& n) {
  return ops::responseNormByRadius(n[0], n.integer("depth_radius", 5), n.number("alpha", 1), n.number("beta", 0.5),
                                   n.number("bias", 1));
}

Outputs padding(const Node& n) {
  if (const NDArray* amounts = n[1].shape().elements(); amounts != nullptr && (*amounts < 0).any().e<bool>(0))
    refuse("a padding cannot be negative");
  return call(n.op, n.inputs(), schema::Pad{.mode = n.choice("mode", {"CONSTANT", "REFLECT", "SYMMETRIC"})});
}

Expression resized(const Node& n, ops::ResizeFilter filter) {
  const schema::Resize p = ops::tensorFlowResize({1, 2}, filter, n.flag("align_corners"), n.flag("half_pixel_centers"));
  return call(n.op, {filter == ops::ResizeFilter::Nearest ? n[0] : n[0].as(DataType::FLOAT32), n[1]}, p);
}

Outputs blocksOfDepth(const Node& n) {
  return call(n.op, {n[0]}, schema::DepthAndSpace{n.integer("block_size"), hasChannelsLast(n)});
}

Outputs suppression(const Node& n) { return call(n.op, n.inputs()).as(DataType::INT32); }

constexpr std::string_view kConvolves2d =
    "strides dilations padding=SAME|VALID|EXPLICIT explicit_paddings data_format=NHWC|NCHW use_cudnn_on_gpu";
constexpr std::string_view kConvolves3d = "strides dilations padding=SAME|VALID data_format=NDHWC|NCDHW";
constexpr std::string_view kPools2d =
    "ksize strides padding=SAME|VALID|EXPLICIT explicit_paddings data_format=NHWC|NCHW";
constexpr std::string_view kPools3d = "ksize strides padding=SAME|VALID data_format=NDHWC|NCDHW";
constexpr std::string_view kNormalizes =
    "epsilon exponential_avg_factor is_training U data_format=NHWC|NCHW|NDHWC|NCDHW";

// clang-format off
constexpr auto kImageRules = std::to_array<Rule>({
    {"AvgPool", BuiltIn::avg_pool, "1", kPools2d, &pool},
    {"AvgPool3D", BuiltIn::avg_pool, "1", kPools3d, &pool},
    {"BatchToSpaceND", BuiltIn::batch_to_space_nd, "3"},
    {"Conv2D", BuiltIn::conv, "2", kConvolves2d, &convolution},
    {"Conv2DBackpropInput", partly(BuiltIn::conv_images), "3", kConvolves2d, &transposedConvolution},
    {"Conv3D", BuiltIn::conv, "2", kConvolves3d, &convolution},
    {"Conv3DBackpropInputV2", partly(BuiltIn::conv_images), "3", kConvolves3d, &transposedConvolution},
    {"DepthToSpace", BuiltIn::depth_to_space, "1", "block_size data_format=NHWC|NCHW", &blocksOfDepth},
    {"DepthwiseConv2dNative", partly(BuiltIn::conv), "2", kConvolves2d, &depthwiseConvolution},
    {"FusedBatchNorm", partly(BuiltIn::batchnorm), "5", kNormalizes, &fusedBatchNorm},
    {"FusedBatchNormV2", partly(BuiltIn::batchnorm), "5", kNormalizes, &fusedBatchNorm},
    {"FusedBatchNormV3", partly(BuiltIn::batchnorm), "5", kNormalizes, &fusedBatchNorm},
    {"LRN", partly(BuiltIn::local_response_norm), "1", "alpha beta bias depth_radius", &responseNorm},
    {"MaxPool", BuiltIn::max_pool, "1", kPools2d, &pool},
    {"MaxPool3D", BuiltIn::max_pool, "1", kPools3d, &pool},
    {"MirrorPad", BuiltIn::pad, "2", "mode=REFLECT|SYMMETRIC", &padding},
    {"NonMaxSuppressionV2", BuiltIn::select_boxes, "4", "", &suppression},
    {"NonMaxSuppressionV3", BuiltIn::select_boxes, "5", "", &suppression},
    {"Pad", BuiltIn::pad, "2", "", &padding},
    {"PadV2", BuiltIn::pad, "3", "", &padding},
    {"ResizeBilinear", partly(BuiltIn::resize), "2", "align_corners half_pixel_centers", SD_RULE(resized(n, ops::ResizeFilter::Linear))},
    {"ResizeNearestNeighbor", partly(BuiltIn::resize), "2", "align_corners half_pixel_centers", SD_RULE(resized(n, ops::ResizeFilter::Nearest))},
    {"SpaceToBatchND", BuiltIn::space_to_batch_nd, "3"},
    {"SpaceToDepth", BuiltIn::space_to_depth, "1", "block_size data_format=NHWC|NCHW", &blocksOfDepth},
});
// clang-format on

}  // namespace

Rules imageRules() { return kImageRules; }

}  // namespace sd::importers::tensorflow
