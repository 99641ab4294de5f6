#include "ops/declarable/images/Interpolation.h"

#include <algorithm>
#include <cmath>

namespace sd::ops {
namespace {

double rounded(double position, ResizeRounding rounding, bool shrinks) {
  using enum ResizeRounding;
  if (rounding == UpIfShrinking) rounding = shrinks ? Up : Down;
  if (rounding == Down || rounding == HalfUp) return std::floor(position + (rounding == Down ? 0 : 0.5));
  return std::ceil(position - (rounding == Up ? 0 : 0.5));
}

/// Keys's cubic, whose slope at a distance of 1 is `a`.
double cubicWeight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (distance - 1) * (distance - 2) * (distance - 2) : 0;
}

}  // namespace

schema::Resize tensorFlowResize(ListView<Long> axes, ResizeFilter filter, bool alignsCorners,
                                bool hasHalfPixelCentres) {
  using enum ResizeCoordinates;
  const ResizeCoordinates halfPixel = filter == ResizeFilter::Nearest ? UnshiftedHalfPixel : HalfPixel;
  const ResizeCoordinates coordinates = alignsCorners ? AlignedCorners : hasHalfPixelCentres ? halfPixel : Asymmetric;
  // The cubic of half-pixel centres is Keys's own, and leaves out what lies outside.
  const bool isKeys = filter == ResizeFilter::Cubic && hasHalfPixelCentres;
  return {.axes = axes,
          .filter = static_cast<Long>(filter),
          .coordinates = static_cast<Long>(coordinates),
          .rounding = static_cast<Long>(alignsCorners ? ResizeRounding::HalfUp : ResizeRounding::Down),
          .excludesOutside = isKeys,
          .numbers = {isKeys ? -0.5 : -0.75, 0}};
}

double Interpolation::positionOf(Long index, const schema::Resize& p) const {
  using enum ResizeCoordinates;
  const ResizeCoordinates coordinates{p.coordinates};
  const auto i = static_cast<double>(index);
  const auto extent = static_cast<double>(from);
  // The size that the scale gives, before it is cut to a whole number.
  const double size = extent * numerator / denominator;
  const auto unscaled = [&](double place) {
    const double exact = place * denominator / numerator;
    return isSingle && ResizeFilter{p.filter} == ResizeFilter::Nearest && exact < 0x1p23 ? static_cast<float>(exact)
                                                                                         : exact;
  };
  const double centre = unscaled(i + 0.5);
  if (coordinates == AlignedCorners) return to == 1 ? 0 : i * (extent - 1) / (size - 1);
  if (coordinates == Asymmetric) return unscaled(i);
  if (coordinates == UnshiftedHalfPixel) return centre;
  if (coordinates == CentredHalfPixel) return extent / 2 * (1 - static_cast<double>(to) / size) + centre - 0.5;
  if (coordinates != Region) return coordinates == HalfPixelOrFirst && to == 1 ? 0 : centre - 0.5;
  return (start + (end - start) * (to == 1 ? 0.5 : i / (size - 1))) * (extent - 1);
}

bool Interpolation::isOutside(Long index, const schema::Resize& p) const {
  const double position = positionOf(index, p);
  return ResizeCoordinates{p.coordinates} == ResizeCoordinates::Region &&
         !(position >= 0 && position <= static_cast<double>(from - 1));
}

SparseMatrix Interpolation::matrix(const schema::Resize& p) const {
  const ResizeFilter filter{p.filter};
  const bool isCubic = filter >= ResizeFilter::Cubic;
  const bool isPillows = filter == ResizeFilter::UsualCubic && p.antialias;
  const double squeeze = p.antialias ? std::min(numerator / denominator, 1.0) : 1;
  const double reach = (isCubic ? 2 : 1) / squeeze;
  SparseMatrix weights(from, to);
  for (Long index = 0; index < to; weights.endRow(), ++index) {
    if (isOutside(index, p)) continue;
    const double position = positionOf(index, p);
    if (filter == ResizeFilter::Nearest) {
      const double nearest = rounded(position, ResizeRounding{p.rounding}, numerator < denominator);
      weights.add(std::clamp(static_cast<Long>(nearest), Long{0}, from - 1), 1);
      continue;
    }
    for (auto tap = static_cast<Long>(std::ceil(position - reach)); static_cast<double>(tap) < position + reach;
         ++tap) {
      const double distance = std::abs(static_cast<double>(tap) - position) * squeeze;
      const Long inside = std::clamp(tap, Long{0}, from - 1);
      if (inside == tap || !(p.excludesOutside || isPillows))
        weights.add(inside, isCubic ? cubicWeight(distance, isPillows ? -0.5 : p.numbers[0]) : 1 - distance);
    }
    weights.normalizeRow();
  }
  return weights;
}

}  // namespace sd::ops
