// A multiple of e^x that is right even where e^x is out of range, as the tails of many functions need.
#if defined(SD_EXPONENTIAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_EXPONENTIAL_INL_H
#undef SD_EXPONENTIAL_INL_H
#else
#define SD_EXPONENTIAL_INL_H
#endif

#include "loops/math/FunctionCoefficients.h"
#include "loops/math/LogExp-inl.h"

SD_TARGET_BEGIN

template <class V>
using FitsOf = FunctionCoefficients<ElementOf<V>>;

/// With `Near`, the caller knows that |x| is below 43, which spares a check.
template <class V, bool Near = false>
class Exponential {
 public:
  SD_LANES explicit Exponential(V x) : x_(x), power_(powerOfE(x)) {}

  /// The factor is below 2^16, and is tiny only where x is.
  SD_LANES V times(V factor, V g = 1) const {
    const auto near = power_.within(FormatOf<V>::kBias / 2);
    const V plain = g * (factor * power_.direct());
    if (Near || all(near)) [[likely]]
      return plain;
    return select(near, plain, anySize(x_, factor, g));
  }

  SD_LANES V value() const { return times(1); }

 private:
  SD_OUTLINED static V anySize(V x, V factor, V g) {
    return unscaled(scaled(g) * (scaled(factor) * powerOfE(x).anySize()));
  }

  V x_;
  Power<V> power_;
};

SD_TARGET_END

#endif
