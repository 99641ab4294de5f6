#include "loops/math/Arithmetic-inl.h"
#include "loops/math/Reducers-inl.h"

#define SD_FUNCTORS_Basics(ROW) SD_FUNCTORS_Arithmetic(ROW) SD_FUNCTORS_Reducers(ROW)
