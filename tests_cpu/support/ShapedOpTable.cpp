#include "support/ShapedOpTable.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/Accuracy.h"

namespace sd::test {
namespace {

Extents randomShape(Random& random) {
  Extents shape(random.between(1, 4));
  for (Long& extent : shape) extent = random.between(1, 5);
  shape[random.between(0, static_cast<Long>(shape.size()) - 1)] = random.pick({1, 3, 8, 17, 33, 65, 1025, 1600});
  return shape;
}

NDArray filled(DataType type, const Extents& shape, const std::function<Value()>& draw) {
  Values values(lengthOf(shape));
  std::generate(values.begin(), values.end(), draw);
  return arrayOf(type, shape, values);
}

NDArray anyValues(DataType type, const Extents& shape, Random& random) {
  const Values specials = specialValues(type);
  return filled(type, shape, [&] { return random.chance(0.2) ? random.pick(specials) : random.anyOf(type); });
}

Extents stretchable(Extents shape, Random& random) {
  for (Long& extent : shape) extent = random.chance(0.3) ? 1 : extent;
  return shape;
}

/// A random choice of axes to reduce, and the elements of x that go into each result.
struct Slices {
  Slices(const NDArray& x, Random& random) : keepDims(random.chance(0.5)) {
    for (Long axis = 0; axis < x.rankOf(); ++axis) {
      if (random.chance(0.5)) axes.push_back(axis);
    }
    Extents kept = extentsOf(x);
    for (Long axis = 0; axis < x.rankOf(); ++axis) {
      const bool reduced = axes.empty() || std::find(axes.begin(), axes.end(), axis) != axes.end();
      if (reduced) kept[axis] = 1;
      if (keepDims || !reduced) shape.push_back(kept[axis]);
    }
    for (Long& axis : axes) axis -= random.chance(0.5) ? x.rankOf() : 0;
    values.resize(lengthOf(kept));
    const Values all = valuesOf(x);
    const std::vector<size_t> places = broadcastIndices(kept, extentsOf(x));
    for (size_t i = 0; i < all.size(); ++i) values[places[i]].push_back(all[i]);
  }

  bool keepDims;
  std::vector<Long> axes;
  Extents shape;
  std::vector<Values> values;
};

ShapedCall drawReduction(DataType type, Random& random, bool mean) {
  // Sums of these floats are exact in float64; integer sums wrap.
  const NDArray x = filled(type, randomShape(random), [&] {
    return isFloat(type) || mean ? static_cast<Value>(random.between(-8, 24)) / 4 : random.anyOf(type);
  });
  const Slices slices(x, random);
  const DataType resultType = !mean || isFloat(type) ? type : sizeOf(type) <= 2 ? DataType::FLOAT32 : DataType::DOUBLE;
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
  return {{x}, {.t = t, .i = slices.axes}, {arrayOf(type, slices.shape, results)}};
}

ShapedCall drawCast(DataType type, Random& random) {
  const NDArray x = anyValues(type, randomShape(random), random);
  const DataType target = random.pick(kAllDataTypes);
  Values results = valuesOf(x);
  for (Value& value : results) value = castTo(target, value, !isFloat(type));
  return {{x}, {.i = {static_cast<Long>(target)}}, {arrayOf(target, extentsOf(x), results)}};
}

ShapedCall drawSelect(DataType type, Random& random) {
  const Extents shape = randomShape(random);
  std::array shapes{shape, stretchable(shape, random), stretchable(shape, random)};
  std::swap(shapes[0], shapes[random.between(0, 2)]);
  const DataType conditionType = random.chance(0.5) ? DataType::BOOL : random.pick(kAllDataTypes);
  const Arrays inputs{
      filled(conditionType, shapes[0], [&] { return random.chance(0.5) ? 0 : random.anyOf(conditionType); }),
      anyValues(type, shapes[1], random), anyValues(type, shapes[2], random)};
  std::array<Values, 3> stretched;
  for (size_t i = 0; i < 3; ++i) {
    const Values own = valuesOf(inputs[i]);
    for (const size_t index : broadcastIndices(shapes[i], shape)) stretched[i].push_back(own[index]);
  }
  Values results;
  for (size_t i = 0; i < stretched[0].size(); ++i) results.push_back(stretched[stretched[0][i] != 0 ? 1 : 2][i]);
  return {inputs, {}, {arrayOf(type, shape, results)}};
}

ShapedCall drawMeshgrid(DataType type, Random& random) {
  ShapedCall call;
  const Extents lengths = randomShape(random);
  const bool cartesian = random.chance(0.6);
  if (!cartesian || random.chance(0.5)) call.args.i = {cartesian ? 1 : 0};
  const auto ordered = [&](Extents extents) {
    if (cartesian && extents.size() > 1) std::swap(extents[0], extents[1]);
    return extents;
  };
  for (size_t i = 0; i < lengths.size(); ++i) {
    call.inputs.push_back(anyValues(type, lengths[i] == 8 ? Extents{2, 4} : Extents{lengths[i]}, random));
    Extents own(lengths.size(), 1);
    own[i] = lengths[i];
    const Values vector = valuesOf(call.inputs.back());
    Values grid;
    for (const size_t index : broadcastIndices(ordered(own), ordered(lengths))) grid.push_back(vector[index]);
    call.expected.push_back(arrayOf(type, ordered(lengths), grid));
  }
  return call;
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
Value smallestOf(Values slice) {
  for (Value& value : slice) value = -value;
  return -slice[placeOfLargest(slice, true)];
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

ShapedCall drawSoftmax(DataType type, Random& random) {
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
  for (size_t i = 0; i < rows.size(); ++i) sums[rows[i]] += results[i] = std::exp(results[i] - tops[rows[i]]);
  for (size_t i = 0; i < rows.size(); ++i) results[i] = results[i] == 0 ? 0 : results[i] / sums[rows[i]];
  const DataType resultType = isFloat(type) ? type : sizeOf(type) <= 2 ? DataType::FLOAT32 : DataType::DOUBLE;
  ShapedCall call{{x}, {}, {arrayOf(resultType, shape, results)}, sizeOf(resultType) == 2 ? 1.0 : 4.0};
  if (axis + 1 < x.rankOf() || random.chance(0.5)) call.args.i = {axis - random.pick({0, x.rankOf()})};
  return call;
}

/// The array whose element at each index is x's at `source(index)`.
NDArray gathered(const NDArray& x, const Extents& shape, const std::function<Extents(const Extents&)>& source) {
  const Values all = valuesOf(x);
  Values results;
  for (Long flat = 0; flat < lengthOf(shape); ++flat) {
    Extents index(shape.size());
    for (Long rest = flat, axis = std::ssize(shape); axis-- > 0; rest /= shape[axis]) index[axis] = rest % shape[axis];
    Long place = 0;
    for (int axis = 0; const Long at : source(index)) place = place * x.sizeAt(axis++) + at;
    results.push_back(all.at(place));
  }
  return arrayOf(x.dataType(), shape, results);
}

/// Each list is at times an input, and otherwise follows the I arguments.
ShapedCall withLists(ShapedCall call, const std::vector<Extents>& lists, Random& random) {
  const bool asInputs = random.chance(0.3);
  for (const Extents& list : lists) {
    if (asInputs) call.inputs.push_back(NDArray::create<Long>({std::ssize(list)}, list));
    if (!asInputs) call.args.i.insert(call.args.i.end(), list.begin(), list.end());
  }
  return call;
}

ShapedCall drawReshape(DataType type, Random& random) {
  const Extents before = randomShape(random);
  const NDArray x = anyValues(type, before, random);
  Extents after(random.between(1, 4), 1);
  for (Long rest = x.lengthOf(), factor = 2; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor) after[random.between(0, std::ssize(after) - 1)] *= factor;
  }
  const bool fortran = random.chance(0.3);
  const auto order = [&](Extents list) { return fortran ? Extents(list.rbegin(), list.rend()) : list; };
  const NDArray expected = gathered(x, after, [&](const Extents& index) {
    Long flat = 0;
    for (size_t axis = 0; axis < after.size(); ++axis) flat = flat * order(after)[axis] + order(index)[axis];
    Extents source = order(before);
    for (auto at = source.rbegin(); at != source.rend(); ++at) flat /= std::exchange(*at, flat % *at);
    return order(source);
  });
  if (random.chance(0.5)) after[random.between(0, std::ssize(after) - 1)] = -1;
  return withLists({{x}, {.i = fortran ? Extents{-'f'} : Extents(random.between(0, 1), -'c')}, {expected}}, {after},
                   random);
}

ShapedCall drawPermute(DataType type, Random& random) {
  const NDArray x = anyValues(type, randomShape(random), random);
  const bool reverses = random.chance(0.2);
  Extents axes;
  for (Long axis = 0; axis < x.rankOf(); ++axis)
    axes.insert(axes.begin() + (reverses ? 0 : random.between(0, axis)), axis);
  Extents shape;
  for (const Long axis : axes) shape.push_back(x.extents()[axis]);
  const NDArray expected = gathered(x, shape, [&](const Extents& index) {
    Extents source(index.size());
    for (size_t i = 0; i < axes.size(); ++i) source[axes[i]] = index[i];
    return source;
  });
  for (Long& axis : axes) axis -= random.pick({0, x.rankOf()});
  return withLists({{x}, {}, {expected}}, {reverses ? Extents() : axes}, random);
}

ShapedCall drawBroadcast(DataType type, Random& random) {
  const Extents shape = randomShape(random);
  const Extents own = stretchable({shape.begin() + random.between(0, std::ssize(shape)), shape.end()}, random);
  const NDArray x = anyValues(type, own, random);
  const Values all = valuesOf(x);
  Values results;
  for (const size_t index : broadcastIndices(own, shape)) results.push_back(all[index]);
  return withLists({{x}, {}, {arrayOf(type, shape, results)}}, {shape}, random);
}

ShapedCall drawSlice(DataType type, Random& random) {
  const NDArray x = anyValues(type, randomShape(random), random);
  enum { kFromStart, kEllipsis, kToEnd, kNewAxis, kIndex };
  Extents masks(5);
  std::vector<Extents> lists(3);
  const auto addEntry = [&](int mask, Long begin, Long end, Long step) {
    if (mask >= 0) masks[mask] |= Long{1} << lists[0].size();
    for (int i = 0; const Long value : {begin, end, step}) lists[i++].push_back(value);
  };
  // For each of x's axes: the indices taken, and the result's axis, if any.
  std::vector<std::pair<Extents, int>> taken;
  Extents shape;
  const Long firstWhole = random.between(0, x.rankOf());
  const Long endWhole = random.between(firstWhole, x.rankOf());
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    const Long extent = x.sizeAt(axis);
    const bool whole = axis >= firstWhole && axis < endWhole;
    if (whole && axis == firstWhole && (endWhole < x.rankOf() || random.chance(0.5))) addEntry(kEllipsis, 7, 7, 1);
    if (!whole && random.chance(0.15)) addEntry(kNewAxis, 7, 7, 1), shape.push_back(1);
    if (!whole && random.chance(0.2)) {
      const Long index = random.between(-extent, extent - 1);
      addEntry(kIndex, index, 0, 1);
      taken.emplace_back(Extents{(index + extent) % extent}, -1);
      continue;
    }
    const Long step = whole ? 1 : random.pick({1, 1, 2, 3, -1, -2});
    const int mask = random.pick<int>({-1, kFromStart, kToEnd});
    const Long begin = random.between(-extent - 2, extent + 2);
    const Long end = random.between(-extent - 2, extent + 2);
    if (!whole) addEntry(mask, begin, end, step);
    Extents indices;
    for (Long i = step > 0 ? 0 : extent - 1, passed = 0; i >= 0 && i<extent; i += step> 0 ? 1 : -1) {
      const bool begun = whole || mask == kFromStart || (i - (begin < 0 ? begin + extent : begin)) * step >= 0;
      const bool ended = !whole && mask != kToEnd && (i - (end < 0 ? end + extent : end)) * step >= 0;
      if (begun && !ended && passed++ % step == 0) indices.push_back(i);
    }
    taken.emplace_back(indices, shape.size());
    shape.push_back(std::ssize(indices));
  }
  const NDArray expected = gathered(x, shape, [&](const Extents& index) {
    Extents source;
    for (const auto& [indices, axis] : taken) source.push_back(indices[axis < 0 ? 0 : index[axis]]);
    return source;
  });
  return withLists({{x}, {.i = masks}, {expected}}, lists, random);
}

ShapedCall drawConcat(DataType type, Random& random) {
  Extents shape = randomShape(random);
  const Long axis = random.between(0, std::ssize(shape) - 1);
  const Long outer = lengthOf({shape.begin(), shape.begin() + axis});
  ShapedCall call;
  std::vector<Values> rows(outer);
  Long total = 0;
  for (Long count = random.between(1, 5); count > 0; --count) {
    total += shape[axis] = random.between(0, 4);
    const Values part = valuesOf(call.inputs.emplace_back(anyValues(type, shape, random)));
    for (Long i = 0; i < std::ssize(part); ++i) rows[i / (std::ssize(part) / outer)].push_back(part[i]);
  }
  shape[axis] = total;
  Values results;
  for (const Values& row : rows) results.insert(results.end(), row.begin(), row.end());
  call.expected = {arrayOf(type, shape, results)};
  call = withLists(call, {{axis - random.pick<Long>({0, std::ssize(shape)})}}, random);
  if (call.args.i.empty()) call.args.b = {1};
  return call;
}

ShapedCall drawShapeOf(DataType type, Random& random) {
  const Extents shape = randomShape(random);
  return {{anyValues(type, shape, random)}, {}, {NDArray::create<Long>({std::ssize(shape)}, shape)}};
}

}  // namespace

const std::vector<ShapedOpRow>& shapedOpTable() {
  using enum ShapedOpRow::Gradient;
#define SUM(MEAN) [](DataType type, Random& random) { return drawReduction(type, random, MEAN); }
#define REDUCER(RESULT, ...)                                                                                          \
  [](DataType type, Random& random) {                                                                                 \
    return drawReducer(type, random, [](const Values& slice) -> Value { return RESULT; } __VA_OPT__(, ) __VA_ARGS__); \
  }
  static const std::vector<ShapedOpRow> kRows{
      {"cast", drawCast, Linear},
      {"select", drawSelect, Linear},
      {"reduce_sum", SUM(false), Linear},
      {"reduce_mean", SUM(true), Linear},
      {"reduce_max", REDUCER(slice[placeOfLargest(slice, true)]), Curved},
      {"reduce_min", REDUCER(smallestOf(slice)), Curved},
      {"argmax", REDUCER(placeOfLargest(slice, false), DataType::INT64)},
      {"softmax", drawSoftmax, Curved},
      {"reshape", drawReshape, InGraphs},
      {"permute", drawPermute, InGraphs},
      {"broadcast_to", drawBroadcast, InGraphs},
      {"strided_slice", drawSlice, Linear},
      {"concat", drawConcat, Linear},
      {"shape_of", drawShapeOf},
      {"meshgrid", drawMeshgrid},
      {"percentile", drawPercentile},
  };
  return kRows;
}

}  // namespace sd::test
