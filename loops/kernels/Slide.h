#pragma once

#include <array>

#include "sd/ListView.h"

namespace sd {

/// How windows move along one axis of an image. Tap t of window w lies at w * stride - padding + t * dilation. All
/// these numbers, and sums of a few of them, fit in an int. The default is an axis that the image does not have.
struct Slide {
  int extent = 1;
  int taps = 1;
  int stride = 1;
  int padding = 0;
  int dilation = 1;
  int windows = 1;
  /// Only a mean that counts the padding needs this. In ceil mode, the last window may reach further.
  int paddingAfter = 0;

  struct Range {
    int first;
    int end;

    SD_HOST_DEVICE int size() const { return end > first ? end - first : 0; }
    SD_HOST_DEVICE bool has(int index) const { return index >= first && index < end; }
  };

  /// Whether each window is just the pixel of its own number.
  bool isPointwise() const { return taps == 1 && padding == 0 && windows == extent && (stride == 1 || extent == 1); }

  /// From a window's first tap to its last.
  SD_HOST_DEVICE int reach() const { return (taps - 1) * dilation; }
  SD_HOST_DEVICE int at(int window, int tap) const { return window * stride - padding + tap * dilation; }
  SD_HOST_DEVICE bool isInside(int position) const { return position >= 0 && position < extent; }

  // These three give what lies inside the image.
  SD_HOST_DEVICE Range tapsOf(int window) const { return stepsWithin(at(window, 0), dilation, taps, extent); }
  SD_HOST_DEVICE Range windowsOf(int tap) const { return stepsWithin(at(0, tap), stride, windows, extent); }
  SD_HOST_DEVICE Range wholeWindows() const { return {windowsOf(0).first, windowsOf(taps - 1).end}; }

  /// A window's taps in the image or its padding.
  SD_HOST_DEVICE int paddedTapsOf(int window) const {
    return stepsWithin(window * stride, dilation, taps, padding + extent + paddingAfter).size();
  }

  /// The windows that reach over a position. With dilation, it may fall between their taps.
  SD_HOST_DEVICE Range windowsOver(int position) const {
    return stepsWithin(at(0, taps - 1) - position, stride, windows, reach() + 1);
  }

  /// For such a window: its tap at the position, or -1.
  SD_HOST_DEVICE int tapAt(int position, int window) const {
    const int distance = position - at(window, 0);
    return dilation == 1 ? distance : distance % dilation == 0 ? distance / dilation : -1;
  }

 private:
  /// The i below `count` for which start + i * step is from 0 up to `limit`.
  SD_HOST_DEVICE static Range stepsWithin(int start, int step, int count, int limit) {
    const auto stepsTo = [=](int bound) {
      return start >= bound ? 0 : step == 1 ? bound - start : (bound - start + step - 1) / step;
    };
    return {stepsTo(0), start + (count - 1) * step < limit ? count : stepsTo(limit)};
  }
};

/// A place in a batch of images, or among their windows.
struct Pixel {
  Long image;
  int z;
  int y;
  int x;
};

/// How windows move through an image of up to three dimensions. One of fewer has the last axes.
struct Slides {
  static constexpr int kAxes = 3;

  Slide deep = {};
  Slide down = {};
  Slide across = {};

  /// For an image of `rank` dimensions.
  Slide& along(int axis, int rank) { return rank - axis == 1 ? across : rank - axis == 2 ? down : deep; }
  const Slide& along(int axis, int rank) const { return rank - axis == 1 ? across : rank - axis == 2 ? down : deep; }

  bool isPointwise() const { return deep.isPointwise() && down.isPointwise() && across.isPointwise(); }

  // Of one window, and of one image.
  SD_HOST_DEVICE Long taps() const { return Long{deep.taps} * down.taps * across.taps; }
  SD_HOST_DEVICE Long windows() const { return Long{deep.windows} * down.windows * across.windows; }
  SD_HOST_DEVICE Long pixels() const { return Long{deep.extent} * down.extent * across.extent; }

  // Pixels and windows are numbered in C order through the batch.

  SD_HOST_DEVICE Long numberOf(const Pixel& pixel) const {
    return ((pixel.image * deep.extent + pixel.z) * down.extent + pixel.y) * across.extent + pixel.x;
  }

  SD_HOST_DEVICE Pixel window(Long number) const {
    const Long line = number / across.windows;
    const Long plane = line / down.windows;
    return {plane / deep.windows, static_cast<int>(plane % deep.windows), static_cast<int>(line % down.windows),
            static_cast<int>(number % across.windows)};
  }

  /// Moves on by `count` windows, at most to the start of the next line.
  SD_HOST_DEVICE void advance(Pixel& place, int count) const {
    place.x += count;
    if (place.x < across.windows) return;
    place.x = 0;
    if (++place.y < down.windows) return;
    place.y = 0;
    if (++place.z < deep.windows) return;
    place.z = 0;
    ++place.image;
  }
};

}  // namespace sd
