// Lays a nest out over the general kernel's blocks and threads, and chooses how each operand is accessed.
#pragma once

#include "cuda/elementwise/GeneralLaunch.h"
#include "loops/kernels/LoopNest.h"

namespace sd::cuda {

/// Fills in the launch's geometry and operands, but for their addresses and slots, and returns the number of blocks.
/// All summed outputs must sum over the same axes. The order of a sum does not depend on `mostBatch`.
Long layOut(const LoopNest& nest, int mostBatch, GeneralLaunch& launch);

}  // namespace sd::cuda
