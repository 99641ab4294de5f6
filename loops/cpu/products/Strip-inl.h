// The loop of a product over one strip, for any way to multiply.
#if defined(SD_STRIP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_STRIP_INL_H
#undef SD_STRIP_INL_H
#else
#define SD_STRIP_INL_H
#endif

#include "loops/cpu/products/Tile-inl.h"

SD_TARGET_BEGIN

/// A way to multiply. Lanes of `Element` hold the sums, and a step of either factor.
template <class T>
struct PlainTerms {
  using Element = T;

  SD_LANES static Register<T> added(Register<T> sum, Register<T> a, Register<T> b) { return plusProduct(sum, a, b); }
};

/// Adds the terms of one tile of rows. It prefetches `Lines` at each step.
template <class Terms, int Lines, class T, int Rows, int Registers>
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
      SD_EACH(i, Registers) tile.sums[row][i] = Terms::added(tile.sums[row][i], factor, columns[i]);
    }
  }
}

/// Adds the terms of the strip's tile of that number, and prefetches that tile's share of the next strip.
template <class Terms, class T, int Rows, int Registers>
SD_LANES void addTermsOfTile(Tile<T, Rows, Registers>& tile, const cpu::Strip& strip, Long number) {
  constexpr int kLines = Registers < kTileRegisters ? 0 : divideUp(sizeof(Register<T>) * Registers, kCacheLine);
  const T* a = static_cast<const T*>(strip.a) + number * strip.aTileStride;
  const uintptr_t next = strip.next.first + number * strip.next.tileStride;
  if (number >= strip.next.tiles || kLines == 0) {
    addTerms<Terms, 0>(tile, strip, a, next);
  } else if (strip.next.run * Rows / cpu::kTileRows <= kCacheLine || kLines == 1) {
    addTerms<Terms, std::min(kLines, 1)>(tile, strip, a, next);
  } else {
    addTerms<Terms, kLines>(tile, strip, a, next);
  }
}

/// Fetches the lines that a strip's tiles will write, and those of a residual that they will read.
template <class T>
class TargetPrefetcher {
 public:
  SD_LANES explicit TargetPrefetcher(const cpu::Strip& strip) : strip_(strip) {
    for (const PostOp& step : strip.c.postOps) residual_ = step.pixelStride == 0 ? residual_ : &step;
  }

  template <int Rows>
  SD_LANES void fetch(Long tile, Long elementBytes = sizeof(T)) const {
    const cpu::TileTarget& target = strip_.c;
    const Long rowBytes = target.rowStride * elementBytes;
    const std::byte* c = static_cast<std::byte*>(target.data) + tile * cpu::kTileRows * rowBytes;
    SD_EACH(row, Rows) {
      __builtin_prefetch(c + row * rowBytes);
      __builtin_prefetch(c + row * rowBytes + (strip_.columns - 1) * elementBytes);
    }
    if (residual_ == nullptr) return;
    const T* own = static_cast<const T*>(residual_->data) + target.firstColumn + strip_.columns - 1 +
                   (target.firstRow + tile * cpu::kTileRows) * residual_->pixelStride;
    SD_EACH(row, Rows) __builtin_prefetch(own + row * residual_->pixelStride);
  }

 private:
  const cpu::Strip& strip_;
  const PostOp* residual_ = nullptr;
};

/// The tiles of a product of floats, from `first` up to `end`.
template <class Terms>
struct FloatTiles {
  using T = typename Terms::Element;

  template <int Rows, int Registers>
  SD_OUTLINED static void run(const cpu::Strip& strip, Long first, Long end) {
    const TargetPrefetcher<T> target(strip);
    for (Long number = first; number < end; ++number) {
      target.template fetch<Rows>(number);
      Tile<T, Rows, Registers> tile;
      addTermsOfTile<Terms>(tile, strip, number);
      tile.finish(strip.c, number * cpu::kTileRows, 1, strip.columns);
    }
  }
};

/// Runs tiles of as few registers as hold the strip's columns, in multiples of `Unit`.
template <class Tiles, int Unit = 1, int Registers = kTileRegisters>
void runStrip(const cpu::Strip& strip) {
  if constexpr (Registers > Unit) {
    if (strip.columns <= (Registers - Unit) * Register<typename Tiles::T>::kLanes)
      return runStrip<Tiles, Unit, Registers - Unit>(strip);
  }
  constexpr std::array kByRows{&Tiles::template run<1, Registers>, &Tiles::template run<2, Registers>,
                               &Tiles::template run<3, Registers>, &Tiles::template run<4, Registers>,
                               &Tiles::template run<5, Registers>, &Tiles::template run<6, Registers>};
  const Long whole = strip.rows / cpu::kTileRows;
  if (whole > 0) kByRows.back()(strip, 0, whole);
  if (const Long rest = strip.rows % cpu::kTileRows; rest > 0) kByRows[rest - 1](strip, whole, whole + 1);
}

SD_TARGET_END

#endif
