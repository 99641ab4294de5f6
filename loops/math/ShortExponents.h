// The exponents for which Pow has a short form: the whole ones from -4 to 8, and ±0.5 and ±1.5.
#pragma once

#include <utility>

#include "sd/Export.h"

namespace sd {

/// Each is doubled, which makes it whole.
using ShortHalves = std::integer_sequence<int, -8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 10, 12, 14, 16>;

template <class Visit, int... Halves>
SD_HOST_DEVICE inline __attribute__((always_inline)) bool visitHalves(int halves, Visit visit,
                                                                      std::integer_sequence<int, Halves...> /*all*/) {
  return (... || (halves == Halves && (visit(std::integral_constant<int, Halves>()), true)));
}

/// If y is one of them, calls `visit` with 2y as a compile-time constant and returns true.
template <class T, class Visit>
SD_HOST_DEVICE inline __attribute__((always_inline)) bool visitShortExponent(T y, Visit visit) {
  const int halves = y >= -4 && y <= 8 ? static_cast<int>(2 * y) : 0;
  return static_cast<T>(halves) == 2 * y && visitHalves(halves, visit, ShortHalves());
}

/// The time for an element, in additions.
inline constexpr int kShortPowCost = 2;

}  // namespace sd
