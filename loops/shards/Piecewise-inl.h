#include "loops/math/Bits-inl.h"
#include "loops/math/Choice-inl.h"
#include "loops/math/Comparison-inl.h"
#include "loops/math/Division-inl.h"
#include "loops/math/Rounding-inl.h"

#define SD_FUNCTORS_Piecewise(ROW)                                                                    \
  SD_FUNCTORS_Bits(ROW) SD_FUNCTORS_Choice(ROW) SD_FUNCTORS_Comparison(ROW) SD_FUNCTORS_Division(ROW) \
      SD_FUNCTORS_Rounding(ROW)
