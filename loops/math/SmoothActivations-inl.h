// Activations that are built on e^x. Each keeps its relative accuracy in both tails.
#if defined(SD_SMOOTH_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_SMOOTH_ACTIVATIONS_INL_H
#undef SD_SMOOTH_ACTIVATIONS_INL_H
#else
#define SD_SMOOTH_ACTIVATIONS_INL_H
#endif

#include "loops/math/Gaussian-inl.h"

SD_TARGET_BEGIN

/// Beyond this, e^-a times any float is 0.
inline constexpr double kDecayReach = 2000;

struct Elu : OnFloats<1, 7> {
  static constexpr int kAttributes = 1;

  template <class V>
  SD_LANES static V apply(V x, V alpha) {
    return select(x < 0, alpha * expMinusOne(atMost(x, 0)), x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g, V alpha) {
    return select(x >= 0, g, Exponential(atMost(x, 0)).times(alpha, g));
  }
};

struct Selu : OnFloats<1, 7> {
  template <class V>
  SD_LANES static V apply(V x) {
    return select(x < 0, expMinusOne(atMost(x, 0)) * (kScale * kAlpha), x * kScale);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return select(x > 0, g * kScale, Exponential(atMost(x, 0)).times(kScale * kAlpha, g));
  }

  static constexpr double kScale = 1.0507009873554804934;
  static constexpr double kAlpha = 1.6732632423543772848;
};

struct Softplus : OnFloats<1, 8> {
  /// ln(1 + t) is 2 atanh(s / 2), for s = 2t / (2 + t).
  template <class V>
  SD_LANES static V apply(V x) {
    const V tail = Exponential(-abs(x)).value();
    const V s = tail / fma(tail, 0.5, 1);
    return atLeast(x, 0) + fma(s * (s * s), polynomial<FitsOf<V>::kLog1pSeries>(s * s), s);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    const Exponential<V> tail(-abs(x));
    const V share = reciprocal(tail.value() + 1);
    return select(x < 0, tail.times(share, g), g * share);
  }
};

struct LogSigmoid : OnFloats<1, 8> {
  template <class V>
  SD_LANES static V apply(V x) {
    return -Softplus::apply(-x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return Softplus::gradient(-x, g);
  }
};

/// x tanh(ln(1 + e)), which is x e (e + 2) / (e (e + 2) + 2) for e = e^x.
struct Mish : OnFloats<1, 8> {
  template <class V>
  SD_LANES static V apply(V x) {
    const V bounded = atLeast(atMost(x, kLinearAbove), -kDecayReach);
    const Exponential<V> growth(bounded);
    const V e = growth.value();
    return select(x > kLinearAbove, x, growth.times(bounded * ((e + 2) / fma(e, e + 2, 2))));
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    const V bounded = atLeast(atMost(x, kLinearAbove), -kDecayReach);
    const Exponential<V> growth(bounded);
    const V e = growth.value();
    const V divisor = fma(e, e + 2, 2);
    return select(x > kLinearAbove, g,
                  growth.times(fma(bounded * 4, e + 1, (e + 2) * divisor) / (divisor * divisor), g));
  }

  static constexpr double kLinearAbove = 21;
};

/// factor * e^exponent. It is built in place, since g++ copies so many registers through memory.
template <class V, bool Near>
struct Decay {
  Exponential<V, Near> exponential;
  V factor;
};

/// x P(x), where P is the distribution function of a symmetric law. So it follows from its left half: the `Gate` gives
/// `value(a)`, which is a P(-a), and `slope(a)`, the derivative at -a.
template <class Gate>
struct Gated : OnFloats<1, 10> {
  template <class V>
  SD_LANES static V apply(V x) {
    return all(abs(x) < Gate::kNear) ? value<true>(x) : valueAnywhere(x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return all(abs(x) < Gate::kNear) ? slope<true>(x, g) : slopeAnywhere(x, g);
  }

 protected:
  template <bool Near, class V>
  SD_LANES static V value(V x) {
    const auto decay = Gate::template value<Near>(Near ? abs(x) : atMost(abs(x), Gate::kReach));
    const V left = decay.exponential.times(decay.factor);
    return select(x < 0, -left, x - left);
  }

  template <bool Near, class V>
  SD_LANES static V slope(V x, V g) {
    const auto decay = Gate::template slope<Near>(Near ? abs(x) : atMost(abs(x), Gate::kReach));
    return select(x < 0, decay.exponential.times(decay.factor, g), g * (1 - decay.exponential.times(decay.factor)));
  }

  template <class V>
  SD_OUTLINED static V valueAnywhere(V x) {
    return value<false>(x);
  }

  template <class V>
  SD_OUTLINED static V slopeAnywhere(V x, V g) {
    return slope<false>(x, g);
  }
};

struct NormalGate {
  static constexpr double kReach = kGaussianReach;
  static constexpr double kNear = 9;

  template <bool Near, class V>
  SD_LANES static Decay<V, Near> value(V a) {
    const V square = a * a;
    return {Exponential<V, Near>(square * -0.5), a * tail(a, fms(a, a, square) * 0.5)};
  }

  template <bool Near, class V>
  SD_LANES static Decay<V, Near> slope(V a) {
    const V square = a * a;
    const V factor = fnma(a, std::numbers::inv_sqrtpi / std::numbers::sqrt2, tail(a, V(0)));
    return {Exponential<V, Near>(square * -0.5), fnma(factor, fms(a, a, square) * 0.5, factor)};
  }

 private:
  /// e^(a^2 / 2) Phi(-a) (1 - shrink). It has more ULP to spend than erfc, and so takes one division.
  template <class V>
  SD_LANES static V tail(V a, V shrink) {
    const V inverse = reciprocal(a + 2 * FitsOf<V>::kErfcxKnee);
    return polynomial<FitsOf<V>::kNormalTail>(fms(a, inverse, 0.5)) * fnma(inverse, shrink, inverse);
  }
};

/// P(x) is the sigmoid of u = linear x + cubic x^3. `Terms` has these two, each as a high and a low part: rounding u
/// would cost the left tail up to 100 ULP.
template <class Terms>
struct LogisticGate {
  static constexpr double kReach = Terms::kReach;
  static constexpr double kNear = Terms::kNear;

  template <bool Near, class V>
  SD_LANES static Decay<V, Near> value(V a) {
    const Pair<V> u = argument(a);
    Decay<V, Near> decay{Exponential<V, Near>(-u.high), 0};
    const V kept = 1 - u.low;
    decay.factor = a * kept / (decay.exponential.times(kept) + 1);
    return decay;
  }

  template <bool Near, class V>
  SD_LANES static Decay<V, Near> slope(V a) {
    const Pair<V> u = argument(a);
    Decay<V, Near> decay{Exponential<V, Near>(-u.high), 0};
    const V kept = 1 - u.low;
    const V sum = decay.exponential.times(kept) + 1;
    constexpr double kLinear = Terms::kLinear[0];
    constexpr double kCubic = Terms::kCubic[0];
    const V rate = fma(a * a, 3 * kCubic, kLinear);
    decay.factor = fnma(a, rate, sum) * kept / (sum * sum);
    return decay;
  }

 private:
  template <const auto& Parts, class V>
  SD_LANES static Pair<V> inLanes() {
    using T = ElementOf<V>;
    constexpr auto kHigh = static_cast<T>(Parts[0]);
    constexpr auto kLow = static_cast<T>(Parts[0] - kHigh + Parts[1]);
    return {kHigh, kLow};
  }

  template <class V>
  SD_LANES static Pair<V> argument(V a) {
    const Pair<V> linear = inLanes<Terms::kLinear, V>();
    if constexpr (Terms::kLinear[0] == 1 && Terms::kCubic[0] == 0) {
      return {a, 0};
    } else if constexpr (Terms::kCubic[0] == 0) {
      return times(linear, a);
    } else {
      const Pair<V> cubic = times(times(inLanes<Terms::kCubic, V>(), a), a);
      const Pair<V> sum = exactSum(linear.high, cubic.high);
      return times(Pair<V>{sum.high, sum.low + (cubic.low + linear.low)}, a);
    }
  }
};

/// Where a table of 32 rows fits in registers, float32 takes a short polynomial from it, and needs no exponential.
struct GeluErf : Gated<NormalGate> {
  template <class V>
  SD_LANES static V apply(V x) {
    if constexpr ((kIsAvx512 || kIsPortable) && std::is_same_v<ElementOf<V>, float>) {
      const V a = abs(x);
      const auto row = bitsOf(fma(a, fma(a, Pieces::kSquare, Pieces::kLinear), FormatOf<V>::kWholeFrom));
      const V z = copySign(fnma(a, series(row, a - column<0>(row)), max(x, 0)), x);
      const auto isInTable = a < Pieces::kReach;
      return all(isInTable) ? z : select(isInTable, z, valueAnywhere(x));
    } else {
      return Gated::apply(x);
    }
  }

 private:
  using Pieces = NormalTailPieces;

  template <int Column, class Bits>
  SD_LANES static auto column(Bits row) {
    return lookupColumn<kTableColumn<Pieces::kTable, Column, Pieces::kColumns>>(row);
  }

  template <int Column = 1, class Bits, class V>
  SD_LANES static V series(Bits row, V offset) {
    if constexpr (Column + 1 == Pieces::kColumns) {
      return column<Column>(row);
    } else {
      return fma(series<Column + 1>(row, offset), offset, column<Column>(row));
    }
  }
};

using Swish = Gated<LogisticGate<SwishTerms>>;
using GeluSigmoid = Gated<LogisticGate<GeluSigmoidTerms>>;
using GeluTanh = Gated<LogisticGate<GeluTanhTerms>>;
using PreciseGelu = Gated<LogisticGate<PreciseGeluTerms>>;

SD_TARGET_END

#define SD_FUNCTORS_SmoothActivations(ROW) \
  ROW(Elu, elu)                            \
  ROW(Selu, selu)                          \
  ROW(Softplus, softplus)                  \
  ROW(LogSigmoid, logsigmoid)              \
  ROW(Mish, mish)                          \
  ROW(GeluErf, gelu_erf)                   \
  ROW(Swish, swish)                        \
  ROW(GeluSigmoid, gelu)                   \
  ROW(GeluTanh, gelu_tanh)                 \
  ROW(PreciseGelu, precise_gelu)

#endif
