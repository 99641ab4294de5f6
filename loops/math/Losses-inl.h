// Losses of a prediction x against a target y.
#if defined(SD_LOSSES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_LOSSES_INL_H
#undef SD_LOSSES_INL_H
#else
#define SD_LOSSES_INL_H
#endif

#include "loops/math/Arithmetic-inl.h"
#include "loops/math/SmoothActivations-inl.h"

SD_TARGET_BEGIN

struct SquaredError : SquaredSubtract {
  static constexpr ResultType kResultType = ResultType::Float;
};

struct AbsoluteError : OnFloats<2, 1> {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    return abs(x - y);
  }

  /// Neither branch is taken for a tie, or for a NaN, which the difference then passes on.
  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V y, V g) {
    const V dx = select(x > y, g, select(x < y, -g, x - y));
    return {.dx = dx, .dy = -dx};
  }
};

struct Huber : OnFloats<2, 2> {
  static constexpr int kAttributes = 1;

  template <class V>
  SD_LANES static V apply(V x, V y, V delta) {
    const V slope = atMost(abs(x - y), delta);
    return slope * fma(slope, -0.5, abs(x - y));
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V y, V g, V delta) {
    const V dx = atLeast(atMost(x - y, delta), -delta) * g;
    return {.dx = dx, .dy = -dx};
  }
};

/// y softplus(-x) + (1 - y) softplus(x). Both forms go by the target of the side that x is not on, so that nothing
/// cancels when x is sure and right.
struct BinaryCrossEntropy : OnFloats<2, 9> {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    const V against = select(x < 0, y, V(1) - y);
    return select(against == 0, V(0), against * abs(x)) + Softplus::apply(-abs(x));
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V y, V g) {
    const V tail = Exponential(-abs(x)).value();
    const V doubt = tail / (tail + 1);
    return {.dx = select(x < 0, doubt - y, V(1) - y - doubt) * g, .dy = -x * g};
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Losses(ROW)      \
  ROW(SquaredError, squared_error)   \
  ROW(AbsoluteError, absolute_error) \
  ROW(Huber, huber_error)            \
  ROW(BinaryCrossEntropy, binary_cross_entropy)

#endif
