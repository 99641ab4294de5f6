#include "loops/math/Gamma-inl.h"
#include "loops/math/Gaussian-inl.h"
#include "loops/math/IGamma-inl.h"

#define SD_FUNCTORS_Gammas(ROW) SD_FUNCTORS_Gamma(ROW) SD_FUNCTORS_Gaussian(ROW) SD_FUNCTORS_IGamma(ROW)
