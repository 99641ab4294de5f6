// x^y. It has a short path for everyday values and longer ones that give those values the same bits, so that a lane's
// result never depends on its neighbours.
#if defined(SD_POW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_POW_INL_H
#undef SD_POW_INL_H
#else
#define SD_POW_INL_H
#endif

#include "loops/math/PowGradients-inl.h"

SD_TARGET_BEGIN

struct Pow : OnNumbers<2, 8>, PowGradients {
  /// The first stage: log2 |x|, or NaN where a vector has an exponent that needs no logarithm. Single lanes take no
  /// branch here, so that a GPU can interleave several.
  template <FloatLanes V>
  SD_LANES static Pair<V> prepare(V x, V y) {
    if (V::kLanes > 1 && any(y == 2 || y == 0.5)) [[unlikely]]
      return {FormatOf<V>::kNaN, 0};
    return log2Direct(abs(x));
  }

  template <FloatLanes V>
  SD_LANES static bool attempt(V x, V y, const Pair<V>& log2, V& z) {
    const Power power(y, log2);
    z = power.direct();
    const bool everyday = all(allOf(suitsLog2(x), power.isNormal()));
    if constexpr (V::kLanes > 1) return everyday;
    z = select(y == 2, x * x, z);
    const bool served = allOf(everyday, all(y != 0.5));
    return served || all(y == 2);
  }

  /// C's pow, within 0.9 ULP, and exact where the result is representable. Squares and square roots are correctly
  /// rounded. The logarithm's error, times an exponent of up to 150, adds at most 0.25 ULP to Power's.
  /// Real data is full of zeros, negative bases, squares and roots, so these get by without `anyPower`.
  template <FloatLanes V>
  SD_LANES static V apply(V x, V y, const Pair<V>& log2) {
    const auto square = y == 2;
    const auto squareRoot = y == 0.5;
    if (all(square)) return x * x;
    if (all(squareRoot)) return root(x);
    const bool mixed = any(square || squareRoot);
    const Power power(y, mixed ? log2Direct(abs(x)) : log2);
    const auto zero = x == 0 && y > 0;
    V z = all(zero || (suitsLog2(abs(x)) && power.isNormal())) ? withSign(zeroWhere(zero, power.direct()), x, y)
                                                               : anyPower(x, y);
    if (any(square)) z = select(square, x * x, z);
    return any(squareRoot) ? select(squareRoot, root(x), z) : z;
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

 private:
  template <class V>
  SD_LANES static V root(V x) {
    using F = FormatOf<V>;
    return select(x == -F::kInfinity, F::kInfinity, sqrt(x + 0));
  }

  /// x^y, given |x|^y.
  template <class V>
  SD_LANES static V withSign(V magnitude, V x, V y) {
    using F = FormatOf<V>;
    if (!any(hasMinusSign(x))) return magnitude;
    return select(isWhole(y), select(isWhole(y * 0.5), magnitude, copySign(magnitude, x)),
                  select(x < 0 && x > -F::kInfinity, F::kNaN, magnitude));
  }

  template <class V>
  SD_OUTLINED static V anyPower(V x, V y) {
    const V base = abs(x);
    const V magnitude = select(base == 1, 1, unscaled(Power(y, log2Pair(base)).anySize()));
    const V z = select(isNan(x) || isNan(y), FormatOf<V>::kNaN, withSign(magnitude, x, y));
    return select(x == 1 || y == 0, 1, z);
  }
};

/// y * x^(y-1).
struct PowDerivative : OnNumbers<2, 12> {
  template <FloatLanes V>
  SD_LANES static Pair<V> prepare(V x, V y) {
    return PowGradients::prepareGradients(x, y);
  }

  template <FloatLanes V>
  SD_LANES static bool attempt(V x, V y, const Pair<V>& log2, V& z) {
    Gradients<V> terms{0, 0};
    const bool succeeded = PowGradients::attemptGradients(x, y, V(1), log2, terms);
    z = terms.dx;
    return succeeded;
  }

  template <FloatLanes V>
  SD_LANES static V apply(V x, V y, const Pair<V>& log2) {
    return PowGradients::gradients(x, y, V(1), log2).dx;
  }

  template <IntegerLanes V>
  SD_LANES static V apply(V x, V y) {
    // The lowest exponent has nothing below it, but its neighbour above has the same parity.
    return y * Pow::apply(x, y < 0 && y - 1 > 0 ? y + 1 : y - 1);
  }
};

using ReversePow = Reversed<Pow>;

SD_TARGET_END

#endif
