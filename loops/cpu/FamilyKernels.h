#pragma once

#include "loops/KernelTable.h"
#include "loops/cpu/RowLoop.h"

namespace sd::cpu {

struct FunctorLoops {
  Kernels kernels;
  PerDataType<RowLoop> rowLoops;
};

/// The loops of a family's functors, for this machine's instruction set.
template <FunctorFamily Family>
const FunctorLoops* loopsOfFamily();

}  // namespace sd::cpu
