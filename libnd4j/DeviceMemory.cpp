#include "libnd4j/DeviceMemory.h"

#include "libnd4j/Refuse.h"

namespace sd {

const DeviceMemory& deviceMemory() {
  if (linkedDeviceMemory() == nullptr) refuse("this library has no CUDA back end; libnd4jcuda has");
  return *linkedDeviceMemory();
}

Device DeviceMemory::locateOnGpu(const void* address) const {
  const Device device = locate(address);
  if (device.isHost()) refuse("the device pointer ", address, " is not memory of a GPU");
  return device;
}

int deviceCount() { return linkedDeviceMemory() == nullptr ? 0 : linkedDeviceMemory()->count(); }

std::ostream& operator<<(std::ostream& out, Device device) {
  return device.isHost() ? out << "host" : out << "cuda:" << device.index();
}

}  // namespace sd
