#include "loops/cpu/convolution/Patches.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/convolution/Patches.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/products/Tile-inl.h"

SD_TARGET_BEGIN

/// Fills the patches of the windows on one line. Its functions take windows by their place on that line.
template <class T>
struct PatchLine {
  using V = Register<T>;

  const cpu::ConvolutionLayout& layout;
  /// The line's windows in the block, and those of the image whose taps are one run of memory.
  Slide::Range windows;
  Slide::Range runs;
  /// The first window's patch.
  T* patches;
  Long leading;
  T padding;
  /// Of the images.
  const T* end;

  /// The terms from `first` on of one line of taps, which lies on the line `pixels`. They go to the column `column`.
  SD_LANES void gather(const T* pixels, Long first, Long count, Long column) const {
    const Slide::Range whole = within(runs, windows);
    if (whole.size() == 0) return gatherByTaps(windows, pixels, first, count, column);
    gatherByTaps({windows.first, whole.first}, pixels, first, count, column);
    copy(whole, pixels + layout.slides.across.at(whole.first, 0) * layout.imageStride + first, count, column);
    gatherByTaps({whole.end, windows.end}, pixels, first, count, column);
  }

  SD_LANES void clear(Slide::Range part, Long count, Long column) const {
    fill(part, count, column, [&](int /*row*/, Long /*at*/, Long /*lanes*/) SD_LAMBDA { return V(padding); });
  }

 private:
  SD_LANES static Slide::Range within(Slide::Range range, Slide::Range bounds) {
    const int first = std::clamp(range.first, bounds.first, bounds.end);
    return {first, std::clamp(range.end, first, bounds.end)};
  }

  SD_LANES void gatherByTaps(Slide::Range part, const T* pixels, Long first, Long count, Long column) const {
    if (part.size() == 0) return;
    const Slide& across = layout.slides.across;
    auto tap = static_cast<int>(first / layout.inputs);
    for (Long channel = first % layout.inputs; count > 0; ++tap, channel = 0) {
      const Long length = std::min(layout.inputs - channel, count);
      const Slide::Range inside = within(across.windowsOf(tap), part);
      clear({part.first, inside.first}, length, column);
      if (inside.size() > 0)
        copy(inside, pixels + across.at(inside.first, tap) * layout.imageStride + channel, length, column);
      clear({inside.end, part.end}, length, column);
      column += length;
      count -= length;
    }
  }

  SD_LANES void copy(Slide::Range part, const T* source, Long count, Long column) const {
    const Long stride = layout.slides.across.stride * layout.imageStride;
    fill(part, count, column, [&](int row, Long at, Long lanes) SD_LAMBDA {
      // x86 has no masks for bytes before AVX-512.
      const T* first = source + row * stride + at;
      return sizeof(T) == 1 && end - first >= V::kLanes ? V::load(first) : loadUpTo(first, lanes);
    });
  }

  /// A last register overlaps the one before it. A shorter run spills into later columns, which are filled later.
  template <class Load>
  SD_LANES void fill(Slide::Range part, Long count, Long column, Load load) const {
    T* target = patches + (part.first - windows.first) * leading + column;
    for (int row = 0; row < part.size(); ++row, target += leading) {
      if (count < V::kLanes) {
        storeUpTo(load(row, 0, count), target, leading - column);
        continue;
      }
      for (Long at = 0; at < count - V::kLanes; at += V::kLanes) load(row, at, V::kLanes).store(target + at);
      load(row, count - V::kLanes, V::kLanes).store(target + count - V::kLanes);
    }
  }
};

template <class T>
void gatherPatchesOf(const cpu::ConvolutionLayout& layout, const T* images, const Epilogue::Block& block, T* target,
                     Long leading, T padding) {
  const Slides& slides = layout.slides;
  const Slide& across = slides.across;
  const bool joinsTaps = across.dilation == 1 && layout.imageStride == layout.inputs;
  const Slide::Range runs = joinsTaps ? across.wholeWindows() : Slide::Range{0, 0};
  const Long lineTerms = across.taps * layout.inputs;
  const Long firstLine = block.firstColumn / lineTerms;
  const T* end = images + (layout.batch * slides.pixels() - 1) * layout.imageStride + layout.inputs;
  Pixel window = slides.window(block.firstRow);
  for (Long row = 0; row < block.rows;) {
    const auto rows = static_cast<int>(std::min<Long>(across.windows - window.x, block.rows - row));
    const PatchLine<T> line{layout, {window.x, window.x + rows}, runs, target + row * leading, leading, padding, end};
    auto tapZ = static_cast<int>(firstLine / slides.down.taps);
    auto tapY = static_cast<int>(firstLine % slides.down.taps);
    for (Long column = 0, first = block.firstColumn % lineTerms; column < block.columns; first = 0) {
      const Long count = std::min(lineTerms - first, block.columns - column);
      const Pixel start{window.image, slides.deep.at(window.z, tapZ), slides.down.at(window.y, tapY), 0};
      if (slides.deep.isInside(start.z) && slides.down.isInside(start.y)) {
        line.gather(images + slides.numberOf(start) * layout.imageStride, first, count, column);
      } else {
        line.clear(line.windows, count, column);
      }
      column += count;
      if (++tapY == slides.down.taps) tapY = 0, ++tapZ;
    }
    slides.advance(window, rows);
    row += rows;
  }
}

void gatherPatchesOnTarget(const cpu::ConvolutionLayout& layout, const void* images, const Epilogue::Block& block,
                           void* target, Long leading, uint8_t padding) {
  const auto gather = [&]<class T>(T zero) SD_LAMBDA {
    gatherPatchesOf(layout, static_cast<const T*>(images), block, static_cast<T*>(target), leading, zero);
  };
  if (sizeOf(layout.type) == 1) return gather(padding);
  layout.type == DataType::FLOAT32 ? gather(0.0F) : gather(0.0);
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(gatherPatchesOnTarget);

void cpu::gatherPatches(const ConvolutionLayout& layout, const std::byte* images, const Epilogue::Block& block,
                        std::byte* target, Long leading, uint8_t padding) {
  HWY_DYNAMIC_DISPATCH(gatherPatchesOnTarget)(layout, images, block, target, leading, padding);
}

}  // namespace sd
#endif
