// The rows of convolutions, and of the layers around them.
#include <cmath>
#include <numeric>

#include "support/Geometry.h"

namespace sd::test {
namespace {

Long someImages(Random& random) { return random.chance(0.04) ? 0 : random.between(1, 2); }

/// Each element of an array with its index.
NDArray tabulated(DataType type, const Extents& shape, const std::function<Value(const Extents&)>& valueAt) {
  Values values;
  forEachIndex(shape, [&](const Extents& index) { values.push_back(valueAt(index)); });
  return arrayOf(type, shape, values);
}

/// An array's elements by their indices.
struct Elements {
  explicit Elements(const NDArray& array) : shape(extentsOf(array)), values(valuesOf(array)) {}

  Extents shape;
  Values values;

  Value operator()(const Extents& index) const {
    Long place = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) place = place * shape[axis] + index[axis];
    return values.at(place);
  }
};

ShapedCall drawConvolution(DataType type, Random& random, bool isTransposed) {
  const Long rank = random.between(1, 3);
  const bool isWide = rank == 1 && random.chance(0.5);
  const PlainConvolution plain{WindowShape::draw(random, rank, 7 - rank), someImages(random),
                               random.pick({1, 1, 2, isWide ? 9 : 3}), random.pick({1, 1, 2, isWide ? 17 : 3}),
                               random.pick({1, 1, 2, isWide ? 5 : 3})};
  const bool channelsLast = random.chance(0.4);
  const NDArray x = smallWholes(type, isTransposed ? plain.results() : plain.images(), random);
  const NDArray w = smallWholes(type, plain.weights(), random);
  const auto laidOut = [&](const NDArray& images) { return channelsLast ? withChannelsLast(images) : images; };
  ShapedCall call{{laidOut(x), w}, plain.arguments(channelsLast, isTransposed), {}, 0, 0, false};
  const Elements sums(isTransposed ? plain.slope(0, w, x) : plain.slope(2, x, w));
  Values bias(sums.shape[1]);
  if (random.chance(0.5)) bias = valuesOf(call.inputs.emplace_back(smallWholes(type, {sums.shape[1]}, random)));
  call.expected = {
      laidOut(tabulated(floatTypeFor(type), sums.shape, [&](const Extents& at) { return sums(at) + bias[at[1]]; }))};
  return call;
}

enum class PoolKind { Largest, Place, Mean, Norm };

/// With ND4J's arguments, it is 3-D and has one padding for both ends.
ShapedCall drawPooling(DataType type, Random& random, PoolKind kind, bool asNd4j = false) {
  const Long rank = asNd4j ? 3 : random.between(1, 3);
  WindowShape shape = WindowShape::draw(random, rank, 8 - rank);
  // Each window then has a pixel.
  for (Long axis = 0; axis < rank; ++axis) {
    shape.before[axis] = std::min(shape.before[axis], shape.taps[axis] - 1);
    shape.after[axis] = asNd4j ? shape.before[axis] : std::min(shape.after[axis], shape.taps[axis] - 1);
    shape.image[axis] = std::max(shape.image[axis], shape.spanOf(axis));
  }
  shape.ceilMode = !asNd4j && random.chance(0.4);
  const bool countsPadding = random.chance(0.5);
  const bool channelsLast = random.chance(0.4);
  const Long p = random.between(1, 3);
  const Extents planes{someImages(random), rank == 1 ? random.pick({1, 17}) : random.between(1, 2)};
  const NDArray x = smallWholes(type, joined({planes, shape.image}), random);
  const Values values = valuesOf(x);
  Values results;
  for (Long plane = 0; plane < lengthOf(planes); ++plane) {
    for (const Extents& window : shape.pixels()) {
      Value sum = 0;
      Value count = 0;
      Value top = -kInf;
      Value place = 0;
      for (const Long pixel : window) {
        if (pixel >= (countsPadding ? WindowShape::kInPadding : 0)) ++count;
        if (pixel < 0) continue;
        const Value value = values[plane * lengthOf(shape.image) + pixel];
        sum += kind == PoolKind::Norm ? std::pow(std::abs(value), p) : value;
        if (value > top) top = value, place = static_cast<Value>(pixel);
      }
      results.push_back(std::array{top, place, sum / count, std::pow(sum, 1.0L / p)}[static_cast<int>(kind)]);
    }
  }
  const NDArray z = arrayOf(kind == PoolKind::Place ? DataType::INT64 : floatTypeFor(type),
                            joined({planes, shape.windows()}), results);
  const Args args = asNd4j ? Args{.i = joined({shape.taps,
                                               shape.strides,
                                               shape.before,
                                               shape.dilation,
                                               {0, countsPadding ? 1 : 0, channelsLast ? 1 : 0}})}
                           : Args{.i = joined({counted(shape.taps),
                                               counted(shape.strides),
                                               counted(joined({shape.before, shape.after})),
                                               counted(shape.dilation),
                                               {0, p}}),
                                  .b = {static_cast<char>(channelsLast), static_cast<char>(shape.ceilMode),
                                        static_cast<char>(countsPadding)}};
  return {{channelsLast ? withChannelsLast(x) : x}, args, {channelsLast ? withChannelsLast(z) : z}, 2, 0, false};
}

ShapedCall drawPad(DataType type, Random& random) {
  enum : Long { kConstant, kReflect, kSymmetric, kEdge, kWrap };
  const Long mode = random.between(kConstant, kWrap);
  const NDArray x = anyValues(type, smallShape(random), random);
  const Elements elements(x);
  Extents amounts;
  Extents padded = elements.shape;
  for (Long& extent : padded) {
    for (int end = 0; end < 2; ++end)
      amounts.push_back(random.chance(0.1) && extent > 2 ? -1 : random.pick({0, 0, 1, 2, x.rankOf() < 3 ? 13 : 0}));
    extent += amounts.back() + amounts[amounts.size() - 2];
  }
  const NDArray z = tabulated(type, padded, [&](Extents index) -> Value {
    for (size_t axis = 0; axis < index.size(); ++axis) {
      const Long first = std::max(-amounts[2 * axis], Long{0});
      const Long last = elements.shape[axis] - 1 + std::min(amounts[2 * axis + 1], Long{0});
      Long& at = index[axis] -= amounts[2 * axis];
      while (at < first || at > last) {
        const Long edge = at < first ? first : last;
        const Long outward = at < first ? -1 : 1;
        if (mode == kConstant) return 1;
        at = mode == kEdge || first == last ? edge
             : mode == kWrap                ? at - outward * (last - first + 1)
                                            : 2 * edge - at + (mode == kSymmetric ? outward : 0);
      }
    }
    return elements(index);
  });
  return withLists({{x}, {.t = {1}, .i = {mode}}, {z}}, {amounts}, random);
}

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

ShapedCall drawDepthAndSpace(DataType type, Random& random, bool toSpace) {
  const Long block = random.between(1, 3);
  const bool blockLast = random.chance(0.5);
  const bool channelsLast = random.chance(0.5);
  const Long channels = random.between(1, 3);
  const Extents deep{random.between(1, 2), channels * block * block, random.between(1, 3), random.between(1, 3)};
  NDArray packed = anyValues(type, deep, random);
  NDArray spread = gathered(packed, {deep[0], channels, deep[2] * block, deep[3] * block}, [&](const Extents& at) {
    const Long inBlock = at[2] % block * block + at[3] % block;
    return Extents{at[0], blockLast ? at[1] * block * block + inBlock : inBlock * channels + at[1], at[2] / block,
                   at[3] / block};
  });
  for (NDArray* images : {&packed, &spread}) *images = channelsLast ? withChannelsLast(*images) : *images;
  return {{toSpace ? packed : spread},
          {.i = {block, channelsLast ? 1 : 0}, .b = {static_cast<char>(blockLast)}},
          {toSpace ? spread : packed}};
}

ShapedCall drawBatchAndSpace(DataType type, Random& random, bool toSpace) {
  const Long count = random.between(1, 2);
  Extents block;
  Extents amounts;
  Extents wide{random.between(1, 2)};
  Extents deep = wide;
  for (Long axis = 0; axis < count; ++axis) {
    deep[0] *= block.emplace_back(random.between(1, 3));
    deep.push_back(random.between(3, 4));
    amounts.insert(amounts.end(), {random.between(0, 1), random.between(0, 1)});
    wide.push_back(deep.back() * block.back() - amounts[2 * axis] - amounts[2 * axis + 1]);
  }
  const Extents rest = random.pick({Extents{}, Extents{3}, Extents{2, 2}});
  const NDArray spread = anyValues(type, joined({wide, rest}), random);
  const Elements elements(spread);
  const NDArray packed = tabulated(type, joined({deep, rest}), [&](Extents at) -> Value {
    Long inBlock = std::exchange(at[0], at[0] % wide[0]) / wide[0];
    for (Long axis = count - 1; axis >= 0; inBlock /= block[axis--]) {
      at[1 + axis] = at[1 + axis] * block[axis] + inBlock % block[axis] - amounts[2 * axis];
      if (at[1 + axis] < 0 || at[1 + axis] >= wide[1 + axis]) return 0;
    }
    return elements(at);
  });
  return {
      {toSpace ? packed : spread, NDArray::create<Long>({count}, block), NDArray::create<Long>({count, 2}, amounts)},
      {},
      {toSpace ? spread : packed},
      0,
      0,
      true,
      1};
}

/// The mean and the variance of the elements that `groupOf` puts together.
std::map<Long, std::array<Value, 2>> momentsOf(const Elements& x, const std::function<Long(const Extents&)>& groupOf) {
  std::map<Long, Values> groups;
  forEachIndex(x.shape, [&](const Extents& at) { groups[groupOf(at)].push_back(x(at)); });
  std::map<Long, std::array<Value, 2>> moments;
  for (const auto& [group, values] : groups) {
    const Value mean = std::reduce(values.begin(), values.end()) / values.size();
    Value squares = 0;
    for (const Value value : values) squares += (value - mean) * (value - mean);
    moments[group] = {mean, squares / values.size()};
  }
  return moments;
}

enum class NormKind { Given, OfBatch, OfGroups };

/// The epsilon is large, so that a variance which a test draws from -2 up stays positive.
ShapedCall drawChannelNorm(DataType type, Random& random, NormKind kind) {
  constexpr double kEpsilon = 2.5;
  const Long groups = random.between(1, 3);
  const Long inGroup = random.between(1, 3);
  const bool channelsLast = random.chance(0.4);
  Extents shape = smallShape(random, 2);
  const Long axis = channelsLast ? std::ssize(shape) - 1 : 1;
  const Extents channels{shape[axis] = groups * inGroup};
  const auto vector = [&] { return smallWholes(type, channels, random); };
  const NDArray x = smallWholes(type, shape, random);
  const NDArray gain = vector();
  const NDArray bias = vector();
  const NDArray mean = vector();
  const NDArray variance = filled(type, channels, [&] { return random.between(0, 3); });
  const auto groupOf = [&](const Extents& at) {
    return kind == NormKind::OfGroups ? at[0] * groups + at[axis] / inGroup : at[axis];
  };
  const Elements elements(x);
  const Elements gains(gain);
  const Elements biases(bias);
  auto moments = momentsOf(elements, groupOf);
  for (Long i = 0; kind == NormKind::Given && i < channels[0]; ++i)
    moments[i] = {valuesOf(mean)[i], valuesOf(variance)[i]};
  const DataType result = floatTypeFor(type);
  const NDArray z = tabulated(result, shape, [&](const Extents& at) {
    const auto& own = moments[groupOf(at)];
    return (elements(at) - own[0]) / std::sqrt(own[1] + kEpsilon) * gains({at[axis]}) + biases({at[axis]});
  });
  if (kind == NormKind::Given)
    return {{x, mean, variance, gain, bias},
            {.t = {kEpsilon}, .i = {1, 1, eitherWay(axis, std::ssize(shape), random)}},
            {z},
            8,
            8,
            false};
  if (kind == NormKind::OfGroups)
    return {
        {x, gain, bias}, {.t = {kEpsilon}, .i = {groups}, .b = {static_cast<char>(channelsLast)}}, {z}, 8, 8, false};
  const auto statistic = [&](int which) {
    return tabulated(sizeOf(result) == 8 ? result : kFloat, channels,
                     [&](const Extents& at) { return moments[at[0]][which]; });
  };
  return {{x, gain, bias},
          {.t = {kEpsilon}, .i = {eitherWay(axis, std::ssize(shape), random)}},
          {z, statistic(0), statistic(1)},
          8,
          8,
          false};
}

ShapedCall drawResponseNorm(DataType type, Random& random) {
  const NDArray x = smallWholes(type, smallShape(random, 2), random);
  const Elements elements(x);
  const Long size = random.between(1, 6);
  const bool channelsLast = random.chance(0.5);
  const Long axis = channelsLast ? x.rankOf() - 1 : 1;
  const NDArray z = tabulated(floatTypeFor(type), elements.shape, [&](const Extents& at) {
    Value squares = 0;
    Extents other = at;
    for (other[axis] = at[axis] - (size - 1) / 2; other[axis] <= at[axis] + size / 2; ++other[axis])
      squares += other[axis] >= 0 && other[axis] < elements.shape[axis] ? elements(other) * elements(other) : 0;
    return elements(at) / std::pow(2 + 0.5L * squares / size, 0.75L);
  });
  return {{x}, {.t = {0.5, 0.75, 2}, .i = {size}, .b = {static_cast<char>(channelsLast)}}, {z}, 6, 0, false};
}

/// ConvolutionTest.cpp checks the mask. Here it is taken from a call on ones.
ShapedCall drawDropout(DataType type, Random& random) {
  const NDArray x = smallWholes(type, smallShape(random), random);
  const NDArray step = NDArray::scalar(random.between(0, 99));
  const Args args{.t = {0.75}, .i = {random.between(0, 99)}};
  const Elements kept(evaluate("seeded_dropout", {arrayOf(kFloat, extentsOf(x), {1}), step}, args)[0]);
  const Elements elements(x);
  return {{x, step},
          args,
          {tabulated(floatTypeFor(type), kept.shape,
                     [&](const Extents& at) { return kept(at) == 0 ? 0 : 4 * elements(at); })},
          0,
          0,
          false};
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

std::vector<ShapedOpRow> imageRows() {
  using enum ShapedOpRow::Gradient;
  return {
      {"conv", SD_DRAW(drawConvolution(type, random, false)), Linear},
      {"conv_transpose", SD_DRAW(drawConvolution(type, random, true)), Linear},
      {"max_pool", SD_DRAW(drawPooling(type, random, PoolKind::Largest)), Curved},
      {"max_pool_indices", SD_DRAW(drawPooling(type, random, PoolKind::Place))},
      {"avg_pool", SD_DRAW(drawPooling(type, random, PoolKind::Mean)), Linear},
      {"norm_pool", SD_DRAW(drawPooling(type, random, PoolKind::Norm)), Curved},
      {"maxpool3dnew", SD_DRAW(drawPooling(type, random, PoolKind::Largest, true)), Curved},
      {"avgpool3dnew", SD_DRAW(drawPooling(type, random, PoolKind::Mean, true)), Linear},
      {"pad", drawPad, Linear},
      {"resize", drawResize, Linear},
      {"depth_to_space", SD_DRAW(drawDepthAndSpace(type, random, true)), InGraphs},
      {"space_to_depth", SD_DRAW(drawDepthAndSpace(type, random, false)), InGraphs},
      {"batch_to_space_nd", SD_DRAW(drawBatchAndSpace(type, random, true)), InGraphs},
      {"space_to_batch_nd", SD_DRAW(drawBatchAndSpace(type, random, false)), InGraphs},
      {"batchnorm", SD_DRAW(drawChannelNorm(type, random, NormKind::Given)), InGraphs},
      {"batchnorm_training", SD_DRAW(drawChannelNorm(type, random, NormKind::OfBatch)), InGraphs},
      {"group_norm", SD_DRAW(drawChannelNorm(type, random, NormKind::OfGroups)), InGraphs},
      {"local_response_norm", drawResponseNorm, InGraphs},
      {"seeded_dropout", drawDropout, InGraphs},
      {"grid_sample", drawGridSample, InGraphs},
      {"roi_align", drawRoiAlign, Linear},
  };
}

}  // namespace sd::test
