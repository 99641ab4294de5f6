// The steps of which optimisers are made.
#if defined(SD_UPDATERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_UPDATERS_INL_H
#undef SD_UPDATERS_INL_H
#else
#define SD_UPDATERS_INL_H
#endif

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

template <int Cost>
struct UpdaterStep : OnFloats<2, Cost> {
  static constexpr int kAttributes = 2;
};

struct Blend : UpdaterStep<1> {
  template <class V>
  SD_LANES static V apply(V state, V g, V kept, V added) {
    return fma(state, kept, g * added);
  }
};

struct BlendWithSquare : UpdaterStep<1> {
  template <class V>
  SD_LANES static V apply(V state, V g, V kept, V added) {
    return fma(state, kept, g * added * g);
  }
};

struct OverRoot : UpdaterStep<2> {
  template <class V>
  SD_LANES static V apply(V g, V square, V rate, V epsilon) {
    return g * rate / (sqrt(square) + epsilon);
  }
};

struct Axpy : OnFloats<2, 1> {
  static constexpr int kAttributes = 1;

  template <class V>
  SD_LANES static V apply(V x, V y, V alpha) {
    return fma(x, alpha, y);
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Updaters(ROW) \
  ROW(Blend, always)              \
  ROW(BlendWithSquare, always)    \
  ROW(OverRoot, always)           \
  ROW(Axpy, axpy)

#endif
