// Depthwise convolutions and their weight gradients. The lanes run across channels. A tile has six windows in a row,
// and finds its pixels through a table, in which a tap in the padding leads to zeros. So any geometry, and any border,
// runs the same loop.

#include <algorithm>

#include "loops/cpu/convolution/TapTable.h"
#include "loops/cpu/elementwise/Prefetch.h"
#include "loops/cpu/products/ProductPass.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/convolution/Depthwise.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/products/Tile-inl.h"

SD_TARGET_BEGIN

/// Calls `visit(registers, channel, lanes)` for the channels: in whole strips, and then a register at a time.
template <class T, class Visit>
SD_LANES void forEachStrip(Long channels, Visit visit) {
  constexpr Long kLanes = Register<T>::kLanes;
  Long channel = 0;
  for (; channel + kStripColumns<T> <= channels; channel += kStripColumns<T>)
    visit(std::integral_constant<int, kTileRegisters>(), channel, kLanes);
  for (; channel < channels; channel += kLanes)
    visit(std::integral_constant<int, 1>(), channel, std::min(channels - channel, kLanes));
}

template <class T>
SD_LANES Register<T> pixelAt(intptr_t origin, Long offset, int column, Long lanes) {
  return loadUpTo(reinterpret_cast<const T*>(origin + offset) + column, lanes);  // NOLINT(performance-no-int-to-ptr)
}

/// The hardware does not foresee reads that go across the pixels. This asks for a strip of a later tile's results, and
/// of those of its pixels that no earlier window has read.
template <class T, int Registers>
SD_LANES void prefetchLaterTile(const cpu::ConvolutionLayout& layout, const T* lastTap, const T* results) {
  constexpr Long kAhead = 2 * cpu::kTileRows;
  constexpr size_t kBytes = Registers * sizeof(Register<T>);
  const auto& [deep, down, across] = layout.slides;
  for (Long line = 0; line < std::min(down.stride, down.taps); ++line) {
    for (Long pixel = kAhead * across.stride; pixel < (kAhead + cpu::kTileRows) * across.stride; ++pixel)
      cpu::prefetchAhead<kBytes>(lastTap, (pixel - line * across.extent) * layout.imageStride * Long{sizeof(T)});
  }
  SD_EACH(row, cpu::kTileRows)
  cpu::prefetchAhead<kBytes>(results, (kAhead + row) * layout.resultStride * Long{sizeof(T)});
}

/// Smaller images are still in the cache.
inline bool prefetches(const cpu::ConvolutionLayout& layout) {
  constexpr Long kLargeImages = 1 << 20;
  return layout.batch * layout.slides.pixels() * layout.groups > kLargeImages && layout.slides.across.stride <= 2;
}

template <class T>
void convolveChannels(const cpu::ConvolutionLayout& layout, const cpu::ConvolutionArrays& arrays, Long first,
                      Long count) {
  using V = Register<T>;
  const Long taps = layout.slides.taps();
  const bool isLarge = prefetches(layout);
  cpu::TapTable table(layout, arrays.images, arrays.scratch, first);
  for (Long window = first; window < first + count; window += cpu::kTileRows) {
    const Long rows = std::min(cpu::kTileRows, first + count - window);
    table.advance(rows);
    const cpu::TileTarget target{reinterpret_cast<T*>(arrays.results), layout.resultStride, 1, 0, arrays.postOps};
    forEachStrip<T>(layout.groups, [&](auto registers, Long channel, Long lanes) SD_LAMBDA {
      constexpr int kRegisters = registers.value;
      if (isLarge)
        prefetchLaterTile<T, kRegisters>(layout, table.lastTap<T>(channel),
                                         static_cast<T*>(target.data) + window * layout.resultStride + channel);
      const Long inStrip = channel % kStripColumns<T>;
      const T* weights = reinterpret_cast<const T*>(arrays.weights) + (channel - inStrip) * taps + inStrip;
      const intptr_t origin = table.origin + channel * Long{sizeof(T)};
      const Long* offsets = table.offsets;
      Tile<T, cpu::kTileRows, kRegisters> tile;
      for (Long left = taps; left > 0; --left, weights += kStripColumns<T>, offsets += cpu::kTileRows) {
        tile.forEach([&](V& sum, int row, int column) SD_LAMBDA {
          sum = plusProduct(sum, pixelAt<T>(origin, offsets[row], column, lanes), V::load(weights + column));
        });
      }
      if (rows == cpu::kTileRows) [[likely]]
        return tile.finishWith(target, window, 1, channel, lanes);
      tile.finishPart(target, window, 1, rows, channel, (kRegisters - 1) * V::kLanes + lanes);
    });
  }
}

template <class T>
void correlateChannels(const cpu::ConvolutionLayout& layout, const cpu::ConvolutionArrays& arrays, Long first,
                       Long count) {
  using V = Register<T>;
  const Long taps = layout.slides.taps();
  const bool isLarge = prefetches(layout);
  std::fill_n(reinterpret_cast<T*>(arrays.weights), taps * layout.groups, 0);
  cpu::TapTable table(layout, arrays.images, arrays.scratch, first);
  for (Long window = first; window < first + count; window += cpu::kTileRows) {
    const Long rows = std::min(cpu::kTileRows, first + count - window);
    table.advance(rows);
    forEachStrip<T>(layout.groups, [&](auto registers, Long channel, Long lanes) SD_LAMBDA {
      constexpr int kRegisters = registers.value;
      const T* results = reinterpret_cast<const T*>(arrays.results) + window * layout.resultStride + channel;
      if (isLarge) prefetchLaterTile<T, kRegisters>(layout, table.lastTap<T>(channel), results);
      Tile<T, cpu::kTileRows, kRegisters> gradients;
      gradients.forEach([&](V& gradient, int row, int column) SD_LAMBDA {
        if (row < rows) gradient = loadUpTo(results + row * layout.resultStride + column, lanes);
      });
      const intptr_t origin = table.origin + channel * Long{sizeof(T)};
      const Long* offsets = table.offsets;
      T* weights = reinterpret_cast<T*>(arrays.weights) + channel;
      for (Long left = taps; left > 0; --left, weights += layout.groups, offsets += cpu::kTileRows) {
        Tile<T, 1, kRegisters> tile;
        gradients.forEach([&](V& gradient, int row, int column) SD_LAMBDA {
          V& sum = tile.sums[0][column / V::kLanes];
          sum = plusProduct(sum, pixelAt<T>(origin, offsets[row], column, lanes), gradient);
        });
        tile.forEach([&](V& sum, int /*row*/, int column)
                         SD_LAMBDA { storeUpTo(sum + loadUpTo(weights + column, lanes), weights + column, lanes); });
      }
    });
  }
}

/// A thread's work on some windows. For a weight gradient, the arrays' weights are those of one part.
using DepthwiseLoop = void (*)(const cpu::ConvolutionLayout&, const cpu::ConvolutionArrays&, Long first, Long count);

DepthwiseLoop depthwiseLoopFor(DataType type, bool ofWeights) {
  if (ofWeights) return type == DataType::FLOAT32 ? &correlateChannels<float> : &correlateChannels<double>;
  return type == DataType::FLOAT32 ? &convolveChannels<float> : &convolveChannels<double>;
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(depthwiseLoopFor);

namespace cpu {
namespace {

/// Each task has a range of windows. Those of a weight gradient are its parts.
class Depthwise final : public Algorithm {
 public:
  Depthwise(const ConvolutionLayout& layout, bool ofWeights, Long taskWindows, Long tasks)
      : layout_(layout),
        loop_(HWY_DYNAMIC_DISPATCH(depthwiseLoopFor)(layout.type, ofWeights)),
        partBytes_(ofWeights ? layout.slides.taps() * layout.groups * sizeOf(layout.type) : 0),
        taskWindows_(taskWindows),
        tasks_(tasks),
        team_(layout.windows() * layout.groups, divideUp(layout.slides.taps(), 3), tasks) {
    scratchBytes = team_.size * TapTable::bytesFor(layout);
  }

  void run(const ConvolutionArrays& arrays) const override {
    shareTasks(team_, tasks_, [&](Long task, int member) {
      ConvolutionArrays own = arrays;
      own.scratch += member * TapTable::bytesFor(layout_);
      own.weights += task * partBytes_;
      const Long first = task * taskWindows_;
      const Long count = std::min(taskWindows_, layout_.windows() - first);
      loop_(layout_, own, first, count);
      if (arrays.epilogue != nullptr) arrays.epilogue->finish({first, count, 0, layout_.groups});
    });
  }

 private:
  ConvolutionLayout layout_;
  HWY_NAMESPACE::DepthwiseLoop loop_;
  Long partBytes_;
  Long taskWindows_;
  Long tasks_;
  TeamSize team_;
};

}  // namespace

AlgorithmPointer depthwiseConvolution(const ConvolutionLayout& layout) {
  // An epilogue finds this many results still in the cache.
  constexpr Long kTaskElements = 1 << 15;
  const Long most = std::min(kTaskElements / layout.groups, layout.windows() / (2 * usableThreads()));
  const Long windows = evenPiece(layout.windows(), std::max(most, kTileRows), kTileRows);
  return std::make_unique<Depthwise>(layout, false, windows, divideUp(layout.windows(), windows));
}

AlgorithmPointer depthwiseWeightGradient(const ConvolutionLayout& layout, Long parts) {
  return std::make_unique<Depthwise>(layout, true, divideUp(layout.windows(), parts), parts);
}

}  // namespace cpu
}  // namespace sd
#endif
