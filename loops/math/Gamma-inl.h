// The logarithm of the gamma function, and its derivatives. Errors are small beside the larger of the result and 1.
#if defined(SD_GAMMA_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_GAMMA_INL_H
#undef SD_GAMMA_INL_H
#else
#define SD_GAMMA_INL_H
#endif

#include "loops/math/Exponential-inl.h"

SD_TARGET_BEGIN

/// Stirling's series takes over from here.
inline constexpr int kStirlingFrom = 8;

/// Gamma(x) is Gamma(2 + offset) times `product` from 1.5 up, and over it below. `slope` is the product's derivative.
template <class V>
struct Recurrence {
  V offset;
  V product = 1;
  V slope = 0;

  /// It takes as many steps as the lane that is farthest from 2.
  SD_LANES explicit Recurrence(V x) : offset(x - nearestWhole(x)) {
    const V whole = x - offset;
    for (int k = 2; k < kStirlingFrom; ++k) include(whole > k, k);
    for (int k = 1; k >= 0 || any(whole <= k); --k) include(whole <= k, k);
  }

 private:
  SD_LANES void include(const typename V::Mask& wanted, int k) {
    const V factor = offset + k;
    slope = select(wanted, fma(slope, factor, product), slope);
    product = select(wanted, product * factor, product);
  }
};

/// For x from -24 up. A reflection would cancel near the zeros, which lie above that.
template <class V>
SD_LANES V logGamma(V x) {
  const auto large = x >= kStirlingFrom;
  const Recurrence<V> steps(select(large, 2, x));
  const V log = naturalLog(select(large, x, abs(steps.product)));
  const V near = fma(steps.offset, polynomial<FitsOf<V>::kLogGammaSeries>(steps.offset), select(x < 1.5, -log, log));
  const V inverse = V(1) / x;
  constexpr double kHalfLogOfTwoPi = 0.91893853320467274178;
  const V correction = fma(inverse, polynomial<FitsOf<V>::kLogGammaTail>(inverse * inverse), kHalfLogOfTwoPi - 0.5);
  return select(large, fma(x - 0.5, log - 1, correction), near);
}

template <class V>
SD_OUTLINED V logGammaAnywhere(V x) {
  const auto reflects = x < -24;
  const V direct = logGamma(select(reflects, -x, x));
  const V offset = x - nearestWhole(x);
  const V sine = offset * polynomial<FitsOf<V>::kSincSeries>(offset * offset);
  const V reflected =
      select(isWhole(x), FormatOf<V>::kInfinity, -(direct + naturalLog(select(reflects, abs(x * sine), 1))));
  return select(reflects, reflected, direct);
}

/// For x from 0 up, as a leading term and a smaller one.
template <class V>
SD_LANES Pair<V> digammaParts(V x) {
  const auto large = x >= kStirlingFrom;
  const Recurrence<V> steps(select(large, 2, x));
  const V quotient = select(large, 1, steps.slope) / select(large, x, steps.product);
  const V near = polynomial<FitsOf<V>::kDigammaSeries>(steps.offset);
  const Pair<V> log2 =
      log2Direct(atMost(select(large, x, 1), FormatOf<V>::template kPowerOfTwo<FormatOf<V>::kBias - 3>));
  const Pair<V> ln2 = constantPair<CoefficientsOf<V>::kLn2, V>();
  const Pair<V> log = times(log2, ln2.high);
  const V correction = quotient * fma(quotient, polynomial<FitsOf<V>::kDigammaTail>(quotient * quotient), -0.5);
  return {select(large, log.high, select(x < 1.5, -quotient, quotient)),
          select(large, fma(log2.high, ln2.low, log.low) + correction, near)};
}

/// Below 0 it is digamma(1 - x) - pi cot(pi x). Their leading terms cancel at the zeros, so both come in two parts.
template <class V>
SD_OUTLINED V digammaAnywhere(V x) {
  const auto reflects = x < 0;
  const Pair<V> direct = digammaParts(select(reflects, 1 - x, x));
  const V offset = x - nearestWhole(x);
  const V pole = V(1) / offset;
  const V poleLow = select(isFinite(pole), fnma(pole, offset, 1) * pole, 0);
  const V small = fms(offset, polynomial<FitsOf<V>::kCotangentSeries>(offset * offset), poleLow);
  const V reflected = select(isWhole(x), FormatOf<V>::kNaN, (direct.high - pole) + (direct.low + small));
  const V positive = select(x > 0x1p60, naturalLog(select(reflects, 1, x)), direct.high + direct.low);
  return select(reflects, reflected, select(x == 0, V(-1) / x, positive));
}

template <class V>
SD_LANES V digamma(V x) {
  if (!all(x > 0 && x <= 0x1p60)) [[unlikely]]
    return digammaAnywhere(x);
  const Pair<V> parts = digammaParts(x);
  return parts.high + parts.low;
}

/// y^-(n + 1), rounded about twice.
template <class V>
SD_LANES V inversePower(V y, V n) {
  Pair<V> power{y, 0};
  for (int i = 0; any(n > i); ++i) power = times(power, select(n > i, y, 1));
  return V(1) / select(isFinite(power.high), power.high + power.low, power.high);
}

/// The sum of (x + k)^-(n + 1) over k from 0 up, for a positive x: twelve terms, and Euler and Maclaurin's for the
/// rest.
template <class V>
SD_OUTLINED V hurwitzZeta(V n, V x) {
  constexpr int kTerms = 12;
  static constexpr auto kWeights = FitsOf<V>::kEulerMaclaurin;
  const V y = x + kTerms;
  const V inverse = V(1) / y;
  V series = 0;
  for (int j = kWeights.size(); j > 0; --j)
    series = fma(series, (n + 2 * j) * (n + (2 * j + 1)) * inverse * inverse, kWeights[j - 1]);
  V sum = inversePower(y, n - 1) * fma(fma(series * (n + 1), inverse, 0.5), inverse, V(1) / n);
  for (int k = kTerms - 1; k >= 0; --k) sum = sum + inversePower(x + k, n);
  return sum;
}

/// For a whole n from 1 up. Below 0, the terms left of the pole at 0 are a difference of two such sums.
template <class V>
SD_OUTLINED V polygamma(V n, V x) {
  const auto reflects = x < 0;
  const V sign = select(isWhole(n * 0.5), V(-1), 1);
  V sum = hurwitzZeta(n, select(reflects, x - floor(x), x + 0));
  if (any(reflects)) {
    const V left = hurwitzZeta(n, select(reflects, (floor(x) + 1) - x, 1)) - hurwitzZeta(n, select(reflects, 1 - x, 1));
    const V pole = select(sign > 0 && isFinite(x), V(FormatOf<V>::kInfinity), FormatOf<V>::kNaN);
    sum = select(reflects, select(isWhole(x), pole, fma(sign, left, sum)), sum);
  }
  V factorial = sign;
  for (int i = 2; any(n >= i); ++i) factorial = factorial * select(n >= i, V(i), 1);
  return factorial * sum;
}

/// This near 0 only the pole counts, and a slope may overflow where its product with g does not.
inline constexpr double kPoleAloneBelow = 0x1p-60;

struct LogGamma : OnFloats<1, 16> {
  template <class V>
  SD_LANES static V apply(V x) {
    return all(x >= 0) ? logGamma(x) : logGammaAnywhere(x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return select(abs(x) < kPoleAloneBelow, -g / x, g * digamma(x));
  }
};

struct Digamma : OnFloats<1, 16> {
  template <class V>
  SD_LANES static V apply(V x) {
    return digamma(x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return select(abs(x) < kPoleAloneBelow, g / x / x, g * polygamma(V(1), x));
  }
};

/// The order comes first. One that is not whole and from 0 to 100 gives NaN.
struct Polygamma : OnFloats<2, 100> {
  static constexpr bool kSharesFloat64Code = true;

  template <class V>
  SD_LANES static V apply(V n, V x) {
    return ofOrder(onlyValid(n), x);
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V n, V x, V g) {
    return {.dx = 0, .dy = g * ofOrder(onlyValid(n) + 1, x)};
  }

 private:
  template <class V>
  SD_LANES static V onlyValid(V n) {
    return select(isWhole(n) && n >= 0 && n <= 100, n, FormatOf<V>::kNaN);
  }

  template <class V>
  SD_LANES static V ofOrder(V n, V x) {
    if constexpr (sizeof(ElementOf<V>) == 4) {
      return narrow(ofOrder(widen(n), widen(x)));
    } else {
      V result = polygamma(select(n > 0, n, 1), x);
      if (any(n == 0)) result = select(n == 0, digammaAnywhere(x), result);
      return select(n >= 0, result, FormatOf<V>::kNaN);
    }
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Gamma(ROW) \
  ROW(LogGamma, lgamma)        \
  ROW(Digamma, digamma)        \
  ROW(Polygamma, polygamma)

#endif
