// A tile of sums in registers, and its way to memory. Products and all forms of convolution end in it.
#if defined(SD_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_TILE_INL_H
#undef SD_TILE_INL_H
#else
#define SD_TILE_INL_H
#endif

#include "libnd4j/Memory.h"
#include "loops/cpu/products/ProductKernels.h"
#include "loops/kernels/Products.h"
#include "loops/lanes/Vector-inl.h"
#include "loops/math/Activations-inl.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): INDEX is declared here.
#define SD_EACH(INDEX, COUNT) _Pragma("GCC unroll 8") for (int INDEX = 0; INDEX < (COUNT); ++INDEX)

SD_TARGET_BEGIN

/// With six rows, the sums take three quarters of the registers.
inline constexpr int kTileRegisters = kIsAvx512 || HWY_ARCH_ARM_A64 || !SD_HAS_VECTORS ? 4 : 2;

template <class T>
using Register = LanesOf<T, 1>;

template <class T>
inline constexpr Long kStripColumns = Long{kTileRegisters} * Register<T>::kLanes;

/// Without vectors there may be no fused multiply-add either, and its emulation is slow.
template <class V>
SD_LANES V plusProduct(V sum, V a, V b) {
  if constexpr (V::kLanes == 1) return sum + a * b;
  return fma(a, b, sum);
}

template <class V, int Distance = V::kLanes / 2, class Combine>
SD_LANES ElementOf<V> foldLanes(V lanes, Combine combine) {
  if constexpr (Distance > 0) {
    return foldLanes<V, Distance / 2>(combine(lanes, swapLanes<Distance>(lanes)), combine);
  } else {
    std::array<ElementOf<V>, V::kLanes> all;
    lanes.store(all.data());
    return all[0];
  }
}

template <class V>
SD_LANES ElementOf<V> sumOfLanes(V lanes) {
  return foldLanes(lanes, [](V a, V b) SD_LAMBDA { return a + b; });
}

/// The first `count` lanes, or all. Masked accesses are slow on some CPUs, so they serve only where they must.
template <class T>
SD_LANES Register<T> loadUpTo(const T* source, Long count) {
  return count >= Register<T>::kLanes ? Register<T>::load(source) : Register<T>::loadFirst(source, count);
}

template <class T>
SD_LANES void storeUpTo(Register<T> lanes, T* target, Long count) {
  count >= Register<T>::kLanes ? lanes.store(target) : lanes.storeFirst(target, count);
}

/// Finishes a block of sums that lie in memory, a register at a time.
template <class T>
SD_OUTLINED void finishRegisters(const T* sums, Long leading, const cpu::TileTarget& target,
                                 const Epilogue::Block& block, Long rowStep);

/// Where a tile lies in the post-ops' operands. Each of its registers has `count` lanes that matter.
struct TilePlace {
  Long firstRow;
  Long rowStep;
  Long firstColumn;
  Long count;
};

template <class T, int Rows, int Registers>
struct Tile {
  using V = Register<T>;
  static constexpr Long kColumns = Long{Registers} * V::kLanes;

  V sums[Rows][Registers];  // NOLINT(modernize-avoid-c-arrays): as in VectorMask

  SD_LANES Tile() { SD_EACH(row, Rows) SD_EACH(i, Registers) sums[row][i] = 0; }

  /// Calls `visit(sum, row, column)` for each register.
  template <class Visit>
  SD_LANES void forEach(Visit visit) {
    SD_EACH(row, Rows) SD_EACH(i, Registers) visit(sums[row][i], row, i * V::kLanes);
  }

  /// Stores the first `columns` at the row `firstRow` of the target, with its later rows `rowStep` apart.
  SD_LANES void finish(const cpu::TileTarget& target, Long firstRow, Long rowStep, Long columns) {
    if (columns == kColumns) [[likely]]
      return finishWith(target, firstRow, rowStep, 0, V::kLanes);
    finishPart(target, firstRow, rowStep, Rows, 0, columns);
  }

  /// Likewise for its first `rows`, and from the column `firstColumn` of the target.
  SD_LANES void finishPart(const cpu::TileTarget& target, Long firstRow, Long rowStep, Long rows, Long firstColumn,
                           Long columns) {
    std::array<T, Rows * kColumns> all;
    forEach([&](V& sum, int row, int column) SD_LAMBDA { sum.store(&all[row * kColumns + column]); });
    finishRegisters(all.data(), kColumns, target, {firstRow, rows, firstColumn, columns}, rowStep);
  }

  /// Each register has `count` lanes that matter.
  SD_LANES void finishWith(const cpu::TileTarget& target, Long firstRow, Long rowStep, Long firstColumn, Long count) {
    T* const first = static_cast<T*>(target.data) + firstRow * target.rowStride + firstColumn;
    const Long stride = rowStep * target.rowStride;
    if (target.alpha != 1 || target.beta != 0) {
      const V alpha = target.alpha;
      const V beta = target.beta;
      const bool adds = target.beta != 0;
      forEach([&](V& sum, int row, int column) SD_LAMBDA {
        sum = adds ? plusProduct(loadUpTo(first + row * stride + column, count) * beta, sum, alpha) : sum * alpha;
      });
    }
    for (const PostOp& step : target.postOps)
      apply(step, {target.firstRow + firstRow, rowStep, target.firstColumn + firstColumn, count});
    forEach([&](V& sum, int row, int column) SD_LAMBDA { storeUpTo(sum, first + row * stride + column, count); });
  }

  /// Each sum becomes `combine(sum, the step's operand)`.
  template <class Combine>
  SD_LANES void combineWith(const PostOp& step, const TilePlace& place, Combine combine) {
    const T* operand = static_cast<const T*>(step.data);
    if (step.isNumber) {
      const V number = *operand;
      return forEach([&](V& sum, int /*row*/, int /*column*/) SD_LAMBDA { sum = combine(sum, number); });
    }
    operand += place.firstRow * step.pixelStride + place.firstColumn;
    const Long stride = place.rowStep * step.pixelStride;
    forEach([&](V& sum, int row, int column)
                SD_LAMBDA { sum = combine(sum, loadUpTo(operand + row * stride + column, place.count)); });
  }

  /// Not for the steps that quantise.
  SD_LANES void apply(const PostOp& step, const TilePlace& place) {
    if (step.kind == PostOp::Kind::Add) return combineWith(step, place, [](V a, V b) SD_LAMBDA { return a + b; });
    if (step.kind == PostOp::Kind::Clip) {
      const V low = step.low;
      const V high = step.high;
      return forEach([&](V& sum, int /*row*/, int /*column*/) SD_LAMBDA { sum = Clip::apply(sum, low, high); });
    }
    if (step.kind == PostOp::Kind::Multiply) return combineWith(step, place, [](V a, V b) SD_LAMBDA { return a * b; });
    if (step.kind == PostOp::Kind::Subtract) return combineWith(step, place, [](V a, V b) SD_LAMBDA { return a - b; });
    forEach([](V& sum, int /*row*/, int /*column*/) SD_LAMBDA { sum = HardSwish::apply(sum); });
  }
};

template <class T>
SD_OUTLINED void finishRegisters(const T* sums, Long leading, const cpu::TileTarget& target,
                                 const Epilogue::Block& block, Long rowStep) {
  const auto finishRows = [&]<int Rows>(Tile<T, Rows, 1> part, Long first) SD_LAMBDA {
    for (Long column = 0; column < block.columns; column += Register<T>::kLanes) {
      SD_EACH(row, Rows) part.sums[row][0] = Register<T>::load(sums + (first + row) * leading + column);
      part.finishWith(target, block.firstRow + first * rowStep, rowStep, block.firstColumn + column,
                      block.columns - column);
    }
  };
  if (block.rows == cpu::kTileRows) return finishRows(Tile<T, cpu::kTileRows, 1>(), 0);
  for (Long row = 0; row < block.rows; ++row) finishRows(Tile<T, 1, 1>(), row);
}

SD_TARGET_END

#endif
