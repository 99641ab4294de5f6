#include "loops/cpu/products/ProductKernels.h"

#include <algorithm>
#include <array>

#include "libnd4j/Memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/products/ProductKernels.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/products/Tile-inl.h"

SD_TARGET_BEGIN

template <class V>
SD_LANES V scaledSum(V sum, double alpha, double beta, V before) {
  return beta == 0 ? sum * alpha : plusProduct(before * beta, sum, V(alpha));
}

/// Adds the terms of one tile of rows. It prefetches `Lines` at each term.
template <int Lines, class T, int Rows, int Registers>
SD_LANES void addTerms(Tile<T, Rows, Registers>& tile, const cpu::Strip& strip, const T* a, uintptr_t next) {
  using V = Register<T>;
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
      SD_EACH(i, Registers) tile.sums[row][i] = plusProduct(tile.sums[row][i], factor, columns[i]);
    }
  }
}

template <class T, int Rows, int Registers>
SD_OUTLINED void runTiles(const cpu::Strip& strip, Long first, Long end) {
  constexpr int kLines = Registers < kTileRegisters ? 0 : divideUp(sizeof(Register<T>) * Registers, kCacheLine);
  const PostOp* residual = nullptr;
  for (const PostOp& step : strip.c.postOps) residual = step.pixelStride == 0 ? residual : &step;
  for (Long number = first; number < end; ++number) {
    const T* a = static_cast<const T*>(strip.a) + number * strip.aTileStride;
    const T* c = static_cast<T*>(strip.c.data) + number * cpu::kTileRows * strip.c.rowStride;
    SD_EACH(row, Rows) {
      __builtin_prefetch(c + row * strip.c.rowStride);
      __builtin_prefetch(c + row * strip.c.rowStride + strip.columns - 1);
    }
    if (residual != nullptr) {
      const T* own = static_cast<const T*>(residual->data) + strip.c.firstColumn + strip.columns - 1 +
                     (strip.c.firstRow + number * cpu::kTileRows) * residual->pixelStride;
      SD_EACH(row, Rows) __builtin_prefetch(own + row * residual->pixelStride);
    }
    Tile<T, Rows, Registers> tile;
    const uintptr_t next = strip.next.first + number * strip.next.tileStride;
    if (number >= strip.next.tiles || kLines == 0) {
      addTerms<0>(tile, strip, a, next);
    } else if (strip.next.run * Rows / cpu::kTileRows <= kCacheLine || kLines == 1) {
      addTerms<std::min(kLines, 1)>(tile, strip, a, next);
    } else {
      addTerms<kLines>(tile, strip, a, next);
    }
    tile.finish(strip.c, number * cpu::kTileRows, 1, strip.columns);
  }
}

template <class T, int Registers = kTileRegisters>
void runStrip(const cpu::Strip& strip) {
  if constexpr (Registers > 1) {
    if (strip.columns <= (Registers - 1) * Register<T>::kLanes) return runStrip<T, Registers - 1>(strip);
  }
  constexpr std::array kByRows{&runTiles<T, 1, Registers>, &runTiles<T, 2, Registers>, &runTiles<T, 3, Registers>,
                               &runTiles<T, 4, Registers>, &runTiles<T, 5, Registers>, &runTiles<T, 6, Registers>};
  const Long whole = strip.rows / cpu::kTileRows;
  if (whole > 0) kByRows.back()(strip, 0, whole);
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
constexpr cpu::ProductKernels kProductKernels{Register<T>::kLanes, kStripColumns<T>, &runStrip<T>, &multiplyByRows<T>,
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
