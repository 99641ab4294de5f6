#include "loops/math/Moments-inl.h"
#include "loops/math/Softmax-inl.h"
#include "loops/math/Updaters-inl.h"

#define SD_FUNCTORS_Training(ROW) SD_FUNCTORS_Moments(ROW) SD_FUNCTORS_Softmax(ROW) SD_FUNCTORS_Updaters(ROW)
