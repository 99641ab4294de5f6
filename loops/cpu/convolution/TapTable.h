#pragma once

#include <cstring>

#include "libnd4j/Memory.h"
#include "loops/cpu/convolution/Algorithms.h"

namespace sd::cpu {

/// For each tap, and each window of a tile: how many bytes its pixel lies from an origin.
class TapTable {
 public:
  static Long bytesFor(const ConvolutionLayout& layout) { return 2 * tableBytes(layout) + zeroBytes(layout); }

  TapTable(const ConvolutionLayout& layout, const std::byte* images, std::byte* memory, Long firstWindow)
      : layout_(layout),
        pixelBytes_(layout.imageStride * sizeOf(layout.type)),
        whole_{layout.slides.deep.wholeWindows(), layout.slides.down.wholeWindows(),
               layout.slides.across.wholeWindows()},
        images_(reinterpret_cast<intptr_t>(images)),
        inner_(reinterpret_cast<Long*>(memory)),
        outer_(reinterpret_cast<Long*>(memory + tableBytes(layout))),
        zeros_(reinterpret_cast<intptr_t>(std::memset(memory + 2 * tableBytes(layout), 0, zeroBytes(layout)))),
        next_(layout.slides.window(firstWindow)) {
    for (int row = 0; row < kTileRows; ++row) {
      const Long start = Long{row} * layout.slides.across.stride * pixelBytes_;
      fillColumn(inner_ + row, [&](int /*z*/, int /*y*/, int /*x*/, Long offset) { return start + offset; });
    }
  }

  intptr_t origin = 0;
  const Long* offsets = nullptr;

  /// Where the last tap of the tile's first window would lie. It may be outside the image.
  template <class T>
  const T* lastTap(Long channel) const {
    const Long address = start_ + inner_[(layout_.slides.taps() - 1) * kTileRows] + channel * Long{sizeof(T)};
    return reinterpret_cast<const T*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  /// Moves to the next tile, which has `rows` windows.
  void advance(Long rows) {
    const Slides& slides = layout_.slides;
    start_ = addressOf(next_);
    if (isWhole(next_) && next_.x + kTileRows <= whole_[2].end) {
      origin = start_;
      offsets = inner_;
      return slides.advance(next_, kTileRows);
    }
    origin = 0;
    offsets = outer_;
    for (int row = 0; row < kTileRows; ++row, slides.advance(next_, 1)) {
      const Long start = row < rows ? addressOf(next_) : 0;
      if (row < rows && isWhole(next_)) {
        for (Long tap = 0, taps = slides.taps(); tap < taps; ++tap)
          outer_[tap * kTileRows + row] = start + inner_[tap * kTileRows];
        continue;
      }
      fillColumn(outer_ + row, [&](int z, int y, int x, Long offset) {
        const bool isInside = row < rows && slides.deep.isInside(slides.deep.at(next_.z, z)) &&
                              slides.down.isInside(slides.down.at(next_.y, y)) &&
                              slides.across.isInside(slides.across.at(next_.x, x));
        return isInside ? start + offset : zeros_;
      });
    }
  }

 private:
  static Long tableBytes(const ConvolutionLayout& layout) {
    return roundUp(layout.slides.taps() * kTileRows * Long{sizeof(Long)}, kCacheLine);
  }
  static Long zeroBytes(const ConvolutionLayout& layout) {
    return roundUp(layout.groups * sizeOf(layout.type), kCacheLine);
  }

  bool isWhole(const Pixel& window) const {
    return whole_[2].has(window.x) && whole_[1].has(window.y) && whole_[0].has(window.z);
  }

  /// Of the window's first tap, which may lie outside the image.
  Long addressOf(const Pixel& window) const {
    const auto& [deep, down, across] = layout_.slides;
    const Pixel first{window.image, deep.at(window.z, 0), down.at(window.y, 0), across.at(window.x, 0)};
    return images_ + layout_.slides.numberOf(first) * pixelBytes_;
  }

  /// `entry` gets a tap along each axis, and its distance from the first tap.
  template <class Entry>
  void fillColumn(Long* column, Entry entry) const {
    const Slides slides = layout_.slides;
    const Long step = slides.across.dilation * pixelBytes_;
    for (int z = 0; z < slides.deep.taps; ++z) {
      for (int y = 0; y < slides.down.taps; ++y) {
        const Long line = slides.numberOf({0, z * slides.deep.dilation, y * slides.down.dilation, 0}) * pixelBytes_;
        for (int x = 0; x < slides.across.taps; ++x, column += kTileRows) *column = entry(z, y, x, line + x * step);
      }
    }
  }

  const ConvolutionLayout& layout_;
  Long pixelBytes_;
  /// Along each axis, the windows that lie wholly inside.
  std::array<Slide::Range, Slides::kAxes> whole_;
  intptr_t images_;
  /// The table of any tile whose windows are whole and on one line, and that of another.
  Long* inner_;
  Long* outer_;
  intptr_t zeros_;
  /// The address of the tile's first window.
  intptr_t start_ = 0;
  Pixel next_;
};

}  // namespace sd::cpu
