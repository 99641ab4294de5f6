// Launches a function that has a thread for each index.
#pragma once

#include <functional>

#include "cuda/Runtime.h"
#include "cuda/kernels/Launch.h"
#include "libnd4j/Memory.h"

namespace sd::cuda {

#ifdef __CUDACC__
template <class Function>
__global__ void forEachIndex(Long count, const __grid_constant__ Function function) {
  const Long index = Long{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (index < count) function(index);
}
#else
/// Where kernels run on the host, their harness supplies this.
void forEachIndexOnHost(Long count, const std::function<void(Long)>& function);
#endif

/// Queues `function(index)` for each index below `count`, on the call's stream.
template <class Function>
void launchForEachIndex(Long count, const Function& function) {
#ifdef __CUDACC__
  forEachIndex<<<static_cast<uint32_t>(divideUp(count, kBlockThreads)), kBlockThreads, 0, stream()>>>(count, function);
#else
  forEachIndexOnHost(count, function);
#endif
  check(cudaGetLastError(), "launch a kernel");
}

}  // namespace sd::cuda
