// What the CPU library links in place of the CUDA back end.
#include "libnd4j/DeviceMemory.h"

const sd::DeviceMemory* sd::linkedDeviceMemory() { return nullptr; }
