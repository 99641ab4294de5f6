// The entry point of a kernel that has a thread for each index.
#include "cuda/Runtime.h"
#include "cuda/kernels/IndexKernelList.h"
#include "cuda/kernels/Launch.h"
#include "libnd4j/Memory.h"

namespace sd::cuda {

template <class Kernel>
__global__ void forEachIndex(const __grid_constant__ typename Kernel::Argument launch) {
  const Long index = Long{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (index < launch.threads) Kernel::run(launch, index);
}

template <class Kernel>
void launchForEachIndex(const typename Kernel::Argument& launch) {
  const auto blocks = static_cast<uint32_t>(divideUp(launch.threads, kBlockThreads));
  forEachIndex<Kernel><<<blocks, kBlockThreads, 0, stream()>>>(launch);
  check(cudaGetLastError(), "launch a kernel");
}

SD_INDEX_KERNELS(SD_INSTANTIATE_LAUNCHER)

}  // namespace sd::cuda
