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
  /// Squares and square roots need no logarithm, and are correctly rounded.
  template <FloatLanes V>
  SD_LANES static bool shortcut(V x, V y, V& z) {
    const bool squares = all(y == 2);
    if (!squares && !all(y == 0.5)) return false;
    z = squares ? x * x : root(x);
    return true;
  }

  template <FloatLanes V>
  SD_LANES static V advance(V y, const Pair<V>& log2) {
    return Power(y, log2).direct();
  }

  template <FloatLanes V>
  SD_LANES static void testFastPath(FastPathTest<V>& everyday, V x, V y, const Pair<V>& log2, V /*magnitude*/) {
    testForLog2(everyday, x);
    Power(y, log2).testFastPath(everyday);
    everyday.requireOtherThan(y, 0.5);
  }

  template <FloatLanes V>
  SD_LANES static V finish(V x, V y, const Pair<V>& /*log2*/, V magnitude) {
    return select(y == 2, x * x, magnitude);
  }

  /// C's pow, within 0.9 ULP, and exact where the result is representable. The logarithm's error, times an exponent of
  /// up to 150 (1074 in float64), adds at most 0.25 ULP to Power's. Real data is full of zeros, negative bases, squares
  /// and roots, so these get by without `anyPower`.
  template <FloatLanes V>
  SD_LANES static V apply(V x, V y, const Pair<V>& log2, V magnitude) {
    const auto squareRoot = y == 0.5;
    if (all(squareRoot)) return root(x);
    const auto zero = x == 0 && y > 0;
    FastPathTest<V> test;
    testForLog2(test, abs(x));
    Power(y, log2).testFastPath(test);
    const bool direct = all(zero || test.passed());
    const V z = select(y == 2, x * x, direct ? withSign(zeroWhere(zero, magnitude), x, y) : anyPower(x, y));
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

  template <class V>
  SD_LANES static V root(V x) {
    using F = FormatOf<V>;
    return select(x == -F::kInfinity, F::kInfinity, sqrt(x + 0));
  }

  template <class V>
  SD_OUTLINED static V anyPower(V x, V y) {
    const V base = abs(x);
    const V magnitude = select(base == 1, 1, unscaled(Power(y, log2Pair(base)).anySize()));
    const V z = select(isNan(x) || isNan(y), FormatOf<V>::kNaN, withSign(magnitude, x, y));
    return select(x == 1 || y == 0, 1, z);
  }

 private:
  /// x^y, given |x|^y.
  template <class V>
  SD_LANES static V withSign(V magnitude, V x, V y) {
    using F = FormatOf<V>;
    if (!any(hasMinusSign(x))) return magnitude;
    return select(isWhole(y), select(isWhole(y * 0.5), magnitude, copySign(magnitude, x)),
                  select(x < 0 && x > -F::kInfinity, F::kNaN, magnitude));
  }
};

/// y * x^(y-1).
struct PowDerivative : OnNumbers<2, 12> {
  template <FloatLanes V>
  SD_LANES static Pair<V> prepare(V x) {
    return PowGradients::prepare(x);
  }

  template <FloatLanes V>
  SD_LANES static auto advance(V y, const Pair<V>& log2) {
    return PowGradients::advanceGradients(y, V(1), log2);
  }

  template <FloatLanes V, class Weighted>
  SD_LANES static void testFastPath(FastPathTest<V>& everyday, V x, V y, const Pair<V>& log2, const Weighted& power) {
    PowGradients::testGradients(everyday, x, y, V(1), log2, power);
  }

  template <FloatLanes V, class Weighted>
  SD_LANES static V finish(V x, V y, const Pair<V>& log2, const Weighted& power) {
    return PowGradients::finishGradients(x, y, log2, power).dx;
  }

  template <FloatLanes V, class Weighted>
  SD_LANES static V apply(V x, V y, const Pair<V>& log2, const Weighted& power) {
    return PowGradients::gradients(x, y, V(1), log2, power).dx;
  }

  template <IntegerLanes V>
  SD_LANES static V apply(V x, V y) {
    // The lowest exponent has nothing below it, but its neighbour above has the same parity.
    return y * Pow::apply(x, y < 0 && y - 1 > 0 ? y + 1 : y - 1);
  }
};

using ReversePow = Reversed<Pow>;

SD_TARGET_END

#define SD_FUNCTORS_Pow(ROW) \
  ROW(Pow, Pow)              \
  ROW(ReversePow, Pow)       \
  ROW(PowDerivative, Pow)

#endif
