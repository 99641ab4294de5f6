#pragma once

#include "loops/kernels/SlidingWindows.h"

namespace sd::cpu {

void runPooling(const Pooling& pooling);
void runFolding(const Folding& folding);

}  // namespace sd::cpu
