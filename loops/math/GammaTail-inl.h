// One tail of the gamma distribution, in float64 lanes, as front * ratio with front = x^a e^-x / Gamma(a + 1).
// A type N is the lanes themselves, or a Dual that carries the derivative with respect to a.
// No lane takes more than 64 terms, and none takes a term for the sake of its neighbours.
#if defined(SD_GAMMA_TAIL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_GAMMA_TAIL_INL_H
#undef SD_GAMMA_TAIL_INL_H
#else
#define SD_GAMMA_TAIL_INL_H
#endif

#include "loops/math/Dual-inl.h"
#include "loops/math/LogExp-inl.h"

SD_TARGET_BEGIN

/// From here up, Stirling's and Temme's series reach float64 precision.
inline constexpr double kLargeShape = 12;

/// Loops look at their lanes' progress after this many terms.
inline constexpr int kTermsPerCheck = 4;

/// 1 / Gamma(a + 1) for 0 <= a <= kLargeShape: a polynomial near 0, and Gamma(a + 1) = a Gamma(a) beyond.
template <class N>
SD_LANES N reciprocalFactorial(N a) {
  N product = 1;
  for (auto above = valueOf(a) > 0.5; any(above); above = valueOf(a) > 0.5) {
    product = select(above, product * a, product);
    a = select(above, a - 1, a);
  }
  return fma(a, polynomial<GammaCoefficients::kReciprocal>(a), N(1)) / product;
}

/// The logarithm of Gamma(a + 1) over Stirling's sqrt(2 pi a) (a / e)^a.
template <class N>
SD_LANES N stirlingError(N a) {
  const N inverse = N(1) / a;
  return inverse * polynomial<GammaCoefficients::kStirling>(inverse * inverse);
}

/// (x - a) / (x + a), with no overflow.
template <class N, class V>
SD_LANES N skew(N a, V x) {
  return (N(x * 0.5) - a * 0.5) / (a * 0.5 + x * 0.5);
}

/// (mu - ln(1 + mu)) / s^2, where mu = x / a - 1 and s is the skew, for |s| <= 1/3. Nothing cancels in this form.
template <class N>
SD_LANES N deviationOverSkewSquared(N s) {
  return (N(1) / (N(1) - s) - s * polynomial<GammaCoefficients::kAtanh>(s * s)) * 2;
}

/// The lower tail's ratio, 1 + x / (a + 1) + x^2 / ((a + 1)(a + 2)) + ..., over a common denominator.
template <class N, class V>
SD_LANES N lowerSeries(N a, V x, typename V::Mask active, double tolerance) {
  N numerator = 1;
  N denominator = 1;
  V power = 1;
  for (int n = 1; any(active); n += kTermsPerCheck) {
    N nextNumerator = numerator;
    N nextDenominator = denominator;
    for (int term = n; term < n + kTermsPerCheck; ++term) {
      power = power * x;
      nextNumerator = fma(nextNumerator, a + term, N(power));
      nextDenominator = nextDenominator * (a + term);
    }
    numerator = select(active, nextNumerator, numerator);
    denominator = select(active, nextDenominator, denominator);
    active = active && power > valueOf(numerator) * tolerance;
  }
  return numerator / denominator;
}

/// The upper tail's ratio for x >= max(a + 1, 2): Legendre's continued fraction, from its deep end.
/// Its error falls as exp(-4 sqrt(n x)), which gives the depth.
template <class N, class V>
SD_LANES N upperFraction(N a, V x, typename V::Mask active, bool precise) {
  const V depth = precise ? V(88) / x + 16 : V(32) / x + 10;
  const N offset = N(x) - a;
  N numerator = 0;
  N denominator = 1;
  for (int n = 15 * kTermsPerCheck; n > 0; n -= kTermsPerCheck) {
    const auto started = active && depth >= n;
    if (!any(started)) continue;
    N nextNumerator = numerator;
    N nextDenominator = denominator;
    for (int term = n; term > n - kTermsPerCheck; --term) {
      const N below = nextDenominator;
      nextDenominator = fma(offset + (2 * term + 1), below, nextNumerator);
      nextNumerator = (a - term) * term * below;
    }
    numerator = select(started, nextNumerator, numerator);
    denominator = select(started, nextDenominator, denominator);
  }
  return a * denominator / fma(offset + 1, denominator, numerator);
}

/// The sum of b[n] eta^(n - From) from n = From up, where b[n] = kTemme[n] + (n + 2) b[n + 2] / a.
template <class N>
struct TemmeSum {
  N sum;
  N first;
  N second;
};

template <size_t From = 0, class N>
SD_LANES TemmeSum<N> temmeSum(N eta, N inverseA) {
  if constexpr (From == GammaCoefficients::kTemme.size()) {
    return {0, 0, 0};
  } else {
    constexpr double kCoefficient = GammaCoefficients::kTemme[From];
    const TemmeSum<N> rest = temmeSum<From + 1>(eta, inverseA);
    const N coefficient = fma(inverseA * (From + 2.0), rest.second, N(kCoefficient));
    return {fma(rest.sum, eta, coefficient), coefficient, rest.first};
  }
}

/// The ratio of the tail on x's side of a, for large a and |skew| <= 1/3: Temme's uniform expansion around erfc.
/// `side` is 1 for the upper tail and -1 for the lower.
template <class N, class V>
SD_LANES N uniformRatio(N a, V x, V side) {
  constexpr double kRootPi = 0x1.c5bf891b4ef6bp+0;
  const N s = skew(a, x);
  const N eta = s * sqrt(deviationOverSkewSquared(s) * 2);
  const N rootHalfA = sqrt(a * 0.5);
  const N z = eta * side * rootHalfA;
  const N erfcx = polynomial<GammaCoefficients::kErfcx>((z - 4) / (z + 4)) / (z + 4);
  const N inverseA = N(1) / a;
  const TemmeSum<N> series = temmeSum(eta, inverseA);
  const N gammaStar = fma(series.second, inverseA, N(1));
  return fma(erfcx * rootHalfA, gammaStar * kRootPi, series.sum * side);
}

template <class N, class V>
struct GammaRatio {
  N ratio;
  typename V::Mask upper;
};

/// The ratio of whichever tail converges fast, for finite a >= 0 and x > 0. Unless `precise`, it is good for float32.
template <class N, class V>
SD_OUTLINED GammaRatio<N, V> gammaRatio(N a, V x, bool precise) {
  const V shape = valueOf(a);
  const auto central = shape >= kLargeShape && x >= shape * 0.5 && x * 0.5 <= shape;
  const auto upper = x >= select(central, shape, max(shape + 1, 2));
  // Further out the front is below e^-3000, and the terms could overflow.
  const auto outer = !central && max(shape, x) < 0x1p14;
  N ratio = 1;
  if (any(central)) ratio = select(central, uniformRatio(a, x, select(upper, V(1), -1)), ratio);
  if (any(outer && upper)) ratio = select(outer && upper, upperFraction(a, x, outer && upper, precise), ratio);
  if (any(outer && !upper)) {
    ratio = select(outer && !upper, lowerSeries(a, x, outer && !upper, precise ? 0x1p-56 : 0x1p-36), ratio);
  }
  return {ratio, upper};
}

template <class V>
struct GammaFront {
  Scaled<V> value;
  /// The derivative of its logarithm with respect to a, where N is a Dual.
  V logSlope;
};

/// The front, for finite a >= 0 and x > 0. Its relative error is a few ULP times its logarithm, at most 4e-13.
template <class N, class V>
SD_OUTLINED GammaFront<V> gammaFront(N a, V x) {
  const V shape = valueOf(a);
  const auto large = shape >= kLargeShape;
  GammaFront<V> front{{1, 0}, 0};
  if (!all(large)) {
    const Pair<V> log2 = log2Pair(x);
    const N factor = reciprocalFactorial(select(large, N(0), a));
    front.value = Power(shape, log2).anySize() * powerOfE(-x).anySize() * scaled(valueOf(factor));
    if constexpr (!std::is_same_v<N, V>) front.logSlope = toNaturalLog(log2) + factor.slope / factor.value;
  }
  if (any(large)) {
    // a ln x - x - ln Gamma(a + 1) cancels, so it is taken apart by Stirling's formula.
    constexpr double kRootTwoPi = 0x1.40d931ff62706p+1;
    const V s = skew(shape, x);
    const V mu = (x - shape) / shape;
    const auto near = abs(s) <= 1.0 / 3;
    const V farLog = naturalLog(max(x / shape, FormatOf<V>::kSmallestNormal));
    const V deviation = select(near, s * s * deviationOverSkewSquared(s), mu - farLog);
    const N error = stirlingError(a);
    const Scaled<V> value =
        powerOfE(-fma(shape, deviation, valueOf(error))).anySize() / scaled(sqrt(shape) * kRootTwoPi);
    front.value = {select(large, value.mantissa, front.value.mantissa),
                   select(large, value.exponent, front.value.exponent)};
    if constexpr (!std::is_same_v<N, V>) {
      front.logSlope =
          select(large, select(near, mu - deviation, farLog) - V(0.5) / shape - error.slope, front.logSlope);
    }
  }
  return front;
}

/// Q(a, x) for a < 1/2 and x < 2, where 1 - P would cancel. With u = x^a / Gamma(a + 1),
/// Q = (1 - u) - u a (sum over n >= 1 of (-x)^n / (n! (a + n))).
template <class V>
SD_OUTLINED V upperTailOfSmallShape(V a, V x) {
  V sum = 0;
  for (int n = 24; n > 0; --n) sum = (sum + V(1) / (a + n)) * (x * (-1.0 / n));
  const V powerExcess = expMinusOne(a * naturalLog(x));
  const V factorExcess = a * polynomial<GammaCoefficients::kReciprocal>(a);
  const V excess = fma(powerExcess, factorExcess, powerExcess + factorExcess);
  return -fma((excess + 1) * a, sum, excess);
}

SD_TARGET_END

#endif
