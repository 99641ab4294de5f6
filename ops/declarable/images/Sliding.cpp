#include "ops/declarable/images/Sliding.h"

#include "libnd4j/Memory.h"
#include "libnd4j/Refuse.h"

namespace sd::ops {
namespace {

/// For an extent, a stride, a padding and a window's reach, so that a Slide's sums fit in an int.
constexpr Long kLongest = Long{1} << 28;
constexpr Long kMostTaps = 1 << 20;

}  // namespace

Long SlideParameters::numberFor(ListView<Long> list, int axis, int rank, Long usual, const char* what) {
  if (list.size() > 1 && std::ssize(list) != rank)
    refuse("the ", what, " ", list, " do not suit images of ", rank, " axes");
  return list.empty() ? usual : list[list.size() == 1 ? 0 : axis];
}

Long SlideParameters::tapsIn(ListView<Long> kernel, int axis) {
  requireWithin(kernel[axis], 1, kMostTaps, "a kernel's size");
  return kernel[axis];
}

void SlideParameters::check() const {
  requireWithin(static_cast<Long>(mode), 0, static_cast<Long>(PaddingMode::Centred), "the padding mode");
  requireWithin(stride, 1, kLongest, "a stride");
  for (const Long padding : {before, after, outputPadding}) requireWithin(padding, 0, kLongest, "a padding");
  if (taps != kUnknown) requireWithin(taps, 1, kMostTaps, "a kernel's size");
  requireWithin(dilation, 1, kLongest / std::max(taps, Long{1}), "a dilation");
}

/// In ceil mode, a further window must start before the image ends.
Long SlideParameters::roomAfter() const {
  return ceilMode ? std::min(after + stride - 1, std::max(after, (taps - 1) * dilation)) : after;
}

Long SlideParameters::windowsIn(Long extent) const {
  if (extent == kUnknown) return kUnknown;
  requireWithin(extent, 0, kLongest, "an image's extent");
  if (mode != PaddingMode::Given) return divideUp(extent, stride);
  if (taps == kUnknown) return kUnknown;
  const Long span = (taps - 1) * dilation + 1;
  const Long room = before + extent + roomAfter() - span;
  if (room < 0) refuse("a window spans ", span, " pixels, but the padded image only ", before + extent + after);
  return room / stride + 1;
}

Long SlideParameters::extentFrom(Long windows) const {
  if (windows == kUnknown || taps == kUnknown) return kUnknown;
  requireWithin(windows, 1, kLongest, "an image's extent");
  const Long whole = (windows - 1) * stride + (taps - 1) * dilation + 1 + outputPadding;
  const Long extent = mode == PaddingMode::Given ? whole - before - after : windows * stride;
  requireWithin(extent, 0, kLongest, "the result's extent");
  return extent;
}

Slide SlideParameters::over(Long extent, Long windows) const {
  using enum PaddingMode;
  requireWithin(extent, 0, kLongest, "an image's extent");
  requireWithin(windows, 0, 4 * kLongest / stride + 1, "the number of windows");
  const Long reach = (taps - 1) * dilation;
  const Long needed = (windows - 1) * stride + reach + 1 + outputPadding - extent;
  const Long total = mode == Given ? before + after : mode == Centred ? needed : std::max(needed, Long{0});
  const Long first = mode == Given       ? before
                     : mode == Causal    ? reach
                     : mode == SameLower ? total - total / 2
                                         : total / 2;
  const auto narrow = [](Long number) { return static_cast<int>(number); };
  return {narrow(extent),   narrow(taps),    narrow(stride),       narrow(first),
          narrow(dilation), narrow(windows), narrow(total - first)};
}

}  // namespace sd::ops
