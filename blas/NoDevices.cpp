// What the CPU library links in place of the CUDA back end.
#include "libnd4j/DeviceMemory.h"
#include "loops/kernels/Backend.h"

const sd::DeviceMemory* sd::linkedDeviceMemory() { return nullptr; }

const sd::Backend* sd::linkedDeviceBackend() { return nullptr; }
