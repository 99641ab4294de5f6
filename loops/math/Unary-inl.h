// One-input ops. Their `gradient` gives dx alone.
#if defined(SD_UNARY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_UNARY_INL_H
#undef SD_UNARY_INL_H
#else
#define SD_UNARY_INL_H
#endif

#include <numbers>

#include "loops/math/LogExp-inl.h"

SD_TARGET_BEGIN

struct Neg : OnNumbers<1> {
  static constexpr std::array kGradientReads{0, 0};

  template <class V>
  SD_LANES static V apply(V x) {
    return -x;
  }

  template <class V>
  SD_LANES static V gradient(V /*x*/, V g) {
    return -g;
  }
};

struct Abs : OnNumbers<1> {
  template <class V>
  SD_LANES static V apply(V x) {
    if constexpr (FloatLanes<V>) {
      return abs(x);
    } else {
      return select(x < 0, -x, x);
    }
  }

  /// 0 at the kink.
  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return select(x > 0, g, select(x < 0, -g, abs(x)));
  }
};

struct Square : OnNumbers<1> {
  template <class V>
  SD_LANES static V apply(V x) {
    return x * x;
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return g * x * 2;
  }
};

struct Sqrt : OnFloats<1, 2> {
  template <class V>
  SD_LANES static V apply(V x) {
    return sqrt(x);
  }

  /// Adding 0 turns -0 into +0, where the slope is +inf.
  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return g / (sqrt(x + 0) * 2);
  }
};

struct Cube : OnNumbers<1> {
  template <class V>
  SD_LANES static V apply(V x) {
    return x * x * x;
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return timesProduct(g, x, x) * 3;
  }
};

struct TimesOneMinus : OnFloats<1, 1> {
  template <class V>
  SD_LANES static V apply(V x) {
    return x * (1 - x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return g * (0.5 - x) * 2;
  }
};

struct Reciprocal : OnFloats<1, 2> {
  template <class V>
  SD_LANES static V apply(V x) {
    return V(1) / x;
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return overProduct(-g, x, x);
  }
};

struct InverseRoot : OnFloats<1, 3> {
  template <class V>
  SD_LANES static V apply(V x) {
    return V(1) / sqrt(x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return overProduct(g, x + 0, sqrt(x + 0) * -2);
  }
};

struct Exp : OnFloats<1, 6> {
  template <class V>
  SD_LANES static V apply(V x) {
    return powerOfE(x).value();
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    const Power<V> power = powerOfE(x);
    if (multipliesPlainly(power, g)) [[likely]]
      return g * power.direct();
    return unscaled(scaled(g) * power.anySize());
  }

  template <class V>
  SD_LANES static bool multipliesPlainly(const Power<V>& power, V g) {
    return all(isModerate(g) && power.within(2 * kModerateExponent<V>));
  }
};

struct Expm1 : Exp {
  template <class V>
  SD_LANES static V apply(V x) {
    return expMinusOne(x);
  }
};

struct Log : OnFloats<1, 8> {
  template <class V>
  SD_LANES static V apply(V x) {
    return naturalLog(x);
  }

  /// NaN below 0, like the function.
  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return select(x < 0, FormatOf<V>::kNaN, g / abs(x));
  }
};

/// Within 0.51 ULP, and so exact at the powers of the base.
template <int Base>
struct LogToBase : OnFloats<1, 8> {
  template <class V>
  SD_LANES static V apply(V x) {
    return logarithm(x, [](const Pair<V>& log2) SD_LAMBDA {
      return Base == 2 ? log2.high + log2.low : inBase(log2, constantPair<CoefficientsOf<V>::kLog10Of2, V>());
    });
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    const V logOfE = Base == 2 ? std::numbers::log2e : std::numbers::log10e;
    const V dx = all(isModerate(g) && isModerate(x)) ? g * logOfE / abs(x)
                                                     : unscaled(scaled(g) * Scaled<V>{logOfE, 0} / scaled(abs(x)));
    return select(x < 0, FormatOf<V>::kNaN, dx);
  }
};

using Log2 = LogToBase<2>;
using Log10 = LogToBase<10>;

struct Log1p : OnFloats<1, 8> {
  /// What 1 + x loses in rounding returns as a first-order term. Very near 0 that term is no longer small against the
  /// result, so the series takes over.
  template <class V>
  SD_LANES static V apply(V x) {
    using F = FormatOf<V>;
    const V sum = x + 1;
    const V log = naturalLog(sum, (min(x, 1) - (sum - max(x, 1))) / sum);
    const auto tiny = abs(x) < F::template kPowerOfTwo<-F::kMantissaBits / 2 - 4>;
    return select(tiny, fnma(x * 0.5, x, x), log);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return Log::gradient(x + 1, g);
  }
};

/// Both tails go through e^-|x|, which cannot overflow and cancels nothing.
struct Sigmoid : OnFloats<1, 8> {
  template <class V>
  SD_LANES static V apply(V x) {
    const V tail = Exp::apply(-abs(x));
    return select(x < 0, tail, 1) / (tail + 1);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    const Power<V> power = powerOfE(-abs(x));
    if (Exp::multipliesPlainly(power, g)) [[likely]] {
      const V tail = power.direct();
      return g * tail / fma(tail, tail + 2, 1);
    }
    const V tail = power.value();
    return unscaled(scaled(g) * power.anySize()) / fma(tail, tail + 2, 1);
  }
};

struct Tanh : OnFloats<1, 8> {
  /// Beyond the series' range, 2 / (e^2x + 1) is below 0.45, so the subtraction shrinks its error. From 20 up it is 1.
  template <class V>
  SD_LANES static V apply(V x) {
    const V size = abs(x);
    const V square = x * x;
    const V near = fma(size * square, polynomial<CoefficientsOf<V>::kTanhSeries>(square), size);
    const V growth = powerOfE(select(size > 20, 40, size + size)).direct();
    return copySign(select(size < 0.625, near, V(1) - V(2) / (growth + 1)), x);
  }

  /// 1 - tanh^2 would cancel in the tails.
  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return Sigmoid::gradient(x + x, g) * 4;
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Unary(ROW)      \
  ROW(Neg, neg)                     \
  ROW(Abs, abs)                     \
  ROW(Square, square)               \
  ROW(Sqrt, sqrt)                   \
  ROW(Cube, cube)                   \
  ROW(TimesOneMinus, timesoneminus) \
  ROW(Reciprocal, reciprocal)       \
  ROW(InverseRoot, rsqrt)           \
  ROW(Exp, exp)                     \
  ROW(Expm1, expm1)                 \
  ROW(Log, log)                     \
  ROW(Log2, log2)                   \
  ROW(Log10, log10)                 \
  ROW(Log1p, log1p)                 \
  ROW(Sigmoid, sigmoid)             \
  ROW(Tanh, tanh)

#endif
