#pragma once

#include "loops/kernels/Products.h"
#include "sd/Device.h"

namespace sd::cuda {

/// Queues them on the call's stream. The device must be current.
void launchProducts(const Products& products, Device device);

}  // namespace sd::cuda
