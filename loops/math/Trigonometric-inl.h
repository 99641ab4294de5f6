// The circular functions and their inverses.
#if defined(SD_TRIGONOMETRIC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_TRIGONOMETRIC_INL_H
#undef SD_TRIGONOMETRIC_INL_H
#else
#define SD_TRIGONOMETRIC_INL_H
#endif

#include "loops/math/Angle-inl.h"
#include "loops/math/ArcTangent-inl.h"

SD_TARGET_BEGIN

/// The sine and the cosine of a reduced angle, each as a leading term and a smaller one.
template <class V>
struct UnitPoint {
  Pair<V> sine;
  Pair<V> cosine;
};

template <class V>
SD_LANES UnitPoint<V> unitPoint(const Pair<V>& angle) {
  const V square = angle.high * angle.high;
  return {{angle.high, fma(angle.high * square, polynomial<FitsOf<V>::kSinSeries>(square), angle.low)},
          {1, fms(square, fma(square, polynomial<FitsOf<V>::kCosSeries>(square), -0.5), angle.high * angle.low)}};
}

template <class V>
inline constexpr int kSignBit = 8 * sizeof(ElementOf<V>) - 1;

/// Negated where the lowest bit of `count` is set.
template <class V, class Bits>
SD_LANES V negatedIfOdd(V value, Bits count) {
  return fromBits(bitsOf(value) + (count << kSignBit<V>));
}

template <class V, class Bits>
SD_LANES auto isOdd(Bits count) {
  return hasMinusSign(negatedIfOdd(V(1), count));
}

/// sin(size + quarterTurns pi/2).
template <class V>
SD_LANES V turnedSine(V size, int quarterTurns) {
  const Angle<V> angle = reduceAngle(size);
  const auto [sine, cosine] = unitPoint(angle.rest);
  const auto count = bitsOf(angle.quarterTurns) + quarterTurns;
  return negatedIfOdd(select(isOdd<V>(count), cosine.high + cosine.low, sine.high + sine.low), count >> 1);
}

struct Sin : OnFloats<1, 8> {
  template <class V>
  SD_LANES static V apply(V x) {
    return negatedIfOdd(turnedSine(abs(x), 0), bitsOf(x) >> kSignBit<V>);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return g * turnedSine(abs(x), 1);
  }
};

struct Cos : OnFloats<1, 8> {
  template <class V>
  SD_LANES static V apply(V x) {
    return turnedSine(abs(x), 1);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return -g * Sin::apply(x);
  }
};

struct Tan : OnFloats<1, 10> {
  /// The quotient takes both parts of the sine and the cosine, or their roundings would add up to 3 ULP.
  template <class V>
  SD_LANES static V apply(V x) {
    const Angle<V> angle = reduceAngle(abs(x));
    const UnitPoint<V> point = unitPoint(angle.rest);
    const Pair<V> sine = orderedSum(point.sine.high, point.sine.low);
    const Pair<V> cosine = orderedSum(point.cosine.high, point.cosine.low);
    const auto count = bitsOf(angle.quarterTurns);
    const auto odd = isOdd<V>(count);
    const Pair<V> rise{select(odd, cosine.high, sine.high), select(odd, cosine.low, sine.low)};
    const Pair<V> run{select(odd, sine.high, cosine.high), select(odd, sine.low, cosine.low)};
    const V inverse = reciprocal(run.high);
    const V slope = rise.high * inverse;
    const V rest = fnma(slope, run.low, fnma(slope, run.high, rise.high) + rise.low);
    return negatedIfOdd(fma(rest, inverse, slope), count + (bitsOf(x) >> kSignBit<V>));
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    const V slope = apply(x);
    return g * fma(slope, slope, 1);
  }
};

/// As s and a smaller term: the arcsine of s, which is |x| up to 1/2, and beyond that sqrt((1 - |x|) / 2).
template <class V>
SD_LANES Pair<V> reducedArcSine(V x) {
  const auto near = abs(x) <= 0.5;
  const V square = select(near, x * x, fnma(abs(x), 0.5, 0.5));
  const V s = select(near, abs(x), sqrt(square));
  return {s, s * square * polynomial<FitsOf<V>::kAsinSeries>(square)};
}

/// quarterTurns pi/2 + multiple * angle. The first sum's rounding is kept, since it may lie in the binade above the
/// result.
template <class V>
SD_LANES V turnedAngle(V quarterTurns, V multiple, const Pair<V>& angle) {
  const Pair<V> halfPi = constantPair<FitsOf<V>::kHalfPi, V>();
  const V turned = quarterTurns * halfPi.high;
  const V high = fma(multiple, angle.high, turned);
  const V lost = fma(multiple, angle.high, turned - high);
  return high + fma(multiple, angle.low, fma(quarterTurns, halfPi.low, lost));
}

struct ArcSine : OnFloats<1, 6> {
  template <class V>
  SD_LANES static V apply(V x) {
    const Pair<V> angle = reducedArcSine(x);
    return copySign(select(abs(x) <= 0.5, angle.high + angle.low, turnedAngle<V>(1, -2, angle)), x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return g / sqrt(fnma(x, x, 1));
  }
};

struct ArcCosine : OnFloats<1, 6> {
  template <class V>
  SD_LANES static V apply(V x) {
    const auto near = abs(x) <= 0.5;
    const V sign = copySign(V(1), x);
    return turnedAngle(select(near, 1, 1 - sign), select(near, -sign, sign + sign), reducedArcSine(x));
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return ArcSine::gradient(x, -g);
  }
};

struct ArcTangentOfSlope : OnFloats<1, 8> {
  template <class V>
  SD_LANES static V apply(V x) {
    return ArcTangent::apply(x, V(1));
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return ArcTangent::gradients(x, V(1), g).dx;
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Trigonometric(ROW) \
  ROW(Sin, sin)                        \
  ROW(Cos, cos)                        \
  ROW(Tan, tan)                        \
  ROW(ArcSine, asin)                   \
  ROW(ArcCosine, acos)                 \
  ROW(ArcTangentOfSlope, atan)

#endif
