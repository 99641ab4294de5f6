// The rows of the ops on an image's windows.
#include <cmath>

#include "support/Draws.h"

namespace sd::test {
namespace {

struct Axis {
  Axis(Random& random, bool same)
      : taps(random.between(1, 4)),
        stride(random.between(1, 3)),
        padding(random.chance(0.5) ? 0 : random.between(0, taps - 1)),
        dilation(random.chance(0.7) ? 1 : random.between(2, 3)),
        span((taps - 1) * dilation + 1),
        extent(span + (random.chance(0.1) ? 19 : random.between(0, 4))),
        windows(same ? (extent + stride - 1) / stride : (extent + 2 * padding - span) / stride + 1) {}

  Long taps;
  Long stride;
  Long padding;
  Long dilation;
  Long span;
  Long extent;
  Long windows;
};

struct Geometry {
  explicit Geometry(Random& random)
      : same(random.chance(0.3)),
        down(random, same),
        across(random, same),
        batch(random.chance(0.03) ? 0 : random.between(1, 3)),
        channels(down.extent * across.extent > 40 ? random.between(1, 2) : random.pick({1, 3, 16, 19})) {}

  bool same;
  Axis down;
  Axis across;
  Long batch;
  Long channels;

  Extents images() const { return {batch, channels, down.extent, across.extent}; }
  Extents columns() const { return {batch, channels, down.taps, across.taps, down.windows, across.windows}; }

  Extents arguments() const {
    return {down.taps,      across.taps,   down.stride,     across.stride, down.padding,
            across.padding, down.dilation, across.dilation, same ? 1 : 0};
  }

  /// For each element of the columns, its pixel, or -1.
  Extents pixels() const {
    Extents all;
    for (Long flat = 0; flat < lengthOf(columns()); ++flat) {
      Long rest = flat;
      const auto next = [&](Long extent) { return std::exchange(rest, rest / extent) % extent; };
      Long x = next(across.windows) * across.stride - across.padding;
      Long y = next(down.windows) * down.stride - down.padding;
      x += next(across.taps) * across.dilation;
      y += next(down.taps) * down.dilation;
      const bool inside = y >= 0 && y < down.extent && x >= 0 && x < across.extent;
      all.push_back(inside ? (rest * down.extent + y) * across.extent + x : -1);
    }
    return all;
  }
};

ShapedCall drawIm2Col(DataType type, Random& random) {
  const Geometry geometry(random);
  const NDArray x = anyValues(type, geometry.images(), random);
  const double outside = random.pick({0, 1});
  const Values values = valuesOf(x);
  Values results;
  for (const Long pixel : geometry.pixels()) results.push_back(pixel < 0 ? outside : values[pixel]);
  return {{x}, {.t = {outside}, .i = geometry.arguments()}, {arrayOf(type, geometry.columns(), results)}};
}

ShapedCall drawCol2Im(DataType type, Random& random) {
  const Geometry geometry(random);
  const Axis& down = geometry.down;
  const Axis& across = geometry.across;
  const NDArray x = smallWholes(type, geometry.columns(), random);
  const Values terms = valuesOf(x);
  Values results(lengthOf(geometry.images()));
  for (size_t i = 0; const Long pixel : geometry.pixels()) {
    if (pixel >= 0) results[pixel] += terms[i];
    ++i;
  }
  return {{x},
          {.i = {down.stride, across.stride, down.padding, across.padding, down.extent, across.extent, down.dilation,
                 across.dilation}},
          {arrayOf(floatTypeFor(type), geometry.images(), results)}};
}

/// `pool` gets a window's pixels, the number of its taps, and the op's own argument.
ShapedCall drawPool(DataType type, Random& random, Long own, Value (*pool)(const Values&, Value taps, Value own)) {
  Geometry geometry(random);
  Extents arguments = geometry.arguments();
  const bool channelsLast = random.chance(0.4);
  arguments.insert(arguments.end(), {own, channelsLast ? 1 : 0});
  for (Axis* axis : {&geometry.down, &geometry.across}) {
    if (geometry.same) axis->padding = ((axis->windows - 1) * axis->stride + axis->span - axis->extent) / 2;
  }
  const NDArray x = smallWholes(type, geometry.images(), random);
  const Values values = valuesOf(x);
  const Long taps = geometry.down.taps * geometry.across.taps;
  const Long area = geometry.down.windows * geometry.across.windows;
  std::vector<Values> windows(geometry.batch * geometry.channels * area);
  for (Long i = 0; const Long pixel : geometry.pixels()) {
    if (pixel >= 0) windows[i / (taps * area) * area + i % area].push_back(values[pixel]);
    ++i;
  }
  Values results;
  for (const Values& window : windows) results.push_back(pool(window, taps, own));
  const NDArray z = arrayOf(
      floatTypeFor(type), {geometry.batch, geometry.channels, geometry.down.windows, geometry.across.windows}, results);
  const auto laidOut = [&](const NDArray& array) { return channelsLast ? array.permute({0, 2, 3, 1}).dup() : array; };
  return {{laidOut(x)}, {.i = arguments}, {laidOut(z)}, 2, 0, false};
}

Value sumOfPowers(const Values& window, Value p) {
  Value sum = 0;
  for (const Value value : window) sum += p == 0 ? value : std::pow(std::abs(value), p);
  return sum;
}

Value largest(const Values& window, Value /*taps*/, Value /*own*/) { return *std::ranges::max_element(window); }

Value mean(const Values& window, Value taps, Value countsPadding) {
  return sumOfPowers(window, 0) / (countsPadding != 0 ? taps : static_cast<Value>(window.size()));
}

Value norm(const Values& window, Value /*taps*/, Value p) { return std::pow(sumOfPowers(window, p), 1 / p); }

}  // namespace

std::vector<ShapedOpRow> windowRows() {
  using enum ShapedOpRow::Gradient;
  return {
      {"im2col", drawIm2Col, Linear},
      {"col2im", drawCol2Im, Linear},
      {"maxpool2d", SD_DRAW(drawPool(type, random, 0, largest)), Curved},
      {"avgpool2d", SD_DRAW(drawPool(type, random, random.between(0, 1), mean)), Linear},
      {"pnormpool2d", SD_DRAW(drawPool(type, random, random.between(1, 4), norm)), Curved},
  };
}

}  // namespace sd::test
