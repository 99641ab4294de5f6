// ND4J's colour spaces, and the adjustments of an image's colours. I argument 0 is the axis of the three channels,
// which is the last unless it is given.

#include "libnd4j/Types.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

using Channels = std::vector<Expression>;

Channels channelsOf(const ListCall& c) {
  const int axis = normalizeAxis(c.iOr(0, -1), knownRankOf(c[0], 1, "the image"));
  if (!mayBeEqual(c[0].shape().extents[axis], 3)) refuse("the image must have 3 channels along axis ", axis);
  return c[0].as(computeType(floatType(c[0].dataType()))).split(3, axis);
}

Expression imageOf(const ListCall& c, const Channels& channels) {
  return call(BuiltIn::concat, channels, schema::Concat{c.iOr(0, -1)}).as(c[0].dataType());
}

/// Each row has the weights of one channel of the result.
Expression mixedChannels(const ListCall& c, std::initializer_list<std::array<double, 3>> rows) {
  const Channels from = channelsOf(c);
  Channels to;
  for (const auto& [first, second, third] : rows) to.push_back(from[0] * first + from[1] * second + from[2] * third);
  return imageOf(c, to);
}

constexpr std::array kLuma{0.299, 0.587, 0.114};

Expression rgbToYiq(const ListCall& c) {
  return mixedChannels(c, {kLuma, {0.59590059, -0.27455667, -0.32134392}, {0.2115, -0.52273617, 0.31119955}});
}

Expression yiqToRgb(const ListCall& c) {
  return mixedChannels(c, {{1, 0.95598634, 0.6208248}, {1, -0.27201283, -0.64720424}, {1, -1.10674021, 1.70423049}});
}

Expression rgbToYuv(const ListCall& c) {
  return mixedChannels(c, {kLuma, {-0.14714119, -0.28886916, 0.43601035}, {0.61497538, -0.51496512, -0.10001026}});
}

Expression yuvToRgb(const ListCall& c) {
  return mixedChannels(c, {{1, 0, 1.13988303}, {1, -0.394642334, -0.58062185}, {1, 2.03206185, 0}});
}

/// The hue is a share of a whole turn.
Channels hsvOf(const Channels& rgb) {
  const Expression value = rgb[0].maximum(rgb[1]).maximum(rgb[2]);
  const Expression range = value - rgb[0].minimum(rgb[1]).minimum(rgb[2]);
  const auto sixths = [&](int channel) {
    return (rgb[(channel + 1) % 3] - rgb[(channel + 2) % 3]).divNoNan(range) + 2 * channel;
  };
  const Expression hue = select(rgb[0] == value, sixths(0), select(rgb[1] == value, sixths(1), sixths(2))) / 6;
  return {select(hue < 0, hue + 1, hue), range.divNoNan(value), value};
}

Channels rgbOf(const Channels& hsv) {
  const Expression sixths = hsv[0] * 6;
  Channels rgb;
  for (const Expression& share : {(sixths - 3).abs() - 1, 2 - (sixths - 2).abs(), 2 - (sixths - 4).abs()})
    rgb.push_back((1 - hsv[1] * (1 - share.clip(0, 1))) * hsv[2]);
  return rgb;
}

// The amount of an adjustment is input 1, or T argument 0.

Expression withTurnedHue(const ListCall& c) {
  Channels hsv = hsvOf(channelsOf(c));
  hsv[0] = (hsv[0] + c.realOf(1, 0)).floorMod(1);
  return imageOf(c, rgbOf(hsv));
}

Expression withScaledSaturation(const ListCall& c) {
  Channels hsv = hsvOf(channelsOf(c));
  hsv[1] = (hsv[1] * c.realOf(1, 0)).clip(0, 1);
  return imageOf(c, rgbOf(hsv));
}

/// The images are [..., height, width, channels].
Expression withScaledContrast(const ListCall& c) {
  const Expression means = c[0].mean({-3, -2}, true);
  return ((c[0] - means) * c.realOf(1, 0) + means).as(c[0].dataType());
}

}  // namespace

std::vector<FormulaOp> defineColourFormulas() {
  return {
      listedFormula("rgb_to_yiq", {1}, rgbToYiq),
      listedFormula("yiq_to_rgb", {1}, yiqToRgb),
      listedFormula("rgb_to_yuv", {1}, rgbToYuv),
      listedFormula("yuv_to_rgb", {1}, yuvToRgb),
      listedFormula("rgb_to_grs", {1}, SD_OF(mixedChannels(c, {{0.2989, 0.587, 0.114}}))),
      listedFormula("rgb_to_hsv", {1}, SD_OF(imageOf(c, hsvOf(channelsOf(c))))),
      listedFormula("hsv_to_rgb", {1}, SD_OF(imageOf(c, rgbOf(channelsOf(c))))),
      listedFormula("adjust_hue", {1, 1}, withTurnedHue),
      listedFormula("adjust_saturation", {1, 1}, withScaledSaturation),
      listedFormula("adjust_contrast_v2", {1, 1}, withScaledContrast),
  };
}

}  // namespace sd::ops::nd4j
