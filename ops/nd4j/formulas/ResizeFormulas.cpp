// ND4J's ops that resize images [..., height, width, channels].

#include <cmath>
#include <numbers>

#include "libnd4j/Types.h"
#include "ops/declarable/images/Interpolation.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

/// The size is an input, or the I arguments. The B arguments ask for aligned corners, and for half-pixel centres.
Expression resizedImages(const ListCall& c, ResizeFilter filter) {
  const schema::Resize p = tensorFlowResize({-3, -2}, filter, c.bOr(0, false), c.bOr(1, false));
  return call(BuiltIn::resize,
              {c[0], c.inputs.size() > 1 ? c[1].as(DataType::INT64) : integersBeside(c[0], c.integers(0, 2))}, p);
}

enum class ResizeMethod : Long { Bilinear, Nearest, Bicubic, Area, Gaussian, Lanczos3, Lanczos5, Mitchell };

Expression lanczos(const Expression& d, double radius) {
  const Expression angle = d * std::numbers::pi;
  return select(d < 1e-3, 1, select(d > radius, 0, angle.sin() * (angle / radius).sin() * radius / angle.square()));
}

/// The cubics of Mitchell and Netravali, with their two parameters.
Expression cubicSpline(const Expression& d, double b, double c) {
  const Expression inner = (d * (12 - 9 * b - 6 * c) + (12 * b + 6 * c - 18)) * d.square() + (6 - 2 * b);
  const Expression outer = ((d * (-b - 6 * c) + (6 * b + 30 * c)) * d - (12 * b + 48 * c)) * d + (8 * b + 24 * c);
  return select(d < 1, inner, select(d < 2, outer, 0)) / 6;
}

/// A filter's weights at distances d, in pixels.
Expression filterWeights(ResizeMethod method, const Expression& d) {
  switch (method) {
    case ResizeMethod::Bilinear:
      return (1 - d).relu();
    case ResizeMethod::Bicubic:
      return cubicSpline(d, 0, 0.5);
    case ResizeMethod::Gaussian:
      return select(d < 1.5, (d.square() * -2).exp(), 0);
    case ResizeMethod::Lanczos3:
      return lanczos(d, 3);
    case ResizeMethod::Lanczos5:
      return lanczos(d, 5);
    default:
      return cubicSpline(d, 1.0 / 3, 1.0 / 3);
  }
}

/// The matrix [to, from] that resizes one axis. Antialiasing widens the filter where the axis shrinks.
Expression resizingMatrix(const ListCall& c, ResizeMethod method, Long from, Long to, bool antialiases) {
  const double ratio = static_cast<double>(from) / static_cast<double>(to);
  const auto centres = [&](Long count) { return countingTo(c.integer(count)).as(DataType::DOUBLE) + 0.5; };
  const Expression distances = (centres(from) - (centres(to) * ratio).expandDims(-1)).abs();
  const Expression weights = method == ResizeMethod::Area
                                 ? ((ratio + 1) / 2 - distances).clip(0, std::min(ratio, 1.0))
                                 : filterWeights(method, distances / (antialiases ? std::max(ratio, 1.0) : 1));
  return weights.divNoNan(weights.sum({-1}, true)).as(DataType::FLOAT32);
}

/// The size is input 1. The I arguments are the method, the coordinates and the rounding; the B arguments keep the
/// aspect ratio, antialias, and exclude what lies outside; T argument 0 is the cubic's coefficient.
Expression resizedByMethod(const ListCall& c) {
  requireWithin(c.iOr(0, 0), 0, static_cast<Long>(ResizeMethod::Mitchell), "the method");
  const ResizeMethod method{c.iOr(0, 0)};
  const int rank = knownRankOf(c[0], 3, "the images");
  const std::array from{c.extents(0)[rank - 3], c.extents(0)[rank - 2]};
  std::vector<Long> to = c.elements(1);
  if (to.size() != 2 || std::ranges::min(to) < 1 || std::ranges::min(from) < 1)
    refuse("it takes images with pixels, and a positive height and width");
  if (c.bOr(0, false)) {
    const auto scaleOf = [&](int axis) { return static_cast<double>(to[axis]) / static_cast<double>(from[axis]); };
    const double scale = std::min(scaleOf(0), scaleOf(1));
    for (const int axis : {0, 1}) to[axis] = std::max<Long>(std::llround(scale * static_cast<double>(from[axis])), 1);
  }
  const bool antialiases = c.bOr(1, false);
  const bool isNearest = method == ResizeMethod::Nearest;
  if (isNearest || (!antialiases && (method == ResizeMethod::Bicubic || method == ResizeMethod::Bilinear))) {
    using enum ResizeCoordinates;
    using enum ResizeRounding;
    requireWithin(c.iOr(1, 0), 0, 2, "the kind of coordinates");
    requireWithin(c.iOr(2, 0), 0, 3, "the kind of rounding");
    const bool isCubic = method == ResizeMethod::Bicubic;
    const ResizeFilter filter = isNearest ? ResizeFilter::Nearest
                                : isCubic ? ResizeFilter::Cubic
                                          : ResizeFilter::Linear;
    const schema::Resize p{.sizes = to,
                           .axes = {-3, -2},
                           .filter = static_cast<Long>(filter),
                           .coordinates = static_cast<Long>(
                               std::array{Asymmetric, HalfPixel, UnshiftedHalfPixel}[c.iOr(1, isNearest ? 2 : 1)]),
                           .rounding = static_cast<Long>(std::array{Down, HalfDown, HalfUp, Up}[c.iOr(2, 0)]),
                           .excludesOutside = isCubic && c.bOr(2, true),
                           .numbers = {c.tOr(0, -0.5), 0}};
    return call(BuiltIn::resize, {isNearest ? c[0] : c[0].as(DataType::FLOAT32)}, p);
  }
  const Expression down = resizingMatrix(c, method, from[0], to[0], antialiases);
  const Expression across = resizingMatrix(c, method, from[1], to[1], antialiases);
  return c[0].as(DataType::FLOAT32).einsum("...hwc,yh,xw->...yxc", {down, across});
}

/// Where the pixels of crops lie along one axis of the images, as [boxes, pixels].
Expression cropPositions(const ListCall& c, const Expression& start, const Expression& end, Long extent, Long count) {
  const auto last = static_cast<double>(extent - 1);
  if (count == 1) return (start + end) * (last / 2);
  const Expression step = (end - start) * last / static_cast<double>(count - 1);
  return start * last + countingTo(c.integer(count)).as(start.dataType()) * step;
}

/// The inputs are the images, the boxes as shares of an image, each box's image, and the crops' size. I argument 0 is 1
/// for the nearest pixel, and T argument 0 is the value outside the image.
Expression croppedAndResized(const ListCall& c) {
  extentsOfRank(c[0].shape(), 4, "for the batch, the height, the width and the channels");
  const AxisValues image = c.extents(0);
  const std::vector<Long> size = c.elements(3);
  if (size.size() != 2 || std::ranges::min(size) < 1) refuse("it takes a positive height and width");
  const DataType type = floatType(c[0].dataType());
  const std::vector<Expression> corners = c[1].as(computeType(floatType(c[1].dataType()))).reshape({-1, 4}).split(4, 1);
  const Expression y = cropPositions(c, corners[0], corners[2], image[1], size[0]).expandDims(2);
  const Expression x = cropPositions(c, corners[1], corners[3], image[2], size[1]).expandDims(1);
  const auto lastRow = static_cast<double>(image[1] - 1);
  const auto lastColumn = static_cast<double>(image[2] - 1);
  const auto pixels = [&](const Expression& row, const Expression& column) {
    const Expression images = c[2].as(DataType::INT64).reshape({-1, 1, 1});
    const Expression rows = images * c.integer(image[1]) + row.clip(0, lastRow).as(DataType::INT64);
    const Expression places = rows * c.integer(image[2]) + column.clip(0, lastColumn).as(DataType::INT64);
    return c[0].reshape({-1, image[3]}).gather(places).as(computeType(type));
  };
  const auto blended = [](const Expression& low, const Expression& high, const Expression& position) {
    return low + (high - low) * (position - position.floor()).expandDims(-1).as(low.dataType());
  };
  const auto row = [&](const Expression& at) { return blended(pixels(at, x.floor()), pixels(at, x.ceil()), x); };
  const Expression inside =
      c.iOr(0, 0) == 1 ? pixels((y + 0.5).floor(), (x + 0.5).floor()) : blended(row(y.floor()), row(y.ceil()), y);
  const Expression isInside = y >= 0 && y <= lastRow && x >= 0 && x <= lastColumn;
  return select(isInside.expandDims(-1), inside, c.tOr(0, 0)).as(type);
}

}  // namespace

std::vector<FormulaOp> defineResizeFormulas() {
  return {
      listedFormula("resize_nearest_neighbor", {1, 1}, SD_OF(resizedImages(c, ResizeFilter::Nearest))),
      listedFormula("resize_bilinear", {1, 1}, SD_OF(resizedImages(c, ResizeFilter::Linear))),
      listedFormula("resize_bicubic", {2}, SD_OF(resizedImages(c, ResizeFilter::Cubic).as(DataType::FLOAT32))),
      listedFormula("image_resize", {2}, resizedByMethod),
      listedFormula("crop_and_resize", {4}, croppedAndResized),
  };
}

}  // namespace sd::ops::nd4j
