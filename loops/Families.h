// The families of functors. Each is the header loops/families/<Family>-inl.h, which each back end compiles by itself.
// They take about equally long. With more of them, the compilers would spend their time on parsing what all share.
//
// That header joins the lists that end some headers of loops/math. A row names a functor and the op that owns it: a
// build that leaves the op out leaves the functor out too, unless its owner is `always`.
#pragma once

#include "sd/OpSelection.h"

/// The build reads this list too.
#define SD_FAMILIES(FAMILY) \
  FAMILY(Powers)            \
  FAMILY(Gammas)            \
  FAMILY(Nonlinearities)    \
  FAMILY(Piecewise)         \
  FAMILY(Elementary)        \
  FAMILY(Training)          \
  FAMILY(Basics)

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
