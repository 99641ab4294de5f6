// Work on the windows of images [batch, channels, height, width]. Arrays may have any type, strides and overlap.
// No output is empty.
#pragma once

#include "loops/kernels/SlidingWindows.h"
#include "sd/NDArray.h"

namespace sd {

struct Slides {
  Slide down;
  Slide across;
};

// Columns are [batch, channels, taps down, taps across, windows down, windows across].

/// A tap outside the image gets `outside`.
void unfold(const Slides& slides, const NDArray& images, double outside, const NDArray& columns);
/// Each pixel gets the sum of the taps that lie on it.
void fold(const Slides& slides, const NDArray& columns, const NDArray& images);

// A pooled array is [batch, channels, windows down, windows across].

void poolMeans(const Slides& slides, bool countsPadding, const NDArray& images, const NDArray& pooled);
/// Takes `values` where `images` has each window's first NaN, or else its first largest.
void poolAtLargest(const Slides& slides, const NDArray& images, const NDArray& values, const NDArray& pooled);

// The transposes of those two.
void spreadMeans(const Slides& slides, bool countsPadding, const NDArray& pooled, const NDArray& spread);
void spreadToLargest(const Slides& slides, const NDArray& images, const NDArray& pooled, const NDArray& spread);

}  // namespace sd
