// The error function and its complement.
#if defined(SD_GAUSSIAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_GAUSSIAN_INL_H
#undef SD_GAUSSIAN_INL_H
#else
#define SD_GAUSSIAN_INL_H
#endif

#include <numbers>

#include "loops/math/Exponential-inl.h"

SD_TARGET_BEGIN

/// Beyond this, e^(-a^2 / 2) times any float is 0.
inline constexpr double kGaussianReach = 60;

/// e^(a^2) erfc(a) (1 - shrink), for a finite a from 0 up and a tiny `shrink`. The fit is of a term that is below 0.3
/// beside 1, and the quotient is corrected, so it is rounded about once.
template <class V>
SD_LANES V scaledErfc(V a, V shrink) {
  const V u = a / (a + FitsOf<V>::kErfcxKnee);
  const V excess = u * polynomial<FitsOf<V>::kErfcxSeries>(u - 0.5);
  const V inverse = reciprocal(fma(a, 2, 1));
  const V quotient = fma(excess, inverse, inverse);
  const V rest = fnma(quotient, a + a, 1 - quotient) + excess;
  return quotient + fms(rest, inverse, quotient * shrink);
}

struct Erf : OnFloats<1, 8> {
  /// From 1 up the complement is below 0.16, so it needs few digits.
  template <class V>
  SD_LANES static V apply(V x) {
    constexpr auto kReach = FitsOf<V>::kErfReach;
    const V size = atMost(abs(x), kReach);
    const V near = fma(size, polynomial<FitsOf<V>::kErfSeries>(size * size), size);
    const V logTail = fnma(size, size, polynomial<FitsOf<V>::kErfTail>(size - (kReach + 1) / 2));
    return copySign(select(size >= 1, 1 - powerOfE(logTail).direct(), near), x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    const V size = atMost(abs(x), kGaussianReach);
    const V square = size * size;
    constexpr auto kPeak = 2 * std::numbers::inv_sqrtpi_v<ElementOf<V>>;
    return Exponential(-square).times(fnma(fms(size, size, square), kPeak, kPeak), g);
  }
};

struct Erfc : OnFloats<1, 10> {
  template <class V>
  SD_LANES static V apply(V x) {
    const V size = atMost(abs(x), kGaussianReach);
    const V square = size * size;
    const V tail = Exponential(-square).times(scaledErfc(size, fms(size, size, square)));
    return select(x < 0, 2 - tail, tail);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return Erf::gradient(x, -g);
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Gaussian(ROW) ROW(Erf, erf) ROW(Erfc, erfc)

#endif
