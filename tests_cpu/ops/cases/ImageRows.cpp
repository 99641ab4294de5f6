// The rows of convolutions and pooling, and of the ops that pad images or move their pixels.
#include <cmath>

#include "support/Geometry.h"

namespace sd::test {
namespace {

Long someImages(Random& random) { return random.chance(0.04) ? 0 : random.between(1, 2); }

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
      {"depth_to_space", SD_DRAW(drawDepthAndSpace(type, random, true)), InGraphs},
      {"space_to_depth", SD_DRAW(drawDepthAndSpace(type, random, false)), InGraphs},
      {"batch_to_space_nd", SD_DRAW(drawBatchAndSpace(type, random, true)), InGraphs},
      {"space_to_batch_nd", SD_DRAW(drawBatchAndSpace(type, random, false)), InGraphs},
  };
}

}  // namespace sd::test
