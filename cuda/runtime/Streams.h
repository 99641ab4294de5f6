#pragma once

#include "libnd4j/DeviceStreams.h"

namespace sd::cuda {

const DeviceStreams& cudaStreams();

}  // namespace sd::cuda
