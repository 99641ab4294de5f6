#include "loops/cpu/products/ProductKernels.h"

#include <algorithm>
#include <array>

#include "libnd4j/Memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/products/ProductKernels.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Vector-inl.h"

SD_TARGET_BEGIN

/// With six rows, the sums take three quarters of the registers.
constexpr int kTileRegisters = kIsAvx512 || HWY_ARCH_ARM_A64 || !SD_HAS_VECTORS ? 4 : 2;

template <class T>
using Register = LanesOf<T, 1>;

/// Without vectors there may be no fused multiply-add either, and its emulation is slow.
template <class V>
SD_LANES V plusProduct(V sum, V a, V b) {
  if constexpr (V::kLanes == 1) return sum + a * b;
  return fma(a, b, sum);
}

template <class V>
SD_LANES V scaledSum(V sum, double alpha, double beta, V before) {
  return beta == 0 ? sum * alpha : plusProduct(before * beta, sum, V(alpha));
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): INDEX is declared here.
#define SD_EACH(INDEX, COUNT) _Pragma("GCC unroll 8") for (int INDEX = 0; INDEX < (COUNT); ++INDEX)

/// It prefetches `Lines` at each term.
template <class T, int Rows, int Registers, int Lines>
SD_LANES void runTile(const cpu::Strip& strip, const T* a, T* c, uintptr_t next) {
  using V = Register<T>;
  V sums[Rows][Registers];  // NOLINT(modernize-avoid-c-arrays): as in VectorMask
  SD_EACH(row, Rows) {
    __builtin_prefetch(c + row * strip.cRowStride);
    __builtin_prefetch(c + row * strip.cRowStride + strip.columns - 1);
    SD_EACH(i, Registers) sums[row][i] = 0;
  }
  const T* b = static_cast<const T*>(strip.b);
  const Long rowStride = strip.aRowStride;
  const Long aStep = strip.aStep;
  const Long bStep = strip.bStep;
  const T* lower = a + (Rows > 3 ? 3 * rowStride : 0);
  const Long step = strip.next.step * Rows / cpu::kTileRows;
#pragma GCC unroll 2
  for (Long left = strip.depth; left > 0; --left, a += aStep, lower += aStep, b += bStep) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside any array.
    SD_EACH(line, Lines) __builtin_prefetch(reinterpret_cast<const void*>(next + line * kCacheLine), 0, 2);
    next += step;
    V columns[Registers];  // NOLINT(modernize-avoid-c-arrays)
    SD_EACH(i, Registers) columns[i] = V::load(b + i * V::kLanes);
    SD_EACH(row, Rows) {
      // Under UndefinedBehaviorSanitizer, g++ 12 miscompiles a subscript on the conditional itself.
      const T* half = row < 3 ? a : lower;
      const V factor = half[row % 3 * rowStride];
      SD_EACH(i, Registers) sums[row][i] = plusProduct(sums[row][i], factor, columns[i]);
    }
  }
  const double alpha = strip.alpha;
  const double beta = strip.beta;
  const Long cRowStride = strip.cRowStride;
  if (strip.columns == Registers * V::kLanes) [[likely]] {
    SD_EACH(row, Rows) SD_EACH(i, Registers) {
      T* target = c + row * cRowStride + i * V::kLanes;
      scaledSum(sums[row][i], alpha, beta, beta == 0 ? V(0) : V::load(target)).store(target);
    }
    return;
  }
  std::array<std::array<T, Registers * V::kLanes>, Rows> whole;
  SD_EACH(row, Rows) SD_EACH(i, Registers) sums[row][i].store(&whole[row][i * V::kLanes]);
  for (int row = 0; row < Rows; ++row, c += cRowStride) {
    for (Long i = 0; i < strip.columns; ++i)
      scaledSum<Scalar<T>>(whole[row][i], alpha, beta, beta == 0 ? 0 : c[i]).store(c + i);
  }
}

template <class T, int Rows, int Registers>
SD_OUTLINED void runTiles(const cpu::Strip& strip, Long first, Long end) {
  for (Long tile = first; tile < end; ++tile) {
    const T* a = static_cast<const T*>(strip.a) + tile * strip.aTileStride;
    T* c = static_cast<T*>(strip.c) + tile * cpu::kTileRows * strip.cRowStride;
    const uintptr_t next = strip.next.first + tile * strip.next.tileStride;
    constexpr int kLines = Registers < kTileRegisters ? 0 : divideUp(sizeof(Register<T>) * Registers, kCacheLine);
    if (tile >= strip.next.tiles || kLines == 0) {
      runTile<T, Rows, Registers, 0>(strip, a, c, next);
    } else if (strip.next.run * Rows / cpu::kTileRows <= kCacheLine || kLines == 1) {
      runTile<T, Rows, Registers, std::min(kLines, 1)>(strip, a, c, next);
    } else {
      runTile<T, Rows, Registers, kLines>(strip, a, c, next);
    }
  }
}

template <class T, int Registers = kTileRegisters>
void runStrip(const cpu::Strip& strip) {
  if constexpr (Registers > 1) {
    if (strip.columns <= Registers / 2 * Register<T>::kLanes) return runStrip<T, Registers / 2>(strip);
  }
  constexpr std::array kByRows{&runTiles<T, 1, Registers>, &runTiles<T, 2, Registers>, &runTiles<T, 3, Registers>,
                               &runTiles<T, 4, Registers>, &runTiles<T, 5, Registers>, &runTiles<T, 6, Registers>};
  const Long whole = strip.rows / cpu::kTileRows;
  kByRows.back()(strip, 0, whole);
  if (const Long rest = strip.rows % cpu::kTileRows; rest > 0) kByRows[rest - 1](strip, whole, whole + 1);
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

template <int Distance, class V>
SD_LANES ElementOf<V> sumOfLanes(V lanes) {
  if constexpr (Distance > 0) {
    return sumOfLanes<Distance / 2>(lanes + swapLanes<Distance>(lanes));
  } else {
    std::array<ElementOf<V>, V::kLanes> all;
    lanes.store(all.data());
    return all[0];
  }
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
  SD_EACH(i, Columns) storeScaled(product, first + i, sumOfLanes<V::kLanes / 2>(sums[i]));
}

template <class T>
void multiplyByColumns(const cpu::VectorProduct& product) {
  constexpr int kColumns = 4;
  Long column = 0;
  for (; column + kColumns <= product.columns; column += kColumns) addColumns<kColumns, T>(product, column);
  for (; column < product.columns; ++column) addColumns<1, T>(product, column);
}

#undef SD_EACH

template <class T>
constexpr cpu::ProductKernels kProductKernels{Long{kTileRegisters} * Register<T>::kLanes, &runStrip<T>,
                                              &multiplyByRows<T>, &multiplyByColumns<T>};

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
