// The arithmetic of the parameters that the ops on an image's windows share.
#pragma once

#include "loops/kernels/Slide.h"
#include "ops/PartialShape.h"

namespace sd::ops {

/// In all modes but the first, there is a window for each stride of the image, and the padding follows from that.
enum class PaddingMode : Long {
  Given,
  Same,       ///< half at each end, and an odd pixel after
  Causal,     ///< a window's whole reach, before
  SameLower,  ///< half at each end, and an odd pixel before
  Centred,    ///< as Same, but negative where the windows cover less than the image, as in ND4J
};

/// How windows move along one axis. Extents, counts and the taps may be kUnknown.
struct SlideParameters {
  Long taps;
  Long stride;
  Long before;
  Long after;
  Long dilation;
  PaddingMode mode = PaddingMode::Given;
  bool ceilMode = false;
  /// Pixels after the last window that a transposed convolution adds.
  Long outputPadding = 0;

  /// From schema::Pool or schema::Convolution, for one of an image's `rank` axes.
  template <class S>
  static SlideParameters of(const S& p, int axis, int rank, Long taps, Long usualStride = 1) {
    const bool hasBothEnds = std::ssize(p.padding) == 2 * rank;
    const SlideParameters slide{taps,
                                numberFor(p.strides, axis, rank, usualStride, "strides"),
                                hasBothEnds ? p.padding[axis] : numberFor(p.padding, axis, rank, 0, "paddings"),
                                hasBothEnds ? p.padding[rank + axis] : numberFor(p.padding, axis, rank, 0, "paddings"),
                                numberFor(p.dilation, axis, rank, 1, "dilations"),
                                PaddingMode{p.paddingMode}};
    slide.check();
    return slide;
  }

  /// A list has no number, or one for all axes, or one for each.
  static Long numberFor(ListView<Long> list, int axis, int rank, Long usual, const char* what);
  /// A kernel's size that a parameter gives, and that is never unknown.
  static Long tapsIn(ListView<Long> kernel, int axis);
  /// Refuses numbers that are out of range.
  void check() const;

  /// How far past the image a window may reach.
  Long roomAfter() const;
  Long windowsIn(Long extent) const;
  /// The extent that a transposed convolution makes of that many windows.
  Long extentFrom(Long windows) const;
  Slide over(Long extent, Long windows) const;
};

}  // namespace sd::ops
