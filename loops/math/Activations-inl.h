// Activations that take only arithmetic.
#if defined(SD_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ACTIVATIONS_INL_H
#undef SD_ACTIVATIONS_INL_H
#else
#define SD_ACTIVATIONS_INL_H
#endif

#include "loops/math/Scaled-inl.h"

SD_TARGET_BEGIN

struct Relu : OnNumbers<1> {
  static constexpr int kAttributes = 1;

  template <class V>
  SD_LANES static V apply(V x, V cutoff) {
    return atLeast(x, cutoff);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g, V cutoff) {
    return select(x > cutoff, g, 0);
  }
};

struct Relu6 : OnNumbers<1> {
  static constexpr int kAttributes = 1;

  template <class V>
  SD_LANES static V apply(V x, V cutoff) {
    return atMost(atLeast(x, cutoff), 6);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g, V cutoff) {
    return select(x > cutoff && x < 6, g, 0);
  }
};

struct ThresholdedRelu : OnNumbers<1> {
  static constexpr int kAttributes = 1;

  template <class V>
  SD_LANES static V apply(V x, V threshold) {
    return zeroWhere(x <= threshold, x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g, V threshold) {
    return select(x > threshold, g, 0);
  }
};

struct LeakyRelu : OnFloats<1, 1> {
  static constexpr int kAttributes = 1;

  template <class V>
  SD_LANES static V apply(V x, V slope) {
    return select(x < 0, x * slope, x);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g, V slope) {
    return select(x < 0, g * slope, g);
  }
};

struct ParametricRelu : OnNumbers<2> {
  template <class V>
  SD_LANES static V apply(V x, V slope) {
    return LeakyRelu::apply(x, slope);
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V slope, V g) {
    return {.dx = LeakyRelu::gradient(x, g, slope), .dy = select(x < 0, g * x, 0)};
  }
};

struct Clip : OnNumbers<1> {
  static constexpr int kAttributes = 2;

  template <class V>
  SD_LANES static V apply(V x, V low, V high) {
    return atMost(atLeast(x, low), high);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g, V low, V high) {
    return select(x >= low && x <= high, g, 0);
  }
};

struct HardTanh : OnFloats<1, 1> {
  template <class V>
  SD_LANES static V apply(V x) {
    return Clip::apply<V>(x, -1, 1);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return Clip::gradient<V>(x, g, -1, 1);
  }
};

struct HardSigmoid : OnFloats<1, 1> {
  /// The sum is exact near its zero, where 0.2x + 0.5 would cancel.
  template <class V>
  SD_LANES static V apply(V x) {
    return Clip::apply<V>((x + 2.5) * 0.2, 0, 1);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return Clip::gradient<V>(x, g * 0.2, -2.5, 2.5);
  }
};

struct HardSwish : OnFloats<1, 1> {
  /// Raising x to -3 keeps minus infinity from meeting the gate's 0.
  template <class V>
  SD_LANES static V apply(V x) {
    const V raised = atLeast(x, -3);
    return raised * atMost((raised + 3) * (1.0 / 6), 1);
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return select(x <= -3, 0, select(x >= 3, g, g * ((x + 1.5) * (1.0 / 3))));
  }
};

struct Softsign : OnFloats<1, 2> {
  template <class V>
  SD_LANES static V apply(V x) {
    return select(abs(x) == FormatOf<V>::kInfinity, copySign(V(1), x), x / (abs(x) + 1));
  }

  template <class V>
  SD_LANES static V gradient(V x, V g) {
    return overProduct(g, abs(x) + 1, abs(x) + 1);
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Activations(ROW)    \
  ROW(Relu, relu)                       \
  ROW(Relu6, relu6)                     \
  ROW(ThresholdedRelu, thresholdedrelu) \
  ROW(LeakyRelu, lrelu)                 \
  ROW(ParametricRelu, prelu)            \
  ROW(Clip, clipbyvalue)                \
  ROW(HardTanh, hardtanh)               \
  ROW(HardSigmoid, hardsigmoid)         \
  ROW(HardSwish, hardswish)             \
  ROW(Softsign, softsign)

#endif
