// The angle of a point.
#if defined(SD_ARC_TANGENT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ARC_TANGENT_INL_H
#undef SD_ARC_TANGENT_INL_H
#else
#define SD_ARC_TANGENT_INL_H
#endif

#include "loops/math/LogExp-inl.h"

SD_TARGET_BEGIN

/// C's atan2(rise, run), within 2 ULP.
struct ArcTangent : OnFloats<2, 10> {
  template <class V>
  SD_LANES static V apply(V rise, V run) {
    using F = FormatOf<V>;
    using C = CoefficientsOf<V>;
    const auto steep = abs(rise) > abs(run);
    V small = select(steep, abs(run), abs(rise));
    V large = select(steep, abs(rise), abs(run));
    if (!all(large > 0 && large < F::template kPowerOfTwo<F::kBias - 1>)) [[unlikely]]
      tame(small, large);

    // Past a slope of 1/2 the angle is measured from the diagonal; small - large is then exact.
    const auto diagonal = small + small > large;
    const V t = select(diagonal, small - large, small) / select(diagonal, small + large, large);

    // The angle is `eighths` of a turn, plus or minus atan(t).
    const auto leftward = hasMinusSign(run);
    V eighths = select(diagonal, V(1), 0);
    eighths = select(steep, 2 - eighths, eighths);
    eighths = select(leftward, 4 - eighths, eighths);
    const V slope = select(steep != leftward, -t, t);

    const Pair<V> eighth = constantPair<C::kQuarterPi, V>();
    const V high = fma(eighths, eighth.high, slope);
    const V low = fma(eighths, eighth.low, fms(eighths, eighth.high, high) + slope);
    const V square = slope * slope;
    return copySign(high + fma(slope * square, polynomial<C::kAtanSeries>(square), low), rise);
  }

  /// Within 4 ULP. Both are 0 at the origin and at infinity.
  template <class V>
  SD_LANES static Gradients<V> gradients(V rise, V run, V g) {
    const V norm = fma(rise, rise, run * run);
    if (!all(isModerate(rise) && isModerate(run) && isModerate(g) && norm > 0)) [[unlikely]] {
      return scaledGradients(rise, run, g);
    }
    const V weight = g / norm;
    return {.dx = weight * run, .dy = -(weight * rise)};
  }

 private:
  /// Keeps the slope, but moves it off 0/0 and inf/inf, and from where small + large overflows.
  template <class V>
  SD_LANES static void tame(V& small, V& large) {
    using F = FormatOf<V>;
    const auto bothInfinite = small == F::kInfinity && large == F::kInfinity;
    const V factor = select(small > 1, V(0.25), 1);
    large = select(bothInfinite || large == 0, 1, large * factor);
    small = select(bothInfinite, 1, small * factor);
  }

  template <class V>
  SD_OUTLINED static Gradients<V> scaledGradients(V rise, V run, V g) {
    const Scaled<V> a = scaled(rise);
    const Scaled<V> b = scaled(run);
    const V exponent = max(a.exponent, b.exponent);
    const V nearRise = unscaled(Scaled<V>{a.mantissa, a.exponent - exponent});
    const V nearRun = unscaled(Scaled<V>{b.mantissa, b.exponent - exponent});
    const V norm = fma(nearRise, nearRise, nearRun * nearRun);
    const Scaled<V> weight = scaled(g) / Scaled<V>{norm, exponent + exponent};
    const auto flat = norm == 0 || norm == FormatOf<V>::kInfinity;
    return {.dx = select(flat, 0, unscaled(weight * b)), .dy = select(flat, 0, -unscaled(weight * a))};
  }
};

/// libnd4j's legacy Atan2 takes the run first.
using Atan2 = Reversed<ArcTangent>;

SD_TARGET_END

#define SD_FUNCTORS_ArcTangent(ROW) \
  ROW(ArcTangent, tf_atan2)         \
  ROW(Atan2, tf_atan2)

#endif
