#pragma once

#include "loops/kernels/DenseRows.h"
#include "loops/kernels/Functor.h"
#include "sd/Device.h"

namespace sd::cuda {

/// Queues the kernels of a reducer or a row functor on the current device.
void launchOnRows(FunctorId functor, DataType computeType, DenseRows rows, Device device);

}  // namespace sd::cuda
