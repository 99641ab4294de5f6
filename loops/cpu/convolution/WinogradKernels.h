// The transforms of Winograd's algorithm in float32, for this machine's instruction set.
//
// Along an axis of three taps, F(4, 3) gives four windows from six pixels with six multiplications, where the direct
// form takes twelve. A tile has such windows along both axes. Its pixels and the weights are each transformed to
// values at 36 points, the values are multiplied and summed over the input channels, and the sums are transformed back.
#pragma once

#include "libnd4j/Memory.h"
#include "loops/cpu/convolution/Algorithms.h"

namespace sd::cpu {

/// The tiles along one axis. With dilation, a tile's windows lie that far apart, and the tiles are interleaved.
struct TiledAxis {
  explicit TiledAxis(const Slide& slide)
      : windows(slide.taps == 1 ? 1 : 4),
        points(windows + slide.taps - 1),
        step(slide.taps == 1 ? 1 : slide.dilation),
        phases(std::min(step, slide.windows)),
        tiles(phases * divideUp(divideUp(slide.windows, step), windows)) {}

  /// Of a tile.
  int windows;
  int points;
  int step;
  int phases;
  Long tiles;

  int firstWindow(Long tile) const { return static_cast<int>(tile % phases + tile / phases * windows * step); }
};

struct Tiling : ConvolutionLayout {
  explicit Tiling(const ConvolutionLayout& layout)
      : ConvolutionLayout(layout), down(slides.down), across(slides.across) {}

  TiledAxis down;
  TiledAxis across;

  Long points() const { return Long{down.points} * across.points; }
  Long tiles() const { return batch * slides.deep.extent * down.tiles * across.tiles; }

  /// The planes of a 3-D image count as images.
  Pixel firstWindow(Long tile) const {
    const Long line = tile / across.tiles;
    return {line / down.tiles, 0, down.firstWindow(line % down.tiles), across.firstWindow(tile % across.tiles)};
  }
};

/// A matrix of transformed values for each point.
struct PointMatrices {
  /// The matrices follow one another, an odd number of cache lines apart, so that a transform's accesses do not evict
  /// one another.
  static PointMatrices apart(Long points, Long rows, Long rowLength) {
    const Long pointStride = (divideUp(rows * rowLength, 16) | 1) * 16;
    return {rowLength, pointStride, points * pointStride};
  }

  /// Each row of a strip's width has its points side by side, so that a transform has one run of memory.
  static PointMatrices interleaved(Long points, Long rows, Long width) {
    const Long rowStride = (points | 1) * width;
    return {rowStride, width, rows * rowStride};
  }

  Long rowStride = 0;
  Long pointStride = 0;
  Long length = 0;
  float* data = nullptr;

  PointMatrices at(float* address) const {
    PointMatrices moved = *this;
    moved.data = address;
    return moved;
  }
};

/// Some tiles, or some input channels; and some channels, or the columns of one strip.
using PointBlock = Epilogue::Block;

/// The most channels of a block that `transformImages` takes.
inline constexpr Long kMostTransformedChannels = 128;

/// The sums, which `finishResults` and `addToWeights` read, must be interleaved.
struct WinogradKernels {
  using Transform = void (*)(const Tiling&, const ConvolutionArrays&, const PointBlock&, const PointMatrices&);

  /// These have a row for each tile.
  Transform transformImages;
  /// A tile whose results are not finite, or have lost digits to cancellation, is done again directly.
  Transform finishResults;
  /// The transpose of `finishResults`.
  Transform transformResults;
  /// These have a row for each input channel.
  Transform transformWeights;
  /// The transpose of `transformWeights`. It adds to dense weights.
  Transform addToWeights;
};

const WinogradKernels& winogradKernelsFor(const Tiling& tiling);

}  // namespace sd::cpu
