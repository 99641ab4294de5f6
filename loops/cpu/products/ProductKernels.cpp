#include "loops/cpu/products/ProductKernels.h"

#include <algorithm>
#include <array>

#include "libnd4j/Memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/products/ProductKernels.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/products/Strip-inl.h"

SD_TARGET_BEGIN

template <class V>
SD_LANES V scaledSum(V sum, double alpha, double beta, V before) {
  return beta == 0 ? sum * alpha : plusProduct(before * beta, sum, V(alpha));
}

template <class T>
SD_LANES void storeScaled(const cpu::VectorProduct& product, Long column, T sum) {
  T* target = static_cast<T*>(product.y) + column * product.yStride;
  scaledSum<Scalar<T>>(sum, product.alpha, product.beta, product.beta == 0 ? 0 : *target).store(target);
}

template <int Rows, class T>
SD_LANES void addRows(const T* x, const T* matrix, Long leading, Long columns, T* sums) {
  using V = Register<T>;
  V factors[Rows];  // NOLINT(modernize-avoid-c-arrays)
  SD_EACH(row, Rows) factors[row] = x[row];
  const auto add = [&](Long at, auto load) SD_LAMBDA {
    V sum = V::load(sums + at);
    SD_EACH(row, Rows) sum = plusProduct(sum, factors[row], load(matrix + row * leading + at));
    sum.store(sums + at);
  };
  Long at = 0;
  for (; at + V::kLanes <= columns; at += V::kLanes) add(at, [](const T* from) SD_LAMBDA { return V::load(from); });
  if (at < columns) add(at, [&](const T* from) SD_LAMBDA { return V::loadFirst(from, columns - at); });
}

template <class T>
void multiplyByRows(const cpu::VectorProduct& product) {
  constexpr int kRows = 8;
  alignas(kCacheLine) std::array<T, cpu::kMostVectorColumns> sums;
  std::fill_n(sums.begin(), roundUp(product.columns, Register<T>::kLanes), 0);
  const T* x = static_cast<const T*>(product.x);
  const T* matrix = static_cast<const T*>(product.matrix);
  Long row = 0;
  for (; row + kRows <= product.depth; row += kRows)
    addRows<kRows>(x + row, matrix + row * product.leading, product.leading, product.columns, sums.data());
  for (; row < product.depth; ++row)
    addRows<1>(x + row, matrix + row * product.leading, product.leading, product.columns, sums.data());
  for (Long column = 0; column < product.columns; ++column) storeScaled(product, column, sums[column]);
}

template <int Columns, class T>
SD_LANES void addColumns(const cpu::VectorProduct& product, Long first) {
  using V = LanesOf<T>;
  const T* x = static_cast<const T*>(product.x);
  const T* matrix = static_cast<const T*>(product.matrix) + first * product.leading;
  V sums[Columns];  // NOLINT(modernize-avoid-c-arrays)
  SD_EACH(i, Columns) sums[i] = 0;
  const auto add = [&](Long at, auto load) SD_LAMBDA {
    const V factors = load(x + at);
    SD_EACH(i, Columns) sums[i] = plusProduct(sums[i], factors, load(matrix + i * product.leading + at));
  };
  Long at = 0;
  for (; at + V::kLanes <= product.depth; at += V::kLanes)
    add(at, [](const T* from) SD_LAMBDA { return V::load(from); });
  if (at < product.depth) add(at, [&](const T* from) SD_LAMBDA { return V::loadFirst(from, product.depth - at); });
  SD_EACH(i, Columns) storeScaled(product, first + i, sumOfLanes(sums[i]));
}

template <class T>
void multiplyByColumns(const cpu::VectorProduct& product) {
  constexpr int kColumns = 4;
  Long column = 0;
  for (; column + kColumns <= product.columns; column += kColumns) addColumns<kColumns, T>(product, column);
  for (; column < product.columns; ++column) addColumns<1, T>(product, column);
}

template <class T>
constexpr cpu::ProductKernels kProductKernels{Register<T>::kLanes, kStripColumns<T>,
                                              &runStrip<FloatTiles<PlainTerms<T>>>, &multiplyByRows<T>,
                                              &multiplyByColumns<T>};

const cpu::ProductKernels* findProductKernels(DataType type) {
  return type == DataType::FLOAT32 ? &kProductKernels<float> : &kProductKernels<double>;
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findProductKernels);

const cpu::ProductKernels& cpu::productKernelsFor(DataType type) {
  return *HWY_DYNAMIC_DISPATCH(findProductKernels)(type);
}

}  // namespace sd
#endif
