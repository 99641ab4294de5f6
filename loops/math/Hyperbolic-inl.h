// The hyperbolic functions but tanh, and their inverses.
#if defined(SD_HYPERBOLIC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_HYPERBOLIC_INL_H
#undef SD_HYPERBOLIC_INL_H
#else
#define SD_HYPERBOLIC_INL_H
#endif

#include "loops/math/Exponential-inl.h"

SD_TARGET_BEGIN

template <class V>
SD_LANES V hyperbolicCosine(V x) {
  const V half = Exponential(abs(x)).times(0.5);
  return half + V(0.25) / half;
}

template <class V>
SD_LANES V hyperbolicSine(V x) {
  const V size = abs(x);
  const V half = Exponential(size).times(0.5);
  const V near = fma(size * (x * x), polynomial<FitsOf<V>::kSinhSeries>(x * x), size);
  return copySign(select(size < 1.5, near, half - V(0.25) / half), x);
}

/// g times a slope that is sinh x or cosh x, and may have overflowed where the product does not.
template <class V>
SD_LANES V timesGrowth(V g, V slope, V x) {
  if (all(isFinite(slope))) [[likely]]
    return g * slope;
  return select(isFinite(slope), g * slope, Exponential(abs(x)).times(copySign(V(0.5), slope), g));
}

struct Sinh : OnFloats<1, 8> {
  template <class V>
  SD_LANES static V apply(V x) {
    return hyperbolicSine(x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return timesGrowth(g, hyperbolicCosine(x), x);
  }
};

struct Cosh : OnFloats<1, 7> {
  template <class V>
  SD_LANES static V apply(V x) {
    return hyperbolicCosine(x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return timesGrowth(g, hyperbolicSine(x), x);
  }
};

/// Below this, a series' cubic term is under an eighth of an ULP.
template <class V>
inline constexpr auto kLinearBelow = FormatOf<V>::template kPowerOfTwo<-FormatOf<V>::kMantissaBits / 2 - 2>;

/// Above this, adding 1 to a square changes nothing.
inline constexpr double kSquareAloneAbove = 0x1p30;

/// ln(a + sqrt(a^2 + offset)). What the sum and the root lose in rounding returns as a first-order term.
template <class V>
SD_LANES V logOfRootSum(V a, int offset) {
  const V square = a * a;
  const Pair<V> radicand = exactSum(square, V(offset));
  const V root = sqrt(radicand.high);
  const V rest = fnma(root, root, radicand.high) + (radicand.low + fms(a, a, square));
  const Pair<V> sum = offset > 0 ? orderedSum(root, a) : orderedSum(a, root);
  const V twice = root + root;
  const V lost = fma(sum.low, twice, rest) / fma(twice, sum.high, FormatOf<V>::kSmallestNormal);
  const auto huge = a > kSquareAloneAbove;
  return naturalLog(select(huge, a, sum.high), select(huge, constantPair<CoefficientsOf<V>::kLn2, V>().high, lost));
}

template <class V>
SD_LANES V rootOfSquarePlus(V a, int offset) {
  return select(a > kSquareAloneAbove, a, sqrt(fma(a, a, offset)));
}

struct ArcSinh : OnFloats<1, 14> {
  template <class V>
  SD_LANES static V apply(V x) {
    return select(abs(x) < kLinearBelow<V>, x, copySign(logOfRootSum(abs(x), 1), x));
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return g / rootOfSquarePlus(abs(x), 1);
  }
};

struct ArcCosh : OnFloats<1, 14> {
  template <class V>
  SD_LANES static V apply(V x) {
    return select(x < 1, FormatOf<V>::kNaN, logOfRootSum(atLeast(x, 1), -1));
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return select(x < 1, FormatOf<V>::kNaN, g / rootOfSquarePlus(x, -1));
  }
};

struct ArcTanh : OnFloats<1, 12> {
  /// Half of ln((1 + x) / (1 - x)). What the quotient loses in rounding returns as a first-order term.
  template <class V>
  SD_LANES static V apply(V x) {
    const Pair<V> above = orderedSum(V(1), abs(x));
    const Pair<V> below = orderedSum(V(1), -abs(x));
    const V inverse = V(1) / (above.high * below.high);
    const V ratio = above.high * above.high * inverse;
    const V rest = fnma(ratio, below.low, fnma(ratio, below.high, above.high) + above.low);
    const V log = naturalLog(select(abs(x) > 1, FormatOf<V>::kNaN, ratio), rest * below.high * inverse);
    return select(abs(x) < kLinearBelow<V>, x, copySign(log * 0.5, x));
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return select(abs(x) > 1, FormatOf<V>::kNaN, g / fnma(x, x, 1));
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Hyperbolic(ROW) \
  ROW(Sinh, sinh)                   \
  ROW(Cosh, cosh)                   \
  ROW(ArcSinh, asinh)               \
  ROW(ArcCosh, acosh)               \
  ROW(ArcTanh, atanh)

#endif
