// The stand-in's devices, errors and settings.
#include "standin/Machine.h"

#include <iostream>
#include <utility>

namespace sd::standin {

Machine& machine() {
  static Machine& all = *new Machine;
  return all;
}

ThreadState& thisThread() {
  thread_local ThreadState own;
  return own;
}

cudaError_t call(const std::function<cudaError_t()>& body) {
  Machine& all = machine();
  const std::scoped_lock lock(all.mutex);
  const bool fails = ++all.calls == all.settings.failingCall;
  const cudaError_t error = all.failed ? cudaErrorIllegalAddress : fails ? cudaErrorUnknown : body();
  if (error != cudaSuccess) thisThread().lastError = error;
  return error;
}

void fail(const std::string& reason) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!std::exchange(machine().failed, true)) std::cerr << "The stand-in GPU has failed on " << reason << '\n';
}

void configure(const Settings& settings) {
  const std::scoped_lock lock(machine().mutex);
  machine().settings = settings;
  machine().statistics = {};
  machine().calls = 0;
  machine().failed = false;
}

Statistics statistics() { return machine().statistics; }
Long callCount() { return machine().calls; }
Long releaseThreshold() { return machine().releaseThreshold; }
Long liveBytes() { return machine().heap.liveBytes; }

}  // namespace sd::standin

using namespace sd::standin;

cudaError_t cudaGetLastError() { return std::exchange(thisThread().lastError, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaErrorMemoryAllocation) return "out of memory";
  return error == cudaErrorIllegalAddress ? "an illegal memory access was encountered" : "the stand-in refuses";
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = kDevices;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const int capability = machine().settings.capabilities.at(device);
  *value = attribute == cudaDevAttrComputeCapabilityMajor ? capability / 10 : capability % 10;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = thisThread().device;
  return call([] { return cudaSuccess; });
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= kDevices) return thisThread().lastError = cudaErrorInvalidDevice;
  thisThread().device = device;
  thisThread().hasContext = true;
  return cudaSuccess;
}
