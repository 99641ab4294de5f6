// The gradients of x^y, which share one logarithm and one exponential.
#if defined(SD_POW_GRADIENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_POW_GRADIENTS_INL_H
#undef SD_POW_GRADIENTS_INL_H
#else
#define SD_POW_GRADIENTS_INL_H
#endif

#include "loops/math/LogExp-inl.h"

SD_TARGET_BEGIN

/// On the everyday path, x and y get a fifth of the exponent range each, and g x^y the other three.
template <class V>
inline constexpr int kFifthOfRange = (FormatOf<V>::kBias - 7) / 5;

/// The gradients at any positive finite x and finite y, within 0.6 ULP. In float64 lanes nothing overflows on the way,
/// and short series do: x^(y-1) is within 2^-27.5 wherever a gradient is a normal float32.
template <class V>
SD_LANES Gradients<V> widePowGradients(V narrowX, V y, V g) {
  using F = Format<double>;
  using W = decltype(widen(y));
  const W x = widen(narrowX);

  // x = 2^k * m, with m from sqrt(1/2) to sqrt(2).
  constexpr auto kRootHalf = std::bit_cast<F::Bits>(0x1.6a09e667f3bcdp-1);
  const auto shifted = bitsOf(x) + (F::kOne - kRootHalf);
  const W k = fromBits((shifted >> F::kMantissaBits) | bitsOf(W(F::kWholeFrom))) - (F::kWholeFrom + F::kBias);
  const W m = fromBits((shifted & F::kMantissaMask) + kRootHalf);
  const W s = (m - 1) / (m + 1);
  const W log2 = fma(s, polynomial<WideCoefficients::kLog2>(s * s), k);

  constexpr double kShift = 1.5 * F::kWholeFrom;
  constexpr double kLn2 = Coefficients<double>::kLn2[0];
  const W exponent = min(max(fms(widen(y), log2, log2), -600), 600);
  const W rounded = exponent + kShift;
  const W rest = exponent - (rounded - kShift);
  const W mantissa = fma(rest, polynomial<WideCoefficients::kExp2>(rest), 1);
  const W weighted = widen(g) * fromBits(bitsOf(mantissa) + (bitsOf(rounded) << F::kMantissaBits));
  return {.dx = narrow(weighted * widen(y)), .dy = narrow(weighted * (x * kLn2 * log2))};
}

/// The gradients at any positive finite x and finite y. float64 takes the everyday roundings, with exponents set aside.
template <class V>
SD_OUTLINED Gradients<V> extremePowGradients(V x, V y, V g) {
  if constexpr (sizeof(ElementOf<V>) == 4) {
    return widePowGradients(x, y, g);
  } else {
    const Pair<V> log2 = log2Pair(x);
    const Scaled<V> weighted = scaled(g) * Power(y, log2).anySize();
    return {.dx = unscaled(weighted * (scaled(y) / scaled(x))), .dy = unscaled(weighted * scaled(toNaturalLog(log2)))};
  }
}

struct PowGradients {
  template <FloatLanes V>
  SD_LANES static Pair<V> prepare(V x) {
    return log2Direct(abs(x));
  }

  /// g x^y, or NaN where the power alone is near the ends of the range.
  template <class V>
  SD_LANES static auto advanceGradients(V y, V g, const Pair<V>& log2) {
    const Power power(y, log2);
    const V factor = select(power.within(4 * kFifthOfRange<V>), g, FormatOf<V>::kNaN);
    if constexpr (sizeof(ElementOf<V>) == 4) {
      return power.directTimes(factor);
    } else {
      return factor * power.direct();
    }
  }

  /// Admits the lanes in which x is positive and no intermediate value is near the ends of the range.
  template <class V, class Weighted>
  SD_LANES static void testGradients(FastPathTest<V>& everyday, V x, V y, V g, const Pair<V>& /*log2*/,
                                     const Weighted& weighted) {
    using F = FormatOf<V>;
    constexpr auto kFactorLimit = F::template kPowerOfTwo<kFifthOfRange<V>>;
    constexpr auto kWeightLimit = F::template kPowerOfTwo<3 * kFifthOfRange<V>>;
    // A NaN in x or y spoils the weight.
    everyday.requireBothWithin(x, abs(y), 1 / kFactorLimit, kFactorLimit);
    const V weight = abs(highPart(weighted));
    everyday.requireAtLeastUnlessZero(weight, 1 / kWeightLimit, g);
    everyday.requireBelow(weight, kWeightLimit);
  }

  /// float32 carries pairs up to the last rounding. The logarithm adds 0.13 ULP to that, the exponential 0.12, and
  /// three errors in the low part of `weighted` 0.14, which makes 0.89.
  template <class V>
  SD_LANES static Gradients<V> finishGradients(V x, V y, const Pair<V>& log2, const Pair<V>& weighted) {
    const V inverse = reciprocal(x);
    const V ratio = y * inverse;
    const Pair<V> ln2 = constantPair<Coefficients<float>::kLn2, V>();
    const V log = log2.high * ln2.high;
    const V logLow = fma(log2.low, ln2.high, fma(log2.high, ln2.low, fms(log2.high, ln2.high, log)));
    return {.dx = roundedProduct(weighted, Pair<V>{ratio, fnma(ratio, x, y) * inverse}),
            .dy = roundedProduct(weighted, Pair<V>{log, logLow})};
  }

  /// In float64, x^y is off by at most 1.6 * 2^-53. The two factors' roundings add 1.5 ULP between them, since their
  /// mantissas multiply to the result's, and the last one 0.5, which makes 3.6 ULP.
  template <class V>
  SD_LANES static Gradients<V> finishGradients(V x, V y, const Pair<V>& log2, V weighted) {
    return {.dx = weighted * (y / x), .dy = weighted * toNaturalLog(log2)};
  }

  template <class V, class Weighted>
  SD_LANES static Gradients<V> gradients(V x, V y, V g, const Pair<V>& log2, const Weighted& weighted) {
    using F = FormatOf<V>;
    const auto regular = abs(x) > 0 && isFinite(x) && isFinite(y);
    FastPathTest<V> test;
    testGradients(test, abs(x), select(y == 0, 1, y), g, log2, weighted);
    const auto valid = test.passed();
    auto [dx, dy] = finishGradients(abs(x), y, log2, weighted);
    if (any(regular && !valid)) {
      const Gradients<V> extreme = extremePowGradients(abs(x), y, g);
      dx = select(valid, dx, extreme.dx);
      dy = select(valid, dy, extreme.dy);
    }
    const auto vanishing = x == 0 && y > 1;
    if (all(regular || vanishing)) {
      dx = select(regular, dx, g * 0);
      dy = zeroWhere(vanishing, dy);
    } else {
      const Gradients<V> limit = limits(x, y, g);
      dx = select(regular, dx, limit.dx);
      dy = select(regular, dy, limit.dy);
    }
    if (any(hasMinusSign(x))) {
      const auto whole = isWhole(y);
      const auto evenPower = whole && isWhole(y * 0.5) && isFinite(y);
      dx = select(evenPower, dx * copySign(V(1), x), select(x < 0 && x > -F::kInfinity && !whole, F::kNaN, dx));
      dy = select(x < 0, zeroWhere(whole, V(F::kNaN)), dy);
    }
    return {.dx = zeroWhere(y == 0, dx), .dy = dy};
  }

  template <class V>
  SD_OUTLINED static V anyDx(V x, V y, V g) {
    const Pair<V> log2 = prepare(x);
    return gradients(x, y, g, log2, advanceGradients(y, g, log2)).dx;
  }

 private:
  template <class V>
  SD_LANES static V highPart(const Pair<V>& pair) {
    return pair.high;
  }

  template <FloatLanes V>
  SD_LANES static V highPart(V value) {
    return value;
  }

  /// The formulas' limits at |x|, where |x| is 0, infinite or NaN, or y is not finite.
  template <class V>
  SD_LANES static Gradients<V> limits(V x, V y, V g) {
    using F = FormatOf<V>;
    const V base = abs(x);
    const V logSign = select(base > 1, V(1), select(base < 1, V(-1), base - 1));
    const V growth = (y - 1) * logSign;
    const V slope = zeroWhere(growth < 0, select(growth > 0, y * F::kInfinity, y));
    const auto flat = y * logSign < 0 || base == 1 || (base == 0 && y == 0);
    const V poison = select(isNan(x) || isNan(y), V(F::kNaN), 1);
    return {.dx = select(y == 1, g, g * slope * poison), .dy = zeroWhere(flat, g * logSign * F::kInfinity * poison)};
  }
};

SD_TARGET_END

#endif
