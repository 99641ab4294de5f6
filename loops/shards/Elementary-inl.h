#include "loops/math/ArcTangent-inl.h"
#include "loops/math/Hyperbolic-inl.h"
#include "loops/math/Trigonometric-inl.h"
#include "loops/math/Unary-inl.h"

#define SD_FUNCTORS_Elementary(ROW) \
  SD_FUNCTORS_ArcTangent(ROW) SD_FUNCTORS_Hyperbolic(ROW) SD_FUNCTORS_Trigonometric(ROW) SD_FUNCTORS_Unary(ROW)
