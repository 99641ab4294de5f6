// The rows of the ops that interpolate between pixels.
#include <cmath>

#include "support/Geometry.h"

namespace sd::test {
namespace {

/// At the distance d from a sample, with the slope -0.75 at 1.
Value cubicAt(Value d) {
  return d <= 1 ? 1.25 * d * d * d - 2.25 * d * d + 1 : d < 2 ? -0.75 * d * d * d + 3.75 * d * d - 6 * d + 3 : 0;
}

ShapedCall drawResize(DataType type, Random& random) {
  enum : Long { kHalfPixel, kCorners, kAsymmetric };
  const Long filter = random.between(0, 2);
  const Long coordinates = filter == 0 ? kAsymmetric : random.between(kHalfPixel, kAsymmetric);
  const bool antialias = filter > 0 && random.chance(0.3);
  Extents shape = smallShape(random, 2);
  shape.back() = random.pick({shape.back(), Long{shape.size() > 2 ? 9 : 37}});
  const NDArray x = filter == 0 ? anyValues(type, shape, random) : smallWholes(type, shape, random);
  const Extents axes = random.pick({Extents{0}, Extents{1}, Extents{1, 0}});
  Extents sizes;
  Elements z(x);
  for (const Long axis : axes) {
    const Long from = z.shape[axis];
    const Long to = sizes.emplace_back(random.chance(0.3) ? 2 * from : random.between(1, 7));
    Extents resized = z.shape;
    resized[axis] = to;
    Values values;
    forEachIndex(resized, [&](Extents index) {
      const auto i = static_cast<Value>(index[axis]);
      const Value at = coordinates == kHalfPixel    ? (i + 0.5) * from / to - 0.5
                       : coordinates == kAsymmetric ? i * from / to
                       : to == 1                    ? 0
                                                    : i * (from - 1) / (to - 1);
      if (filter == 0) return index[axis] = static_cast<Long>(at), values.push_back(z(index));
      Value sum = 0;
      Value total = 0;
      for (Long tap = -3 * from; tap < 4 * from; ++tap) {
        const Value d = std::abs(tap - at) * (antialias && to < from ? static_cast<Value>(to) / from : 1);
        const Value weight = filter == 1 ? std::max(1 - d, 0.0L) : cubicAt(d);
        index[axis] = std::clamp(tap, Long{0}, from - 1);
        sum += weight * z(index);
        total += weight;
      }
      values.push_back(sum / total);
    });
    z.shape = resized;
    z.values = values;
  }
  const bool asInput = random.chance(0.3);
  ShapedCall call{{x},
                  {.i = joined({counted(asInput ? Extents() : sizes), counted(axes), {filter, coordinates, 2}}),
                   .b = {static_cast<char>(antialias)}},
                  {arrayOf(filter == 0 ? type : floatTypeFor(type), z.shape, z.values)},
                  filter == 0 ? 0.0 : 32.0,
                  4,
                  filter == 0};
  if (asInput) call.inputs.push_back(NDArray::create<Long>({std::ssize(sizes)}, sizes));
  return call;
}

ShapedCall drawGridSample(DataType type, Random& random) {
  type = floatTypeFor(type);
  const Long rank = random.pick({1, 2, 2, 3});
  const Long filter = random.between(0, rank == 3 ? 1 : 2);
  const Long border = random.between(0, 2);
  const bool alignsCorners = random.chance(0.5);
  Extents image(rank);
  Extents points(rank);
  for (Extents* extents : {&image, &points}) std::ranges::generate(*extents, [&] { return random.between(1, 3); });
  const Extents planes{random.between(1, 2), random.between(1, 2)};
  const NDArray x = smallWholes(type, joined({planes, image}), random);
  const NDArray grid =
      filled(type, joined({{planes[0]}, points, {rank}}), [&] { return random.between(-30, 30) / 16.0L + 0x1p-5L; });
  const Elements elements(x);
  const Elements coordinates(grid);
  const auto bounded = [&](Value at, Long extent) {
    const Value low = alignsCorners ? 0 : -0.5;
    const Value high = extent - 1 - low;
    while (border == 2 && low < high && (at < low || at > high)) at = 2 * (at < low ? low : high) - at;
    return border == 0 ? at : std::clamp<Value>(at, 0, extent - 1);
  };
  const NDArray z = tabulated(type, joined({planes, points}), [&](const Extents& at) {
    Value sum = 0;
    forEachIndex(Extents(rank, 1 << filter), [&](const Extents& taps) {
      Extents pixel{at[0], at[1]};
      Value weight = 1;
      for (Long axis = 0; axis < rank; ++axis) {
        const Value share = (coordinates(joined({{at[0]}, {at.begin() + 2, at.end()}, {rank - 1 - axis}})) + 1) / 2;
        Value position = alignsCorners ? share * (image[axis] - 1) : share * image[axis] - 0.5;
        if (filter < 2) position = bounded(position, image[axis]);
        const Value tap = filter == 0 ? std::rint(position) : std::floor(position) + taps[axis] - (filter - 1);
        pixel.push_back(static_cast<Long>(filter == 2 ? bounded(tap, image[axis]) : tap));
        weight *= pixel.back() < 0 || pixel.back() >= image[axis] ? 0
                  : filter == 0                                   ? 1
                  : filter == 1                                   ? 1 - std::abs(tap - position)
                                                                  : cubicAt(std::abs(tap - position));
      }
      sum += weight == 0 ? 0 : weight * elements(pixel);
    });
    return sum;
  });
  return {{x, grid}, {.i = {filter, border}, .b = {static_cast<char>(alignsCorners)}}, {z}, 16, 4, false, 1};
}

ShapedCall drawRoiAlign(DataType type, Random& random) {
  const NDArray x = smallWholes(type, {2, random.pick({1, 9}), random.between(1, 6), random.between(1, 6)}, random);
  const Extents bins{random.between(1, 3), random.between(1, 3)};
  const Long count = random.between(1, 3);
  const Long samples = random.between(0, 2);
  const bool halfPixel = random.chance(0.5);
  const NDArray boxes = tabulated(DataType::INT32, {count, 4}, [&](const Extents& at) {
    return at[1] < 2 ? random.between(-9, 8) : random.between(9, 30);
  });
  const NDArray images = filled(DataType::INT64, {count}, [&] { return random.between(0, 1); });
  const Elements elements(x);
  const Elements corners(boxes);
  const Elements imageOf(images);
  const NDArray z = tabulated(floatTypeFor(type), {count, elements.shape[1], bins[0], bins[1]}, [&](const Extents& at) {
    // Along each axis, the mean share that the samples take of each pixel.
    std::array<Values, 2> shares;
    for (const int axis : {0, 1}) {
      const Long extent = elements.shape[2 + axis];
      const Value start = corners({at[0], 1 - axis}) / 4;
      const Value bin = std::max<Value>(corners({at[0], 3 - axis}) / 4 - start, halfPixel ? 0 : 1) / bins[axis];
      const Long taken = samples > 0 ? samples : static_cast<Long>(std::ceil(bin));
      shares[axis].resize(extent);
      for (Long sample = 0; sample < taken; ++sample) {
        const Value position = start - (halfPixel ? 0.5 : 0) + bin * (at[2 + axis] + (sample + 0.5L) / taken);
        for (Long pixel = 0; position > -1 - 1e-9 && position < extent + 1e-9L && pixel < extent; ++pixel)
          shares[axis][pixel] +=
              std::max<Value>(1 - std::abs(std::clamp<Value>(position, 0, extent - 1) - pixel), 0) / taken;
      }
    }
    Value sum = 0;
    forEachIndex({elements.shape[2], elements.shape[3]}, [&](const Extents& pixel) {
      sum += shares[0][pixel[0]] * shares[1][pixel[1]] *
             elements({static_cast<Long>(imageOf({at[0]})), at[1], pixel[0], pixel[1]});
    });
    return sum;
  });
  return {{x, boxes, images},
          {.t = {0.25}, .i = {bins[0], bins[1], samples}, .b = {static_cast<char>(halfPixel)}},
          {z},
          32,
          4,
          false};
}

}  // namespace

std::vector<ShapedOpRow> resamplingRows() {
  using enum ShapedOpRow::Gradient;
  return {
      {"resize", drawResize, Linear},
      {"grid_sample", drawGridSample, InGraphs},
      {"roi_align", drawRoiAlign, Linear},
  };
}

}  // namespace sd::test
