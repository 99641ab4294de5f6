// Which elements of an axis make up each element of the resized axis.
#pragma once

#include "loops/kernels/Resample.h"
#include "sd/Schemas.h"

namespace sd::ops {

/// The last is the cubic as PyTorch has it: with antialiasing, its coefficient is -0.5 and it excludes what is outside.
enum class ResizeFilter : Long { Nearest, Linear, Cubic, UsualCubic };

/// Where element i of the result lies among the input's, at the scale s.
enum class ResizeCoordinates : Long {
  HalfPixel,           ///< (i + 0.5) / s - 0.5
  AlignedCorners,      ///< the first and the last elements of both lie on each other
  Asymmetric,          ///< i / s
  HalfPixelOrFirst,    ///< as HalfPixel, but a result of one element lies on the first
  CentredHalfPixel,    ///< as HalfPixel, but centred where the scale gives no whole size
  UnshiftedHalfPixel,  ///< (i + 0.5) / s
  Region,              ///< the first and the last elements lie on the ends of a region
};

/// Which element is nearest.
enum class ResizeRounding : Long { HalfDown, HalfUp, Down, Up, UpIfShrinking };

/// With these, all axes take the smallest or the largest of the scales that the sizes would give.
enum class ResizeAspect : Long { Stretch, NotLarger, NotSmaller };

/// The parameters for TensorFlow's two flags, which ND4J has too. Aligned corners win over half-pixel centres.
schema::Resize tensorFlowResize(ListView<Long> axes, ResizeFilter filter, bool alignsCorners, bool hasHalfPixelCentres);

struct Interpolation {
  int axis;
  /// The extents before and after.
  Long from;
  Long to;
  /// The scale is their quotient. Whole numbers keep ties exact.
  double numerator;
  double denominator;
  /// For a region, as shares of the axis.
  double start = 0;
  double end = 1;
  /// Whether the scale is a float32. A nearest element is then found in that type, where 3 / 0.2 is not below 15.
  bool isSingle = false;

  /// The position of an element of the result.
  double positionOf(Long index, const schema::Resize& p) const;
  /// Whether that lies outside the axis, which only a region's can. Its row of the matrix is then empty.
  bool isOutside(Long index, const schema::Resize& p) const;
  SparseMatrix matrix(const schema::Resize& p) const;
};

}  // namespace sd::ops
