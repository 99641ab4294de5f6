// The activations of neural networks.
#if defined(SD_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ACTIVATIONS_INL_H
#undef SD_ACTIVATIONS_INL_H
#else
#define SD_ACTIVATIONS_INL_H
#endif

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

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

SD_TARGET_END

#define SD_FUNCTORS_Activations(ROW) ROW(LeakyRelu, lrelu)

#endif
