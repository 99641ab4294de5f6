// The forms of the layers around convolutions: padding, resizing, norms, and the ops on regions.
#include <numeric>

#include "formats/export/Form.h"
#include "formats/onnx/Choices.h"
#include "ops/declarable/images/Interpolation.h"

namespace sd::exporters {
namespace {

namespace names = importers::onnx;
using ops::ResizeCoordinates;
using ops::ResizeFilter;
using ops::ResizeRounding;

/// Pads by a gather along each axis, in the mode reflect, symmetric or wrap.
Expression paddedByGathers(Expression x, const std::vector<Long>& amounts, std::string_view mode) {
  std::vector<Long> cuts = amounts;
  for (Long& cut : cuts) cut = std::min(cut, Long{0});
  x = x.pad(cuts);
  for (Long entry = 0; entry < std::ssize(amounts); entry += 2) {
    if (amounts[entry] <= 0 && amounts[entry + 1] <= 0) continue;
    const Long axis = (entry - std::ssize(amounts)) / 2;
    const auto added = [&](Long end) { return integerBeside(x, std::max(amounts[entry + end], Long{0})); };
    const Expression extent = extentOf(x, axis);
    const Expression period = mode == "wrap" ? extent : mode == "symmetric" ? extent * 2 : (extent * 2 - 2).maximum(1);
    const Expression phase = call(BuiltIn::range, {-added(0), extent + added(1)}).floorMod(period);
    x = x.gather(mode == "wrap" ? phase : phase.minimum(period - phase - (mode == "symmetric" ? 1 : 0)), axis);
  }
  return x;
}

/// Whether an amount is known to reach past the other end of its axis, which ONNX Runtime gets wrong.
bool reachesAcross(const PartialShape& x, const std::optional<std::vector<Long>>& amounts) {
  for (int entry = 0; x.ranked && amounts.has_value() && entry < std::ssize(*amounts); ++entry) {
    const Long extent = x.extents[x.rank() - static_cast<int>(amounts->size() / 2) + entry / 2];
    if (extent != kUnknown && (*amounts)[entry] >= extent + std::min((*amounts)[entry ^ 1], Long{0})) return true;
  }
  return false;
}

/// ONNX lists the amounts before all axes, and then those after.
Outputs padding(const Node& n) {
  const auto& p = n.as<schema::Pad>();
  const std::string mode(names::kPadModes.at(p.mode));
  const Expression given = n.integers(1, p.amounts);
  const bool repeats = mode == "reflect" || mode == "wrap";
  if (mode == "symmetric" || (repeats && reachesAcross(n[0].shape(), knownIntegers(given))))
    return paddedByGathers(n[0], n.constantIntegers(1, p.amounts), mode);
  const Expression others = ops::countingTo(importers::rankOf(n[0]) * 2 - given.elementCount()).filledWith(0);
  const Expression pads = others.concat(0, {given}).reshape({-1, 2}).transpose().reshape({-1});
  if (isAlways(pads, 0)) return n[0];
  const Expression x = portable(n[0]);
  const Expression value = n.has(2) ? n[2].reshape({}).as(n.type()) : numberOfTypeOf(n[0], p.value);
  return n.write("Pad", {x, pads, portable(value)}, {{"mode", mode}});
}

/// Before opset 11, the nearest element was rounded down along an axis that grows, and up along one that shrinks.
Expression resizedInTwoSteps(const Node& n) {
  if (!n.has(1) || !isFloat(n[1].dataType())) throw NoForm{" for this rounding of given sizes"};
  schema::Resize p = n.as<schema::Resize>();
  Expression z = n[0];
  for (const bool grows : {true, false}) {
    const NDArray* known = n[1].shape().elements();
    const Expression scales = known != nullptr ? z.builder->constant(grows ? known->maximum(1) : known->minimum(1))
                              : grows          ? n[1].maximum(1)
                                               : n[1].minimum(1);
    p.rounding = static_cast<Long>(grows ? ResizeRounding::Down : ResizeRounding::Up);
    if (!isAlways(scales, 1)) z = call(n.op, {z, scales}, p);
  }
  return z;
}

/// The same resizing, in the choices that ONNX has names for.
schema::Resize inOnnxChoices(schema::Resize p) {
  if (ResizeFilter{p.filter} != ResizeFilter::Nearest) p.rounding = 0;
  if (ResizeFilter{p.filter} == ResizeFilter::UsualCubic) {
    p.filter = static_cast<Long>(ResizeFilter::Cubic);
    p.numbers = {p.antialias ? -0.5 : -0.75, p.numbers[1]};
    p.excludesOutside = p.antialias;
  }
  if (ResizeCoordinates{p.coordinates} != ResizeCoordinates::UnshiftedHalfPixel) return p;
  // These positions lie half an element beyond those of HalfPixel, which another rounding makes up for.
  constexpr std::array kRoundings{std::optional(ResizeRounding::Up), std::optional<ResizeRounding>(),
                                  std::optional(ResizeRounding::HalfUp), std::optional<ResizeRounding>()};
  if (ResizeFilter{p.filter} != ResizeFilter::Nearest || !kRoundings.at(p.rounding).has_value())
    throw NoForm{" for the coordinates tf_half_pixel_for_nn with this filter or rounding"};
  p.coordinates = static_cast<Long>(ResizeCoordinates::HalfPixel);
  p.rounding = static_cast<Long>(*kRoundings[p.rounding]);
  return p;
}

/// The resized axes, unless they are all of x's.
std::vector<Long> resizedAxes(const schema::Resize& p, const PartialShape& x, Long count) {
  std::vector<Long> axes(p.axes.begin(), p.axes.end());
  if (axes.empty() && count != kUnknown && count != x.rank()) {
    axes.resize(count);
    std::iota(axes.begin(), axes.end(), -count);
  }
  for (Long& axis : axes) axis = x.ranked ? normalizeAxis(axis, x.rank()) : axis;
  return axes;
}

Outputs resizing(const Node& n) {
  const bool isNearest = ResizeFilter{n.as<schema::Resize>().filter} == ResizeFilter::Nearest;
  if (isNearest && ResizeRounding{n.as<schema::Resize>().rounding} == ResizeRounding::UpIfShrinking)
    return resizedInTwoSteps(n);
  const schema::Resize p = inOnnxChoices(n.as<schema::Resize>());
  const bool hasScales = n.has(1) && isFloat(n[1].dataType());
  const Expression target = hasScales ? n[1].as(DataType::FLOAT32) : n.integers(1, p.sizes);
  Inputs inputs{portable(n[0].as(n.type())), {}, {}, {}};
  inputs[hasScales ? 2 : 3] = target;
  if (n.has(2)) inputs[1] = n[2].as(DataType::FLOAT32);
  Attributes attributes{{"mode", std::string(names::kFilters.at(p.filter))},
                        {"coordinate_transformation_mode", std::string(names::kCoordinates.at(p.coordinates))},
                        {"nearest_mode", std::string(names::kRoundings.at(p.rounding))},
                        {"keep_aspect_ratio_policy", std::string(names::kAspects.at(hasScales ? 0 : p.aspect))},
                        {"antialias", Long{p.antialias && !isNearest}},
                        {"exclude_outside", Long{p.excludesOutside}},
                        {"cubic_coeff_a", p.numbers[0]},
                        {"extrapolation_value", p.numbers[1]}};
  if (std::vector<Long> axes = resizedAxes(p, n[0].shape(), target.shape().length()); !axes.empty())
    attributes.push_back({"axes", std::move(axes)});
  return n.write("Resize", inputs, attributes);
}

Expression perChannel(const Expression& vector, DataType type) {
  return (vector.shape().rank() == 1 ? vector : vector.reshape({-1})).as(type);
}

/// ONNX's norms have their channels along axis 1, and their ε in float32.
bool suitsNormOfChannels(const Node& n, int leastRank) {
  return n[0].shape().rank() >= leastRank && n.type() != DataType::DOUBLE;
}

Outputs batchNorm(const Node& n) {
  const auto& p = n.as<schema::BatchNorm>();
  const bool isUsual = !p.trains && p.hasGain && p.hasBias && p.axes.size() == 1 && p.axes[0] == 1;
  if (!isUsual || !suitsNormOfChannels(n, 2)) return n.formula();
  const DataType type = portableType(n.type());
  Inputs inputs{n[0].as(type)};
  for (const size_t input : {3, 4, 1, 2}) inputs.emplace_back(perChannel(n[input], type));
  return n.write("BatchNormalization", inputs, {{"epsilon", p.epsilon}, {"momentum", 1 - p.momentum}});
}

Outputs groupNorm(const Node& n) {
  const auto& p = n.as<schema::GroupNorm>();
  if (p.groups != -1 || p.channelsLast || !suitsNormOfChannels(n, 3)) return n.formula();
  const DataType type = portableType(n.type());
  return n.write("InstanceNormalization", {n[0].as(type), perChannel(n[1], type), perChannel(n[2], type)},
                 {{"epsilon", p.epsilon}});
}

/// ONNX Runtime takes only images of two dimensions, and windows of an odd size.
Outputs responseNorm(const Node& n) {
  const auto& p = n.as<schema::ResponseNorm>();
  if (p.channelsLast || p.size % 2 == 0 || n[0].shape().rank() != 4 || n.type() == DataType::DOUBLE) return n.formula();
  return n.write("LRN", {n[0].as(DataType::FLOAT32)},
                 {{"size", p.size}, {"alpha", p.alpha}, {"beta", p.beta}, {"bias", p.bias}});
}

Outputs dropout(const Node& n) {
  const auto& p = n.as<schema::Dropout>();
  if (!p.trains) return n.formula();
  const Expression x = portable(n[0].as(n.type()));
  const Inputs inputs{x, x.builder->constant(NDArray::scalar(p.rate)), x.builder->constant(NDArray::scalar(true))};
  return n.write("Dropout", inputs, {{"seed", p.seed}});
}

Outputs gridSampling(const Node& n) {
  const auto& p = n.as<schema::GridSample>();
  const DataType type = computeType(n.type());
  return n.write("GridSample", {n[0].as(type), n[1].as(type)},
                 {{"mode", std::string(names::kFilters.at(p.filter))},
                  {"padding_mode", std::string(names::kBorders.at(p.border))},
                  {"align_corners", Long{p.alignsCorners}}});
}

Outputs regionsOfInterest(const Node& n) {
  const auto& p = n.as<schema::RoiAlign>();
  const DataType type = computeType(n.type());
  return n.write("RoiAlign", {n[0].as(type), n[1].as(type), n[2].as(kIndex)},
                 {{"output_height", p.size[0]},
                  {"output_width", p.size[p.size.size() - 1]},
                  {"spatial_scale", p.scale},
                  {"sampling_ratio", p.samples},
                  {"mode", p.takesLargest ? "max" : "avg"},
                  {"coordinate_transformation_mode", p.halfPixel ? "half_pixel" : "output_half_pixel"}});
}

/// ONNX's op always has images and classes.
Outputs suppression(const Node& n) {
  const auto& p = n.as<schema::Suppression>();
  if (n.results[0].rank() == 1) {
    std::vector<Expression> inputs(n.inputs.begin(), n.inputs.end());
    inputs[0] = n[0].expandDims(0);
    inputs[1] = n[1].reshape({1, 1, -1});
    return call(n.op, inputs, p).gather(integerBeside(n[0], 2), 1);
  }
  const auto limit = [&](size_t input, double otherwise) {
    return (n.has(input) ? n[input] : n[0].builder->constant(NDArray::scalar(otherwise))).as(DataType::FLOAT32);
  };
  return n.write("NonMaxSuppression",
                 {n[0].as(DataType::FLOAT32), n[1].as(DataType::FLOAT32), n.integers(2, {p.most}),
                  limit(3, p.overlap).reshape({1}), limit(4, p.leastScore).reshape({1})},
                 {}, kIndex);
}

}  // namespace

Forms imageForms() {
  using enum BuiltIn;
  static constexpr auto kForms = std::to_array<Form>({
      {pad, &padding},
      {resize, &resizing},
      {batchnorm, &batchNorm},
      {batchnorm_training, SD_FORM(rankNeededOf(n[0]), n.formula())},
      {group_norm, &groupNorm},
      {local_response_norm, &responseNorm},
      {dropout_layer, &dropout},
      {grid_sample, &gridSampling},
      {roi_align, &regionsOfInterest},
      {select_boxes, &suppression},
  });
  return kForms;
}

}  // namespace sd::exporters
