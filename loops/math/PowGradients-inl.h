// The gradients of x^y, which share one logarithm and one exponential.
#if defined(SD_POW_GRADIENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_POW_GRADIENTS_INL_H
#undef SD_POW_GRADIENTS_INL_H
#else
#define SD_POW_GRADIENTS_INL_H
#endif

#include "loops/math/LogExp-inl.h"

SD_TARGET_BEGIN

/// The gradients at a positive finite x and a finite y, in two stages: `log2`, then `at` if all lanes are such that it
/// `suits`, else `anywhere`, which gives them the same bits. Lanes outside `wanted` may hold and give anything.
template <class T>
struct PositivePow;

/// Within 0.6 ULP. In float64 lanes nothing overflows on the way, and no tables or low parts are needed: x^(y-1) is
/// within 2^-27.5 wherever a gradient is a normal float32.
template <>
struct PositivePow<float> {
  using F = Format<double>;

  template <class V>
  SD_LANES static auto log2(V x) {
    using W = decltype(widen(x));
    // x = 2^k * m, with m from sqrt(1/2) to sqrt(2).
    constexpr auto kRootHalf = std::bit_cast<F::Bits>(0x1.6a09e667f3bcdp-1);
    const auto shifted = bitsOf(widen(x)) + (F::kOne - kRootHalf);
    const W k = fromBits((shifted >> F::kMantissaBits) | bitsOf(W(F::kWholeFrom))) - (F::kWholeFrom + F::kBias);
    const W m = fromBits((shifted & F::kMantissaMask) + kRootHalf);
    const W s = (m - 1) / (m + 1);
    return fma(s, polynomial<WideCoefficients::kLog2>(s * s), k);
  }

  template <class V, class W>
  SD_LANES static Gradients<V> at(V x, V y, V g, const W& log2) {
    constexpr double kShift = 1.5 * F::kWholeFrom;
    constexpr double kLn2 = Coefficients<double>::kLn2[0];
    const W exponent = min(max(fms(widen(y), log2, log2), -600), 600);
    const W rounded = exponent + kShift;
    const W rest = exponent - (rounded - kShift);
    const W mantissa = fma(rest, polynomial<WideCoefficients::kExp2>(rest), 1);
    const W weighted = widen(g) * fromBits(bitsOf(mantissa) + (bitsOf(rounded) << F::kMantissaBits));
    return {.dx = narrow(weighted * widen(y)), .dy = narrow(weighted * (widen(x) * kLn2 * log2))};
  }

  template <class V, class W>
  SD_LANES static auto suits(V x, V y, V /*g*/, const W& /*log2*/) {
    return x > 0 && abs(y) > 0 && x + abs(y) < Format<float>::kInfinity;
  }

  template <class V, class W>
  SD_LANES static Gradients<V> anywhere(V x, V y, V g, const W& log2, const typename V::Mask& /*wanted*/) {
    return at(x, y, g, log2);
  }
};

/// Within 3.7 ULP: x^y is off by at most 1.2 * 2^-53, and three roundings follow.
template <>
struct PositivePow<double> {
  template <class V>
  SD_LANES static Pair<V> log2(V x) {
    return log2Direct(x);
  }

  template <class V>
  SD_LANES static Gradients<V> at(V x, V y, V g, const Pair<V>& log2) {
    const V weighted = g * Power(y, log2).direct();
    return {.dx = weighted * y / x, .dy = weighted * toNaturalLog(log2)};
  }

  /// All factors are moderate. A NaN may slip through min and max, but in x or y it spoils the power.
  template <class V>
  SD_LANES static auto suits(V x, V y, V g, const Pair<V>& log2) {
    constexpr double kLimit = Format<double>::kPowerOfTwo<kModerateExponent<V>>;
    const V smallest = min(min(x, abs(y)), select(g == 0, 1, abs(g)));
    const V largest = max(max(x, abs(y)), abs(g));
    return smallest > 1 / kLimit && largest < kLimit && Power(y, log2).within(kModerateExponent<V>);
  }

  template <class V>
  SD_LANES static Gradients<V> anywhere(V x, V y, V g, const Pair<V>& log2, const typename V::Mask& wanted) {
    // A zero exponent is as harmless as 1.
    return all(suits(x, select(y == 0, 1, y), g, log2) || !wanted) ? at(x, y, g, log2) : withScaling(x, y, g);
  }

 private:
  template <class V>
  SD_OUTLINED static Gradients<V> withScaling(V x, V y, V g) {
    const Pair<V> log2 = log2Pair(x);
    const Scaled<V> weighted = scaled(g) * Power(y, log2).anySize();
    return {.dx = unscaled(weighted * scaled(y) / scaled(x)), .dy = unscaled(weighted * scaled(toNaturalLog(log2)))};
  }
};

struct PowGradients {
  template <class V>
  SD_LANES static auto prepareGradients(V x, V /*y*/) {
    return PositivePow<ElementOf<V>>::log2(abs(x));
  }

  template <class V, class Log2>
  SD_LANES static Gradients<V> gradients(V x, V y, V g, const Log2& log2) {
    using Positive = PositivePow<ElementOf<V>>;
    if (all(Positive::suits(x, y, g, log2))) [[likely]]
      return Positive::at(x, y, g, log2);
    return complete(x, y, g, log2);
  }

 private:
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

  template <class V, class Log2>
  SD_OUTLINED static Gradients<V> complete(V x, V y, V g, const Log2& log2) {
    using F = FormatOf<V>;
    const auto regular = abs(x) > 0 && isFinite(x) && isFinite(y);
    auto [dx, dy] = PositivePow<ElementOf<V>>::anywhere(abs(x), y, g, log2, regular);
    if (!all(regular)) {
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
};

SD_TARGET_END

#endif
