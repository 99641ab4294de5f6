#include "cuda/runtime/Runtime.h"

#include <algorithm>
#include <array>

#include "libnd4j/DeviceStreams.h"
#include "libnd4j/Refuse.h"

namespace sd::cuda {
namespace {

struct Census {
  int count = 0;
  cudaError_t error = cudaGetDeviceCount(&count);
};

const Census& census() {
  static const Census kCensus;
  return kCensus;
}

/// Machine code also serves later GPUs of its major version, and the highest capability's PTX any later GPU.
bool hasKernelsFor(int device) {
  constexpr std::array kBuilt{SD_CAPABILITIES};
  int major = 0;
  int minor = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), "tell the GPU's capability");
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), "tell the GPU's capability");
  return std::ranges::any_of(kBuilt, [&](int built) {
    return built <= 10 * major + minor && (built / 10 == major || built == kBuilt.back());
  });
}

}  // namespace

void check(cudaError_t error, const char* action) {
  if (error == cudaSuccess) return;
  // CUDA also keeps the error for the thread, where CUB would take it for its own.
  cudaGetLastError();
  refuseWith(ND4J_STATUS_KERNEL_FAILURE, "CUDA could not ", action, ": ", cudaGetErrorString(error), " (error ",
             static_cast<int>(error), ")",
             error == cudaErrorNoKernelImageForDevice ? "; build sdops with this GPU's capability in -cc" : "");
}

cudaStream_t stream() {
  return StreamScope::current() == nullptr ? cudaStreamPerThread : static_cast<cudaStream_t>(*StreamScope::current());
}

void finish() {
  if (StreamScope::current() == nullptr) check(cudaStreamSynchronize(stream()), "finish the call");
}

int usableDevices() {
  for (int device = 0; census().error == cudaSuccess && device < census().count; ++device) {
    if (hasKernelsFor(device)) return census().count;
  }
  return 0;
}

int requireDevices() {
  check(census().error, "find a GPU");
  return census().count;
}

DeviceScope::DeviceScope(Device device) : during_(device.index()) {
  const int count = requireDevices();
  if (during_ < 0 || during_ >= count) refuse("there is no device ", device, ": this process has ", count);
  check(cudaGetDevice(&before_), "tell the current device");
  if (before_ != during_) check(cudaSetDevice(during_), "choose the device");
}

DeviceScope::~DeviceScope() {
  if (before_ != during_ && cudaSetDevice(before_) != cudaSuccess) cudaGetLastError();
}

}  // namespace sd::cuda
