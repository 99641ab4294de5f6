// The families of functors. Each is the header loops/math/<Family>-inl.h, which each back end compiles by itself.
//
// That header ends with the list SD_FUNCTORS_<Family>. A row names a functor and the op that owns it: a build that
// leaves the op out leaves the functor out too, unless its owner is `always`.
#pragma once

#include "sd/OpSelection.h"

/// The build reads this list too, and starts with the slowest.
#define SD_FAMILIES(FAMILY) \
  FAMILY(ShortPowers)       \
  FAMILY(Division)          \
  FAMILY(IGamma)            \
  FAMILY(SmoothActivations) \
  FAMILY(Gamma)             \
  FAMILY(Moments)           \
  FAMILY(Pow)               \
  FAMILY(Arithmetic)        \
  FAMILY(Choice)            \
  FAMILY(Comparison)        \
  FAMILY(ArcTangent)        \
  FAMILY(Trigonometric)     \
  FAMILY(Hyperbolic)        \
  FAMILY(Gaussian)          \
  FAMILY(Rounding)          \
  FAMILY(Unary)             \
  FAMILY(Activations)       \
  FAMILY(Losses)            \
  FAMILY(Reducers)          \
  FAMILY(Updaters)          \
  FAMILY(Softmax)

#define SD_FUNCTORS_OF(FAMILY, ROW) SD_DETAIL_FUNCTORS_OF(FAMILY, ROW)
#define SD_DETAIL_FUNCTORS_OF(FAMILY, ROW) SD_FUNCTORS_##FAMILY(ROW)

#define OP_always 1

namespace sd {

enum class FunctorFamily : int {
#define SD_FAMILY_NUMBER(FAMILY) FAMILY,
  SD_FAMILIES(SD_FAMILY_NUMBER)
#undef SD_FAMILY_NUMBER
};

}  // namespace sd
