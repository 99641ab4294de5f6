// The rows of reductions, and of ops along axes.
#include <cmath>
#include <numeric>

#include "support/Draws.h"

namespace sd::test {
namespace {

ShapedCall drawReduction(DataType type, Random& random, bool mean) {
  // Sums of these floats are exact in float64; integer sums wrap.
  const NDArray x = filled(type, randomShape(random), [&] {
    return isFloat(type) || mean ? static_cast<Value>(random.between(-8, 24)) / 4 : random.anyOf(type);
  });
  const Slices slices(x, random);
  const DataType resultType = mean ? floatTypeFor(type) : type;
  Values results;
  for (const Values& slice : slices.values) {
    if (isFloat(resultType)) {
      const auto sum = static_cast<double>(std::accumulate(slice.begin(), slice.end(), 0.0L));
      results.push_back(sum / static_cast<double>(mean ? slice.size() : 1));
    } else {
      __int128_t sum = 0;
      for (const Value value : slice) sum += static_cast<__int128_t>(value);
      results.push_back(wrapTo(type, sum));
    }
  }
  return {
      {x}, {.i = slices.axes, .b = {static_cast<char>(slices.keepDims)}}, {arrayOf(resultType, slices.shape, results)}};
}

ShapedCall drawPercentile(DataType type, Random& random) {
  const bool ties = random.chance(0.3);
  const NDArray x = filled(type, randomShape(random), [&] {
    if (isFloat(type) && random.chance(0.002)) return random.pick({kNaN, kInf, -kInf});
    return ties ? static_cast<Value>(random.between(0, 3)) : random.anyOf(type);
  });
  Slices slices(x, random);
  const Long q = random.chance(0.3) ? random.pick({0, 50, 100}) : random.between(0, 100);
  const Long interpolation = random.between(0, 2);
  Values results;
  for (Values& slice : slices.values) {
    const Long hundredths = q * (static_cast<Long>(slice.size()) - 1);
    const Long rank = (hundredths + std::array{0, 99, 49}[interpolation]) / 100;
    const bool hasNan = std::any_of(slice.begin(), slice.end(), [](Value value) { return std::isnan(value); });
    if (!hasNan) std::sort(slice.begin(), slice.end());
    results.push_back(hasNan ? kNaN : slice[rank]);
  }
  const std::vector<double> t{static_cast<double>(q), static_cast<double>(interpolation), slices.keepDims ? 1.0 : 0.0};
  return {{x}, {.t = t, .i = slices.axes}, {arrayOf(type, slices.shape, results)}, 0, 0, false};
}

/// NaN wins, then the larger, then with `signedZeros` +0, and then the first.
size_t placeOfLargest(const Values& slice, bool signedZeros) {
  const auto rank = [&](Value value) {
    return std::tuple(std::isnan(value), std::isnan(value) ? 0 : value, signedZeros && !std::signbit(value));
  };
  return std::max_element(slice.begin(), slice.end(), [&](Value a, Value b) { return rank(a) < rank(b); }) -
         slice.begin();
}

/// NaN wins, then the smaller, and then -0.
size_t placeOfSmallest(Values slice, bool signedZeros) {
  for (Value& value : slice) value = -value;
  return placeOfLargest(slice, signedZeros);
}

/// `reduce` gives the result for one slice. Its type is x's, unless `resultType` is given.
ShapedCall drawReducer(DataType type, Random& random, Value (*reduce)(const Values&),
                       DataType resultType = DataType::INHERIT) {
  const bool ties = random.chance(0.4);
  const NDArray x = filled(type, randomShape(random), [&] {
    if (isFloat(type) && random.chance(0.002)) return random.pick({kNaN, kInf, -kInf});
    return ties ? random.pick({-1.0L, -0.0L, 0.0L}) : random.anyOf(type);
  });
  const Slices slices(x, random);
  Values results;
  for (const Values& slice : slices.values) results.push_back(reduce(slice));
  return {{x},
          {.i = slices.axes, .b = {static_cast<char>(slices.keepDims)}},
          {arrayOf(resultType == DataType::INHERIT ? type : resultType, slices.shape, results)}};
}

ShapedCall drawSoftmax(DataType type, Random& random, bool logarithm) {
  const Extents shape = randomShape(random);
  const Value offset = random.pick({0, 0, 10000, -10000});
  const NDArray x = filled(type, shape, [&] {
    return !isFloat(type) ? random.uniform(0, 60) : random.chance(0.05) ? -kInf : offset + random.uniform(-40, 40);
  });
  const Long axis = random.between(0, x.rankOf() - 1);
  Extents kept = shape;
  kept[axis] = 1;
  const std::vector<size_t> rows = broadcastIndices(kept, shape);
  Values results = valuesOf(x);
  Values tops(lengthOf(kept), -1e9);
  Values sums(tops.size());
  for (size_t i = 0; i < rows.size(); ++i) tops[rows[i]] = std::max(tops[rows[i]], results[i]);
  // Less the first top's weight of 1, which would swallow the others.
  std::vector<bool> seen(tops.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    results[i] -= tops[rows[i]];
    if (results[i] != 0 || seen[rows[i]]) sums[rows[i]] += std::exp(results[i]);
    if (results[i] == 0) seen[rows[i]] = true;
  }
  for (size_t i = 0; i < rows.size(); ++i)
    results[i] = logarithm ? results[i] - std::log1p(sums[rows[i]]) : std::exp(results[i]) / (1 + sums[rows[i]]);
  const DataType resultType = floatTypeFor(type);
  ShapedCall call{{x}, {}, {arrayOf(resultType, shape, results)}, sizeOf(resultType) == 2 ? 1.0 : 4.0};
  call.signedZeros = !logarithm;
  if (axis + 1 < x.rankOf() || random.chance(0.5)) call.args.i = {axis - random.pick({0, x.rankOf()})};
  return call;
}

template <class Term>
Value sumOf(const Values& slice, Term term) {
  Value sum = 0;
  for (const Value value : slice) sum += term(value);
  return sum;
}

Value meanOf(const Values& slice) {
  return slice[0] + sumOf(slice, [&](Value x) { return x - slice[0]; }) / static_cast<Value>(slice.size());
}

Value squaresAbout(const Values& slice, Value centre) {
  return sumOf(slice, [&](Value x) { return (x - centre) * (x - centre); });
}

Value logSumExp(const Values& slice) {
  const Value top = *std::max_element(slice.begin(), slice.end());
  return top + std::log(sumOf(slice, [&](Value x) { return std::exp(x - top); }));
}

/// At times far from 0, or in float32 so large that their squares overflow.
NDArray measurements(DataType type, const Extents& shape, Random& random) {
  const Value offset = random.pick({0, 0, 100});
  const Value scale = type == DataType::FLOAT32 && random.chance(0.3) ? 1e30 : 1;
  return filled(type, shape, [&] { return (offset + random.uniform(isFloat(type) ? -9 : 0, 9)) * scale; });
}

/// `reduce` takes a slice and what to take from its count.
ShapedCall drawMoment(DataType type, Random& random, Value (*reduce)(const Values&, Value), Value least = 0) {
  const NDArray x = measurements(type, randomShape(random), random);
  const Slices slices(x, random);
  const bool corrected = slices.values[0].size() > 1 && random.chance(0.5);
  Values results;
  for (const Values& slice : slices.values)
    results.push_back(reduce(slice, static_cast<Value>(slice.size()) - (corrected ? 1 : 0)));
  const DataType resultType = floatTypeFor(type);
  return {{x},
          {.i = slices.axes, .b = {static_cast<char>(slices.keepDims), static_cast<char>(corrected)}},
          {arrayOf(resultType, slices.shape, results)},
          resultType == DataType::DOUBLE ? 1024.0 : 1.0,
          least};
}

ShapedCall drawProduct(DataType type, Random& random) {
  Extents shape(random.between(1, 2));
  for (Long& extent : shape) extent = random.between(1, 3);
  const NDArray x =
      isFloat(type) ? smallWholes(type, shape, random) : filled(type, shape, [&] { return random.anyOf(type); });
  const Slices slices(x, random);
  Values results;
  for (const Values& slice : slices.values) {
    uint64_t whole = 1;
    for (const Value value : slice) whole *= static_cast<uint64_t>(static_cast<__int128_t>(value));
    results.push_back(isFloat(type) ? std::accumulate(slice.begin(), slice.end(), 1.0L, std::multiplies())
                                    : wrapTo(type, whole));
  }
  return {{x}, {.i = slices.axes, .b = {static_cast<char>(slices.keepDims)}}, {arrayOf(type, slices.shape, results)}};
}

ShapedCall drawCumulativeSum(DataType type, Random& random) {
  const NDArray x = smallWholes(type, randomShape(random), random);
  const Slices slices(x, random);
  const Long exclusive = random.between(0, 1);
  const Long reversed = random.between(0, 1);
  Values results = valuesOf(x);
  Values sums(slices.values.size());
  for (size_t step = 0; step < results.size(); ++step) {
    const size_t i = reversed != 0 ? results.size() - 1 - step : step;
    const Value before = std::exchange(sums[slices.places[i]], sums[slices.places[i]] + results[i]);
    results[i] = castTo(type, exclusive != 0 ? before : sums[slices.places[i]], !isFloat(type));
  }
  return withLists({{x}, {.i = {exclusive, reversed}}, {arrayOf(type, extentsOf(x), results)}}, {slices.axes}, random);
}

/// With `weights` of them, from a gain and a bias.
ShapedCall drawNorm(DataType type, Random& random, bool centres, Long weights) {
  const Extents shape = randomShape(random);
  const NDArray x = measurements(type, shape, random);
  Slices slices(x, random);
  const bool channelsFirst = random.chance(0.5);
  ShapedCall call{{x}, {.t = {0.5}, .i = slices.axes, .b = {static_cast<char>(channelsFirst)}}, {}};
  Values results = valuesOf(x);
  std::vector<std::pair<Value, Value>> moments;
  for (const Values& slice : slices.values) {
    const Value mean = centres ? meanOf(slice) : 0;
    moments.emplace_back(mean, std::sqrt(squaresAbout(slice, mean) / static_cast<Value>(slice.size()) + 0.5));
  }
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = (results[i] - moments[slices.places[i]].first) / moments[slices.places[i]].second;
  const size_t channels = channelsFirst && shape.size() > 1 ? 1 : shape.size() - 1;
  Extents along(shape.size(), 1);
  along[channels] = shape[channels];
  const std::vector<size_t> places = broadcastIndices(along, shape);
  for (Long which = 0; which < weights; ++which) {
    const Values weight = valuesOf(call.inputs.emplace_back(smallWholes(type, {shape[channels]}, random)));
    for (size_t i = 0; i < results.size(); ++i)
      results[i] = which == 0 ? results[i] * weight[places[i]] : results[i] + weight[places[i]];
  }
  call.expected = {arrayOf(floatTypeFor(type), shape, results)};
  call.ulps = floatTypeFor(type) == DataType::DOUBLE ? 4 : 2;
  call.least = weights > 1 ? 4 : 1;
  call.signedZeros = false;
  return call;
}

ShapedCall drawTopK(DataType type, Random& random) {
  Extents shape = randomShape(random);
  const NDArray x = random.chance(0.3) ? smallWholes(type, shape, random) : anyValues(type, shape, random);
  const Long axis =
      random.chance(0.5) ? std::ranges::max_element(shape) - shape.begin() : random.between(0, x.rankOf() - 1);
  const Long length = shape[axis];
  const Long k = shape[axis] = random.between(1, random.chance(0.7) ? std::min<Long>(length, 5) : length);
  const Long inner = lengthOf(Extents(shape.begin() + axis + 1, shape.end()));
  const bool sorted = random.chance(0.7);
  const bool largest = random.chance(0.5);
  const Values all = valuesOf(x);
  Values values(lengthOf(shape));
  Values indices(lengthOf(shape));
  for (Long row = 0; row < x.lengthOf() / length; ++row) {
    const auto at = [&](Long i) { return all[(row / inner * length + i) * inner + row % inner]; };
    const auto isBelow = [](Value a, Value b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
    Extents order(length);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order,
                             [&](Long i, Long j) { return largest ? isBelow(at(j), at(i)) : isBelow(at(i), at(j)); });
    if (!sorted) std::sort(order.begin(), order.begin() + k);
    for (Long i = 0; i < k; ++i) {
      values[(row / inner * k + i) * inner + row % inner] = at(order[i]);
      indices[(row / inner * k + i) * inner + row % inner] = static_cast<Value>(order[i]);
    }
  }
  ShapedCall call{
      {x},
      {.i = {k, 0, eitherWay(axis, x.rankOf(), random)}, .b = {static_cast<char>(sorted), static_cast<char>(largest)}},
      {arrayOf(type, shape, values), arrayOf(DataType::INT64, shape, indices)}};
  if (random.chance(0.3)) call.inputs.push_back(NDArray::scalar(std::exchange(call.args.i[0], 0)));
  return call;
}

}  // namespace

std::vector<ShapedOpRow> reducingRows() {
  using enum ShapedOpRow::Gradient;
#define REDUCER(RESULT, ...)                                                                                          \
  [](DataType type, Random& random) {                                                                                 \
    return drawReducer(type, random, [](const Values& slice) -> Value { return RESULT; } __VA_OPT__(, ) __VA_ARGS__); \
  }
#define MOMENT(RESULT, ...)                                                                \
  SD_DRAW(drawMoment(type, random, [](const Values& slice, [[maybe_unused]] Value count) { \
    return RESULT;                                                                         \
  } __VA_OPT__(, ) __VA_ARGS__))
  return {
      {"reduce_sum", SD_DRAW(drawReduction(type, random, false)), Linear},
      {"reduce_mean", SD_DRAW(drawReduction(type, random, true)), Linear},
      {"reduce_max", REDUCER(slice[placeOfLargest(slice, true)]), Curved},
      {"reduce_min", REDUCER(slice[placeOfSmallest(slice, true)]), Curved},
      {"argmax", REDUCER(placeOfLargest(slice, false), DataType::INT64)},
      {"argmin", REDUCER(placeOfSmallest(slice, false), DataType::INT64)},
      {"all", REDUCER(std::count(slice.begin(), slice.end(), 0) == 0, DataType::BOOL)},
      {"any", REDUCER(std::count(slice.begin(), slice.end(), 0) < std::ssize(slice), DataType::BOOL)},
      {"reduce_prod", drawProduct, Curved},
      {"reduce_norm1", MOMENT(sumOf(slice, [](Value x) { return std::abs(x); })), Curved},
      {"reduce_sqnorm", MOMENT(squaresAbout(slice, 0)), Curved},
      {"reduce_norm2", MOMENT(std::sqrt(squaresAbout(slice, 0))), Curved},
      {"reduce_variance", MOMENT(squaresAbout(slice, meanOf(slice)) / count), Curved},
      {"reduce_stdev", MOMENT(std::sqrt(squaresAbout(slice, meanOf(slice)) / count)), Curved},
      {"reduce_logsumexp", MOMENT(logSumExp(slice), 1), Curved},
      {"percentile", drawPercentile},
      {"top_k", drawTopK, InGraphs},
      {"softmax", SD_DRAW(drawSoftmax(type, random, false)), Curved},
      {"log_softmax", SD_DRAW(drawSoftmax(type, random, true)), Curved},
      {"cumsum", drawCumulativeSum, Linear, true},
      {"standardize", SD_DRAW(drawNorm(type, random, true, 0)), Curved},
      {"layer_norm", SD_DRAW(drawNorm(type, random, true, random.between(1, 2))), Curved},
      {"rms_norm", SD_DRAW(drawNorm(type, random, false, random.between(0, 1))), Curved},
  };
}

}  // namespace sd::test
