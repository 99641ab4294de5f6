// x^y for one exponent y, in a short form where it has one.
#if defined(SD_SHORT_POWERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_SHORT_POWERS_INL_H
#undef SD_SHORT_POWERS_INL_H
#else
#define SD_SHORT_POWERS_INL_H
#endif

#include <algorithm>

#include "loops/math/Pow-inl.h"
#include "loops/math/ShortExponents.h"

SD_TARGET_BEGIN

/// x^(Halves / 2) from products, roots and reciprocals in two parts. Before its last rounding it is within 2^-27 in
/// float32 and 2^-100 in float64, so the result is within 0.63 ULP, and exact where it is representable.
template <int Halves>
struct TwoPartPower {
  static constexpr bool kWhole = Halves % 2 == 0;

  /// Admits the bases for which no part overflows or vanishes. For a positive power, zeros are among them.
  template <class V>
  SD_LANES static void testFastPath(FastPathTest<V>& test, V x) {
    using F = FormatOf<V>;
    constexpr int kReach = 2 * (F::kBias - F::kMantissaBits - 4) / std::max({2, Halves, -Halves});
    constexpr auto kHigh = F::template kPowerOfTwo<kReach>;
    if constexpr (Halves < -2 && kWhole) {
      test.requireWithin(x * x, 1 / (kHigh * kHigh), kHigh * kHigh);
    } else if constexpr (Halves < 0) {
      test.requireWithin(kWhole ? abs(x) : x, 1 / kHigh, kHigh);
    } else {
      test.requireAtLeastUnlessZero(abs(x), 1 / kHigh, x);
      test.requireBelow(abs(x), kHigh);
    }
  }

  /// The low part is below 2^-10 of the high part. The high part of a zero has the right sign.
  template <class V>
  SD_LANES static Pair<V> of(V x) {
    if constexpr (Halves < 0) {
      const auto [estimate, excess] = inverse(x);
      return {estimate, estimate * excess};
    } else if constexpr (Halves == 1) {
      return root(x + 0);
    } else if constexpr (Halves == 2) {
      return {x, 0};
    } else if constexpr (Halves == 4) {
      const V high = x * x;
      return {high, fms(x, x, high)};
    } else if constexpr (Halves % 4 == 0) {
      const Pair<V> half = TwoPartPower<Halves / 2>::of(x);
      const V high = half.high * half.high;
      return {high, fma(half.high + half.high, half.low, fms(half.high, half.high, high))};
    } else {
      return times(TwoPartPower<Halves - 2>::of(x), kWhole ? x : abs(x));
    }
  }

  template <class V>
  SD_LANES static V rounded(V x) {
    if constexpr (Halves < 0) {
      const auto [estimate, excess] = inverse(x);
      return fma(estimate, excess, estimate);
    } else if constexpr (kWhole && Halves % 4 != 0) {
      // Adding a low part of 0 would lose the sign of a zero.
      return copySign(roundedProduct(TwoPartPower<Halves - 2>::of(x), x), x);
    } else {
      const Pair<V> power = of(x);
      return power.high + power.low;
    }
  }

 private:
  template <class V>
  SD_LANES static Pair<V> root(V x) {
    const V high = sqrt(x);
    return {high, fnma(high, high, x) * reciprocalEstimate(max(high + high, FormatOf<V>::kSmallestNormal))};
  }

  /// A negative power as high * (1 + low). A rough estimate needs the second term of its correction's series.
  template <class V>
  SD_LANES static Pair<V> inverse(V x) {
    if constexpr (Halves == -1) {
      const V high = inverseRootEstimate(x);
      const V root = high * x;
      const V error = fnma(fms(high, x, root), high, fnma(root, high, 1));
      return {high, error * (V::kRoughEstimates ? fma(error, 0.375, 0.5) : 0.5)};
    } else {
      const Pair<V> power = TwoPartPower<-Halves>::of(x);
      const V high = reciprocalEstimate(power.high);
      const V error = fnma(power.low, high, fnma(power.high, high, 1));
      return {high, V::kRoughEstimates ? fma(error, error, error) : error};
    }
  }
};

/// Pow and its dx where y is Halves / 2. Other bases than a two-part power admits take the general path.
template <int Halves>
struct ShortPow : OnFloats<2, kShortPowCost> {
  static constexpr double kY = Halves / 2.0;
  static constexpr int kUniformInputs = Halves == 0 ? 0b11 : 0b10;

  template <class V>
  SD_LANES static V apply(V x, V /*y*/) {
    if constexpr (Halves == 0) {
      return 1;
    } else if constexpr (Halves == 1) {
      return Pow::root(x);
    } else if constexpr (Halves == 2) {
      return x;
    } else if constexpr (Halves == -2) {
      return V(1) / x;
    } else if constexpr (Halves == 4) {
      return x * x;
    } else {
      FastPathTest<V> test;
      if constexpr (Halves == 6) {
        // A cube has no time for a lower limit. Near the subnormals its one small term rounds by under half an ULP
        // more.
        test.requireBelow(x * x, FormatOf<V>::template kPowerOfTwo<FormatOf<V>::kBias * 2 / 3>);
      } else {
        TwoPartPower<Halves>::testFastPath(test, x);
      }
      const V z = TwoPartPower<Halves>::rounded(x);
      if (test.allPassed()) [[likely]]
        return z;
      return select(test.passed(), z, Pow::anyPower(x, V(kY)));
    }
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V /*y*/, V g) {
    if constexpr (Halves == 0 || Halves == 2) {
      return {.dx = Halves == 0 ? 0 : g, .dy = 0};
    } else {
      using F = FormatOf<V>;
      const Pair<V> slope = times(TwoPartPower<Halves - 2>::of(x), V(kY));
      const V dx = copySign(roundedProduct(slope, g), slope.high * g);
      FastPathTest<V> test;
      TwoPartPower<Halves - 2>::testFastPath(test, x);
      // Near the subnormals, g times the low part would be rounded too coarsely.
      test.requireAtLeastUnlessZero(abs(dx), 256 * F::kSmallestNormal, min(abs(x), abs(g)));
      test.requireBelow(abs(dx), F::kInfinity);
      if (test.allPassed()) [[likely]]
        return {.dx = dx, .dy = 0};
      return {.dx = select(test.passed(), dx, PowGradients::anyDx(x, V(kY), g)), .dy = 0};
    }
  }
};

template <int Halves>
struct ShortPowDerivative : ShortPow<Halves> {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    return ShortPow<Halves>::gradients(x, y, V(1)).dx;
  }
};

/// A functor for a y of one element, which has no dy. A back end runs the `Form` of a short exponent, or else
/// `General`.
template <class Functor, template <int> class Short>
struct WithShortForms : OnFloats<2, Functor::kCost> {
  template <int Halves>
  using Form = Short<Halves>;

  struct General : Functor {
    static constexpr int kUniformInputs = 0b10;
  };
};

using PowByScalar = WithShortForms<Pow, ShortPow>;
using PowDerivativeByScalar = WithShortForms<PowDerivative, ShortPowDerivative>;
using ReversePowByScalar = Reversed<PowByScalar>;

SD_TARGET_END

#define SD_FUNCTORS_ShortPowers(ROW) \
  ROW(PowByScalar, Pow)              \
  ROW(ReversePowByScalar, Pow)       \
  ROW(PowDerivativeByScalar, Pow)

#endif
