// The rows of the ops on quantised numbers. Their scales are powers of two, so that each result is exact.
#include <cmath>

#include "support/Bytes.h"

namespace sd::test {
namespace {

NDArray someScales(DataType type, const Extents& shape, Random& random) {
  return filled(type, shape, [&] { return random.pick({0.25, 0.5, 2.0}); });
}

DataType integerTypeFor(DataType type) { return isInteger(type) && sizeOf(type) <= 2 ? type : DataType::INT8; }

/// The scales and the zero points for a tensor, an axis or blocks.
struct Scales {
  Scales(const Extents& shape, DataType real, DataType quantized, Random& random)
      : axis(random.between(0, std::ssize(shape) - 1)),
        blockSize(random.pick({0, 0, 2, 3})),
        scales(someScales(real, extentsFor(shape, random), random)),
        zeroPoints(smallWholes(quantized, extentsOf(scales), random)) {}

  Extents extentsFor(Extents shape, Random& random) const {
    if (blockSize == 0) return random.chance(0.5) ? Extents{} : Extents{shape[axis]};
    shape[axis] = (shape[axis] + blockSize - 1) / blockSize;
    return shape;
  }

  Value at(const NDArray& array, Extents index) const {
    if (blockSize != 0) index[axis] /= blockSize;
    return Elements(array)(blockSize != 0 ? index : Extents{index[axis]});
  }

  Long axis;
  Long blockSize;
  NDArray scales;
  NDArray zeroPoints;
};

ShapedCall drawQuantize(DataType type, Random& random, bool isInverse) {
  const DataType real = isFloat(type) ? type : kFloat;
  const DataType quantized = integerTypeFor(type);
  const Extents shape = smallShape(random);
  const Scales s(shape, real, quantized, random);
  // Halves of a step are ties.
  const NDArray x = isInverse ? filled(quantized, shape, [&] { return random.anyOf(quantized); })
                              : filled(real, shape, [&] { return random.between(-400, 400) * 0.25L; });
  const Elements elements(x);
  const NDArray z = tabulated(isInverse ? real : quantized, shape, [&](const Extents& at) {
    const Value scale = s.at(s.scales, at);
    const Value zero = s.at(s.zeroPoints, at);
    return isInverse ? castTo(real, (elements(at) - zero) * scale)
                     : castTo(quantized, std::rint(elements(at) / scale) + zero);
  });
  return {{x, s.scales, s.zeroPoints}, {.i = {s.axis, s.blockSize}}, {z}, 0, 0, false};
}

/// Unless all are 0, the numbers span 255 steps of a quarter.
ShapedCall drawDynamicQuantize(DataType type, Random& random) {
  const DataType real = type == DataType::DOUBLE ? type : kFloat;
  const bool isZero = random.chance(0.1);
  const Long zeroPoint = isZero ? 0 : random.pick({0, 0, 3, 128, 255});
  Values steps{0, isZero ? 0.0L : 255.0L};
  for (Long count = random.pick({0, 7, 300}); count > 0 && !isZero; --count)
    steps.insert(steps.begin() + random.between(0, 2), random.between(0, 1020) * 0.25L);
  const Extents shape{std::ssize(steps)};
  const NDArray x = tabulated(real, shape, [&](const Extents& at) { return (steps[at[0]] - zeroPoint) / 4; });
  const NDArray z = tabulated(DataType::UINT8, shape,
                              [&](const Extents& at) { return std::rint(steps[at[0]] - zeroPoint) + zeroPoint; });
  return {{x}, {}, {z, arrayOf(real, {}, {isZero ? 1 : 0.25}), arrayOf(DataType::UINT8, {}, {Value(zeroPoint)})}};
}

ShapedCall drawByteProduct(DataType /*type*/, Random& random) {
  return someByteProduct(random.pick({1, 2, 7}), random.pick({1, 5, 37}), random.pick({1, 3, 19}), random);
}

ShapedCall drawByteConvolution(DataType /*type*/, Random& random) {
  const Long rank = random.between(1, 3);
  return someByteConvolution({WindowShape::draw(random, rank, 7 - rank), random.between(1, 2), random.pick({1, 2, 5}),
                              random.pick({1, 3}), random.pick({1, 1, 2})},
                             random);
}

/// From the call of an integer product, whose channels lie along that axis of the sums.
ShapedCall requantized(const ShapedCall& call, int axis, bool hasBias, Random& random) {
  const Elements sums(call.expected[0]);
  const Long channels = sums.shape[axis];
  const NDArray scales = someScales(kFloat, {random.chance(0.5) ? channels : 1}, random);
  const NDArray zeroPoint = someBytes(someByteType(random), {}, random);
  const NDArray bias = filled(DataType::INT32, {channels}, [&] { return hasBias ? random.between(-9000, 9000) : 0; });
  const Elements factors(scales);
  const Elements offsets(bias);
  const NDArray z = tabulated(zeroPoint.dataType(), sums.shape, [&](const Extents& at) {
    const Value steps = (sums(at) + offsets({at[axis]})) * broadcastAt(factors, {at[axis]}) / 512;
    return castTo(zeroPoint.dataType(), std::rint(steps) + valuesOf(zeroPoint)[0]);
  });
  const Arrays& own = call.inputs;
  Arrays inputs{own[0], NDArray::scalar(0.125F), own[2], own[1], scales, own[3], NDArray::scalar(64.0F), zeroPoint};
  if (hasBias) inputs.push_back(bias);
  return {inputs, call.args, {z}};
}

}  // namespace

std::vector<ShapedOpRow> quantizedRows() {
  return {
      {"quantize", SD_DRAW(drawQuantize(type, random, false))},
      {"dequantize", SD_DRAW(drawQuantize(type, random, true))},
      {"dynamic_quantize", drawDynamicQuantize},
      {"matmul_integer", drawByteProduct},
      {"conv_integer", drawByteConvolution},
      {"quantized_matmul", SD_DRAW(requantized(drawByteProduct(type, random), 2, false, random))},
      {"quantized_conv", SD_DRAW(requantized(drawByteConvolution(type, random), 1, random.chance(0.5), random))},
  };
}

}  // namespace sd::test
