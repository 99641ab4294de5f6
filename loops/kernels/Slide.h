#pragma once

#include "sd/ListView.h"

namespace sd {

/// How windows move along one axis of an image. Tap t of window w lies at w * stride - padding + t * dilation. All
/// these numbers, and sums of a few of them, fit in an int.
struct Slide {
  int extent;
  int taps;
  int stride;
  int padding;
  int dilation;
  int windows;

  struct Range {
    int first;
    int end;

    SD_HOST_DEVICE int size() const { return end > first ? end - first : 0; }
  };

  /// From a window's first tap to its last.
  SD_HOST_DEVICE int reach() const { return (taps - 1) * dilation; }
  SD_HOST_DEVICE int at(int window, int tap) const { return window * stride - padding + tap * dilation; }

  // These two give what lies inside the image.
  SD_HOST_DEVICE Range tapsOf(int window) const { return stepsWithin(at(window, 0), dilation, taps, extent); }
  SD_HOST_DEVICE Range windowsOf(int tap) const { return stepsWithin(at(0, tap), stride, windows, extent); }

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

}  // namespace sd
