#include "loops/math/Activations-inl.h"
#include "loops/math/Losses-inl.h"
#include "loops/math/SmoothActivations-inl.h"

#define SD_FUNCTORS_Nonlinearities(ROW) \
  SD_FUNCTORS_Activations(ROW) SD_FUNCTORS_Losses(ROW) SD_FUNCTORS_SmoothActivations(ROW)
