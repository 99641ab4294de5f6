// The rows of the norms over an image's channels, and of dropout.
#include <cmath>
#include <map>
#include <numeric>

#include "support/Geometry.h"

namespace sd::test {
namespace {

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

/// ImageOpsTest.cpp checks the mask. Here it is taken from a call on ones.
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

}  // namespace

std::vector<ShapedOpRow> channelNormRows() {
  using enum ShapedOpRow::Gradient;
  return {
      {"batchnorm", SD_DRAW(drawChannelNorm(type, random, NormKind::Given)), InGraphs},
      {"batchnorm_training", SD_DRAW(drawChannelNorm(type, random, NormKind::OfBatch)), InGraphs},
      {"group_norm", SD_DRAW(drawChannelNorm(type, random, NormKind::OfGroups)), InGraphs},
      {"local_response_norm", drawResponseNorm, InGraphs},
      {"seeded_dropout", drawDropout, InGraphs},
  };
}

}  // namespace sd::test
