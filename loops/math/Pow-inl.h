// x^y and its gradients. Each has a short path for everyday values and a complete one that gives those values the same
// bits, so that a lane's result never depends on its neighbours.
#if defined(SD_POW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_POW_INL_H
#undef SD_POW_INL_H
#else
#define SD_POW_INL_H
#endif

#include "loops/math/LogExp-inl.h"

SD_TARGET_BEGIN

/// The gradients at a positive finite x and a finite y in float32, within 0.6 ULP. In float64 lanes nothing overflows
/// on the way and no tables or low parts are needed: x^(y-1) is within 2^-27.5 wherever a gradient is a normal float32.
template <FloatLanes V>
requires(sizeof(ElementOf<V>) == 4) SD_LANES Gradients<V> positivePowGradients(V narrowX, V narrowY, V narrowG) {
  using F = Format<double>;
  using W = decltype(widen(narrowX));
  const W x = widen(narrowX);
  const W y = widen(narrowY);

  // x = 2^k * m, with m from sqrt(1/2) to sqrt(2).
  constexpr auto kRootHalf = std::bit_cast<F::Bits>(0x1.6a09e667f3bcdp-1);
  const auto shifted = bitsOf(x) + (F::kOne - kRootHalf);
  const W k = fromBits((shifted >> F::kMantissaBits) | bitsOf(W(F::kWholeFrom))) - (F::kWholeFrom + F::kBias);
  const W m = fromBits((shifted & F::kMantissaMask) + kRootHalf);
  const W s = (m - 1) / (m + 1);
  const W log2 = fma(s, polynomial<WideCoefficients::kLog2>(s * s), k);

  constexpr double kShift = 1.5 * F::kWholeFrom;
  const W exponent = min(max(fms(y, log2, log2), -600), 600);
  const W rounded = exponent + kShift;
  const W rest = exponent - (rounded - kShift);
  const W mantissa = fma(rest, polynomial<WideCoefficients::kExp2>(rest), 1);
  const W weighted = widen(narrowG) * fromBits(bitsOf(mantissa) + (bitsOf(rounded) << F::kMantissaBits));
  constexpr double kLn2 = Coefficients<double>::kLn2[0];
  return {.dx = narrow(weighted * y), .dy = narrow(weighted * (x * kLn2 * log2))};
}

template <class V>
SD_OUTLINED Gradients<V> scaledPowGradients(V x, V y, V g) {
  const Pair<V> log2 = log2Pair(x);
  const Scaled<V> weighted = scaled(g) * Power(y, log2).anySize();
  return {.dx = unscaled(weighted * scaled(y) / scaled(x)), .dy = unscaled(weighted * scaled(toNaturalLog(log2)))};
}

/// Likewise in float64, within 3.7 ULP: x^y is off by at most 1.2 * 2^-53, and three roundings follow.
template <FloatLanes V>
requires(sizeof(ElementOf<V>) == 8) SD_LANES Gradients<V> positivePowGradients(V x, V y, V g) {
  const Pair<V> log2 = log2Direct(x);
  const Power power(y, log2);
  if (!all(isModerate(x) && isModerate(y) && isModerate(g) && power.within(kModerateExponent<V>))) [[unlikely]] {
    return scaledPowGradients(x, y, g);
  }
  const V weighted = g * power.direct();
  return {.dx = weighted * y / x, .dy = weighted * toNaturalLog(log2)};
}

/// The gradients where |x| is 0, infinite or NaN, or y is not finite: the formulas' limits, at |x|.
template <class V>
SD_LANES Gradients<V> limitPowGradients(V x, V y, V g) {
  using F = FormatOf<V>;
  const V base = abs(x);
  const V logSign = select(base > 1, V(1), select(base < 1, V(-1), base - 1));
  const V growth = (y - 1) * logSign;
  const V slope = select(growth < 0, 0, select(growth > 0, y * F::kInfinity, y));
  const auto flat = y * logSign < 0 || base == 1 || (base == 0 && y == 0);
  const V poison = select(isNan(x) || isNan(y), V(F::kNaN), 1);
  return {.dx = g * slope * poison, .dy = select(flat, 0, g * logSign * F::kInfinity * poison)};
}

struct Pow : OnNumbers<2, 12> {
  static constexpr bool kGradientsWiden = true;

  /// C's pow, within 0.9 ULP (float64: 0.8), and exact where the result is representable. Squares and square roots are
  /// correctly rounded. The logarithm's error, times an exponent of up to 150, adds at most 0.25 ULP to Power's.
  template <FloatLanes V>
  SD_LANES static V apply(V x, V y) {
    if (all(suitsLog2(x) && y != 2 && y != 0.5)) [[likely]] {
      const Power power(y, log2Direct(x));
      if (all(power.isNormal())) [[likely]] return power.direct();
    }
    if (all(y == 2)) return x * x;
    if (all(y == 0.5)) return root(x);
    return complete(x, y);
  }

  /// Wraps on overflow. A negative exponent gives 0, except for bases 1 and -1.
  template <IntegerLanes V>
  SD_LANES static V apply(V x, V y) {
    if (y < 0 && x != 1 && x != -1) return 0;
    V result = 1;
    for (auto bits = static_cast<std::make_unsigned_t<ElementOf<V>>>(y.value); bits != 0; bits /= 2) {
      if (bits % 2 != 0) result = result * x;
      x = x * x;
    }
    return result;
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V y, V g) {
    if (all(x > 0 && x < FormatOf<V>::kInfinity && isFinite(y) && y != 0)) [[likely]] {
      return positivePowGradients(x, y, g);
    }
    return completeGradients(x, y, g);
  }

 private:
  template <class V>
  SD_LANES static V root(V x) {
    using F = FormatOf<V>;
    return select(x == -F::kInfinity, F::kInfinity, select(x >= 0, abs(sqrt(abs(x))), F::kNaN));
  }

  template <class V>
  SD_OUTLINED static V complete(V x, V y) {
    using F = FormatOf<V>;
    const V base = abs(x);
    V z = unscaled(Power(y, log2Pair(base)).anySize());
    z = select(isOdd(y), copySign(z, x), z);
    z = select(base == 1 && !isFinite(y), 1, z);
    z = select(isNan(x) || isNan(y) || (x < 0 && x > -F::kInfinity && !isWhole(y)), F::kNaN, z);
    z = select(x == 1 || y == 0, 1, z);
    const auto square = y == 2;
    const auto squareRoot = y == 0.5;
    return any(square || squareRoot) ? select(square, x * x, select(squareRoot, root(x), z)) : z;
  }

  template <class V>
  SD_OUTLINED static Gradients<V> completeGradients(V x, V y, V g) {
    using F = FormatOf<V>;
    const auto regular = x != 0 && isFinite(x) && isFinite(y);
    auto [dx, dy] = positivePowGradients(select(regular, abs(x), 1), select(regular, y, 1), g);
    if (!all(regular)) {
      const Gradients<V> limit = limitPowGradients(x, y, g);
      dx = select(regular, dx, limit.dx);
      dy = select(regular, dy, limit.dy);
    }
    const auto whole = isWhole(y);
    dx = select(hasMinusSign(x) && whole && isFinite(y) && !isOdd(y), -dx, dx);
    dx = select(x < 0 && x > -F::kInfinity && !whole, F::kNaN, dx);
    return {.dx = select(y == 0, 0, dx), .dy = select(x < 0, select(whole, V(0), F::kNaN), dy)};
  }
};

/// y * x^(y-1).
struct PowDerivative : OnNumbers<2, 16> {
  static constexpr bool kWidens = true;

  template <FloatLanes V>
  SD_LANES static V apply(V x, V y) {
    return Pow::gradients(x, y, V(1)).dx;
  }

  template <IntegerLanes V>
  SD_LANES static V apply(V x, V y) {
    return y * Pow::apply(x, y < 0 && y - 1 > 0 ? y + 1 : y - 1);
  }
};

using ReversePow = Reversed<Pow>;

SD_TARGET_END

#endif
