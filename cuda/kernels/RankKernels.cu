#include <cub/device/device_radix_sort.cuh>

#include "cuda/Runtime.h"
#include "cuda/kernels/Launch.h"
#include "cuda/kernels/RankKernels.h"
#include "libnd4j/Memory.h"

namespace sd::cuda {
namespace {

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

}  // namespace

template <class Key>
void RankSteps<Key>::makeKeys(const RankLaunch<Key>& launch) {
  launchForEachIndex<MakeKeys<Key>>(launch);
}

template <class Key>
void RankSteps<Key>::pickRank(const RankLaunch<Key>& launch) {
  launchForEachIndex<PickRank<Key>>(launch);
}

template <class Key>
Key* RankSteps<Key>::sort(void* work, size_t& workBytes, Key* keys, Key* spare, Long count, int bits) {
  cub::DoubleBuffer<Key> buffers(keys, spare);
  check(cub::DeviceRadixSort::SortKeys(work, workBytes, buffers, count, 0, bits, stream()), "sort");
  return buffers.Current();
}

template struct RankSteps<uint64_t>;
template struct RankSteps<__uint128_t>;

}  // namespace sd::cuda
