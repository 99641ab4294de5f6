// What the rows of the shaped op table draw their calls with.
#pragma once

#include <algorithm>

#include "ops/cases/ShapedOpTable.h"
#include "support/Accuracy.h"

namespace sd::test {

inline Extents randomShape(Random& random) {
  Extents shape(random.between(1, 4));
  for (Long& extent : shape) extent = random.between(1, 5);
  shape[random.between(0, static_cast<Long>(shape.size()) - 1)] = random.pick({1, 3, 8, 17, 33, 65, 1025, 1600});
  return shape;
}

inline NDArray filled(DataType type, const Extents& shape, const std::function<Value()>& draw) {
  Values values(lengthOf(shape));
  std::generate(values.begin(), values.end(), draw);
  return arrayOf(type, shape, values);
}

/// Spread evenly from `low` to 1.
inline NDArray someFloats(DataType type, const Extents& shape, Random& random, Value low = -1) {
  return filled(type, shape, [&] { return random.uniform(low, 1); });
}

inline NDArray anyValues(DataType type, const Extents& shape, Random& random) {
  const Values specials = specialValues(type);
  return filled(type, shape, [&] { return random.chance(0.2) ? random.pick(specials) : random.anyOf(type); });
}

inline Extents broadcastable(Extents shape, Random& random) {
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
    places = broadcastIndices(kept, extentsOf(x));
    for (size_t i = 0; i < all.size(); ++i) values[places[i]].push_back(all[i]);
  }

  bool keepDims;
  std::vector<Long> axes;
  Extents shape;
  std::vector<Values> values;
  /// Each element's slice.
  std::vector<size_t> places;
};

/// The array whose element at each index is x's at `source(index)`.
inline NDArray gathered(const NDArray& x, const Extents& shape, const std::function<Extents(const Extents&)>& source) {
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
inline ShapedCall withLists(ShapedCall call, const std::vector<Extents>& lists, Random& random) {
  const bool asInputs = random.chance(0.3);
  for (const Extents& list : lists) {
    if (asInputs) call.inputs.push_back(NDArray::create<Long>({std::ssize(list)}, list));
    if (!asInputs) call.args.i.insert(call.args.i.end(), list.begin(), list.end());
  }
  return call;
}

inline DataType floatTypeFor(DataType type) {
  return isFloat(type) ? type : sizeOf(type) <= 2 ? DataType::FLOAT32 : DataType::DOUBLE;
}

/// The type of a sum that widens integers and bools.
inline DataType widenedTypeFor(DataType type) {
  return isFloat(type) ? type : isSignedInteger(type) || type == DataType::BOOL ? DataType::INT64 : DataType::UINT64;
}

inline Extents smallShape(Random& random, Long lowestRank = 1) {
  Extents shape(random.between(lowestRank, 4));
  for (Long& extent : shape) extent = random.between(1, 5);
  return shape;
}

/// Every type holds them, or wraps them, and short sums of their products are exact in float32.
inline NDArray smallWholes(DataType type, const Extents& shape, Random& random) {
  return filled(type, shape,
                [&] { return static_cast<Value>(random.between(isFloat(type) || isSignedInteger(type) ? -3 : 0, 3)); });
}

/// The axis itself, or counted from the end.
inline Long eitherWay(Long axis, Long rank, Random& random) { return random.chance(0.5) ? axis : axis - rank; }

#define SD_DRAW(...) [](DataType type, Random& random) -> ShapedCall { return __VA_ARGS__; }

std::vector<ShapedOpRow> reducingRows();
std::vector<ShapedOpRow> layoutRows();
std::vector<ShapedOpRow> indexRows();
std::vector<ShapedOpRow> orderRows();
std::vector<ShapedOpRow> arrayRows();
std::vector<ShapedOpRow> arithmeticRows();
std::vector<ShapedOpRow> windowRows();
std::vector<ShapedOpRow> imageRows();
std::vector<ShapedOpRow> resamplingRows();
std::vector<ShapedOpRow> channelNormRows();
std::vector<ShapedOpRow> quantizedRows();
std::vector<ShapedOpRow> sequenceRows();

}  // namespace sd::test
