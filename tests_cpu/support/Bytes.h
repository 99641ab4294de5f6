// Products of quantised numbers by plain loops.
#pragma once

#include "support/Sequences.h"

namespace sd::test {

inline DataType someByteType(Random& random) { return random.pick({DataType::INT8, DataType::UINT8}); }

/// With `extremes`, most are at an end of the range, where a sum of two products overflows 16 bits.
inline NDArray someBytes(DataType type, const Extents& shape, Random& random, bool extremes = false) {
  const auto low = static_cast<Long>(lowestOf(type));
  return filled(type, shape, [&] {
    return low + (extremes && random.chance(0.9) ? random.pick({0, 255, 255}) : random.between(0, 255));
  });
}

/// x less its zero point, which broadcasts to it, in float64.
inline NDArray centred(const NDArray& x, const NDArray& zeroPoint) {
  const Elements elements(x);
  const Elements zeros(zeroPoint);
  return tabulated(DataType::DOUBLE, elements.shape,
                   [&](const Extents& at) { return elements(at) - broadcastAt(zeros, at); });
}

/// Of [batch, rows, terms] and [terms, columns], or [batch, terms, columns].
inline NDArray plainProduct(const NDArray& x, const NDArray& y, DataType type) {
  const std::vector<double> left = x.toVector<double>();
  const std::vector<double> right = y.toVector<double>();
  const Long terms = x.sizeAt(2);
  const Long columns = y.sizeAt(-1);
  return tabulated(type, {x.sizeAt(0), x.sizeAt(1), columns}, [&](const Extents& at) {
    const Long row = (at[0] * x.sizeAt(1) + at[1]) * terms;
    const Long column = (y.rankOf() == 3 ? at[0] : 0) * terms * columns + at[2];
    double sum = 0;
    for (Long term = 0; term < terms; ++term) sum += left[row + term] * right[column + term * columns];
    return sum;
  });
}

/// x, y and their zero points, with the result of matmul_integer.
inline ShapedCall someByteProduct(Long rows, Long terms, Long columns, Random& random) {
  const bool extremes = random.chance(0.4);
  const Long batch = random.pick({1, 1, 2});
  const NDArray x = someBytes(someByteType(random), {batch, rows, terms}, random, extremes);
  const NDArray y =
      someBytes(someByteType(random), random.chance(0.2) ? Extents{batch, terms, columns} : Extents{terms, columns},
                random, extremes);
  const NDArray xZero = someBytes(x.dataType(), random.chance(0.1) ? Extents{batch, rows, 1} : Extents{}, random);
  const NDArray yZero = random.chance(0.3)
                            ? arrayOf(y.dataType(), {}, {0})
                            : someBytes(y.dataType(), random.chance(0.5) ? Extents{columns} : Extents{}, random);
  return {{x, y, xZero, yZero}, {}, {plainProduct(centred(x, xZero), centred(y, yZero), DataType::INT32)}};
}

/// Likewise for conv_integer, with the channels first.
inline ShapedCall someByteConvolution(const PlainConvolution& plain, Random& random) {
  const bool extremes = random.chance(0.4);
  const NDArray x = someBytes(someByteType(random), plain.images(), random, extremes);
  const NDArray w = someBytes(someByteType(random), plain.weights(), random, extremes);
  const NDArray xZero = someBytes(x.dataType(), {}, random);
  Extents channels(w.rankOf(), 1);
  if (random.chance(0.5)) channels[0] = w.sizeAt(0);
  const NDArray wZero =
      random.chance(0.3) ? arrayOf(w.dataType(), channels, {0}) : someBytes(w.dataType(), channels, random);
  return {{x, w, xZero, wZero.reshape({-1})},
          plain.arguments(),
          {plain.slope(2, centred(x, xZero), centred(w, wZero)).cast(DataType::INT32)}};
}

}  // namespace sd::test
