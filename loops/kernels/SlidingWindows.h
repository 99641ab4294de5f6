// What a back end gets of an op on an image's windows. The arrays are aligned, and float32 or float64.
#pragma once

#include <array>
#include <type_traits>

#include "loops/kernels/Slide.h"
#include "sd/DataType.h"

namespace sd {

/// Its arrays are dense as [outer, depth, height, width, inner], with an element for each pixel or for each window.
struct Pooling {
  enum class Kind : int {
    Mean,           ///< of `input`
    Pick,           ///< `input` where `guide` has the window's first NaN, or else its first largest
    Locate,         ///< the number of that tap
    SpreadMean,     ///< each pixel's share of the `input` of its windows
    SpreadLocated,  ///< likewise, where all goes to the tap that `guide` names
  };

  Kind kind;
  DataType type;
  Slides slides;
  /// Whether a mean counts the taps in the padding, as zeros.
  bool countsPadding;
  const void* input;
  const void* guide;
  void* output;
  Long outer;
  Long inner;

  SD_HOST_DEVICE bool spreads() const { return kind >= Kind::SpreadMean; }
  /// From one outer index of `input` and `guide` to the next.
  SD_HOST_DEVICE Long inputStride() const { return (spreads() ? slides.windows() : slides.pixels()) * inner; }
  /// The output's extent along an axis.
  SD_HOST_DEVICE int placesOn(const Slide& slide) const { return spreads() ? slide.extent : slide.windows; }
  /// The output's lines are numbered through all its images.
  SD_HOST_DEVICE Long lines() const { return outer * placesOn(slides.deep) * placesOn(slides.down); }

  SD_HOST_DEVICE Pixel startOf(Long line) const {
    const Long plane = line / placesOn(slides.down);
    return {plane / placesOn(slides.deep), static_cast<int>(plane % placesOn(slides.deep)),
            static_cast<int>(line % placesOn(slides.down)), 0};
  }

  /// Calls `visit` with the kind as a constant.
  template <class Visit>
  SD_HOST_DEVICE auto visitKind(Visit visit) const {
    if (kind == Kind::Mean) return visit(std::integral_constant<Kind, Kind::Mean>());
    if (kind == Kind::Pick) return visit(std::integral_constant<Kind, Kind::Pick>());
    if (kind == Kind::Locate) return visit(std::integral_constant<Kind, Kind::Locate>());
    if (kind == Kind::SpreadMean) return visit(std::integral_constant<Kind, Kind::SpreadMean>());
    return visit(std::integral_constant<Kind, Kind::SpreadLocated>());
  }
};

/// Each pixel of a dense image [batch, channels, height, width] becomes the sum of the taps that lie on it.
struct Folding {
  DataType type;
  Slide down;
  Slide across;
  /// [batch, channels, taps down, taps across, windows down, windows across], with these strides in elements.
  const void* columns;
  std::array<Long, 6> strides;
  void* image;
  Long batch;
  Long channels;
};

}  // namespace sd
