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

}  // namespace

const std::vector<ShapedOpRow>& shapedOpTable() {
  static const std::vector<ShapedOpRow> kRows{
      {"cast", drawCast, true},
      {"select", drawSelect, true},
      {"reduce_sum", [](DataType type, Random& random) { return drawReduction(type, random, false); }, true},
      {"reduce_mean", [](DataType type, Random& random) { return drawReduction(type, random, true); }, true},
      {"meshgrid", drawMeshgrid, false},
      {"percentile", drawPercentile, false},
  };
  return kRows;
}

}  // namespace sd::test
