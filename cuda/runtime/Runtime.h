// What every use of the CUDA runtime shares: errors, the device and the stream.
#pragma once

#include <cuda_runtime_api.h>

#include "sd/Device.h"

namespace sd::cuda {

/// Refuses with CUDA's own words for the error. `action` completes "could not ...".
void check(cudaError_t error, const char* action);

/// The caller's stream, or else the thread's own.
cudaStream_t stream();

/// Waits for the stream, unless it is the caller's.
void finish();

/// Makes a device current while it lives, and then gives the thread its own choice back.
class DeviceScope {
 public:
  explicit DeviceScope(Device device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  int before_ = 0;
  int during_;
};

/// Refuses, with CUDA's reason, if there is no GPU.
int requireDevices();

/// CUDA's count of GPUs; or 0 without a driver, or if the library has kernels for none of them.
int usableDevices();

}  // namespace sd::cuda
