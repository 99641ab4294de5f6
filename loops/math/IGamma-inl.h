// The regularised incomplete gamma functions. float32 computes in float64 lanes, with fewer terms.
#if defined(SD_IGAMMA_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_IGAMMA_INL_H
#undef SD_IGAMMA_INL_H
#else
#define SD_IGAMMA_INL_H
#endif

#include "loops/math/GammaTail-inl.h"

SD_TARGET_BEGIN

/// P(a, x), or Q(a, x) = 1 - P if Upper, with SciPy's values at the edges.
template <bool Upper>
struct IncompleteGamma : OnFloats<2, 128> {
  static constexpr bool kSharesFloat64Code = true;

  template <class V>
  SD_LANES static V apply(V a, V x) {
    if constexpr (sizeof(ElementOf<V>) == 4) {
      return narrow(tail(widen(a), widen(x), false));
    } else {
      return tail(a, x, true);
    }
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V a, V x, V g) {
    const V weight = Upper ? -g : g;
    if constexpr (sizeof(ElementOf<V>) == 4) {
      const auto [da, dx] = lowerGradients(widen(a), widen(x), widen(weight), false);
      return {.dx = narrow(da), .dy = narrow(dx)};
    } else {
      return lowerGradients(a, x, weight, true);
    }
  }

 private:
  template <class V>
  SD_LANES static auto isRegular(V a, V x) {
    return a >= 0 && x > 0 && isFinite(a) && isFinite(x);
  }

  template <class V>
  SD_LANES static auto isDefined(V a, V x) {
    return a >= 0 && x >= 0 && (a > 0 || x > 0) && (isFinite(a) || isFinite(x));
  }

  template <class V>
  SD_OUTLINED static V tail(V givenA, V givenX, bool precise) {
    const auto regular = isRegular(givenA, givenX) && givenA > 0;
    const V a = select(regular, givenA, 1);
    const V x = select(regular, givenX, 0.5);
    const auto [ratio, upper] = gammaRatio(a, x, precise);
    const V direct = min(unscaled(gammaFront(a, x).value * scaled(ratio)), 1);
    V result = Upper ? select(upper, direct, 1 - direct) : select(upper, 1 - direct, direct);
    if constexpr (Upper) {
      const auto cancels = a < 0.0625 && !upper && result < 0.5;
      if (any(cancels)) result = select(cancels, upperTailOfSmallShape(a, x), result);
    }
    const V edge = select(givenX > givenA, V(!Upper), Upper);
    return select(regular, result, select(isDefined(givenA, givenX), edge, FormatOf<V>::kNaN));
  }

  /// g times the slopes of P along a and x. Inlined, so that an unwanted slope along a costs no series.
  template <class V>
  SD_LANES static Gradients<V> lowerGradients(V givenA, V givenX, V g, bool precise) {
    using F = FormatOf<V>;
    const auto regular = isRegular(givenA, givenX);
    const V a = select(regular, givenA, 1);
    const V x = select(regular, givenX, 0.5);
    const auto [front, logSlope] = gammaFront(Dual<V>(a, 1), x);
    const auto [ratio, upper] = gammaRatio(Dual<V>(a, 1), x, precise);
    const Scaled<V> weighted = scaled(g) * front;
    const V tailSlope = unscaled(weighted * scaled(fma(ratio.value, logSlope, ratio.slope)));
    const V density = unscaled(weighted * scaled(a) / scaled(x));

    const V edge = select(isDefined(givenA, givenX), V(0), F::kNaN);
    const V edgeDensity = select(givenX == 0 && givenA <= 1, select(givenA == 1, g, g * F::kInfinity), 0) + edge;
    return {.dx = select(regular, select(upper, -tailSlope, tailSlope), edge),
            .dy = select(regular, density, edgeDensity)};
  }
};

using IGamma = IncompleteGamma<false>;
using IGammac = IncompleteGamma<true>;

SD_TARGET_END

#define SD_FUNCTORS_IGamma(ROW) \
  ROW(IGamma, igamma)           \
  ROW(IGammac, igammac)

#endif
