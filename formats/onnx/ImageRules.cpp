// The rules of ONNX's convolutions, and of the ops around them.

#include <algorithm>

#include "formats/import/Idioms.h"
#include "formats/onnx/Choices.h"
#include "formats/onnx/Onnx.h"
#include "formats/onnx/Windows.h"
#include "ops/declarable/images/Interpolation.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::importers::onnx {
namespace {

using ops::ResizeCoordinates;

Outputs convolution(const Node& n) { return call(n.op, n.inputs(), convolutionOf(n, n[1])).as(n[0].dataType()); }

Outputs pool(const Node& n) { return call(n.op, {n[0]}, poolOf(n)).as(n[0].dataType()); }

/// An index counts through the whole array. With storage_order 1, an image's first axis is its fastest.
Outputs maxPool(const Node& n) {
  const Expression z = pool(n)[0];
  if (n.outputCount() < 2) return z;
  const Expression& x = n[0];
  Expression places = call(BuiltIn::max_pool_indices, {x}, poolOf(n));
  if (n.flag("storage_order")) {
    const Expression backwards = ops::extentsBetween(x, 2).reverse();
    const Expression numbers = call(BuiltIn::reshape, {countingTo(backwards.prod()), backwards});
    places = numbers.transpose().reshape({-1}).gather(places);
  }
  const Expression planes = call(BuiltIn::range, {ops::extentsBetween(x, 0, 2).prod()}) * ops::lengthBetween(x, 2);
  return {z, places + ops::reshapedTo(planes, {ops::extentsBetween(x, 0, 2), ops::extentsBetween(x, 2).filledWith(1)})};
}

Expression overImage(BuiltIn op, const Expression& x) {
  return overAxes(op, x, call(BuiltIn::range, {integerBeside(x, 2), rankOf(x)}), true);
}

Outputs globalNorm(const Node& n) {
  const auto p = static_cast<double>(n.integer("p", 2));
  if (p < 1) refuse("p must be at least 1, not ", p);
  return overImage(BuiltIn::reduce_sum, n[0].as(DataType::DOUBLE).abs().pow(p)).pow(1 / p);
}

/// In training mode, it also gives the statistics after the step.
Outputs batchNormalization(const Node& n) {
  const bool isVector = n[0].shape().ranked && n[0].shape().rank() == 1;
  const Expression x = isVector ? n[0].expandDims(-1) : n[0];
  const schema::BatchNorm p{.epsilon = n.number("epsilon", 1e-5F),
                            .momentum = 1 - n.number("momentum", 0.9F),
                            .trains = n.flag("training_mode")};
  const Expression normalized = call(n.op, {x, n[3], n[4], n[1], n[2]}, p).as(x.dataType());
  const Expression z = isVector ? normalized.squeeze({-1}) : normalized;
  if (!p.trains) return z;
  const std::vector<Expression> ofBatch = x.batchNormTraining(n[1], n[2], p.epsilon);
  const auto moved = [&](size_t i) {
    return (n[2 + i] + (ofBatch[i] - n[2 + i]) * p.momentum).as(n[2 + i].dataType());
  };
  return {z, moved(1), moved(2)};
}

/// Before opset 21, the gain and the bias have an element for each group.
Outputs groupNormalization(const Node& n) {
  const Long groups = n.integer("num_groups");
  if (groups < 1) refuse("there must be at least one group, not ", groups);
  const auto perChannel = [&](const Expression& weight) {
    if (n.opset >= 21) return weight;
    const Expression shape =
        integersBeside(weight, {groups}).concat(0, {ops::extentsBetween(n[0], 1, 2) / static_cast<double>(groups)});
    return call(BuiltIn::broadcast_to, {weight.expandDims(-1), shape}).reshape({-1});
  };
  return n[0].groupNorm(groups, perChannel(n[1]), perChannel(n[2]), n.number("epsilon", 1e-5F)).as(n[0].dataType());
}

/// A ratio that only a run knows leaves the node out of training.
Outputs dropout(const Node& n) {
  const std::optional<std::vector<Long>> trains = n.has(2) ? knownIntegers(n[2]) : std::vector<Long>{0};
  const PartialShape given = n[n.has(1) ? 1 : 0].shape();
  const bool knowsRate = !n.has(1) || (given.elements() != nullptr && given.length() == 1);
  if (!trains.has_value() || trains->size() != 1 || (trains->front() != 0 && !knowsRate))
    throw Lack{"a Dropout whose training_mode or ratio is no constant"};
  const schema::Dropout p{!knowsRate ? 0
                          : n.has(1) ? given.array->e<double>(0)
                                     : n.number("ratio", 0.5),
                          n.integer("seed", n.hash()), trains->front() != 0};
  const Expression isKept = call(n.op, {filledLike(n[0], NDArray::scalar(1.0F))}, p) != 0;
  return {call(n.op, {n[0]}, p).as(n[0].dataType()), isKept.as(n.opset < 10 ? n[0].dataType() : DataType::BOOL)};
}

/// ONNX lists the amounts before all axes, and then those after.
Outputs padding(const Node& n) {
  const std::optional<Expression> pads = n.integers("pads", 1);
  if (!pads.has_value()) refuse("it lacks its pads");
  Expression amounts = pads->as(kIndex).reshape({2, -1}).transpose();
  if (n.has(3)) {
    const Expression shape = rankOf(n[0]).reshape({1}).concat(0, {integersBeside(amounts, {2})});
    amounts = call(BuiltIn::broadcast_to, {integerBeside(amounts, 0), shape}).scatterAdd(n[3], amounts);
  } else if (n[0].shape().ranked) {
    requireShape(amounts.shape(), PartialShape(kIndex, {n[0].shape().rank(), 2}), "the pads of each axis");
  }
  std::vector inputs{n[0], amounts.reshape({-1})};
  if (n.has(2) && n[2].shape().length() != 0) inputs.push_back(n[2]);
  return call(n.op, inputs, schema::Pad{.mode = n.choice("mode", kPadModes), .value = n.number("value", 0)});
}

Long filterOf(const Node& n) {
  const std::string_view mode = n.get<std::string_view>("mode", "nearest");
  return mode.ends_with("linear") ? 1 : mode.ends_with("cubic") ? 2 : 0;
}

/// Upsample, and Resize of opset 10.
Outputs resizeByScales(const Node& n) {
  const schema::Resize p{.filter = filterOf(n),
                         .coordinates = static_cast<Long>(ResizeCoordinates::Asymmetric),
                         .rounding = static_cast<Long>(ops::ResizeRounding::UpIfShrinking)};
  const Expression scales = n.has(1) ? n[1] : n.constant(*n.get<std::shared_ptr<const NDArray>>("scales"));
  return call(n.op, {n[0], scales}, p).as(n[0].dataType());
}

Outputs resizing(const Node& n) {
  if (n.opset < 11) return resizeByScales(n);
  const bool hasSizes = n.has(3) && n[3].shape().length() != 0;
  const schema::Resize p{.axes = n.list("axes"),
                         .filter = filterOf(n),
                         .coordinates = n.choice("coordinate_transformation_mode", kCoordinates),
                         .rounding = n.choice("nearest_mode", kRoundings),
                         .aspect = n.choice("keep_aspect_ratio_policy", kAspects),
                         .antialias = n.flag("antialias"),
                         .excludesOutside = n.flag("exclude_outside"),
                         .numbers = {n.number("cubic_coeff_a", -0.75), n.number("extrapolation_value", 0)}};
  std::vector inputs{n[0], n[hasSizes ? 3 : 2]};
  if (inputs[1].shape().length() == 0) refuse("it lacks both its scales and its sizes");
  if (ResizeCoordinates{p.coordinates} == ResizeCoordinates::Region) inputs.push_back(n[1]);
  return call(n.op, inputs, p).as(n[0].dataType());
}

Outputs gridSampling(const Node& n) {
  const Long filter = n.find<std::string_view>("mode").has_value() ? filterOf(n) : 1;
  return n[0].gridSample(n[1], filter, n.choice("padding_mode", kBorders), n.flag("align_corners")).as(n[0].dataType());
}

Outputs regionsOfInterest(const Node& n) {
  const bool halfPixel =
      n.opset >= 16 && n.find<std::string_view>("coordinate_transformation_mode") != "output_half_pixel";
  return call(n.op, n.inputs(),
              schema::RoiAlign{{n.integer("output_height", 1), n.integer("output_width", 1)},
                               n.number("spatial_scale", 1),
                               n.integer("sampling_ratio", 0),
                               halfPixel,
                               n.find<std::string_view>("mode") == "max"});
}

Outputs suppression(const Node& n) {
  Expression boxes = call(BuiltIn::reshape, {n[0], shapeOf(n[0]).reshape({3})});
  if (n.flag("center_point_box")) {
    const std::vector<Expression> halves = boxes.split(2, -1);
    boxes = (halves[0] - halves[1] * 0.5).concat(-1, {halves[0] + halves[1] * 0.5});
  }
  const auto given = [&](size_t input, const NDArray& otherwise) {
    return n.has(input) ? n[input] : n.constant(otherwise);
  };
  return call(n.op, {boxes, n[1], given(2, NDArray::scalar(Long{0})), given(3, NDArray::scalar(0.0F)),
                     given(4, NDArray::scalar(-HUGE_VALF))});
}

// clang-format off
constexpr auto kImageRules = std::to_array<Rule>({
    {"AveragePool", BuiltIn::avg_pool, "1", SD_WINDOWS "count_include_pad ceil_mode@10- dilations@19-", &pool},
    {"BatchNormalization", BuiltIn::batchnorm, "5", "epsilon momentum spatial=1@-8 training_mode@14-", &batchNormalization},
    {"Conv", BuiltIn::conv, "2-3", SD_WINDOWS "dilations group", &convolution},
    {"ConvTranspose", BuiltIn::conv_transpose, "2-3", SD_WINDOWS "dilations group output_padding output_shape", &convolution},
    {"DepthToSpace", BuiltIn::depth_to_space, "1", "blocksize mode=DCR|CRD@11-",
     SD_RULE(n[0].depthToSpace(n.integer("blocksize"), false, n.find<std::string_view>("mode") == "CRD"))},
    {"Dropout", partly(BuiltIn::dropout_layer), "1@-11 1-3@12-", "ratio@-11 seed@12-", &dropout},
    {"GlobalAveragePool", partly(BuiltIn::reduce_mean), "1", "", SD_RULE(overImage(n.op, n[0]))},
    {"GlobalLpPool", partly(BuiltIn::reduce_sum), "1", "p", &globalNorm, Rounding::Once},
    {"GlobalMaxPool", partly(BuiltIn::reduce_max), "1", "", SD_RULE(overImage(n.op, n[0]))},
    {"GridSample", BuiltIn::grid_sample, "2@16-",
     "align_corners mode=nearest|linear|cubic|bilinear|bicubic padding_mode=zeros|border|reflection", &gridSampling},
    {"GroupNormalization", BuiltIn::group_norm, "3@18-", "epsilon num_groups stash_type@21-", &groupNormalization},
    {"InstanceNormalization", BuiltIn::group_norm, "3", "epsilon", SD_RULE(n[0].instanceNorm(n[1], n[2], n.number("epsilon", 1e-5F)))},
    {"LRN", BuiltIn::local_response_norm, "1", "alpha beta bias size",
     SD_RULE(n[0].localResponseNorm(n.integer("size"), n.number("alpha", 1e-4F), n.number("beta", 0.75), n.number("bias", 1)))},
    {"LpPool", BuiltIn::norm_pool, "1", SD_WINDOWS "p ceil_mode@18- dilations@18-", &pool},
    {"MaxPool", BuiltIn::max_pool, "1", SD_WINDOWS "storage_order@8- ceil_mode@10- dilations@10-", &maxPool},
    {"NonMaxSuppression", BuiltIn::select_boxes, "2-5@10-", "center_point_box", &suppression},
    {"Pad", BuiltIn::pad, "1@-10 2-3@11-17 2-4@18-", "mode=constant|reflect|edge|wrap pads@-10 value@-10", &padding},
    {"Resize", BuiltIn::resize, "2@10 3-4@11-",
     "mode=nearest|linear|cubic cubic_coeff_a@11- exclude_outside@11- extrapolation_value@11- "
     "nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil@11- coordinate_transformation_mode=half_pixel|align_corners|"
     "asymmetric|pytorch_half_pixel|half_pixel_symmetric|tf_half_pixel_for_nn|tf_crop_and_resize@11- antialias@18- axes@18- "
     "keep_aspect_ratio_policy=stretch|not_larger|not_smaller@18-", &resizing},
    {"RoiAlign", BuiltIn::roi_align, "3@10-",
     "mode=avg|max output_height output_width sampling_ratio spatial_scale coordinate_transformation_mode=half_pixel|output_half_pixel@16-",
     &regionsOfInterest},
    {"SpaceToDepth", BuiltIn::space_to_depth, "1", "blocksize", SD_RULE(n[0].spaceToDepth(n.integer("blocksize")))},
    {"Upsample", BuiltIn::resize, "1@-8 2@9-", "mode=nearest|linear|bilinear scales@-8", &resizeByScales},
});
// clang-format on

}  // namespace

Rules imageRules() { return kImageRules; }

}  // namespace sd::importers::onnx
