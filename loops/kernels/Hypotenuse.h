#pragma once

#include <cmath>

#include "sd/Export.h"

namespace sd {

/// sqrt(a^2 + b^2) with no overflow or underflow on the way, within 2 ULP. std::hypot would make the jar need
/// glibc 2.35.
SD_HOST_DEVICE inline double hypotenuse(double a, double b) {
  const double larger = std::fmax(std::fabs(a), std::fabs(b));
  if (larger == 0 || std::isinf(larger)) return larger;
  const double x = a / larger;
  const double y = b / larger;
  return larger * std::sqrt(x * x + y * y);
}

}  // namespace sd
