#include "loops/math/Pow-inl.h"
#include "loops/math/ShortPowers-inl.h"

#define SD_FUNCTORS_Powers(ROW) SD_FUNCTORS_Pow(ROW) SD_FUNCTORS_ShortPowers(ROW)
